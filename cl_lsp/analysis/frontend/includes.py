"""Following an OpenCL file's includes by their text, before any compiler does."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.base.encoding import decode
from cl_lsp.base.lexer import code_only, without_directives
from cl_lsp.base.sources import MAX_FILE_BYTES, Stamp, stamp
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import HEADER_SUFFIXES, OPENCL_SUFFIXES, suffix

KERNEL_DEFINITION = re.compile(r"(?:kernel|KERNEL)\w*\s+(?:void\b|__attribute__)")
_KEYWORD = re.compile(r"\b__(?:kernel|global|local|constant)\s+\w+[\s*]+\w|\bkernel\s+void\s+\w+\s*\(")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\r\n\0]+)[">]')
_INCLUDERS_TRIED = 3
_UNREADABLE = f"#error this header is not a regular file of at most {MAX_FILE_BYTES >> 20} MiB\n"


def is_header(program: Program) -> bool:
    return not program.embedded and suffix(program.path) in HEADER_SUFFIXES


def has_opencl_keywords(text: str) -> bool:
    """Whether a header is written for the device alone. One that tests for OpenCL serves other languages too."""
    if not _KEYWORD.search(text) or re.search(r"__OPENCL|__cplusplus|sycl|#\s*define\s+__(?:global|kernel)\b", text):
        return False
    return bool(_KEYWORD.search(without_directives(code_only(text))))


def kernel_includers(program: Program) -> list[str]:
    """The first few OpenCL files that may include this one, unless it is a program of its own."""
    if program.embedded or (not is_header(program) and KERNEL_DEFINITION.search(program.text)):
        return []
    if not program.workspace.has_files(OPENCL_SUFFIXES):
        return []
    found = program.workspace.includers(program.path, OPENCL_SUFFIXES | HEADER_SUFFIXES)
    sources = [path for path in found if suffix(path) in OPENCL_SUFFIXES]
    # One without kernels is itself included, and lacks its own context.
    programs = list(islice((path for path in sources if _scan(path, stamp(path))[2]), _INCLUDERS_TRIED))
    return programs or sources[:_INCLUDERS_TRIED]


def awkward_headers(program: Program, prelude: tuple[str, ...]) -> dict[str, str]:
    """Text to stand in for files that a compiler would misread or block on: UTF-16, raw-string wrappers, pipes."""
    folders = (*program.settings.include, os.path.dirname(program.path))
    pending = [*prelude, *_resolve(_INCLUDE.findall(program.text), program.path, folders)]
    seen, stand_ins = {program.path}, {}
    while pending:
        path = pending.pop()
        if path in seen:
            continue
        seen.add(path)
        if path in program.sources.overlays:
            text = program.sources.overlays[path]
            names, stand_in = tuple(_INCLUDE.findall(text)), unwrapped(text)
        else:
            names, stand_in, _ = _scan(path, stamp(path))
        if stand_in is not None:
            stand_ins[path] = stand_in
        pending += _resolve(names, path, folders)
    return stand_ins


def _resolve(names: Sequence[str], includer: str, folders: tuple[str, ...]) -> list[str]:
    found = []
    for name in names:
        places = (os.path.normpath(os.path.join(folder, name)) for folder in (os.path.dirname(includer), *folders))
        if path := next((place for place in places if os.path.exists(place) and not os.path.isdir(place)), None):
            found.append(path)
    return found


@lru_cache(maxsize=4096)
def _scan(path: str, revision: Stamp) -> tuple[tuple[str, ...], str | None, bool]:
    """The names that a file includes, its stand-in if it needs one, and whether it defines a kernel."""
    if revision is None or revision[1] > MAX_FILE_BYTES:
        return (), _UNREADABLE if os.path.exists(path) else None, False
    try:
        with open(path, "rb") as file:
            text, encoding = decode(file.read())
    except OSError:
        return (), None, False
    stand_in = unwrapped(text) or (None if encoding.codec in ("utf-8", "latin-1") else text)
    return tuple(_INCLUDE.findall(text)), stand_in, bool(KERNEL_DEFINITION.search(text))
