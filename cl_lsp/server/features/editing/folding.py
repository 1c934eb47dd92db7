"""Folding of blocks, comments, `#if` branches, long macros and runs of includes."""

from lsprotocol import types

from cl_lsp.analysis.editing.outline import folds
from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.language_server import Server


def register(server: Server) -> None:
    indexes = indexes_of(server)

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        reading = await indexes.prompt(server.documents.get(params.text_document.uri))
        if reading is None:
            return None
        return [types.FoldingRange(first, last, kind=kind) for first, last, kind in folds(reading.view.code)]
