"""Kernels that are written as code and made a string: a whole file for a host to include, or a macro's argument."""

import re
from typing import NamedTuple

from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.cache import per_text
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
_CALL_IN_EXPRESSION = re.compile(r"(?:[=+(,<)\"]|\breturn\b)\s*(?P<name>[A-Za-z_]\w*)\s*\Z")
_KERNEL = re.compile(r"\b(?:__)?kernel\s+(?:void|__attribute__)\b")
_PARENTHESIS_OR_KERNEL = re.compile(rf"[()]|{_KERNEL.pattern}")
_LOOK_BACK = 200


class Quoted(NamedTuple):
    """A call of a macro that makes a string of its argument."""

    start: int
    end: int
    content_start: int
    content: str


@per_text()
def stringified(text: str) -> list[Quoted]:
    """Returns all calls of each macro that a host uses as a value, with a kernel for its argument."""
    code = code_only(text) if _KERNEL.search(text) else ""
    names, openings = set(), []
    for mark in _PARENTHESIS_OR_KERNEL.finditer(code):
        if mark[0] == "(":
            openings.append(mark.start())
        elif mark[0] == ")":
            del openings[-1:]
        elif openings and (call := _CALL_IN_EXPRESSION.search(code, max(0, openings[-1] - _LOOK_BACK), openings[-1])):
            names.add(call["name"])
    found: list[Quoted] = []
    for call in re.finditer(rf"\b(?:{'|'.join(names)})\s*\(", code) if names else ():
        is_inner = bool(found) and call.start() < found[-1].end
        if not is_inner and (closing := closing_bracket(code, call.end() - 1)):
            found.append(Quoted(call.start(), closing + 1, call.end(), _with_line_feeds(text[call.end() : closing])))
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
    end = start - 1 + (closing_bracket(code_only(text[start - 1 :]), 0) or len(text) - start + 1)
    return blank(text[:start]) + _with_line_feeds(text[start:end]) + blank(text[end:])


def _with_line_feeds(argument: str) -> str:
    """In a macro's argument, a `\\n` outside any literal is how a directive gets a line of its own."""
    code = code_only(argument)
    return re.sub(r"\\n", lambda found: " \n" if code[found.start()] == "\\" else found[0], argument)
