"""What one read leaves for the next."""

from dataclasses import dataclass, field

from cl_lsp.analysis.frontend.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.opencl.flags import Assumptions
from cl_lsp.analysis.frontend.opencl.history import History, Moving, MovingList
from cl_lsp.analysis.frontend.opencl.outline import Function
from cl_lsp.analysis.model import FunctionSummary, Kernel, Layout, Span


@dataclass(slots=True)
class State:
    text: str
    compiled_text: str  # differs where an unfinished function was cut short
    # Clang's raw diagnostics under each set of assumptions that led to a revision of the language, then the last.
    attempts: dict[Assumptions, list[Diagnostic]]
    outline: list[Function]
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
    header_macros: list[str] | None = field(default=None)

    @property
    def assumptions(self) -> Assumptions:
        return next(reversed(self.attempts))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.attempts[self.assumptions]
