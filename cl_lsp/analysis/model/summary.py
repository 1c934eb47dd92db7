"""What rules need to know of one function body."""

from collections.abc import Hashable
from dataclasses import dataclass

from cl_lsp.analysis.model.span import Span


@dataclass(frozen=True, slots=True)
class FunctionSummary:
    key: str  # `Cursor.key` of the function
    name: str
    span: Span  # its name
    extent: Span
    callees: frozenset[str] = frozenset()  # keys of the project's functions that it calls
    # All that a caller's summary may depend on. While this stays equal, an edit leaves callers' summaries valid.
    traits: Hashable = None
