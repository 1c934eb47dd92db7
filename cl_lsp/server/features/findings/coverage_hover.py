"""Hover on a kernel: what the slow rules checked of it, and under which launch."""

from lsprotocol import types

from cl_lsp.analysis.model import Span
from cl_lsp.server.features.findings.diagnostics import slow_results
from cl_lsp.server.language_server import HoverPart, Server
from cl_lsp.server.protocol.markup import Block, Paragraph
from cl_lsp.server.state.documents import Document

_MOST_NOTES = 10  # a template may have hundreds of instances


def register(server: Server) -> None:
    async def hover(document: Document, position: types.Position) -> HoverPart | None:
        for result in slow_results(server, document):
            offset = result.files.offset(document.path, position)
            cursor = None if offset is None else Span(document.path, offset, offset)
            if notes := [note for note in result.value.notes if cursor and note.span.touches(cursor)]:
                messages = list(dict.fromkeys(note.message for note in notes))
                blocks: list[Block] = [Paragraph(message) for message in messages[:_MOST_NOTES]]
                return HoverPart(blocks, result.files.surviving_range(notes[0].span), rank=2)
        return None

    server.hovers.append(hover)
