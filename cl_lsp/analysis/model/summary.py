"""What rules need to know of one function body."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from cl_lsp.analysis.model.layout import AddressSpace, Layout
from cl_lsp.analysis.model.span import Span


class Variable(NamedTuple):
    name: str
    layout: Layout
    span: Span  # its name, where it is declared
    space: AddressSpace  # never generic: a static in C++ is constant or global


class Call(NamedTuple):
    callee: str  # its key
    name: str
    span: Span


@dataclass(frozen=True, slots=True)
class FunctionSummary:
    key: str  # `Cursor.key` of the function
    name: str
    span: Span  # its name
    extent: Span
    callees: frozenset[str] = frozenset()  # keys of the project's functions that it calls
    # All that a caller's summary may depend on. While this stays equal, an edit leaves callers' summaries valid.
    traits: Hashable = None
    variables: tuple[Variable, ...] = ()  # those with storage that the body declares; parameters apart
    globals: tuple[Variable, ...] = ()  # the program-scope variables that it names
    calls: tuple[Call, ...] = ()  # the first call to each of `callees`, in source order
    facts: tuple[object, ...] = ()  # further frozen data from `frontend.summaries.extractors`, picked out by type
