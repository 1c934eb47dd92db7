"""Choosing fixes, and applying them to a draft in rounds until it settles."""

import os

from cl_lsp.analysis.fixes.choice import compatible, is_inside, usable_fixes
from cl_lsp.analysis.model import Finding, Fix, Severity
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.fixes import CountErrors
from cl_lsp.cli.fixing.draft import Applied, Draft
from cl_lsp.cli.inputs import Input
from cl_lsp.worker import Worker, checking
from cl_lsp.worker.guarded import attempt

MAX_ROUNDS = 100
_SIGNS_OF_BREAKAGE = ("compile", "analysis-limit")


class FileFixer:
    def __init__(self, worker: Worker, file: Input, draft: Draft, *, unsafe: bool) -> None:
        self._worker, self._file, self._draft, self._unsafe = worker, file, draft, unsafe
        self._tried_texts: set[int] = set()
        self._edited_paths = {file.path}
        self.outside: set[str] = set()  # the files beyond the root that fixes would have edited

    def settle(self) -> bool:
        """False if fixes kept coming. Raises UnreadableError."""
        findings: tuple[Finding, ...] | None = self._check({})
        for _ in range(MAX_ROUNDS):
            findings = self._round(findings) if findings else None
            if findings is None:
                return True
        return False

    def _round(self, findings: tuple[Finding, ...]) -> tuple[Finding, ...] | None:
        """Tries the best fix of every finding together; if that breaks the file, each fix alone."""
        offers = [self._offers(finding) for finding in findings]
        together = compatible(fixes[0] for fixes in offers if fixes)
        alone = [[fix] for fixes in offers for fix in fixes]
        for fixes in [together, *alone] if together else ():
            if (remaining := self._apply(fixes, findings)) is not None:
                return remaining
        return None

    def _apply(self, fixes: list[Fix], before: tuple[Finding, ...]) -> tuple[Finding, ...] | None:
        try:
            texts = self._draft.edited([edit for fix in fixes for edit in fix.edits])
        except ValueError:  # a fix's own edits overlap
            return None
        # A state that has been met before is no progress: two fixes may undo one another.
        self._tried_texts.add(hash(frozenset((path, self._draft.text(path)) for path in texts)))
        if (state := hash(frozenset(texts.items()))) in self._tried_texts:
            return None
        self._tried_texts.add(state)
        after = self._check(texts)
        if _breakage(after) > _breakage(before) or self._adds_errors(texts):
            return None
        self._draft.accept(texts, (Applied(self._file.path, fix) for fix in fixes))
        return after

    def _adds_errors(self, texts: dict[str, str]) -> bool:
        errors = self._count_errors(texts)
        return errors > 0 and errors > self._count_errors({})

    def _count_errors(self, texts: dict[str, str]) -> int:
        request = checking.with_usages(self._worker, self._request(texts))
        return attempt(self._worker, request, CountErrors).result or 0

    def _request(self, texts: dict[str, str]) -> Request:
        """A fix must be built on the draft's text of each file that it edits, not on a later reading of the disk."""
        path, _, settings, language, _ = self._file
        overlays = {edited: self._draft.text(edited) for edited in self._edited_paths} | self._draft.texts | texts
        return Request(path, overlays.pop(path), settings, tuple(overlays.items()), language)

    def _check(self, texts: dict[str, str]) -> tuple[Finding, ...]:
        findings = checking.check(self._worker, self._request(texts), with_fixes=True).findings
        edited = {edit.span.path for finding in findings for fix in self._offers(finding) for edit in fix.edits}
        if edited <= self._edited_paths:
            return findings
        self._edited_paths |= edited
        return self._check(texts)

    def _offers(self, finding: Finding) -> list[Fix]:
        return list(filter(self._may_edit, usable_fixes(finding, unsafe=self._unsafe)))

    def _may_edit(self, fix: Fix) -> bool:
        """Only the project's own files: an -I folder or a link may lead into someone else's."""
        path, settings = self._file.path, self._file.settings
        root = settings.root or os.path.dirname(path)
        outside = {edit.span.path for edit in fix.edits if not is_inside(edit.span.path, root)}
        if settings.config_path and not os.path.islink(settings.config_path):
            outside.discard(settings.config_path)
        self.outside |= outside
        return not outside


def _breakage(findings: tuple[Finding, ...]) -> int:
    return sum(finding.code in _SIGNS_OF_BREAKAGE and finding.severity is Severity.ERROR for finding in findings)
