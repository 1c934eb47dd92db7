"""The OpenCL name at a place in any document: in a kernel file, in a string, or where a host has it too."""

from dataclasses import replace
from typing import Any, NamedTuple

from lsprotocol import types

from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.boundary import HostChanges, KernelFields, RenameInHosts
from cl_lsp.analysis.queries.editing import IndexFile, IndexString
from cl_lsp.analysis.queries.hosts import KernelDefinition
from cl_lsp.base.lexer import IDENTIFIER
from cl_lsp.base.lines import line_end, line_start
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.server.features.editing.indexes import Reading, indexes_of
from cl_lsp.server.language_server import Server
from cl_lsp.server.scheduling.tasks import Result
from cl_lsp.server.state.documents import Document

_MOST_TRIED = 4


class Subject(NamedTuple):
    reading: Reading  # of the OpenCL source
    request: Request  # for that source's file
    offset: int
    written: Span | None = None  # where a host has the name, if the subject was reached from there


async def subject_at(server: Server, document: Document, position: types.Position) -> Subject | None:
    indexes, offset = indexes_of(server), document.snapshot.offset(position)
    if reading := await indexes.current(document) or await indexes.in_string(document, position):
        return Subject(reading, server.prepare(document)[0], offset)
    if document.kind in (FileKind.OPENCL, FileKind.OTHER):
        return None
    words = IDENTIFIER.finditer(document.text, line_start(document.text, offset), line_end(document.text, offset))
    word = next((word for word in words if word.start() <= offset <= word.end()), None)
    if word is None:
        return None
    written = Span(document.path, *word.span())
    return await _named_kernel(server, document, written) or await _shared_field(server, document, written)


async def _named_kernel(server: Server, document: Document, word: Span) -> Subject | None:
    if not document.text.endswith(("'", '"', ".") if document.kind is FileKind.PYTHON else '"', 0, word.start):
        return None
    answer = await server.answers.checked(document, lambda request: KernelDefinition(request, word.start))
    for target in answer.value if answer else ():
        if answer and (subject := await _declared_at(server, target, word, answer)):
            return subject
    return None


async def _shared_field(server: Server, document: Document, word: Span) -> Subject | None:
    """Finds the kernel's field whose rename would reach this word. Any other is left to the language's own server."""
    request, files = server.prepare(document)
    answer = Result(await server.answers.run(KernelFields(request, word)) or (), request, files)
    name = request.text[word.start : word.end]
    for field, programs in answer.value[:_MOST_TRIED]:
        for program in programs[:_MOST_TRIED]:
            query = RenameInHosts(request_for(server, program, request), field, f"{name}_")
            changes = await server.answers.run(query) or HostChanges()
            if word.path in changes.left or any(edit.span == word for edit in changes.edits):
                return await _declared_at(server, field, word, answer)
    return None


async def _declared_at(server: Server, target: Span, word: Span, answer: Result[Any]) -> Subject | None:
    """Reads the OpenCL source that declares what a word in a host names."""
    request, name = request_for(server, target.path, answer.request), answer.request.text[word.start : word.end]
    if request.text[target.start : target.end] != name:
        return None
    is_file = file_kind(target.path) in (FileKind.OPENCL, FileKind.HEADER)
    indexed = await server.answers.run(IndexFile(request) if is_file else IndexString(request, target.start))
    if not (indexed and indexed.index and target.start in View(indexed.index).code.mentions(name)):
        return None
    reading = Reading(View(indexed.index), answer.files.snapshot(target.path), answer.files, request.sources())
    return Subject(reading, request, target.start, word)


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
