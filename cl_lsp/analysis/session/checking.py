"""Running the rules on one unit, and again on only what an edit can have changed."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel, Language, Related, Span, Unit
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.host import Linkage
from cl_lsp.analysis.model.shifting import shifted
from cl_lsp.analysis.model.unit import BodyChange
from cl_lsp.analysis.rules import all_rules
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.analysis.session.lambdas import at_users_lines
from cl_lsp.analysis.session.selection import select
from cl_lsp.base.finding import not_checked
from cl_lsp.base.sources import Sources
from cl_lsp.project.settings import Settings

_log = logging.getLogger(__name__)


class Findings(NamedTuple):
    raw: list[Finding]
    shown: tuple[Finding, ...]
    notes: tuple[Related, ...]  # for hovers


def enabled_rules(settings: Settings, *, slow: bool) -> list[Rule]:
    levels = dict(settings.rules)
    rules = [rule for rule in all_rules().values() if levels.get(rule.code, rule.enabled)]
    rules += [Rule(rule.code, unit=rule.slow_unit, slow=True) for rule in rules if rule.slow_unit]
    return [rule for rule in rules if rule.slow is slow]


def host_findings(linkage: Linkage, settings: Settings, sources: Sources) -> list[Finding]:
    rules, linkage = enabled_rules(settings, slow=False), replace(linkage, settings=settings)
    checks = ((rule, partial(rule.host, linkage, sources)) for rule in rules if rule.host)
    return _isolated(checks, Span(linkage.host.path, 0, 0))


class Checker:
    """Runs the quick rules, or the slow ones, on the units of one reader."""

    def __init__(self, *, slow: bool) -> None:
        self._slow = slow
        self._last: tuple[Context, Findings] | None = None
        self._by_function: dict[str, list[Finding]] = {}
        self._notes: dict[str, tuple[Related, ...]] = {}  # by kernel

    def check(self, context: Context, unit_before: Unit | None) -> Findings:
        """`unit_before` is the reader's previous unit, which this checker may not have seen."""
        unit, change = context.unit, None
        if self._last:
            last, findings = self._last
            if (last.settings, last.uses) == (context.settings, context.uses):
                if last.unit is unit and last.sources.text(unit.path) == context.sources.text(unit.path):
                    return findings
                if last.unit is unit_before:
                    change = unit.change
        raw = self._run(context, change)
        shown = select(raw, unit.path, dict(unit.includes), context.settings, context.sources)
        self._last = (
            context,
            Findings(raw, tuple(shown), tuple(note for notes in self._notes.values() for note in notes)),
        )
        return self._last[1]

    def _run(self, context: Context, change: BodyChange | None) -> list[Finding]:
        unit, rules = context.unit, enabled_rules(context.settings, slow=self._slow)
        if change:
            self._by_function = {
                key: [shifted(finding, change.replaced, change.delta) for finding in findings]
                for key, findings in self._by_function.items()
                if key not in change.callers
            }
            self._notes = {key: shifted(notes, change.replaced, change.delta) for key, notes in self._notes.items()}
            kernels = change.kernels
            functions = [unit.functions[key] for key in sorted(change.callers) if key in unit.functions]
        else:
            self._by_function, self._notes = {}, {}
            kernels, functions = tuple(unit.kernels), list(unit.functions.values())
        found = [(kernel, _kernel_findings(kernel, rules, context)) for kernel in kernels]
        if unit.language is Language.SYCL:
            parts = [[_kernel_findings(part, rules, context) for part in kernel.parts] for kernel in kernels]
            found = at_users_lines(found, parts, unit.path)
        for kernel, findings in found:
            self._keep(kernel.function, findings)
            if notes := [note for rule in rules if rule.notes for note in rule.notes(kernel, context)]:
                self._notes[kernel.function] = tuple(Related(kernel.span, note) for note in notes)
        for function in functions:
            if function.span.path == unit.path:
                self._keep(function.key, _function_findings(function, rules, context))
        kept = [finding for key in sorted(self._by_function) for finding in self._by_function[key]]
        return [*(() if self._slow else unit.findings), *kept, *_unit_findings(rules, context)]

    def _keep(self, key: str, findings: list[Finding]) -> None:
        if findings:
            self._by_function.setdefault(key, []).extend(findings)


def _kernel_findings(kernel: Kernel, rules: list[Rule], context: Context) -> list[Finding]:
    checks = ((rule, partial(rule.kernel, kernel, context)) for rule in rules if rule.kernel)
    return _isolated(checks, kernel.span)


def _function_findings(function: FunctionSummary, rules: list[Rule], context: Context) -> list[Finding]:
    checks = ((rule, partial(rule.function, function, context)) for rule in rules if rule.function)
    return _isolated(checks, function.span)


def _unit_findings(rules: list[Rule], context: Context) -> list[Finding]:
    checks = ((rule, partial(rule.unit, context)) for rule in rules if rule.unit)
    return _isolated(checks, Span(context.unit.path, 0, 0))


def _isolated(checks: Iterable[tuple[Rule, Callable[[], Iterable[Finding]]]], subject: Span) -> list[Finding]:
    """Runs each check, so that one rule's exception costs only that rule."""
    findings: list[Finding] = []
    for rule, check in checks:
        try:
            findings.extend(check())
        except Exception as error:
            _log.exception("rule '%s' failed in %s", rule.code, subject.path)
            message = (
                f"the rule '{rule.code}' failed here ({type(error).__name__}), which is a fault in cl-lsp. "
                "Run with --log FILE to keep the traceback for a report."
            )
            findings.append(not_checked(subject, f"failure of {rule.code}", message))
    return findings
