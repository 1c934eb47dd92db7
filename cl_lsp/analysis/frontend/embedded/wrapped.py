"""Kernel files that are one raw string, made to be included into a C++ host."""

import re

from cl_lsp.analysis.text.masking import blank

_GAP = r"(?:\s|//[^\r\n]*+|/\*.*?\*/)*+"
_RAW = re.compile(rf'{_GAP}R"(?P<delimiter>[^\s()\\]{{0,16}})\((?P<content>.*?)(?:\)(?P=delimiter)"|\Z)', re.DOTALL)


def unwrapped(text: str) -> str | None:
    """The text with the wrapping blanked; None if it has none."""
    pieces, position, end = [], 0, 0
    while raw := _RAW.match(text, end):
        pieces += [blank(text[position : raw.start("content")]), raw["content"]]
        position, end = raw.end("content"), raw.end()
    return "".join([*pieces, blank(text[position:])]) if pieces else None
