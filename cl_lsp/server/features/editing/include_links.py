"""Links from includes to their files."""

from lsprotocol import types

from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.language_server import Server


def register(server: Server) -> None:
    indexes = indexes_of(server)

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_LINK)
    async def links(params: types.DocumentLinkParams) -> list[types.DocumentLink] | None:
        reading = await indexes.current(server.documents.get(params.text_document.uri))
        if reading is None:
            return None
        return [
            types.DocumentLink(reading.snapshot.range(*written), reading.files.uri(path))
            for written, path in reading.view.main.includes
        ]
