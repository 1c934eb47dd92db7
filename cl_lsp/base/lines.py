"""Offsets to lines and columns, and back. Lines end at LF, CRLF or a lone CR, as in LSP and clang."""

import re
from bisect import bisect_right

_LINE_END = re.compile(r"\r\n|\r|\n")


class LineIndex:
    """Lines and columns count from 0, columns in characters. Positions out of range are clamped."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = [0, *(match.end() for match in _LINE_END.finditer(text))]

    def position(self, offset: int) -> tuple[int, int]:
        offset = max(0, min(offset, len(self.text)))
        line = bisect_right(self.starts, offset) - 1
        return line, offset - self.starts[line]

    def offset(self, line: int, column: int) -> int:
        if line >= len(self.starts):
            return len(self.text)
        start = self.starts[max(0, line)]
        return min(start + max(0, column), line_end(self.text, start))

    def line(self, number: int) -> str:
        """A line's text, without its end."""
        start = self.offset(number, 0)
        return self.text[start : line_end(self.text, start)]


def line_start(text: str, offset: int) -> int:
    feed = text.rfind("\n", 0, offset) + 1
    return max(feed, text.rfind("\r", feed, offset) + 1)


def line_end(text: str, offset: int) -> int:
    match = _LINE_END.search(text, offset)
    return match.start() if match else len(text)


def newline_of(text: str) -> str:
    match = _LINE_END.search(text)
    return match.group() if match else "\n"


def indent_at(text: str, offset: int) -> str:
    line = text[line_start(text, offset) : line_end(text, offset)]
    return line[: len(line) - len(line.lstrip(" \t"))]
