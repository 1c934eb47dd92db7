"""Building fixes on request: those of findings, and the refactorings at a place."""

import re
from collections.abc import Iterable
from dataclasses import replace

from cl_lsp.analysis.fixes import all_fixers
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import Edit, Finding, Fix, Span
from cl_lsp.analysis.queries.checks import Actions
from cl_lsp.analysis.session.session import Analysis

_BREAKS_A_STRING = re.compile(r"""["'\\\r\n]""")


def with_fixes(analysis: Analysis, findings: Iterable[Finding]) -> list[Finding]:
    """The findings with every fix that the command line may list or apply, the best first."""
    contexts = [FixContext(analysis, part) for part in analysis.parts]
    return [_completed(finding, contexts, in_editor=False) for finding in findings]


def actions_at(analysis: Analysis, span: Span) -> Actions:
    contexts = [FixContext(analysis, part) for part in analysis.parts]
    findings = tuple(
        _completed(finding, contexts, in_editor=True) for finding in analysis.findings if finding.span.touches(span)
    )
    refactorings = [
        fix
        for context in contexts
        for fixer in all_fixers()
        if fixer.refactorings
        for fix in fixer.refactorings(span, context)
        if _keeps_strings_whole(fix, context)
    ]
    offered = {(fix.id, fix.edits) for finding in findings for fix in finding.fixes}
    return Actions(findings, tuple(fix for fix in _unique(refactorings) if (fix.id, fix.edits) not in offered))


def _completed(finding: Finding, contexts: list[FixContext], *, in_editor: bool) -> Finding:
    context = next((context for context in contexts if finding in context.part.findings), None)
    if context is None:
        return finding
    built = [
        fix
        for fixer in all_fixers()
        if fixer.for_finding
        and finding.code in (fixer.codes or (finding.code,))
        and (in_editor or not fixer.editor_only)
        for fix in fixer.for_finding(finding, context)
        if _keeps_strings_whole(fix, context)
    ]
    return replace(finding, fixes=tuple(sorted(_unique([*finding.fixes, *built]), key=lambda fix: not fix.complete)))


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
