"""What checking gives: for one file, and for the whole run."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.model import Finding, Severity, Span
from cl_lsp.analysis.queries.checks import Check, Release
from cl_lsp.cli.inputs import Input, UnreadableError
from cl_lsp.cli.places import Places
from cl_lsp.project.resolver import Problem
from cl_lsp.worker import AnalysisFailure, Worker
from cl_lsp.worker.guarded import as_checked, attempt


class FileResult(NamedTuple):
    file: Input
    text: str  # kept only where there are findings to place in it
    findings: tuple[Finding, ...]
    dependencies: frozenset[str] = frozenset()
    problems: tuple[Problem, ...] = ()


class Run(NamedTuple):
    findings: list[Finding]
    places: Places
    problems: list[Problem]
    files: int
    fixed: int = 0


def check_file(worker: Worker, file: Input, *, with_fixes: bool = True) -> FileResult:
    try:
        request = file.request()
    except UnreadableError as error:
        return FileResult(file, "", unread(file, error))
    attempted, problems = attempt(worker, request, Check), []
    if with_fixes and attempted.request and attempted.result and attempted.result.findings:
        try:
            attempted = replace(attempted, result=worker.run(Check(attempted.request, with_fixes=True)))
        except AnalysisFailure as failure:
            problems.append(Problem(file.path, "", None, f"fixes are missing: building them {failure}", is_error=False))
    release(worker, file)
    checked = as_checked(attempted)
    text = request.text if checked.findings else ""
    return FileResult(file, text, checked.findings, checked.dependencies, tuple(problems))


def unread(file: Input, error: UnreadableError) -> tuple[Finding, ...]:
    level = dict(file.settings.rules).get("analysis-limit", Severity.WARNING)
    message = f"this file {error}. It is not checked."
    return (Finding("analysis-limit", level, Span(file.path, 0, 0), message),) if level else ()


def release(worker: Worker, file: Input) -> None:
    with suppress(AnalysisFailure):
        worker.run(Release(file.path))
