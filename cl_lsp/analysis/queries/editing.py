"""What the editing features ask of a session. Front ends are imported in `run`, as in `analysis.queries`."""

import heapq
import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from cl_lsp.analysis.editing import workspace_search
from cl_lsp.analysis.editing.index import FileIndex, Index, Symbol
from cl_lsp.analysis.editing.mentions import Mentions
from cl_lsp.analysis.editing.occurrences import Target
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.sources import Sources

if TYPE_CHECKING:
    from cl_lsp.analysis.session.session import Session

MOST_SYMBOLS = 500
_SLICE_SECONDS = 0.3


@dataclass(frozen=True, slots=True)
class Indexed:
    index: Index | None  # None if the file is not OpenCL source


@dataclass(frozen=True, slots=True)
class IndexFile:
    request: Request
    known: frozenset[str] = frozenset()  # the versions of headers that the asker has; those come back empty

    def run(self, session: "Session") -> Indexed:
        from cl_lsp.analysis.editing.indexing.reading import index_file

        index = index_file(session, self.request)
        if index is None:
            return Indexed(None)
        others = (
            FileIndex(one.path, version=one.version) if one.version in self.known else one for one in index.others
        )
        return Indexed(replace(index, others=tuple(others)))


@dataclass(frozen=True, slots=True)
class IndexString:
    """The kernel source that stands in a host's string at `offset`."""

    request: Request
    offset: int

    def run(self, session: "Session") -> Indexed:
        from cl_lsp.analysis.editing.indexing.reading import index_string

        return Indexed(index_string(session, self.request, self.offset))


@dataclass(frozen=True, slots=True)
class FindMentions:
    """In the program of one file. Given `new_name`, also what stands in the way of it."""

    request: Request
    target: Target
    known: frozenset[Span]
    new_name: str | None = None
    covered: frozenset[str] = frozenset()  # the files that earlier searches have read whole

    @property
    def is_origin(self) -> bool:
        """The first search is of an open file, whose parse is worth keeping."""
        return not self.covered

    @property
    def names(self) -> tuple[str, ...]:
        return self.target.name, *filter(None, [self.new_name])

    def run(self, session: "Session") -> Mentions:
        from cl_lsp.analysis.editing.indexing.searching import search_program

        return search_program(session, self)


@dataclass(frozen=True, slots=True)
class FindSuspects:
    request: Request
    files: tuple[str, ...]
    names: tuple[str, ...]

    def run(self, session: "Session") -> workspace_search.Suspects:
        workspace = session.workspace(self.request)
        workspace.refresh()  # a file that a stale listing lacks would be left with the old name
        sources = Sources({**dict(self.request.overlays), self.request.path: self.request.text})
        return workspace_search.suspects(workspace, sources, self.files, self.names)


class SymbolSlice(NamedTuple):
    ranked: list[tuple[int, Symbol]]
    resume: int | None  # where the next slice starts


@dataclass(frozen=True, slots=True)
class FindSymbols:
    """A slice of the search under the root of `request`, short enough to keep no other query waiting."""

    request: Request
    query: str
    start: int = 0

    def run(self, session: "Session") -> SymbolSlice:
        sources = Sources(dict(self.request.overlays))
        paths = list(
            dict.fromkeys((*sources.overlays, *workspace_search.opencl_files(session.workspace(self.request))))
        )
        ranked: list[tuple[int, Symbol]] = []
        resume, deadline = self.start, time.monotonic() + _SLICE_SECONDS
        while resume < len(paths) and time.monotonic() < deadline:
            ranked += workspace_search.matching_symbols(paths[resume], sources, self.query)
            resume += 1
        return SymbolSlice(closest(ranked), resume if resume < len(paths) else None)


def closest(ranked: list[tuple[int, Symbol]]) -> list[tuple[int, Symbol]]:
    return heapq.nsmallest(MOST_SYMBOLS, ranked, key=lambda pair: (pair[0], len(pair[1].name), pair[1].span))
