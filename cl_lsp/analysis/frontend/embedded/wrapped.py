"""Kernel files that are one string, made to be included into a C or C++ host."""

import re

from cl_lsp.analysis.text.masking import blank, closing_bracket, code_only

_GAP = r"(?:\s|//[^\r\n]*+|/\*.*?\*/)*+"
_RAW = re.compile(rf'{_GAP}R"(?P<delimiter>[^\s()\\]{{0,16}})\((?P<content>.*?)(?:\)(?P=delimiter)"|\Z)', re.DOTALL)
_STRINGIFY = re.compile(rf"{_GAP}\w*STRINGI(?:FY|ZE)\w*\s*\(", re.DOTALL)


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
