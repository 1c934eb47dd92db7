"""Kernels that are written as code and made a string: a whole file for a host to include, or a macro's argument."""

import re

from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import blank, code_only

_GAP = r"(?:\s|//[^\r\n]*+|/\*.*?\*/)*+"
_RAW = re.compile(rf'{_GAP}R"(?P<delimiter>[^\s()\\]{{0,16}})\((?P<content>.*?)(?:\)(?P=delimiter)"|\Z)', re.DOTALL)
_DIRECTIVES = rf"{_GAP}(?:#(?:\\\r?\n|[^\r\n])*+{_GAP})*+"
_STRINGIFY = re.compile(rf"{_DIRECTIVES}\w*STRINGI(?:FY|ZE)\w*\s*\(", re.DOTALL)
_HOST_STRING = re.compile(
    rf"{_DIRECTIVES}(?:namespace\s+\w*\s*\{{{_GAP})*+(?:(?:static|const|constexpr|extern|inline)\s+)*+"
    r"(?:(?:char|(?:std::)?string(?:_view)?|auto)\b[\w\s*:\[\]]*+(?:[=({][\s({]*+R?\"|=\s*\w+\s*\()|\")",
    re.DOTALL,
)
_ASSIGNED_MACRO = re.compile(r"(?:(?<![=+])=|\breturn\b)\s*[A-Za-z_]\w*\s*\(")
_KERNEL = re.compile(r"\b(?:__)?kernel\s+(?:void|__attribute__)\b")
_ENDS = re.compile(r"\)\s*[;,]")


def stringified(text: str) -> list[str]:
    """For each `source = MACRO(kernel void ...);` in a host: the text with all but that argument blanked."""
    code = code_only(text) if _KERNEL.search(text) else ""
    found, position = [], 0
    last = max((match.start() for match in _KERNEL.finditer(code)), default=0)
    while opening := _ASSIGNED_MACRO.search(code, position, last):
        if (position := closing_bracket(code, opening.end() - 1) or 0) == 0:
            break
        if _KERNEL.search(code, opening.end(), position) and _ENDS.match(code, position):
            found.append(_macro_argument(text, opening.end()))
    return found


def opens_with_host_string(text: str) -> bool:
    """Whether a file that is named like a kernel's is C or C++ that defines the source as a string."""
    return bool(_HOST_STRING.match(text) and (stringified(text) or not _KERNEL.search(code_only(text))))


def unwrapped(text: str) -> str | None:
    """The text with the wrapping blanked; None if it has none."""
    if opening := _STRINGIFY.match(text):
        return _macro_argument(text, opening.end())
    pieces, position, end = [], 0, 0
    while raw := _RAW.match(text, end):
        pieces += [blank(text[position : raw.start("content")]), raw["content"]]
        position, end = raw.end("content"), raw.end()
    return "".join([*pieces, blank(text[position:])]) if pieces else None


def _macro_argument(text: str, start: int) -> str:
    """There, a `\\n` outside any literal is how a directive gets a line of its own."""
    rest = text[start - 1 :]
    code = code_only(rest)
    end = closing_bracket(code, 0) or len(rest)
    content = re.sub(r"\\n", lambda found: " \n" if code[found.start()] == "\\" else found[0], rest[:end])
    return blank(text[:start]) + content[1:] + blank(rest[end:])
