"""Definition from a host to its kernels, and references back."""

from collections.abc import Sequence

from lsprotocol import types

from cl_lsp.analysis.queries.hosts import HostReferences, KernelDefinition
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.server.language_server import Server
from cl_lsp.server.state.documents import Document


def register(server: Server) -> None:
    async def definitions(document: Document, position: types.Position) -> Sequence[types.Location]:
        if document.kind in (FileKind.OPENCL, FileKind.OTHER):
            return []
        answer = await server.answers.at(document, position, KernelDefinition)
        return [answer.files.location(span) for span in answer.value] if answer else []

    async def references(
        document: Document, position: types.Position, _with_declaration: bool
    ) -> Sequence[types.Location]:
        if document.kind is FileKind.OTHER:
            return []
        answer = await server.answers.at(document, position, HostReferences)
        return [answer.files.location(span) for span in answer.value] if answer else []

    server.definitions.append(definitions)
    server.references.append(references)
