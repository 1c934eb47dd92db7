"""One version of a text: LSP positions in it, and where its places are after later edits."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types

from cl_lsp.base.edits import Difference, difference
from cl_lsp.base.lexer import IDENTIFIER
from cl_lsp.base.lines import LineIndex, line_end, line_start

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(slots=True)
class _History:
    """The edits made since a snapshot. It holds no text, so an old result keeps no newer version alive."""

    edit: Difference | None = None
    later: "_History | None" = None


class Snapshot:
    """Offsets count characters; positions count in `encoding`, and are clamped to the text."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self.encoding = encoding
        self._history = _History()

    @cached_property
    def lines(self) -> LineIndex:
        return LineIndex(self.text)

    def offset(self, position: types.Position) -> int:
        start = self.lines.offset(position.line, 0)
        head = self.text[start : min(line_end(self.text, start), start + position.character)]
        if head.isascii():
            return start + len(head)
        # A position inside a character goes to its start.
        return start + bisect_right(range(len(head) + 1), position.character, key=lambda n: self.width(head[:n])) - 1

    def position(self, offset: int) -> types.Position:
        line, column = self.lines.position(offset)
        if self.text.isascii():
            return types.Position(line, column)
        start = self.lines.starts[line]
        return types.Position(line, self.width(self.text[start : start + column]))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def word_at(self, offset: int) -> str:
        words = IDENTIFIER.finditer(self.text, line_start(self.text, offset), line_end(self.text, offset))
        return next((word[0] for word in words if word.start() <= offset <= word.end()), "")

    def width(self, text: str) -> int:
        """A text's length in the client's code units."""
        codec, unit = _CODECS[self.encoding]
        return len(text) if text.isascii() else len(text.encode(codec, "surrogatepass")) // unit

    def edited(self, replaced: types.Range | None, text: str) -> "Snapshot":
        """The next version. No range stands for the whole text."""
        if replaced is None:
            following, edit = Snapshot(text, self.encoding), difference(self.text, text)
        else:
            start, end = sorted((self.offset(replaced.start), self.offset(replaced.end)))
            following = Snapshot(self.text[:start] + text + self.text[end:], self.encoding)
            edit = Difference(start, end, start + len(text))
            following.lines = _moved_lines(self.lines, following.text, edit)
        self._history.edit, self._history.later = edit, following._history
        return following

    def forward(self, start: int, end: int) -> tuple[int, int] | None:
        """Where a stretch of this text is in the newest; None if an edit has replaced it or cut into an end."""
        for edit in self._edits_since():
            growth = edit.new_end - edit.old_end
            if edit.old_end <= start:
                start, end = start + growth, end + growth
            elif start < edit.start and edit.old_end < end:
                end += growth
            elif edit.start < end:
                return None
        return start, end

    def backward(self, offset: int) -> int | None:
        """Where a place in the newest text was in this one; None if it has been typed since."""
        for edit in reversed(self._edits_since()):
            if offset >= edit.new_end:
                offset += edit.old_end - edit.new_end
            elif offset >= edit.start:
                return None
        return offset

    def _edits_since(self) -> list[Difference]:
        edits, history = [], self._history
        while history.edit and history.later:
            edits.append(history.edit)
            history = history.later
        return edits


def _moved_lines(old: LineIndex, text: str, edit: Difference) -> LineIndex:
    """Scans only the edited lines, and one character more on each side, where a CR may have met an LF."""
    first = max(0, bisect_right(old.starts, edit.start - 1) - 1)
    kept = bisect_right(old.starts, edit.old_end + 1)
    origin, growth = old.starts[first], edit.new_end - edit.old_end
    scanned = LineIndex(text[origin : edit.new_end + 2]).starts
    lines = LineIndex("")
    lines.text = text
    lines.starts = old.starts[:first]
    lines.starts += [origin + start for start in scanned if origin + start <= edit.new_end + 1]
    lines.starts += [start + growth for start in old.starts[kept:]]
    return lines
