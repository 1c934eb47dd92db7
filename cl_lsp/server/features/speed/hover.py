"""Hover on a kernel gives its compilers' figures, and hover on an access its pattern."""

import re

from lsprotocol import types

from cl_lsp.analysis.queries.speed import DescribeAccess
from cl_lsp.backends.wording import sentences
from cl_lsp.server.features.speed.compiles import COMPILES
from cl_lsp.server.language_server import HoverPart, Server
from cl_lsp.server.protocol.markup import Block, Heading, Paragraph
from cl_lsp.server.scheduling.scheduler import BRIEF_WAIT, within
from cl_lsp.server.scheduling.tasks import CHECK
from cl_lsp.server.state.documents import Document

_SUBSCRIPT = re.compile(r"\w*\[|\]")


def register(server: Server) -> None:
    async def on_kernel(document: Document, position: types.Position) -> HoverPart | None:
        result = server.scheduler.last(document, COMPILES)
        offset = result.files.offset(document.path, position) if result else None
        if result is None or offset is None:
            return None
        here = {
            shown.figures.device.id: shown
            for shown in result.value.shown.values()
            if (span := shown.figures.kernel.span).path == document.path and span.start <= offset <= span.end
        }
        blocks: list[Block] = []
        for figures, _, is_stale in here.values():
            is_old = figures.compiled and (is_stale or not server.scheduler.is_current(document, COMPILES))
            blocks.append(Heading(f"{figures.device.name}{' (before your last edits)' if is_old else ''}"))
            blocks.append(Paragraph(" ".join(sentences(figures))))
        return HoverPart(blocks, None, rank=3) if blocks else None

    async def on_access(document: Document, position: types.Position) -> HoverPart | None:
        check = server.scheduler.last(document, CHECK)
        if not (check and check.value.checked.slow_rules and server.scheduler.is_checked(document)):
            return None
        if not _SUBSCRIPT.match(document.text, document.snapshot.offset(position)):
            return None
        answer = await within(BRIEF_WAIT, server.answers.at(document, position, DescribeAccess))
        if not (answer and answer.value):
            return None
        blocks: list[Block] = [Paragraph(note.message) for note in answer.value]
        return HoverPart(blocks, answer.files.surviving_range(answer.value[0].span), rank=4)

    server.hovers += [on_kernel, on_access]
