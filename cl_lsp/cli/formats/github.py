"""Findings as the workflow commands that GitHub Actions shows as annotations."""

import os
from collections.abc import Mapping

from cl_lsp.analysis.model import Finding
from cl_lsp.cli.places import Places, relative
from cl_lsp.cli.results import Run
from cl_lsp.cli.terminal import note, printable

_LEVELS = {"error": "error", "warning": "warning"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write(run: Run) -> None:
    for problem in run.problems:
        where = {"file": problem.path and _file(problem.path), "line": problem.line, "title": "cl-lsp"}
        print(_command("error" if problem.is_error else "warning", where, [str(problem._replace(path=None))]))
    for finding in run.findings:
        print(_annotation(finding, run.places))
    note(run.covered())


def _annotation(finding: Finding, places: Places) -> str:
    place = places.of(finding.span)
    where: dict[str, object] = {"file": _file(place.path), "line": place.line, "endLine": place.end_line}
    if place.line == place.end_line:  # GitHub takes columns only within one line
        where |= {"col": place.column, "endColumn": place.end_column}
    lines = [finding.message, *(f"{places.of(related.span)}: {related.message}" for related in finding.related)]
    return _command(_LEVELS.get(finding.severity, "notice"), {**where, "title": f"cl-lsp ({finding.code})"}, lines)


def _command(level: str, properties: Mapping[str, object], lines: list[str]) -> str:
    listed = ",".join(
        f"{name}={printable(str(value)).translate(_IN_PROPERTY)}" for name, value in properties.items() if value
    )
    return f"::{level} {listed}::" + "\n".join(map(printable, lines)).translate(_IN_MESSAGE)


def _file(path: str) -> str:
    """GitHub looks for the file from the top of the checkout, wherever the step runs."""
    top = os.path.join(os.environ.get("GITHUB_WORKSPACE") or os.getcwd(), "")
    absolute = os.path.abspath(path)
    return (absolute.removeprefix(top) if absolute.startswith(top) else relative(absolute)).replace(os.sep, "/")
