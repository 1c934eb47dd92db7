"""Building fixes on request: those of findings, and the refactorings at a place."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from cl_lsp.analysis.fixes import all_fixers
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.analysed import Analysis
from cl_lsp.analysis.model import Edit, Finding, Fix, Language
from cl_lsp.analysis.queries.fixes import Actions, ActionsAt, AddAdvice, AddFixes, CountErrors
from cl_lsp.analysis.session.fix_safety import with_safety_checked
from cl_lsp.analysis.session.session import Session, handles
from cl_lsp.base.finding import Advice

_BREAKS_A_STRING = re.compile(r"""["'\\\r\n]""")

_Built = TypeVar("_Built")

_log = logging.getLogger(__name__)


@handles(AddFixes)
def add_fixes(query: AddFixes, session: Session) -> tuple[Finding, ...]:
    analysis = session.analyse(query.request)
    contexts = _contexts(analysis, session)
    return tuple(_completed(finding, analysis, contexts, in_editor=False) for finding in query.findings)


@handles(AddAdvice)
def add_advice(query: AddAdvice, session: Session) -> tuple[Finding, ...]:
    analysis = session.analyse(query.request)
    contexts = _contexts(analysis, session)
    return tuple(_advised(finding, _context_of(finding, analysis, contexts)) for finding in query.findings)


@handles(ActionsAt)
def actions_at(query: ActionsAt, session: Session) -> Actions:
    analysis = session.analyse(query.request)
    contexts = _contexts(analysis, session)
    findings = tuple(
        _completed(finding, analysis, contexts, in_editor=True)
        for finding in (*analysis.findings, *query.slow_findings)
        if finding.span.touches(query.span)
    )
    refactorings = [
        with_safety_checked(fix, context)
        for context in contexts
        for fixer in all_fixers()
        for fix in _isolated(fixer.refactorings, query.span, context)
        if _keeps_strings_whole(fix, context)
    ]
    offered = {(fix.id, fix.edits) for finding in findings for fix in finding.fixes}
    return Actions(findings, tuple(fix for fix in _unique(refactorings) if (fix.id, fix.edits) not in offered))


@handles(CountErrors)
def count_errors(query: CountErrors, session: Session) -> int:
    trees = [tree for part in session.analyse(query.request).parts if (tree := part.reader.translation_unit())]
    if not trees:
        return 0
    from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics  # the portable front end does without libclang

    return sum(len(diagnostics(tree, ERROR)) for tree in trees)


def _contexts(analysis: Analysis, session: Session) -> list[FixContext]:
    users = cache(lambda name: session.hosts(analysis.request).users(analysis.request, analysis.sources, name))
    return [FixContext(analysis, part, users) for part in analysis.parts]


def _context_of(finding: Finding, analysis: Analysis, contexts: list[FixContext]) -> FixContext | None:
    part = analysis.part_of(finding)
    return next((context for context in contexts if context.part is part), None)


def _advised(finding: Finding, context: FixContext | None) -> Finding:
    """Asks the fixer that can advise first. It nearly always has a fix, and then no other is asked."""
    fixers = [fixer for fixer in all_fixers() if finding.code in fixer.codes]
    adviser = next((fixer for fixer in fixers if fixer.advice), None)
    if adviser is None or context is None or context.unit.language is not Language.SYCL:
        return finding
    for fixer in reversed(fixers[: fixers.index(adviser) + 1]):
        if any(fix.complete for fix in _isolated(fixer.for_finding, finding, context)):
            return finding
    return replace(finding, related=(*finding.related, *_isolated(adviser.advice, finding, context)))


def _completed(finding: Finding, analysis: Analysis, contexts: list[FixContext], *, in_editor: bool) -> Finding:
    context = _context_of(finding, analysis, contexts)
    built: list[Fix] = []
    advice: list[Advice] = []
    for fixer in all_fixers():
        if (not fixer.codes or finding.code in fixer.codes) and (in_editor or not fixer.editor_only):
            built += _isolated(fixer.for_file_finding, finding, analysis)
            if context:
                built += _isolated(fixer.for_finding, finding, context)
                if not any(fix.complete for fix in built):
                    advice += _isolated(fixer.advice, finding, context)
    if context:
        built = [with_safety_checked(fix, context) for fix in built if _keeps_strings_whole(fix, context)]
    fixes = tuple(sorted(_unique([*finding.fixes, *built]), key=lambda fix: not fix.complete))
    return replace(finding, fixes=fixes, related=(*finding.related, *advice))


def _isolated(build: Callable[..., Iterable[_Built]] | None, *arguments: Any) -> list[_Built]:
    """Runs one fixer, so that its exception costs only its own fixes."""
    try:
        return list(build(*arguments)) if build else []
    except Exception:
        _log.exception("a fix could not be built")
        return []


def _unique(fixes: list[Fix]) -> list[Fix]:
    first: dict[tuple[str, tuple[Edit, ...]], Fix] = {}
    for fix in fixes:
        first.setdefault((fix.id, fix.edits), fix)
    return list(first.values())


def _keeps_strings_whole(fix: Fix, context: FixContext) -> bool:
    """An edit to a kernel in a string may not swallow the quotes and escapes between its pieces, nor add any."""
    if not context.embedded:
        return True
    program = context.part.program
    first, last = len(program.text) - len(program.text.lstrip()), len(program.text.rstrip())
    for span, text in ((edit.span, edit.text) for edit in fix.edits if edit.span.path == program.path):
        compiled = program.text[span.start : span.end]
        in_kernel = first <= span.start <= last and bool(compiled.strip() or not compiled)
        if in_kernel and (compiled != program.sources.slice(span) or _BREAKS_A_STRING.search(text)):
            return False
    return True
