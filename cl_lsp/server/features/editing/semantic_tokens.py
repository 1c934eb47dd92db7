"""Semantic highlighting, and the dimming of inactive branches."""

import asyncio
import sys

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from cl_lsp.analysis.editing.colouring import KINDS, MODIFIERS, tokens
from cl_lsp.server.features.editing.indexes import Reading, indexes_of
from cl_lsp.server.language_server import Server
from cl_lsp.server.state.documents import Document

_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


def register(server: Server) -> None:
    indexes = indexes_of(server)
    legend = types.SemanticTokensLegend(list(KINDS), list(MODIFIERS))

    async def answer(uri: str, first_line: int, end_line: int) -> types.SemanticTokens | None:
        document = server.documents.get(uri)
        reading = await indexes.current(document)
        return (
            await asyncio.to_thread(_encoded, document, reading, first_line, end_line) if document and reading else None
        )

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, legend)
    async def whole(params: types.SemanticTokensParams) -> types.SemanticTokens | None:
        return await answer(params.text_document.uri, 0, sys.maxsize)

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, legend)
    async def part(params: types.SemanticTokensRangeParams) -> types.SemanticTokens | None:
        start, end = params.range.start, params.range.end
        return await answer(params.text_document.uri, start.line, end.line + bool(end.character))


def _encoded(document: Document, reading: Reading, first_line: int, end_line: int) -> types.SemanticTokens:
    """Each token's place is counted from the one before it. An edit ends the work, which would hold up its check."""
    snapshot, lines = reading.snapshot, reading.snapshot.lines
    data: list[int] = []
    last_line = last_start = 0
    for start, end, kind, modifiers in tokens(reading.view, (lines.offset(first_line, 0), lines.offset(end_line, 0))):
        if document.snapshot is not snapshot:
            raise JsonRpcException("the text has changed", types.LSPErrorCodes.ContentModified.value)
        line, column = lines.position(start)
        gap = snapshot.text[last_start if line == last_line else start - column : start]
        data += (
            line - last_line,
            snapshot.width(gap),
            snapshot.width(snapshot.text[start:end]),
            _NUMBERS[kind],
            modifiers,
        )
        last_line, last_start = line, start
    return types.SemanticTokens(data)
