"""Following the editor's buffers."""

from lsprotocol import types

from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.uris import path_of, stand_in_path
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.snapshots import Snapshot


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if reopened := server.documents.get(item.uri):
            server.close_document(reopened)
        path = path_of(item.uri) or stand_in_path(item.uri, next(iter(server.configuration.roots), None))
        document = Document(item.uri, path, item.language_id, item.version, Snapshot(item.text, server.client.encoding))
        server.documents.add(document)
        server.scheduler.edited(document)
        if document.differs_from_disk():
            server.scheduler.recheck_dependants([document.path])

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if document := server.documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.snapshot = document.snapshot.edited(getattr(change, "range", None), change.text)
            document.version = params.text_document.version
            server.scheduler.edited(document)
            server.scheduler.recheck_dependants([document.path])

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            server.files_changed((path,))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        if document := server.documents.get(params.text_document.uri):
            server.close_document(document)
            if document.differs_from_disk():
                server.scheduler.recheck_dependants([document.path])
