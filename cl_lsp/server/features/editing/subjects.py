"""The OpenCL name at a place in any document: in a kernel file, in a string, or as a host's name for a kernel."""

from dataclasses import replace
from typing import NamedTuple

from lsprotocol import types

from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.editing import IndexFile, IndexString
from cl_lsp.analysis.queries.hosts import KernelDefinition
from cl_lsp.base.lexer import IDENTIFIER
from cl_lsp.base.lines import line_end, line_start
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.server.features.editing.indexes import Reading, indexes_of
from cl_lsp.server.language_server import Server
from cl_lsp.server.state.documents import Document


class Subject(NamedTuple):
    reading: Reading  # of the OpenCL source
    request: Request  # for that source's file
    offset: int
    written: Span | None = None  # where a host has the kernel's name, if the subject was reached from there


async def subject_at(server: Server, document: Document, position: types.Position) -> Subject | None:
    indexes, offset = indexes_of(server), document.snapshot.offset(position)
    if reading := await indexes.current(document) or await indexes.in_string(document, position):
        return Subject(reading, server.prepare(document)[0], offset)
    if document.kind in (FileKind.OPENCL, FileKind.OTHER):
        return None
    words = IDENTIFIER.finditer(document.text, line_start(document.text, offset), line_end(document.text, offset))
    word = next((word for word in words if word.start() <= offset <= word.end()), None)
    # Any other name is left to the language's own server, which must not be kept waiting.
    if not (
        word and document.text.endswith(("'", '"', ".") if document.kind is FileKind.PYTHON else '"', 0, word.start())
    ):
        return None
    answer = await server.answers.checked(document, lambda request: KernelDefinition(request, offset))
    if answer is None:
        return None
    for target in answer.value:
        request = request_for(server, target.path, answer.request)
        if request.text[target.start : target.end] == word[0]:
            is_file = file_kind(target.path) in (FileKind.OPENCL, FileKind.HEADER)
            indexed = await server.answers.run(IndexFile(request) if is_file else IndexString(request, target.start))
            if indexed and indexed.index and target.start in View(indexed.index).code.mentions(word[0]):
                reading = Reading(
                    View(indexed.index), answer.files.snapshot(target.path), answer.files, request.sources()
                )
                return Subject(reading, request, target.start, Span(document.path, *word.span()))
    return None


def request_for(server: Server, path: str, origin: Request) -> Request:
    """Returns a request for another file, open or not, that sees the texts which `origin` sees."""
    if path == origin.path:
        return origin
    document, overlays = server.documents.at(path), (*origin.overlays, (origin.path, origin.text))
    return replace(
        origin,
        path=path,
        text=origin.sources().text(path) or "",
        settings=server.configuration.resolver.resolve(path).settings,
        overlays=tuple(overlay for overlay in overlays if overlay[0] != path),
        usages=document.usages if document else (),
        language_id=document.language_id if document else "",
    )
