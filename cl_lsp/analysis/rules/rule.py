"""What a rule is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.host import Linkage
from cl_lsp.base.sources import Sources


@dataclass(frozen=True, slots=True)
class Rule:
    """Each module in this package that has a `RULE` is one rule, and its docstring is the rule's page.

    Results are kept between edits. So `kernel` and `function` may look only at their subject and the functions that
    it reaches, and their messages name no line numbers. `unit` runs on every keystroke, and must be cheap.

    A `slow` rule is kept off the keystroke: the server runs it in the background, in a pause of the typing. It cannot
    have `host` or `replaces`.
    """

    code: str
    kernel: Callable[[Kernel, Context], Iterable[Finding]] | None = None
    function: Callable[[FunctionSummary, Context], Iterable[Finding]] | None = None  # those in the file itself
    unit: Callable[[Context], Iterable[Finding]] | None = None
    host: Callable[[Linkage, Sources], Iterable[Finding]] | None = None  # on a file that calls the OpenCL API
    notes: Callable[[Kernel, Context], Iterable[str]] | None = None  # of a slow rule: sentences for the kernel's hover
    replaces: str = ""  # a pattern for the compiler messages that its findings explain
    enabled: bool = True
    slow: bool = False
    slow_unit: Callable[[Context], Iterable[Finding]] | None = None  # of a quick rule: what it finds only slowly
