"""Asking the vendors' compilers about a file's kernels."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from cl_lsp.analysis.model.compiled import CompileJob, KernelFigures
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Checked
from cl_lsp.analysis.queries.speed import PlanCompiles
from cl_lsp.base.finding import not_checked
from cl_lsp.worker.guarded import first_line, unless_silenced
from cl_lsp.worker.process import AnalysisFailure, Runner


def is_on_in_editor() -> bool:
    return os.environ.get("CL_LSP_COMPILE") != "off"


def compile_file(runner: Runner, request: Request) -> Checked:
    try:
        jobs = runner.run(PlanCompiles(request))
    except AnalysisFailure as failure:
        note = not_checked(first_line(request), "compilers", f"the kernels are not compiled: their analysis {failure}.")
        return Checked(unless_silenced(note, request))
    return run_jobs(jobs, request, notes_missing_compilers=True)


def run_jobs(
    jobs: Sequence[CompileJob],
    request: Request,
    is_stale: Callable[[], bool] = lambda: False,
    *,
    notes_missing_compilers: bool,
) -> Checked:
    from cl_lsp.backends.compiling import figures_of
    from cl_lsp.backends.findings import findings_of

    figures = tuple(entry for job in jobs for entry in figures_of(job, is_stale))
    own = [entry for entry in figures if entry.kernel.span.path == request.path]
    found = findings_of(own, notes_missing_compilers=notes_missing_compilers)
    return Checked(tuple(shown for finding in found for shown in unless_silenced(finding, request)), compiled=figures)


def registers_for_fixes(request: Request, figures: Sequence[KernelFigures]) -> tuple[tuple[int, int, str], ...]:
    """Returns what goes into `Settings.registers`. Only a file that asks for a count is checked again for it."""
    known = [(entry, entry.compiled) for entry in figures if entry.compiled and "num_regs" in request.text]
    return tuple(
        (entry.kernel.index, compiled.registers, f"on {entry.device.name}")
        for entry, compiled in known
        if compiled.registers is not None and entry.device == known[0][0].device
    )


def with_registers(request: Request, figures: Sequence[KernelFigures]) -> Request:
    return replace(request, settings=replace(request.settings, registers=registers_for_fixes(request, figures)))
