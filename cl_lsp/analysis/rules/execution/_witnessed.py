"""What the rules share that report the faults of `proofs`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Finding, Kernel, Language, Related, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.verdict import Verdict, prove
from cl_lsp.analysis.proofs.witnesses import Overrun
from cl_lsp.analysis.proofs.wording import conditions
from cl_lsp.base.finding import not_checked

_Fault = TypeVar("_Fault")


def faults_of(kind: type[_Fault], kernel: Kernel, context: Context) -> list[tuple[_Fault, Run]]:
    return [(fault, run) for fault, run in prove(kernel, context).faults.values() if isinstance(fault, kind)]


def gaps(kernel: Kernel, context: Context) -> Iterator[Finding]:
    """Says where a run could not finish. An error in OpenCL C is reported as such, and needs no second word."""
    verdict = prove(kernel, context)
    start = f"kernel '{kernel.name}' is not checked in full for races and bounds"
    if verdict.is_exhausted:
        message = f"{start}: running it takes too many steps. Split it up, or give it a smaller [[launch]]."
        yield not_checked(kernel.span, "steps", message)
    elif (unread := verdict.unread) and unread.gap != ir.HAS_ERRORS:
        known = (function.code for function in context.unit.reachable(kernel.function))
        if not any(code and code.gap for code in known):  # else the quick rules have said so
            message = f"{start}: '{unread.name}' {unread.gap}. Simplify that function."
            yield not_checked(kernel.span, "lowering", message)
    elif (
        unread
        and kernel.language is Language.SYCL
        and Trait.SYNCHRONISES in context.unit.functions[kernel.function].traits
    ):
        message = f"{start}: '{unread.name}' does not compile here. `cl-lsp doctor` shows how the file is read."
        yield not_checked(kernel.span, "errors in device code", message)
    elif verdict.is_hierarchical:
        message = f"{start}: hierarchical kernels are not run. To have it checked, launch it over an nd_range."
        yield not_checked(kernel.span, "hierarchical kernel", message)
    elif not verdict.faults and (overrun := next(_overruns_of_guesses(verdict), None)):
        message = (
            f"{start}: under each launch that was guessed, it goes out of the bounds of '{overrun.region.name}'. "
            "Give its sizes and arguments as a [[launch]] in cl-lsp.toml."
        )
        related = (Related(overrun.place.span, "the access"),)
        yield replace(not_checked(kernel.span, "no launch suits", message), related=related)


def _overruns_of_guesses(verdict: Verdict) -> Iterator[Overrun]:
    """A guess may also fail at a barrier, which `divergent-barrier` reports."""
    failed = (runs[0] for runs in verdict.guessed if runs[0].is_implausible)
    return (fault for run in failed for fault in run.faults.values() if isinstance(fault, Overrun))


def severity(run: Run, *, needs_data: bool = False) -> Severity:
    return Severity.WARNING if run.scenario.is_guess or needs_data else Severity.ERROR


def witnessed(
    code: str, level: Severity, span: Span, parts: tuple[str, str], notes: Iterable[Related], kernel: Kernel, run: Run
) -> Finding:
    """Returns a finding whose message has the launch of the run between `parts`: the fault, and the remedy."""
    related: dict[Span, Related] = {}
    for note in notes:
        related.setdefault(note.span, note)
    related.pop(span, None)
    launch = conditions(run)
    message = f"{parts[0]}{', ' if launch else ''}{launch}. {parts[1]}"
    return Finding(code, level, span, message, tuple(related.values()), subject=kernel.name)
