"""`cl-lsp report`."""

import importlib
from argparse import Namespace
from typing import NamedTuple

from cl_lsp.analysis.model import Finding
from cl_lsp.analysis.model.report import KernelReport
from cl_lsp.analysis.queries.checks import Measure
from cl_lsp.cli import status, terminal
from cl_lsp.cli.inputs import Input, UnreadableError, gather, tell_problems
from cl_lsp.cli.places import Places
from cl_lsp.cli.pool import Pool
from cl_lsp.cli.results import release, unread
from cl_lsp.worker import Worker
from cl_lsp.worker.guarded import attempt


class _Measured(NamedTuple):
    kernels: tuple[KernelReport, ...]
    limits: tuple[Finding, ...]


def run(options: Namespace) -> int:
    inputs = gather(options)
    tell_problems(inputs.problems)
    with Pool(options.jobs, len(inputs.files)) as pool:
        measured = pool.map(_measure, inputs.files, "Measuring")
    places = Places(inputs.given, {})
    for finding in (finding for one in measured for finding in one.limits):
        terminal.tell("warning", f"{places.name(finding.span.path)}: {finding.message}")
    importlib.import_module(f"cl_lsp.cli.formats.report_{options.format}").write(_once_each(measured), places)
    return status.COULD_NOT_RUN if inputs.has_errors else status.CLEAN


def _measure(worker: Worker, file: Input) -> _Measured:
    try:
        attempted = attempt(worker, file.request(), Measure)
    except UnreadableError as error:
        return _Measured((), unread(file, error))
    release(worker, file)
    return _Measured(attempted.result.kernels if attempted.result else (), attempted.limits)


def _once_each(measured: list[_Measured]) -> list[KernelReport]:
    """A header's kernel is met again in each file that includes it."""
    kernels: list[KernelReport] = []
    seen: set[object] = set()
    for one in measured:
        kernels += [report for report in one.kernels if _identity(report) not in seen]
        seen.update(map(_identity, one.kernels))
    return kernels


def _identity(report: KernelReport) -> object:
    kernel = report.kernel
    figures = tuple(
        (one.device.id, one.argument_bytes, one.local.bytes, one.private.bytes, one.constant.bytes)
        for one in report.budgets
    )
    return kernel.name, kernel.span, kernel.closure and (kernel.closure.instance, kernel.closure.written_at), figures
