"""Reading a host of any language, and keeping the result while its files stay as they are."""

import time
from collections.abc import Callable
from dataclasses import replace

from cl_lsp.analysis.hosts.passes import Reading
from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.model.host import Host, HostLanguage
from cl_lsp.base import environment
from cl_lsp.base.cache import Cache
from cl_lsp.base.lexer import code_only
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind, suffix
from cl_lsp.project.settings import Settings

_SECONDS = 30.0  # that a worker gives a query on a host
_SHARE = 0.6  # of them. The rest is for one more parse, and for the kernels' signatures
_CPP_HEADERS = (".hpp", ".hh", ".hxx", ".h++", ".ipp", ".tpp", ".cuh")
_CPP_WORDS = ("::", "template", "class ", "namespace ")

_hosts = Cache[tuple[str, tuple[str, ...]], tuple[Host, list[object]]]()  # each with the revisions of its other files


def language_of(path: str, kind: FileKind, text: str) -> HostLanguage:
    if kind is FileKind.HEADER:
        is_cpp = suffix(path) in _CPP_HEADERS or any(word in code_only(text) for word in _CPP_WORDS)
        return HostLanguage.CPP if is_cpp else HostLanguage.C
    return {FileKind.PYTHON: HostLanguage.PYTHON, FileKind.CPP: HostLanguage.CPP}.get(kind, HostLanguage.C)


def read_host(
    empty: Host, index: Index, sources: Sources, settings_of: Callable[[str], Settings], users: tuple[str, ...] = ()
) -> Host:
    """Returns `empty`, filled in. `users` are other files that are read with it, since they may set arguments."""
    seconds = _SHARE * (environment.amount("CL_LSP_DEADLINE") or _SECONDS)
    reading = Reading(index, sources, index.kernel_names(sources), time.process_time() + seconds)
    revision = (sources.text(empty.path), empty.language, settings_of(empty.path), index.revision, reading.kernels)
    kept = _hosts.get((empty.path, users), revision)
    if kept and kept[1] == [sources.revision(path) for path in kept[0].other_files]:
        return kept[0]
    if empty.language is HostLanguage.PYTHON:
        from cl_lsp.analysis.hosts.python.entries import read_python_host

        host = read_python_host(empty, reading)
    else:
        host = _read_with_clang(empty, reading, settings_of, users)
    revisions: list[object] = [sources.revision(path) for path in host.other_files]
    return _hosts.put((empty.path, users), (host, revisions), revision, size=600 * len(host.sets) + 2000)[0]


def _read_with_clang(
    empty: Host, reading: Reading, settings_of: Callable[[str], Settings], users: tuple[str, ...]
) -> Host:
    from cl_lsp.analysis.hosts.c.code import File
    from cl_lsp.analysis.hosts.c.following.entries import read_c_host
    from cl_lsp.analysis.hosts.c.parsing.units import HostFile
    from cl_lsp.analysis.hosts.c.program import Program, lowered_file
    from cl_lsp.analysis.hosts.search.neighbours import Neighbours

    def load(path: str) -> File | None:
        is_main = path == empty.path
        language = empty.language if is_main else language_of(path, file_kind(path), reading.sources.text(path) or "")
        return lowered_file(
            HostFile(path, language, settings_of(path)), reading.sources, reading.index, is_edited=is_main
        )

    main = load(empty.path)
    if main is None:
        return replace(empty, gap="libclang could not parse it. Check its compiler flags")
    program = Program(main, Neighbours(empty.path, reading.index, reading.sources), load, reading.deadline)
    return read_c_host(
        replace(empty, headers=main.headers, pointer_bytes=main.pointer_bytes, notes=tuple(main.notes)),
        program,
        reading,
        users,
    )
