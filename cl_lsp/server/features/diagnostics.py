"""Publishing findings, with the version that they belong to."""

from lsprotocol import types

from cl_lsp.server.documents import Document
from cl_lsp.server.findings import publication
from cl_lsp.server.language_server import Server


def register(server: Server) -> None:
    def publish(document: Document) -> None:
        verdict, handshake = server.checks.last(document), server.handshake
        if verdict:
            found, locate = verdict.findings, verdict.files.place
            handshake.connection.send(publication(document.uri, document.version, found, locate, server.client))

    def clear(document: Document) -> None:
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))

    server.on_analysed.insert(0, publish)
    server.on_closed.append(clear)
