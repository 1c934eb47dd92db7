"""What checking gives: for one file, and for the whole run."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from cl_lsp.analysis.model import Finding
from cl_lsp.analysis.model.coverage import Coverage
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.sycl import OTHER_INCLUDERS
from cl_lsp.analysis.queries.checks import Release
from cl_lsp.base.finding import GAP_CODES, NOT_CHECKED
from cl_lsp.cli.inputs import Input, UnreadableError
from cl_lsp.cli.places import Places
from cl_lsp.cli.terminal import counted
from cl_lsp.project.resolver import Problem
from cl_lsp.worker import AnalysisFailure, Worker
from cl_lsp.worker.checking import check
from cl_lsp.worker.guarded import cut_short


class FileResult(NamedTuple):
    file: Input
    text: str  # kept only where there are findings to place in it
    findings: tuple[Finding, ...]
    coverage: Coverage
    dependencies: frozenset[str] = frozenset()
    problems: tuple[Problem, ...] = ()


class Run(NamedTuple):
    findings: list[Finding]
    places: Places
    problems: list[Problem]
    files: int  # that were analysed, with or without kernel code
    coverage: Coverage
    fixed: int
    has_fixes: bool  # all fixes were built, not only those that come with a finding

    def counts(self) -> dict[str, dict[str, int]]:
        """Returns how many files, kernels and launches were met, and how many of them were checked in full."""
        met: dict[str, Mapping[Any, bool]] = {
            "files": self.coverage.files,
            "kernels": self.coverage.kernels,
            "launches": self.coverage.launches,
        }
        return {name: {"met": len(found), "checked": sum(found.values())} for name, found in met.items()}

    def covered(self) -> str:
        if not self.coverage.files:
            return "No kernel or OpenCL host code was found, so nothing was checked."
        shares = (
            f"{count['checked']} of {counted(count['met'], noun, name)}"
            for noun, (name, count) in zip(("file", "kernel", "launch"), self.counts().items(), strict=True)
        )
        return f"Checked in full: {', '.join(shares)}."


def check_file(worker: Worker, file: Input, *, with_fixes: bool = True) -> FileResult:
    try:
        request = file.request()
    except UnreadableError as error:
        return FileResult(file, "", unread(file, error), Coverage({file.path: False}))
    checked, problems = check(worker, request, with_fixes, compiles=file.compiles), []
    release(worker, file)
    if checked.fixes_failure:
        message = f"fixes are missing: building them {checked.fixes_failure}"
        problems.append(Problem(file.path, "", None, message, is_error=False))
    text = request.text if checked.findings else ""
    return FileResult(file, text, checked.findings, checked.coverage, checked.dependencies, tuple(problems))


def without_closed_gaps(results: list[FileResult]) -> list[FileResult]:
    """Drops a header's note on the sources that it was not read with, if this run has checked them too."""
    checked = {result.file.path for result in results}

    def is_closed(finding: Finding) -> bool:
        is_note = (finding.code, finding.subject) == (NOT_CHECKED, OTHER_INCLUDERS)
        return is_note and all(related.span.path in checked for related in finding.related)

    found = []
    for result in results:
        kept = tuple(finding for finding in result.findings if not is_closed(finding))
        if kept != result.findings and not any(finding.code in GAP_CODES for finding in kept):
            result = result._replace(coverage=Coverage({result.file.path: True}))  # the sources count its kernels
        found.append(result._replace(findings=kept))
    return found


def unread(file: Input, error: UnreadableError) -> tuple[Finding, ...]:
    return cut_short(Request(file.path, "", file.settings), f"this file {error}. It is not checked.")


def release(worker: Worker, file: Input) -> None:
    with suppress(AnalysisFailure):
        worker.run(Release(file.path))
