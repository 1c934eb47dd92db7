"""Findings for people: a line that editors and CI logs can link, the source, and what can be done."""

from collections import Counter
from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

from cl_lsp.analysis.fixes.choice import usable_fixes
from cl_lsp.analysis.model import Finding, Severity, Span
from cl_lsp.base.finding import GAP_CODES
from cl_lsp.cli import terminal
from cl_lsp.cli.places import Places
from cl_lsp.cli.results import Run
from cl_lsp.cli.terminal import counted, printable

_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFORMATION: "blue", Severity.HINT: "cyan"}
_NOUNS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFORMATION: "note", Severity.HINT: "hint"}
_EXCERPT_WIDTH = 140
_LEAD = 40  # characters kept before the mark where a long line is cut


def write(run: Run) -> None:
    for finding in run.findings:
        terminal.show(Text("\n").join([*_lines(finding, run.places), Text()]))
    print(*_summary(run))
    print(run.covered())


def _lines(finding: Finding, places: Places) -> Iterator[Text]:
    style = _STYLES[finding.severity]
    yield Text.assemble(
        (printable(f"{places.of(finding.span)}: "), "bold"),
        (f"{finding.severity}: ", f"bold {style}"),
        printable(finding.message),
        (f" [{finding.code}]", "dim"),
    )
    yield from _excerpt(finding.span, places, style)
    for related in finding.related:
        yield Text.assemble(printable(f"  {places.of(related.span)}: "), ("note: ", "cyan"), printable(related.message))
    for fix in finding.fixes:
        yield Text.assemble(("  fix: " if fix.safe else "  unsafe fix: ", "green"), printable(fix.title))


def _excerpt(span: Span, places: Places, style: str) -> Iterator[Text]:
    place = places.of(span)
    line = places.lines(span.path).line(place.line - 1)
    if not line.strip():
        return
    start = place.column - 1
    end = place.end_column - 1 if place.end_line == place.line else len(line)
    left = max(0, start - _LEAD) if len(line) > _EXCERPT_WIDTH else 0
    right = left + _EXCERPT_WIDTH
    before, marked, after = (
        terminal.as_shown(printable(part.replace("\t", "    ")))
        for part in (("…" if left else "") + line[left:start], line[start : min(end, right)], line[end:right])
    )
    yield Text.assemble((f"{place.line:>5} | ", "dim"), before, marked, after, "…" if len(line) > right else "")
    gutter = " " * max(5, len(str(place.line)))
    yield Text.assemble((f"{gutter} | ", "dim"), " " * cell_len(before), ("^" + "~" * (cell_len(marked) - 1), style))


def _summary(run: Run) -> Iterator[str]:
    if run.fixed:
        yield f"Applied {counted(run.fixed, 'fix', 'fixes')}."
    counts = Counter(finding.severity for finding in run.findings)
    found = ", ".join(counted(counts[severity], noun) for severity, noun in _NOUNS.items() if counts[severity])
    yield f"Checked {counted(run.files, 'file')}: {found or 'nothing found'}."
    if not run.has_fixes:
        if any(finding.code not in GAP_CODES for finding in run.findings):
            yield "--show-fixes lists what can be fixed."
        return
    safe = sum(bool(usable_fixes(finding)) for finding in run.findings)
    either = sum(bool(usable_fixes(finding, unsafe=True)) for finding in run.findings)
    if safe:
        yield f"--fix mends {safe}."
    if either > safe:
        yield f"--fix --unsafe-fixes mends {either}."
