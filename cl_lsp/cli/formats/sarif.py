"""Findings as SARIF 2.1.0, for code scanning services."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from cl_lsp import __version__
from cl_lsp.analysis.model import Finding, Fix, Span
from cl_lsp.analysis.rules import all_rules, page
from cl_lsp.base.encoding import as_json
from cl_lsp.cli.places import Places
from cl_lsp.cli.results import Run

_Json = dict[str, object]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning"}
_BASE = "%SRCROOT%"


def write(run: Run) -> None:
    codes = sorted({finding.code for finding in run.findings})
    notifications = [
        {"level": "error" if problem.is_error else "warning", "message": _message(str(problem))}
        for problem in run.problems
    ]
    succeeded = not any(problem.is_error for problem in run.problems)
    log = {
        "tool": {"driver": {"name": "cl-lsp", "version": __version__, "rules": [_rule(code) for code in codes]}},
        "invocations": [{"executionSuccessful": succeeded, "toolConfigurationNotifications": notifications}],
        "originalUriBaseIds": {_BASE: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, codes.index(finding.code), run.places) for finding in run.findings],
        "properties": {"coverage": run.counts()},
    }
    print(as_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [log]}, indent=1))


def _rule(code: str) -> _Json:
    if code not in all_rules():
        return {"id": code}
    # A viewer shows a rule's help as it stands, so its code keeps single braces.
    help_texts = {"text": _without_placeholders(page(code)), "markdown": page(code)}
    return {
        "id": code,
        "shortDescription": {"text": " ".join(help_texts["text"].partition("\n\n")[0].split())},
        "help": help_texts,
    }


def _result(finding: Finding, rule_index: int, places: Places) -> _Json:
    result: _Json = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": _LEVELS.get(finding.severity, "note"),
        "message": _message(finding.message),
        "locations": [_location(finding.span, places)],
        "relatedLocations": [
            {"id": number, **_location(related.span, places), "message": _message(related.message)}
            for number, related in enumerate(finding.related, 1)
        ],
        "fixes": [_fix(fix, places) for fix in dict.fromkeys(finding.fixes) if fix.edits],
    }
    return {name: value for name, value in result.items() if value != []}


def _fix(fix: Fix, places: Places) -> _Json:
    changes: dict[str, list[_Json]] = {}
    for edit in fix.edits:
        replacement: _Json = {"deletedRegion": _region(edit.span, places), "insertedContent": {"text": edit.text}}
        changes.setdefault(edit.span.path, []).append(replacement)
    return {
        "description": _message(fix.title),
        "artifactChanges": [
            {"artifactLocation": _artifact(path), "replacements": one} for path, one in changes.items()
        ],
        "properties": {"id": fix.id, "safe": fix.safe},
    }


def _location(span: Span, places: Places) -> _Json:
    return {"physicalLocation": {"artifactLocation": _artifact(span.path), "region": _region(span, places)}}


def _region(span: Span, places: Places) -> _Json:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), places.of(span)[1:], strict=True))


def _artifact(path: str) -> _Json:
    if not Path(path).is_relative_to(Path.cwd()):
        return {"uri": Path(path).as_uri()}
    return {"uri": quote(os.fsencode(Path(path).relative_to(Path.cwd()).as_posix())), "uriBaseId": _BASE}


def _message(text: str) -> _Json:
    """`[=](auto i)` would be read as a link."""
    return {"text": re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", _without_placeholders(text))}


def _without_placeholders(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
