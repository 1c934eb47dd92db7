"""Finds a fix, applies it, and analyses the result: a fix may never bring a new error."""

import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, replace

from cl_lsp.analysis.budgets.argument_bytes import argument_total
from cl_lsp.analysis.model import Fix, Severity, Span
from cl_lsp.analysis.queries.checks import CheckSlowly
from cl_lsp.analysis.queries.fixes import ActionsAt
from cl_lsp.analysis.session.session import Session
from cl_lsp.base.edits import apply_edits
from cl_lsp.base.sources import Sources
from cl_lsp.worker.checking import with_usages
from tests.support import request_for

CURSOR = "‸"  # marks where actions are asked for; without it, they are asked for the whole file


@dataclass
class Applied:
    fix: Fix
    text: str
    files: dict  # the new text of each edited file, by path
    findings: tuple  # what is left

    @property
    def codes(self):
        return [finding.code for finding in self.findings]


def offered(folder, text, name="kernel.cl", **options):
    """The findings' fixes at the cursor, then the refactorings, except those that every parameter has."""
    with _offers(folder, text, name, options) as (_, _, fixes):
        return [fix for fix in fixes if fix.id not in ("add-parameter", "move-parameter", "remove-parameter")]


def offered_ids(folder, text, name="kernel.cl", **options):
    return [fix.id for fix in offered(folder, text, name, **options)]


def assert_declined(folder, text, fix_id, name="kernel.cl", **options):
    """The source must be sound and hold a kernel, or declining would prove nothing."""
    with _offers(folder, text, name, options) as (session, request, fixes):
        analysis = session.analyse(request)
        assert any(part.context.unit.kernels for part in analysis.parts)
        assert not compiler_errors(analysis)
        assert [fix.title for fix in fixes if fix.id == fix_id] == []


def apply_fix(folder, text, fix_id, name="kernel.cl", *, title="", **options):
    """Applies the first fix with this id whose title holds `title`."""
    with _offers(folder, text, name, options) as (session, request, fixes):
        fix = next((fix for fix in fixes if fix.id == fix_id and title in fix.title), None)
        assert fix, f"no {fix_id} among {[fix.title for fix in fixes]}"
        return apply_and_recompile(session, request, fix)


def apply_and_recompile(session, request, fix):
    before = session.analyse(request)
    errors, totals = compiler_errors(before), _totals(before)
    sources = Sources({**dict(request.overlays), request.path: request.text})
    files = {
        path: apply_edits(sources.text(path) or "", [edit for edit in fix.edits if edit.span.path == path])
        for path in {edit.span.path for edit in fix.edits}
    }
    overlays = {path: text for path, text in {**dict(request.overlays), **files}.items() if path != request.path}
    text = files.get(request.path, request.text)
    edited = replace(request, text=text, overlays=tuple(overlays.items()))
    slow = session.run(CheckSlowly(edited)).findings
    after = session.analyse(edited)
    assert not compiler_errors(after) - errors, f"{fix.title} leaves {compiler_errors(after) - errors} in:\n{text}"
    if totals and (promised := re.search(r"\((?:(\d+) →|stays) (\d+) B", fix.title)):
        figures = (int(promised[1] or promised[2]), int(promised[2]))
        assert figures in zip(totals, _totals(after), strict=True), f"{fix.title}, but {totals} became {_totals(after)}"
    return Applied(fix, text, files, after.findings + slow)


def compiler_errors(analysis):
    """From the syntax tree where there is one, since no finding tells of an ordinary error in C++."""
    from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics

    errors = Counter()
    for part in analysis.parts:
        if tree := part.reader.translation_unit():
            errors.update(error.message for error in diagnostics(tree, ERROR))
        else:
            errors.update(one.message for one in part.context.unit.findings if one.severity is Severity.ERROR)
    return errors


@contextmanager
def _offers(folder, text, name, options):
    session, start = Session(), text.find(CURSOR)
    request = with_usages(session, request_for(folder, text.replace(CURSOR, ""), name, **options))
    span = Span(request.path, start, start) if start >= 0 else Span(request.path, 0, len(text))
    actions = session.run(ActionsAt(request, span, session.run(CheckSlowly(request)).findings))
    yield session, request, [*(fix for finding in actions.findings for fix in finding.fixes), *actions.refactorings]
    session.release(request.path)  # which lets the next test reuse the precompiled SYCL declarations


def _totals(analysis):
    return [
        argument_total(kernel, device)[0]
        for part in analysis.parts
        for kernel in part.context.unit.kernels
        for device in part.context.devices
    ]
