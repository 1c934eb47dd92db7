"""Spans as the user names them: a path as given, and lines and columns from 1."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from cl_lsp.analysis.model import Span
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.sources import Sources


class Place(NamedTuple):
    path: str
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


class Places:
    def __init__(self, given: Mapping[str, str], texts: Mapping[str, str]) -> None:
        """Both are by absolute path: how the user wrote it, and the text that was analysed."""
        self._given = given
        self._sources = Sources(texts)
        self._lines: dict[str, LineIndex] = {}

    def of(self, span: Span) -> Place:
        lines = self.lines(span.path)
        (line, column), (end_line, end_column) = lines.position(span.start), lines.position(span.end)
        return Place(self.name(span.path), line + 1, column + 1, end_line + 1, end_column + 1)

    def name(self, path: str) -> str:
        return self._given.get(path) or relative(path)

    def lines(self, path: str) -> LineIndex:
        if path not in self._lines:
            self._lines[path] = LineIndex(self._sources.text(path) or "")
        return self._lines[path]


def relative(path: str) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # on another drive
        return path
