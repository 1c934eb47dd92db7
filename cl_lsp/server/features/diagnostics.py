"""Publishing findings, with the version that they belong to."""

from lsprotocol import types

from cl_lsp.server.documents import Document
from cl_lsp.server.findings import diagnostic
from cl_lsp.server.language_server import Server


def register(server: Server) -> None:
    def publish(document: Document) -> None:
        if verdict := server.checks.last(document):
            found = [diagnostic(finding, verdict.files, server.client) for finding in verdict.findings]
            params = types.PublishDiagnosticsParams(document.uri, found, document.version)
            server.text_document_publish_diagnostics(params)

    def clear(document: Document) -> None:
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))

    server.on_analysed.insert(0, publish)
    server.on_closed.append(clear)
