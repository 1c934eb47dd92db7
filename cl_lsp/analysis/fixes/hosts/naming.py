"""The files that name a kernel in a way which no reading of a host accounts for. A change to it may break them."""

import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.hosts.search.outline import entry
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import FILE, Host, KernelObject
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import code_only, defined_macros, without_comments
from cl_lsp.base.literals import c_literals, python_literals
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.listing import shared_depth
from cl_lsp.project.roots import ancestors
from cl_lsp.project.workspace import Workspace

_FIELD = r"%(?:\(\w+\))?[\d.]*[hlz]*[sduix]|\{[^{}]*\}"
_LIKE_A_NAME = re.compile(rf"(?:\w|{_FIELD}){{1,100}}")
_JOINED_AFTER = re.compile(r"s?[\s)}]*(?:\+|<<)")
_JOINED_BEFORE = re.compile(r"(?:\+=?|<<)\s*(?:[\w:]*string\s*[({]\s*)?\Z")
_VALUE = re.compile(r"""=[ \t]*\\*["']?(\w+)(?![\w./-])|"(\w+)\\*["]""")
_DATA_FILE = re.compile(r"""["']/?([\w./-]+\.(?:json|ya?ml|toml|ini|cfg|xml))["']""")
_LOOK_BACK = 40
_TELLING = 5  # fewer characters of a name could be part of anything, unless they stand in one of the kernel's hosts


class _Strings(NamedTuple):
    """Those of a file that can be a kernel's name, each with the offsets at which it starts."""

    whole: dict[str, list[int]]
    patterns: dict[str, list[int]]  # for those that are formatted, or joined with something else


def naming(name: str, home: str, hosts: list[Host], accounted: list[Span], context: FixContext) -> list[str]:
    """Returns the files that may name a kernel of the file `home`, in other places than the `accounted` ones."""
    sources, workspace = context.analysis.sources, context.part.program.workspace
    headers = {host.path: host.other_files for host in hosts}
    places: dict[str, list[Span]] = {}
    for path, strings in context.once(_all_strings, lambda: _all_strings(workspace, sources)).items():
        starts = [*_in_strings(name, strings, 1 if path in headers else _TELLING)]
        starts += _in_macros(name, path, headers[path], sources) if path in headers else ()
        spans = (Span(path, start, start) for start in starts)
        if unaccounted := [span for span in spans if not any(map(span.touches, accounted))]:
            places[path] = unaccounted
    scripts = [path for path in workspace.listing.build_scripts if name in _values(path, sources)]
    data = (path for host in hosts for path in _data_files(host.path, workspace, sources))
    scripts += [path for path in data if re.search(rf"(?<![\w./-]){name}(?![\w./-])", sources.text(path) or "")]
    if not (places or scripts):
        return []
    definers = [path for path in workspace.files() if name in entry(path, sources).kernels]
    namesakes = [kernel.span for host in hosts for kernel in host.kernels if _is_from_another(kernel, definers, home)]
    found = [path for path, spans in places.items() if not all(any(map(span.touches, namesakes)) for span in spans)]
    if not accounted:  # with no host of its own, this may be the copy that a host finds in its working directory
        definers = [path for path in definers if path == home or os.path.basename(path) != os.path.basename(home)]
    return [path for path in (*found, *scripts) if not _means_another(path, home, definers, sources)]


def _all_strings(workspace: Workspace, sources: Sources) -> dict[str, _Strings]:
    return {path: _strings(path, sources) for path in workspace.files() if file_kind(path) is not FileKind.OPENCL}


def _is_from_another(kernel: KernelObject, definers: list[str], home: str) -> bool:
    """Whether a kernel's whole program is one of the `definers` other than `home`."""
    source = kernel.build.source
    others = {os.path.basename(path) for path in definers} - {os.path.basename(home)}
    return source.value == FILE and os.path.basename(source.files[0]) in others


def _data_files(host: str, workspace: Workspace, sources: Sources) -> Iterator[str]:
    """Yields the files of settings that a host names. It may take the kernel's name from one."""
    folders = [folder for folder in ancestors(os.path.dirname(host)) if folder.startswith(workspace.root)]
    for written in set(_DATA_FILE.findall(sources.text(host) or "")):
        yield from filter(os.path.isfile, (os.path.normpath(os.path.join(folder, written)) for folder in folders))


def _in_strings(name: str, strings: _Strings, shortest: int) -> Iterator[int]:
    """Yields where the name stands, or a part of it with at least `shortest` characters to which more is added."""
    yield from strings.whole.get(name, ())
    for pattern, starts in strings.patterns.items():
        parts = pattern.split("*")
        is_possible = sum(map(len, parts)) >= shortest and all(part in name for part in parts)
        if is_possible and re.fullmatch(r"\w*".join(parts), name):
            yield from starts


def _in_macros(name: str, path: str, headers: Collection[str], sources: Sources) -> list[int]:
    """Returns where a name is given to a macro that makes strings with `#`."""
    code = code_only(sources.text(path) or "") if file_kind(path) is not FileKind.PYTHON else ""
    calls = list(re.finditer(rf"\b(\w+)\s*\((?:[^();]*,)?\s*({name})\s*[,)]", code)) if name in code else []
    quoting = {macro for file in (path, *headers) for macro in _quoting_macros(file, sources)} if calls else set()
    return [call.start(2) for call in calls if call[1] in quoting]


def _means_another(path: str, home: str, definers: list[str], sources: Sources) -> bool:
    """Whether another kernel of the same name is in the file, lies closer to it, or is the one whose file it names."""
    text = sources.text(path) or ""
    if path == home or _is_named(home, definers, text):
        return False
    others = [other for other in definers if other != home]
    return any(
        other == path or shared_depth(other, path) > shared_depth(home, path) or _is_named(other, definers, text)
        for other in others
    )


def _is_named(path: str, paths: list[str], text: str) -> bool:
    """Whether a text has a file's name, and none of the other files has that name too."""
    name = os.path.basename(path)
    is_written = re.search(rf"(?<![\w.-]){re.escape(name)}\b", text)
    return bool(is_written) and all(other == path or os.path.basename(other) != name for other in paths)


@per_file(weight=0.05)
def _values(_path: str, text: str) -> frozenset[str]:
    """Returns the words that a build script assigns or quotes. It may pass them to a host as macros."""
    return frozenset(assigned or quoted for assigned, quoted in _VALUE.findall(text))


@per_file(weight=0.01)
def _quoting_macros(_path: str, text: str) -> frozenset[str]:
    macros = defined_macros(text).items()
    return frozenset(name for name, found in macros if any(re.search(r"(?<!#)#\s*\w", each.rest) for each in found))


@per_file(weight=0.2)
def _strings(path: str, text: str) -> _Strings:
    is_python = file_kind(path) is FileKind.PYTHON
    code, found = text if is_python else without_comments(text), _Strings({}, {})
    for literal in python_literals(text) if is_python else c_literals(text):
        if not _LIKE_A_NAME.fullmatch(literal.content):
            continue
        found.whole.setdefault(literal.content, []).append(literal.content_start)
        pattern = re.sub(_FIELD, "*", literal.content)
        before = "*" if _JOINED_BEFORE.search(code, max(0, literal.start - _LOOK_BACK), literal.start) else ""
        after = "*" if _JOINED_AFTER.match(code, literal.end) else ""
        is_middle = before and after and "*" not in pattern
        if "*" in before + pattern + after and len(pattern.strip("*_")) > 1 and not is_middle:
            found.patterns.setdefault(re.sub(r"\*+", "*", before + pattern + after), []).append(literal.content_start)
    return found
