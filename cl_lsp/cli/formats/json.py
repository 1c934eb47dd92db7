"""Findings as JSON."""

from cl_lsp.analysis.model import Finding, Related
from cl_lsp.base.encoding import as_json
from cl_lsp.cli.places import Places
from cl_lsp.cli.results import Run

SCHEMA = 1


def write(run: Run) -> None:
    diagnostics = [_finding(finding, run.places) for finding in run.findings]
    print(as_json({"schema": SCHEMA, "diagnostics": diagnostics, "coverage": run.counts()}, indent=1))


def _finding(finding: Finding, places: Places) -> dict[str, object]:
    return {
        **places.of(finding.span)._asdict(),
        "code": finding.code,
        "severity": finding.severity.value,
        "message": finding.message,
        "related": [_related(related, places) for related in finding.related],
        "fixes": [{"id": fix.id, "title": fix.title, "safe": fix.safe} for fix in finding.fixes],
    }


def _related(related: Related, places: Places) -> dict[str, object]:
    place = places.of(related.span)
    return {"path": place.path, "line": place.line, "column": place.column, "message": related.message}
