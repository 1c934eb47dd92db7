"""Deciding which of the raw findings the user sees, where, and how severe."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from cl_lsp.analysis.model import Finding, Related, Severity, Span
from cl_lsp.analysis.rules import all_rules
from cl_lsp.base.finding import NOT_CHECKED
from cl_lsp.base.ignores import Ignores
from cl_lsp.base.shortfalls import worded
from cl_lsp.base.sources import Sources
from cl_lsp.project.settings import Settings


def select(
    findings: list[Finding], path: str, includes: Mapping[str, Span], settings: Settings, sources: Sources
) -> list[Finding]:
    """Returns the findings to show in the file at `path`. `includes` holds the line that leads to each header."""
    if not findings:
        return []
    levels = dict(settings.rules)
    ignores = Ignores(sources)
    selected = []
    for finding in _without_explained(findings):
        severity = levels.get(finding.code, finding.severity)
        if severity is None or ignores.silences(finding):
            continue
        placed = _in_this_file(finding, path, includes)
        if placed and (placed is finding or not ignores.silences(placed)):
            selected.append(placed if severity is placed.severity else replace(placed, severity=severity))
    return selected


def merge(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """In source order, and once each: kernels share helpers, and devices share faults."""
    unique: dict[object, Finding] = {}
    for finding in _across_devices(findings):
        unique.setdefault((finding.span, finding.code, finding.message), finding)
    ordered = sorted(unique.values(), key=lambda finding: (finding.span, finding.code, finding.message))
    return tuple(_one_note_per_cause(ordered))


def _across_devices(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Joins the findings that separate parses give for one fault on different devices."""
    faults: dict[object, list[Finding]] = {}
    for finding in findings:
        if not finding.shortfalls:
            yield finding
            continue
        known = faults.setdefault((finding.span, finding.code, finding.subject, finding.shortfalls[0].what), [])
        devices = {shortfall.device for shortfall in finding.shortfalls}
        for index, other in enumerate(known):
            if devices.isdisjoint(shortfall.device for shortfall in other.shortfalls):
                known[index] = _joined(other, finding)
                break
        else:
            known.append(finding)
    yield from (finding for known in faults.values() for finding in known)


def _joined(first: Finding, second: Finding) -> Finding:
    """The more severe one gives the words."""
    main, other = sorted((first, second), key=lambda finding: list(Severity).index(finding.severity))
    shortfalls = (*main.shortfalls, *other.shortfalls)
    message = main.message.replace(worded(main.shortfalls), worded(shortfalls), 1)
    return replace(main, message=message, shortfalls=shortfalls)


def _one_note_per_cause(findings: list[Finding]) -> Iterator[Finding]:
    by_cause: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.code == NOT_CHECKED:
            by_cause.setdefault(finding.subject, []).append(finding)
    for finding in findings:
        if finding.code != NOT_CHECKED:
            yield finding
        elif finding is by_cause[finding.subject][0]:
            others = [Related(other.span, other.message) for other in by_cause[finding.subject][1:]]
            yield replace(finding, related=(*finding.related, *others))


def _without_explained(findings: list[Finding]) -> list[Finding]:
    """One fault gives one finding: a rule's replaces the compiler's."""
    rules = all_rules()
    explanations = [
        (re.compile(rule.replaces), (finding.span, *finding.covers))
        for finding in findings
        if (rule := rules.get(finding.code)) and rule.replaces
    ]
    return [
        finding
        for finding in findings
        if finding.code != "compile"
        or not any(
            any(span.touches(finding.span) for span in spans) and pattern.search(finding.message)
            for pattern, spans in explanations
        )
    ]


def _in_this_file(finding: Finding, path: str, includes: Mapping[str, Span]) -> Finding | None:
    """A finding in a header moves to the place here that it names, or else to the include that leads to it."""
    if finding.span.path == path:
        return finding
    named: Span | None = next((related.span for related in finding.related if related.span.path == path), None)
    span = named or includes.get(finding.span.path)
    if span is None:
        return None
    related = (Related(finding.span, "it stands here"), *(other for other in finding.related if other.span != span))
    return replace(finding, span=span, origin=finding.span, related=related, unnecessary=False)
