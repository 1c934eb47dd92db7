"""Semantic highlighting, and the dimming of inactive branches."""

import asyncio

from lsprotocol import types

from cl_lsp.analysis.editing.colouring import KINDS, MODIFIERS, tokens
from cl_lsp.server.indexes import Reading, indexes_of
from cl_lsp.server.language_server import Server

_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


def register(server: Server) -> None:
    indexes = indexes_of(server)
    legend = types.SemanticTokensLegend(list(KINDS), list(MODIFIERS))

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, legend)
    async def whole(params: types.SemanticTokensParams) -> types.SemanticTokens | None:
        reading = await indexes.current(server.documents.get(params.text_document.uri))
        return await asyncio.to_thread(_encoded, reading, 0, len(reading.snapshot.lines.starts)) if reading else None

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, legend)
    async def part(params: types.SemanticTokensRangeParams) -> types.SemanticTokens | None:
        reading = await indexes.current(server.documents.get(params.text_document.uri))
        first, end = params.range.start.line, params.range.end.line + bool(params.range.end.character)
        return await asyncio.to_thread(_encoded, reading, first, end) if reading else None


def _encoded(reading: Reading, first_line: int, end_line: int) -> types.SemanticTokens:
    """Each token's place is counted from the one before it."""
    snapshot, lines = reading.snapshot, reading.snapshot.lines
    data: list[int] = []
    last_line = last_start = 0
    for start, end, kind, modifiers in tokens(reading.view, (lines.offset(first_line, 0), lines.offset(end_line, 0))):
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
