"""Queries that always have an answer: a refusal or a failure becomes one `analysis-limit` finding."""

import contextlib
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from cl_lsp.analysis.model import Finding, Severity, Span
from cl_lsp.analysis.model.report import Report
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Check, Checked, Measure, Query
from cl_lsp.base.ignores import Ignores
from cl_lsp.base.lines import line_end
from cl_lsp.base.sources import Sources
from cl_lsp.worker import limits
from cl_lsp.worker.process import AnalysisFailure, Worker

Result = TypeVar("Result")

_CODE = "analysis-limit"
_SIGN_OF_KERNELS = re.compile(r"sycl|SYCL|opencl|OpenCL|CL/|__kernel|kernel void|clCreateKernel")


@dataclass(frozen=True, slots=True)
class Attempt(Generic[Result]):
    result: Result | None
    request: Request | None  # the one that got through, which may have become portable
    limits: tuple[Finding, ...] = ()
    begun_ns: int = 0


def check(worker: Worker, request: Request, with_fixes: bool = False) -> Checked:
    attempted = attempt(worker, request, Check)
    if with_fixes and attempted.request and attempted.result and attempted.result.findings:
        with contextlib.suppress(AnalysisFailure):  # a fix that cannot be built must not cost the findings
            attempted = replace(attempted, result=worker.run(Check(attempted.request, with_fixes=True)))
    return as_checked(attempted)


def measure(worker: Worker, request: Request) -> Report:
    return attempt(worker, request, Measure).result or Report()


def as_checked(attempted: Attempt[Checked]) -> Checked:
    checked = attempted.result or Checked(())
    return replace(checked, findings=(*attempted.limits, *checked.findings)) if attempted.limits else checked


def attempt(worker: Worker, request: Request, query: Callable[[Request], Query[Result]]) -> Attempt[Result]:
    """Runs the query within the limits; where libclang fails on the text, once more without it."""
    begun_ns = time.time_ns()
    return replace(_attempt(worker, request, query), begun_ns=begun_ns)


def _attempt(worker: Worker, request: Request, query: Callable[[Request], Query[Result]]) -> Attempt[Result]:
    if excess := limits.too_large(request):
        return Attempt(None, None, _finding(request, excess, "It is not checked.", Severity.WARNING))
    if excess := limits.too_deep(request):
        return Attempt(None, None, _finding(request, excess, "The file is not checked."))
    if not (excess := limits.special_include(request)):
        try:
            return Attempt(worker.run(query(request)), request)
        except AnalysisFailure as failure:
            first_line = Span(request.path, 0, line_end(request.text, 0))
            excess = limits.Excess(first_line, f"the analysis of this file {failure}")
    if not request.portable:
        portable = replace(request, portable=True)
        with contextlib.suppress(AnalysisFailure):
            result = worker.run(query(portable))
            outcome = "Only kernel arguments are checked." if limits.is_opencl(request) else "It is not fully checked."
            return Attempt(result, portable, _finding(request, excess, outcome))
    return Attempt(None, None, _finding(request, excess, "The file is not checked."))


def _finding(
    request: Request, excess: limits.Excess, outcome: str, severity: Severity = Severity.ERROR
) -> tuple[Finding, ...]:
    level = dict(request.settings.rules).get(_CODE, severity)
    if level is None or not (limits.is_opencl(request) or _SIGN_OF_KERNELS.search(request.text)):
        return ()
    finding = Finding(_CODE, level, excess.span, f"{excess.message}. {outcome}")
    return () if Ignores(Sources({request.path: request.text})).silences(finding) else (finding,)
