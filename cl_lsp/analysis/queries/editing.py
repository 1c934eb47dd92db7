"""Queries of the editing features."""

from dataclasses import dataclass
from typing import NamedTuple

from cl_lsp.analysis.editing.index import Symbol, SymbolIndex
from cl_lsp.analysis.editing.mentions import Mentions, Search
from cl_lsp.analysis.editing.workspace_search import Suspects
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query


@dataclass(frozen=True, slots=True)
class Indexed:
    index: SymbolIndex | None  # None if there is no OpenCL source


@dataclass(frozen=True, slots=True)
class IndexFile(Query[Indexed]):
    request: Request
    known: frozenset[str] = frozenset()  # the versions of headers that the asker has; those come back empty


@dataclass(frozen=True, slots=True)
class IndexString(Query[Indexed]):
    """Indexes the kernel source that stands in a host's string at `offset`."""

    request: Request
    offset: int


@dataclass(frozen=True, slots=True)
class FindMentions(Query[Mentions]):
    """Searches the program of one file."""

    request: Request
    search: Search


@dataclass(frozen=True, slots=True)
class FindSuspects(Query[Suspects]):
    """Finds the other files that hold one of the names."""

    request: Request
    files: tuple[str, ...]
    names: tuple[str, ...]


class SymbolSlice(NamedTuple):
    ranked: list[tuple[int, Symbol]]
    resume: int | None  # where the next slice starts


@dataclass(frozen=True, slots=True)
class FindSymbols(Query[SymbolSlice]):
    """Runs a slice of the search under the root of `request`, short enough to keep no other query waiting."""

    request: Request
    query: str
    start: int = 0
