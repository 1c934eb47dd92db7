"""Queries that always have an answer: a refusal or a failure becomes one `analysis-limit` finding."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from cl_lsp.analysis.model import Finding, Severity, Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query
from cl_lsp.analysis.queries.checks import HasKernelCode
from cl_lsp.base.encoding import not_text
from cl_lsp.base.ignores import Ignores
from cl_lsp.base.lines import line_end
from cl_lsp.worker import limits
from cl_lsp.worker.process import AnalysisFailure, Runner

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Attempt(Generic[Result]):
    result: Result | None
    request: Request | None  # the one that got through, which may have become portable
    is_cut_short: bool = False
    limits: tuple[Finding, ...] = ()  # says so, unless the user has silenced it


def attempt(runner: Runner, request: Request, query: Callable[[Request], Query[Result]]) -> Attempt[Result]:
    """Runs the query within the limits; where libclang fails on the text, once more without it."""
    if len(request.text) > limits.MAX_CHARACTERS:
        return _too_large(runner, request)
    if reason := not_text(request.text):
        message = f"this file {reason}, so it is not checked. Save it as UTF-8, or exclude it."
        return Attempt(None, None, True, cut_short(replace(request, text=""), message))
    try:
        return Attempt(runner.run(query(request)), request)
    except AnalysisFailure as failure:
        cause = f"the analysis of this file {failure}."
    if not request.portable:
        portable = replace(request, portable=True)
        with contextlib.suppress(AnalysisFailure):
            outcome = "Only kernel arguments are checked." if limits.is_opencl(request) else "It is not fully checked."
            return Attempt(runner.run(query(portable)), portable, True, cut_short(request, f"{cause} {outcome}"))
    return Attempt(None, None, True, cut_short(request, f"{cause} The file is not checked."))


def cut_short(request: Request, message: str) -> tuple[Finding, ...]:
    return unless_silenced(Finding("analysis-limit", Severity.ERROR, first_line(request), message), request)


def first_line(request: Request) -> Span:
    return Span(request.path, 0, line_end(request.text, 0))


def unless_silenced(finding: Finding, request: Request) -> tuple[Finding, ...]:
    """Applies the settings and the file's comments to a finding that is made outside a session."""
    level = dict(request.settings.rules).get(finding.code, finding.severity)
    if level is None or Ignores(request.sources()).silences(finding):
        return ()
    return (replace(finding, severity=level),)


def _too_large(runner: Runner, request: Request) -> Attempt[Result]:
    """A long table in ordinary C has nothing to check, and so is no error."""
    with contextlib.suppress(AnalysisFailure):
        if not (limits.is_opencl(request) or runner.run(HasKernelCode(request))):
            return Attempt(None, None)
    size, limit = len(request.text) / (1 << 20), limits.MAX_CHARACTERS >> 20
    message = f"this file has {size:.1f} MiB of text; the limit is {limit} MiB. It is not checked: split or exclude it."
    return Attempt(None, None, True, cut_short(request, message))
