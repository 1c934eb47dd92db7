"""Findings as LSP diagnostics, with only the fields that the client takes."""

from functools import cache

from lsprotocol import types

from cl_lsp.analysis.model import Finding, Severity
from cl_lsp.base.finding import Advice
from cl_lsp.base.rule_files import rule_files
from cl_lsp.server.protocol.client import Client
from cl_lsp.server.state.files import Files

SUPPORT = "text_document.publish_diagnostics"

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFORMATION: types.DiagnosticSeverity.Information,
    Severity.HINT: types.DiagnosticSeverity.Hint,
}


def diagnostic(finding: Finding, files: Files, client: Client) -> types.Diagnostic:
    # Many editors do not show related information, so advice goes into the message.
    message = " ".join((finding.message, *(note.message for note in finding.related if isinstance(note, Advice))))
    result = types.Diagnostic(
        files.range(finding.span), message, _SEVERITIES[finding.severity], finding.code, source="cl-lsp"
    )
    if client.capability(f"{SUPPORT}.code_description_support"):
        result.code_description = _rule_page(finding.code)
    if finding.unnecessary and client.capability(f"{SUPPORT}.tag_support"):
        result.tags = [types.DiagnosticTag.Unnecessary]
    related = [place for place in finding.related if place.span.path and not isinstance(place, Advice)]
    if related and client.capability(f"{SUPPORT}.related_information"):
        result.related_information = [
            types.DiagnosticRelatedInformation(files.location(place.span), place.message) for place in related
        ]
    return result


@cache
def _rule_page(code: str) -> types.CodeDescription | None:
    """Links to the rule's module, which opens with its page. That is there offline, and matches this version."""
    module = rule_files().get(code)
    return types.CodeDescription(module.as_uri()) if module else None
