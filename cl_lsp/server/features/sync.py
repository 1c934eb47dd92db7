"""Following the editor's buffers."""

from lsprotocol import types

from cl_lsp.server.documents import Document
from cl_lsp.server.language_server import Server
from cl_lsp.server.snapshots import Snapshot
from cl_lsp.server.uris import path_of, stand_in_path


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if reopened := server.documents.get(item.uri):
            server.close_document(reopened)
        path = path_of(item.uri) or stand_in_path(item.uri, next(iter(server.configuration.roots), None))
        document = Document(item.uri, path, item.language_id, item.version, Snapshot(item.text, server.client.encoding))
        server.documents.add(document)
        server.checks.after_edit(document)
        if document.differs_from_disk():
            _recheck_dependants(server, document)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if document := server.documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.snapshot = document.snapshot.edited(getattr(change, "range", None), change.text)
            document.version = params.text_document.version
            server.checks.after_edit(document)
            _recheck_dependants(server, document)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            server.files_changed((path,))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        if document := server.documents.get(params.text_document.uri):
            server.close_document(document)
            if document.differs_from_disk():
                _recheck_dependants(server, document)


def _recheck_dependants(server: Server, document: Document) -> None:
    for dependant in server.checks.dependants([document.path]):
        server.recheck(dependant)
