"""Definition, declaration, references and highlights in OpenCL source."""

import asyncio

from lsprotocol import types

from cl_lsp.analysis.editing import occurrences
from cl_lsp.analysis.editing.resolution import symbol_at
from cl_lsp.analysis.model import Span
from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.features.editing.mention_search import MentionSearch
from cl_lsp.server.language_server import Server
from cl_lsp.server.state.documents import Document

_Highlight = types.DocumentHighlightKind


def register(server: Server) -> None:
    indexes = indexes_of(server)

    async def definition(document: Document, position: types.Position) -> list[types.Location]:
        reading = await indexes.current(document)
        if reading is None:
            return []
        return list(map(reading.files.location, occurrences.definitions(reading.view, reading.offset(position))))

    async def references(document: Document, position: types.Position, with_declarations: bool) -> list[types.Location]:
        reading = await indexes.current(document)
        word = reading.view.code.word_at(reading.offset(position)) if reading else None
        if reading is None or word is None:
            return []
        if symbol := symbol_at(reading.view, word[0]):
            search = MentionSearch(
                server, server.prepare(document)[0], reading.view, occurrences.target_of(reading.view, symbol)
            )
            await search.run(Span(document.path, *word))
            spans = search.mentions.found - (set() if with_declarations else search.mentions.declarations)
        else:  # a built-in: its calls in this file
            calls = occurrences.highlights(reading.view, word[0])
            spans = {Span(document.path, call.start, call.end) for call in calls}
        return list(map(reading.files.location, sorted(spans)))

    @server.feature(types.TEXT_DOCUMENT_DECLARATION)
    async def declaration(params: types.DeclarationParams) -> list[types.Location] | None:
        reading = await indexes.current(server.documents.get(params.text_document.uri))
        if reading is None:
            return None
        spans = occurrences.declarations(reading.view, reading.offset(params.position))
        return list(map(reading.files.location, spans)) or None

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    async def highlights(params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
        reading = await indexes.prompt(server.documents.get(params.text_document.uri))
        if reading is None:
            return None
        found = await asyncio.to_thread(list, occurrences.highlights(reading.view, reading.offset(params.position)))
        return [
            types.DocumentHighlight(reading.snapshot.range(start, end), _Highlight.Write if writes else _Highlight.Read)
            for start, end, writes in found
        ]

    server.definitions.append(definition)
    server.references.append(references)
