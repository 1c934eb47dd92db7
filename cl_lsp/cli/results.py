"""What checking gives: for one file, and for the whole run."""

from contextlib import suppress
from typing import NamedTuple

from cl_lsp import worker as workers
from cl_lsp.analysis.model import Finding, Severity, Span
from cl_lsp.analysis.queries import Release
from cl_lsp.cli.inputs import Input, UnreadableError
from cl_lsp.cli.places import Places
from cl_lsp.project.resolver import Problem


class FileResult(NamedTuple):
    file: Input
    text: str  # kept only where there are findings to place in it
    findings: tuple[Finding, ...]
    dependencies: frozenset[str] = frozenset()


class Run(NamedTuple):
    findings: list[Finding]
    places: Places
    problems: list[Problem]
    files: int
    fixed: int = 0


def check_file(worker: workers.Worker, file: Input) -> FileResult:
    try:
        request = file.request()
    except UnreadableError as error:
        return FileResult(file, "", unread(file, error))
    checked = workers.check(worker, request, with_fixes=True)
    release(worker, file)
    return FileResult(file, request.text if checked.findings else "", checked.findings, checked.dependencies)


def unread(file: Input, error: UnreadableError) -> tuple[Finding, ...]:
    level = dict(file.settings.rules).get("analysis-limit", Severity.WARNING)
    message = f"this file {error}. It is not checked."
    return (Finding("analysis-limit", level, Span(file.path, 0, 0), message),) if level else ()


def release(worker: workers.Worker, file: Input) -> None:
    with suppress(workers.AnalysisFailure):
        worker.run(Release(file.path))
