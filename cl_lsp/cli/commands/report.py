"""`cl-lsp report`."""

import importlib
from argparse import Namespace
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.model import Finding
from cl_lsp.analysis.model.compiled import KernelFigures
from cl_lsp.analysis.model.report import Budget, KernelReport
from cl_lsp.analysis.model.usage import Usage
from cl_lsp.analysis.queries.checks import Measure
from cl_lsp.cli import status, terminal
from cl_lsp.cli.inputs import Input, UnreadableError, gather, tell_problems
from cl_lsp.cli.places import Places
from cl_lsp.cli.pool import Pool
from cl_lsp.cli.results import release, unread
from cl_lsp.worker import Worker
from cl_lsp.worker.checking import with_usages
from cl_lsp.worker.compilers import compile_file
from cl_lsp.worker.guarded import attempt


class _Measured(NamedTuple):
    kernels: tuple[KernelReport, ...]
    limits: tuple[Finding, ...]
    unread_hosts: tuple[Usage, ...] = ()


def run(options: Namespace) -> int:
    inputs = gather(options)
    tell_problems(inputs.problems)
    with Pool(options.jobs, len(inputs.files)) as pool:
        measured = pool.map(_measure, inputs.files, "Measuring")
    places = Places(inputs.given, {})
    limits = [finding for file in measured for finding in file.limits]
    for finding in limits:
        terminal.tell("error", f"{places.name(finding.span.path)}: {finding.message}")
    for origin, gap in {usage.origin: usage.gap for file in measured for usage in file.unread_hosts}.items():
        terminal.tell("warning", f"the figures lack the options and launches in {places.name(origin)}: {gap}")
    every = (budget.figures for file in measured for report in file.kernels for budget in report.budgets)
    for device, failure in dict.fromkeys(
        (entry.device.name, entry.failure) for entry in every if entry and entry.failure
    ):
        terminal.tell("warning", f"some kernels have no figures for {device}: {failure}")
    importlib.import_module(f"cl_lsp.cli.formats.report_{options.format}").write(_once_each(measured), places)
    return status.COULD_NOT_RUN if inputs.has_errors or limits else status.CLEAN


def _measure(worker: Worker, file: Input) -> _Measured:
    try:
        request = with_usages(worker, file.request())
    except UnreadableError as error:
        return _Measured((), unread(file, error))
    attempted = attempt(worker, request, Measure)
    kernels = attempted.result.kernels if attempted.result else ()
    if file.compiles and attempted.request and kernels:
        kernels = _with_figures(kernels, compile_file(worker, attempted.request).compiled)
    release(worker, file)
    unread_hosts = tuple(usage for usage in request.usages if usage.gap)
    return _Measured(kernels, attempted.limits, unread_hosts)


def _with_figures(kernels: tuple[KernelReport, ...], figures: tuple[KernelFigures, ...]) -> tuple[KernelReport, ...]:
    known = {(entry.kernel.span, entry.kernel.name, entry.device): entry for entry in figures}

    def completed(budget: Budget) -> Budget:
        return replace(budget, figures=known.get((budget.kernel.span, budget.kernel.name, budget.device)))

    return tuple(KernelReport(tuple(map(completed, report.budgets))) for report in kernels)


def _once_each(measured: list[_Measured]) -> list[KernelReport]:
    """A header's kernel is met again in each file that includes it."""
    kernels: list[KernelReport] = []
    seen: set[object] = set()
    for file in measured:
        kernels += [report for report in file.kernels if _identity(report) not in seen]
        seen.update(map(_identity, file.kernels))
    return kernels


def _identity(report: KernelReport) -> object:
    kernel = report.kernel
    figures = tuple(
        (budget.device.id, budget.argument_bytes, budget.local.bytes, budget.private.bytes, budget.constant.bytes)
        for budget in report.budgets
    )
    return kernel.name, kernel.span, kernel.closure and (kernel.closure.instance, kernel.closure.written_at), figures
