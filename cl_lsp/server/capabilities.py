"""What the server offers. It is said before any feature is imported; a test holds it to what they register."""

from typing import Any

from cl_lsp.server.client import Client

SHOW_REPORT = "cl-lsp.showReport"  # takes a URI, a line from 0, and a kernel's name
APPLY_EDIT = "cl-lsp.applyEdit"

_TOKEN_TYPES = (
    "function method variable parameter property type struct enum enumMember namespace label macro keyword modifier "
    "comment"
)
_TOKEN_MODIFIERS = "declaration readonly defaultLibrary"


def server_capabilities(client: Client) -> dict[str, Any]:
    prepares_rename = client.capability("text_document.rename.prepare_support")
    legend = {"tokenTypes": _TOKEN_TYPES.split(), "tokenModifiers": _TOKEN_MODIFIERS.split()}
    return {
        "positionEncoding": client.encoding,
        "textDocumentSync": {"openClose": True, "change": 2, "save": True},
        "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
        "codeActionProvider": {"codeActionKinds": ["quickfix", "refactor.rewrite", "source.fixAll"]},
        "codeLensProvider": {"resolveProvider": False},
        "completionProvider": {"triggerCharacters": list('.>#"/')},
        "declarationProvider": True,
        "definitionProvider": True,
        "documentFormattingProvider": True,
        "documentHighlightProvider": True,
        "documentLinkProvider": {"resolveProvider": False},
        "documentRangeFormattingProvider": True,
        "documentSymbolProvider": True,
        "executeCommandProvider": {"commands": commands(client)},
        "foldingRangeProvider": True,
        "hoverProvider": True,
        "inlayHintProvider": {"resolveProvider": False},
        "referencesProvider": True,
        "renameProvider": {"prepareProvider": True} if prepares_rename else True,
        "semanticTokensProvider": {"legend": legend, "range": True, "full": True},
        "signatureHelpProvider": {"triggerCharacters": ["(", ","], "retriggerCharacters": [")"]},
        "workspaceSymbolProvider": {"resolveProvider": False},
    }


def commands(client: Client) -> list[str]:
    """A client with a report view of its own has that command itself."""
    offered = {
        SHOW_REPORT: not client.capability("experimental.clLspReportView"),
        APPLY_EDIT: client.takes_only_commands,
    }
    return [command for command, is_offered in offered.items() if is_offered]
