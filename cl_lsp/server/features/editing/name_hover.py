"""Hover on a name in OpenCL source, or in a kernel in a string: its declaration, description and expansion."""

import asyncio

from lsprotocol import types

from cl_lsp.analysis.editing.hover import Description, describe
from cl_lsp.analysis.editing.index import Role
from cl_lsp.analysis.editing.resolution import symbol_at
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.queries.editing import IndexString
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.language_server import HoverPart, Server
from cl_lsp.server.protocol.markup import Block, Code, Paragraph
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files


def register(server: Server) -> None:
    indexes = indexes_of(server)

    async def hover(document: Document, position: types.Position) -> HoverPart | None:
        if reading := await indexes.prompt(document):
            found = await _described(reading.view, reading.offset(position), reading.sources)
            return _part(found, document.path, reading.files)
        if document.kind in (FileKind.OPENCL, FileKind.OTHER):
            return None
        answer = await server.answers.at(document, position, IndexString)
        offset = answer.files.offset(document.path, position) if answer else None
        if answer is None or answer.value.index is None or offset is None:
            return None
        found = await _described(View(answer.value.index), offset, Sources())
        return _part(found, document.path, answer.files)

    server.hovers.append(hover)


async def _described(view: View, offset: int, sources: Sources) -> Description | None:
    """Only expanding a macro can take long enough to keep a keystroke waiting."""
    symbol = symbol_at(view, offset)
    is_macro = symbol and symbol.role is Role.MACRO
    return await asyncio.to_thread(describe, view, offset, sources) if is_macro else describe(view, offset, sources)


def _part(found: Description | None, path: str, files: Files) -> HoverPart | None:
    if found is None:
        return None
    blocks: list[Block] = [Code(found.declaration), *map(Paragraph, found.paragraphs)]
    if found.expansion:
        blocks += [Paragraph("Expands to:"), Code(found.expansion)]
    return HoverPart(blocks, files.surviving_range(Span(path, *found.word)))
