"""`cl-lsp report`."""

import importlib
from argparse import Namespace
from typing import NamedTuple

from cl_lsp.analysis.model import Finding
from cl_lsp.analysis.model.report import KernelReport
from cl_lsp.analysis.model.usage import Usage
from cl_lsp.analysis.queries.checks import Measure
from cl_lsp.cli import status, terminal
from cl_lsp.cli.inputs import Input, UnreadableError, gather, tell_problems
from cl_lsp.cli.places import Places
from cl_lsp.cli.pool import Pool
from cl_lsp.cli.results import release, unread
from cl_lsp.worker import Worker
from cl_lsp.worker.checking import with_usages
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
    importlib.import_module(f"cl_lsp.cli.formats.report_{options.format}").write(_once_each(measured), places)
    return status.COULD_NOT_RUN if inputs.has_errors or limits else status.CLEAN


def _measure(worker: Worker, file: Input) -> _Measured:
    try:
        request = with_usages(worker, file.request())
    except UnreadableError as error:
        return _Measured((), unread(file, error))
    attempted = attempt(worker, request, Measure)
    release(worker, file)
    unread_hosts = tuple(usage for usage in request.usages if usage.gap)
    return _Measured(attempted.result.kernels if attempted.result else (), attempted.limits, unread_hosts)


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
