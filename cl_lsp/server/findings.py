"""Findings as LSP diagnostics."""

from lsprotocol import types

from cl_lsp.analysis.model import Finding, Severity
from cl_lsp.server.client import Client
from cl_lsp.server.files import Files

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFORMATION: types.DiagnosticSeverity.Information,
    Severity.HINT: types.DiagnosticSeverity.Hint,
}


def diagnostic(finding: Finding, files: Files, client: Client) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(files.location(one.span), one.message)
        for one in finding.related
        if one.span.path
    ]
    fades = finding.unnecessary and client.capability("text_document.publish_diagnostics.tag_support")
    return types.Diagnostic(
        range=files.range(finding.span),
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        source="cl-lsp",
        tags=[types.DiagnosticTag.Unnecessary] if fades else None,
        related_information=related or None,
    )
