"""What one read leaves for the next."""

from dataclasses import dataclass, field

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import is_syntax_error
from cl_lsp.analysis.frontend.opencl.incremental.history import History, Moving, MovingList
from cl_lsp.analysis.frontend.opencl.parsing.flags import Assumptions
from cl_lsp.analysis.frontend.outline import PlacedFunction, holder
from cl_lsp.analysis.model import FunctionSummary, Kernel, Layout, Span


@dataclass(slots=True)
class ReadState:
    path: str
    text: str
    compiled_text: str  # differs where an unfinished function was cut short
    # Clang's raw diagnostics under each set of assumptions that led to a revision of the language, then the last.
    attempts: dict[Assumptions, list[Diagnostic]]
    outline: list[PlacedFunction]
    history: History
    kernels: MovingList[Kernel]
    kernel_keys: list[str]
    summaries: Moving[str, FunctionSummary]
    callees: dict[str, frozenset[str]]
    records: MovingList[tuple[Span, Layout]]
    includes: tuple[tuple[str, Span], ...]
    headers: frozenset[str]  # the includes, and what stands in front of the file
    is_incremental: bool
    defines_header_prototype: bool  # then a header's function may call into this file
    header_macros: list[str] | None = None
    silenced: set[str] = field(default_factory=set)  # functions that were last compiled after `first_fault`

    @property
    def assumptions(self) -> Assumptions:
        return next(reversed(self.attempts))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.attempts[self.assumptions]

    @property
    def first_fault(self) -> float:
        """Where the first error stands that cannot be left out of a parse. Clang gives no flow warnings after it."""
        errors = (
            (diagnostic.token, holder(self.outline, diagnostic.token, self.path))
            for diagnostic in self.diagnostics
            if diagnostic.is_error
        )
        lasting = [token for token, function in errors if not (function and function.text.is_separable)]
        return min((token.start if token.path == self.path else 0 for token in lasting), default=float("inf"))

    @property
    def has_broken_header(self) -> bool:
        """A kept preamble would close what such a header leaves open, and so change the errors."""
        faults = (diagnostic for diagnostic in self.diagnostics if is_syntax_error(diagnostic))
        return any(place.token.path != self.path for diagnostic in faults for place in (diagnostic, *diagnostic.notes))
