"""One program as a front end has read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cl_lsp.analysis.model.kernel import Kernel, Language
from cl_lsp.analysis.model.layout import Layout
from cl_lsp.analysis.model.summary import FunctionSummary
from cl_lsp.base.finding import Finding
from cl_lsp.base.span import Span


@dataclass(frozen=True, slots=True)
class BodyChange:
    """Since the reader's last unit, only the text inside one function's braces has changed."""

    function: str
    replaced: Span  # the old body
    delta: int  # how many characters it has grown by
    callers: frozenset[str]  # the function, and all that reach it
    kernels: tuple[Kernel, ...]  # the kernels among those


@dataclass(frozen=True, slots=True)
class Unit:
    path: str
    language: Language
    std: str = ""  # CL1.0 to CL3.1, CLC++1.0 or CLC++2021; empty for SYCL
    kernels: Sequence[Kernel] = ()
    functions: Mapping[str, FunctionSummary] = field(default_factory=dict)
    records: Sequence[tuple[Span, Layout]] = ()  # each place in this file that declares a record or its typedef
    findings: tuple[Finding, ...] = ()  # from reading: compile, missing-define, missing-include
    includes: tuple[tuple[str, Span], ...] = ()  # each project header, and the line in this file that leads to it
    facts: tuple[object, ...] = ()  # further frozen data for file-level rules, picked out by type
    notes: tuple[tuple[str, str], ...] = ()  # for `doctor`: what was inferred, and how
    change: BodyChange | None = None

    @property
    def version(self) -> int:
        return opencl_c_version(self.std)

    def reachable(self, key: str) -> list[FunctionSummary]:
        """The function, then each function that it calls, directly or not."""
        order, seen = [key], {key}
        found = []
        for current in order:
            if summary := self.functions.get(current):
                found.append(summary)
                order += sorted(summary.callees - seen)
                seen |= summary.callees
        return found


def opencl_c_version(std: str) -> int:
    """The OpenCL C version that `std` builds on, as in `__OPENCL_C_VERSION__`; 0 for SYCL."""
    cpp = {"CLC++1.0": 200, "CLC++2021": 300, "": 0}
    return cpp[std] if std in cpp else round(float(std[2:]) * 100)
