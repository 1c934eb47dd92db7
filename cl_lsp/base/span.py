"""A stretch of source text."""

from typing import NamedTuple


class Span(NamedTuple):
    """Characters `start` up to `end` of the decoded text (no BOM, line ends as saved) of an absolute path."""

    path: str
    start: int
    end: int

    def touches(self, other: "Span") -> bool:
        """Whether the two overlap or meet, as a cursor at either end of a word does."""
        return self.path == other.path and self.start <= other.end and other.start <= self.end

    def contains(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.start and other.end <= self.end
