"""How much one analysis may take, and the inputs that are refused before it starts."""

import os
import re
import stat
from itertools import accumulate
from typing import NamedTuple

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import line_start
from cl_lsp.project.file_kinds import FileKind, file_kind

MAX_CHARACTERS = 8 << 20
MAX_NESTING = 1024

_OPENCL_SECONDS = 10.0
_CPP_SECONDS = 30.0
_SECONDS_PER_MEGABYTE = 5.0
_MEMORY_MEGABYTES = 2048

_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))
_AS_PARENTHESES = bytes.maketrans(b"[{]}", b"(())")
_BRACKET = re.compile(r"[()\[\]{}]")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\r\n\0]+)[">]')


class Excess(NamedTuple):
    span: Span
    message: str


def deadline(request: Request | None) -> float:
    if chosen := _from_environment("CL_LSP_DEADLINE"):
        return chosen
    if request is None:
        return _CPP_SECONDS
    seconds = _OPENCL_SECONDS if is_opencl(request) else _CPP_SECONDS
    return seconds + _SECONDS_PER_MEGABYTE * (len(request.text) >> 20)


def memory_cap() -> int:
    return int(_from_environment("CL_LSP_MEMORY_MB") or _MEMORY_MEGABYTES) << 20


def is_opencl(request: Request) -> bool:
    return file_kind(request.path, request.language_id) is FileKind.OPENCL


def too_large(request: Request) -> Excess | None:
    if len(request.text) <= MAX_CHARACTERS:
        return None
    size = f"{len(request.text) / (1 << 20):.1f} MiB"
    return Excess(Span(request.path, 0, 0), f"this file has {size} of text; the limit is {MAX_CHARACTERS >> 20} MiB")


def too_deep(request: Request) -> Excess | None:
    if not _may_nest_deeply(request.text):
        return None
    brackets = list(_BRACKET.finditer(code_only(request.text)))
    depths = accumulate(1 if bracket[0] in "([{" else -1 for bracket in brackets)
    for bracket, depth in zip(brackets, depths, strict=True):
        if depth > MAX_NESTING:
            return Excess(Span(request.path, *bracket.span()), f"brackets nest more than {MAX_NESTING} deep here")
    return None


def special_include(request: Request) -> Excess | None:
    """An include of a pipe or a device, which clang would read for good. The watchdog meets those in headers."""
    text = request.text
    folders = (os.path.dirname(request.path), *request.settings.include)
    for match in _INCLUDE.finditer(text):
        if _is_special(match[1], folders) and not text[line_start(text, match.start()) : match.start()].strip():
            return Excess(Span(request.path, *match.span()), f"'{match[1]}' is a pipe or a device, not a header")
    return None


def _may_nest_deeply(text: str) -> bool:
    """An upper bound, taken a block of brackets at a time: this runs on every keystroke."""
    brackets = text.encode(errors="replace").translate(_AS_PARENTHESES, _NOT_BRACKETS)
    depth, block = 0, MAX_NESTING // 2
    for start in range(0, len(brackets), block):
        opened = brackets.count(b"(", start, start + block)
        if depth + opened > MAX_NESTING:
            return True
        depth = max(0, depth + 2 * opened - block)
    return False


def _is_special(name: str, folders: tuple[str, ...]) -> bool:
    for folder in folders:
        try:
            mode = os.stat(os.path.join(folder, name)).st_mode
        except (OSError, ValueError):
            continue
        if not stat.S_ISDIR(mode):
            return not stat.S_ISREG(mode)
    return False


def _from_environment(name: str) -> float | None:
    try:
        value = float(os.environ.get(name, ""))
    except ValueError:
        return None
    return value if 0 < value < 1e6 else None
