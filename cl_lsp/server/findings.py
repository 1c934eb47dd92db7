"""Findings as LSP diagnostics. They are plain JSON, which needs no pygls and is quick to send."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from cl_lsp.analysis.model import Finding, Severity, Span
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.rule_files import rule_files
from cl_lsp.base.sources import Sources
from cl_lsp.server.client import Client
from cl_lsp.server.positions import line_and_character
from cl_lsp.server.transport import Message
from cl_lsp.server.uris import uri_of

_SUPPORT = "text_document.publish_diagnostics"
_SEVERITIES = {Severity.ERROR: 1, Severity.WARNING: 2, Severity.INFORMATION: 3, Severity.HINT: 4}
_UNNECESSARY = 1


class Place(NamedTuple):
    uri: str
    start: tuple[int, int]  # a line and a character
    end: tuple[int, int]


Locate = Callable[[Span], Place]


def locator(path: str, text: str, uri: str, client: Client) -> Locate:
    """For a single open document, with every other file as it is on disk."""
    sources = Sources({path: text})
    lines = cache(lambda file: LineIndex(sources.text(file) or ""))

    def locate(span: Span) -> Place:
        start, end = (line_and_character(lines(span.path), offset, client.encoding) for offset in span[1:])
        return Place(uri if span.path == path else uri_of(span.path), start, end)

    return locate


def publication(uri: str, version: int, findings: Iterable[Finding], locate: Locate, client: Client) -> Message:
    params = {"uri": uri, "version": version, "diagnostics": [diagnostic(one, locate, client) for one in findings]}
    return {"method": "textDocument/publishDiagnostics", "params": params}


def diagnostic(finding: Finding, locate: Locate, client: Client) -> Message:
    related = [
        {"location": _location(locate(one.span)), "message": one.message} for one in finding.related if one.span.path
    ]
    optional = {
        "codeDescription": client.capability(f"{_SUPPORT}.code_description_support") and _rule_page(finding.code),
        "tags": finding.unnecessary and client.capability(f"{_SUPPORT}.tag_support") and [_UNNECESSARY],
        "relatedInformation": related,
    }
    return {
        "range": _location(locate(finding.span))["range"],
        "message": finding.message,
        "severity": _SEVERITIES[finding.severity],
        "code": finding.code,
        "source": "cl-lsp",
        **{key: value for key, value in optional.items() if value},
    }


def _location(place: Place) -> Message:
    start, end = ({"line": line, "character": character} for line, character in (place.start, place.end))
    return {"uri": place.uri, "range": {"start": start, "end": end}}


@cache
def _rule_page(code: str) -> Message | None:
    """A rule's module opens with its page, which is there offline and matches the installed version."""
    module = rule_files().get(code)
    return {"href": module.as_uri()} if module else None
