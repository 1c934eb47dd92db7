"""Findings as LSP diagnostics."""

from functools import cache
from pathlib import Path

from lsprotocol import types

import cl_lsp.analysis
from cl_lsp.analysis.model import Finding, Severity
from cl_lsp.server.client import Client
from cl_lsp.server.files import Files

_SUPPORT = "text_document.publish_diagnostics"
_RULES = Path(cl_lsp.analysis.__file__).parent / "rules"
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
    fades = finding.unnecessary and client.capability(f"{_SUPPORT}.tag_support")
    return types.Diagnostic(
        range=files.range(finding.span),
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        code_description=_rule_page(finding.code)
        if client.capability(f"{_SUPPORT}.code_description_support")
        else None,
        source="cl-lsp",
        tags=[types.DiagnosticTag.Unnecessary] if fades else None,
        related_information=related or None,
    )


@cache
def _rule_page(code: str) -> types.CodeDescription | None:
    """A rule's module opens with its page, which is there offline and matches the installed version."""
    module = _RULES / f"{code.replace('-', '_')}.py"
    return types.CodeDescription(module.as_uri()) if module.is_file() else None
