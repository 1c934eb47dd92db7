"""Choosing fixes, and applying them to a draft in rounds until it settles."""

import os

from cl_lsp.analysis.fixes.choice import compatible, usable_fixes
from cl_lsp.analysis.model import Finding, Fix, Severity
from cl_lsp.analysis.model.request import Request
from cl_lsp.cli.fixing.draft import Draft
from cl_lsp.cli.inputs import Input
from cl_lsp.worker import Worker, checking

MAX_ROUNDS = 100
_SIGNS_OF_BREAKAGE = ("compile", "analysis-limit")


class FileFixer:
    def __init__(self, worker: Worker, file: Input, draft: Draft, *, unsafe: bool) -> None:
        self._worker, self._file, self._draft, self._unsafe = worker, file, draft, unsafe
        self._tried_texts: set[int] = set()
        self._edited_paths = {file.path}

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
        if _breakage(after) > _breakage(before):
            return None
        self._draft.accept(texts, len(fixes))
        return after

    def _check(self, texts: dict[str, str]) -> tuple[Finding, ...]:
        """A fix must be built on the draft's text of each file that it edits, not on a later reading of the disk."""
        path, _, settings, language = self._file
        overlays = {one: self._draft.text(one) for one in self._edited_paths} | self._draft.texts | texts
        request = Request(path, overlays.pop(path), settings, tuple(overlays.items()), language)
        findings = checking.check(self._worker, request, with_fixes=True).findings
        edited = {edit.span.path for one in findings for fix in self._offers(one) for edit in fix.edits}
        if edited <= self._edited_paths:
            return findings
        self._edited_paths |= edited
        return self._check(texts)

    def _offers(self, finding: Finding) -> list[Fix]:
        return list(filter(self._may_edit, usable_fixes(finding, unsafe=self._unsafe)))

    def _may_edit(self, fix: Fix) -> bool:
        """Only the project's own files: an -I folder may lead into someone else's."""
        path, _, settings, _ = self._file
        inside = os.path.join(settings.root or os.path.dirname(path), "")
        return all(
            edit.span.path.startswith(inside) or edit.span.path in (path, settings.config_path) for edit in fix.edits
        )


def _breakage(findings: tuple[Finding, ...]) -> int:
    return sum(one.code in _SIGNS_OF_BREAKAGE and one.severity is Severity.ERROR for one in findings)
