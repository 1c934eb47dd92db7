"""The symbols of a document, and of the workspace's OpenCL files."""

import os
from collections.abc import Iterator

from lsprotocol import types

from cl_lsp.analysis.editing.index import Role, Symbol
from cl_lsp.analysis.editing.outline import OutlineEntry, outline
from cl_lsp.analysis.editing.workspace_search import closest
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.editing import FindSymbols
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.project.settings import Settings
from cl_lsp.server.features.editing.indexes import Reading, indexes_of
from cl_lsp.server.language_server import Server

_Kind = types.SymbolKind
# The second of each pair is for a client that knows only the kinds of the protocol's first version.
_KINDS = {
    Role.KERNEL: (_Kind.Function,),
    Role.FUNCTION: (_Kind.Function,),
    Role.METHOD: (_Kind.Method,),
    Role.FIELD: (_Kind.Field,),
    Role.TYPEDEF: (_Kind.Class,),
    Role.RECORD: (_Kind.Struct, _Kind.Class),
    Role.ENUM: (_Kind.Enum,),
    Role.ENUMERATOR: (_Kind.EnumMember, _Kind.Constant),
    Role.NAMESPACE: (_Kind.Namespace,),
    Role.MACRO: (_Kind.Constant,),
}


def register(server: Server) -> None:
    indexes = indexes_of(server)

    def kind(symbol: Symbol, support: str = "text_document.document_symbol") -> types.SymbolKind:
        is_record = symbol.role is Role.TYPEDEF and symbol.detail.startswith(("typedef struct", "typedef union"))
        kinds = _KINDS.get(Role.RECORD if is_record else symbol.role, (_Kind.Variable,))
        return (
            kinds[0] if kinds[0] in (server.client.capability(f"{support}.symbol_kind.value_set") or ()) else kinds[-1]
        )

    def nested(entry: OutlineEntry, reading: Reading) -> types.DocumentSymbol:
        symbol, in_text = entry.symbol, reading.snapshot.range
        children = [nested(child, reading) for child in entry.children] or None
        detail = symbol.detail.splitlines()[0][:200].rstrip("\\ ")
        return types.DocumentSymbol(
            symbol.name, kind(symbol), in_text(*entry.extent), in_text(*entry.name), detail, children=children
        )

    def flat(
        entries: list[OutlineEntry], reading: Reading, holder: str | None = None
    ) -> Iterator[types.SymbolInformation]:
        for entry in entries:
            location = types.Location(reading.files.uri(reading.view.path), reading.snapshot.range(*entry.extent))
            yield types.SymbolInformation(location, entry.symbol.name, kind(entry.symbol), container_name=holder)
            yield from flat(entry.children, reading, entry.symbol.name)

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def document_symbols(
        params: types.DocumentSymbolParams,
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
        reading = await indexes.current(server.documents.get(params.text_document.uri))
        if reading is None:
            return None
        if server.client.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
            return [nested(entry, reading) for entry in outline(reading.view)]
        return list(flat(outline(reading.view), reading))

    @server.feature(types.WORKSPACE_SYMBOL)
    async def workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        files = server.files()
        return [
            types.SymbolInformation(files.location(symbol.span), symbol.name, kind(symbol, "workspace.symbol"))
            for symbol in await _search(server, params.query)
        ]


async def _search(server: Server, query: str) -> list[Symbol]:
    """Under the workspace's folders; without any, beside the open files."""
    documents = [document for document in server.documents if document.kind in (FileKind.OPENCL, FileKind.HEADER)]
    overlays = tuple(
        [(document.path, document.text) for document in documents if await indexes_of(server).prompt(document)]
    )
    found: dict[tuple[int, Symbol], None] = {}
    for root in server.configuration.roots or {os.path.dirname(path) for path, _ in overlays}:
        request = Request(root, "", Settings(root=root), overlays)
        start: int | None = 0
        while start is not None and (piece := await server.answers.run(FindSymbols(request, query, start))):
            found |= dict.fromkeys(piece.ranked)
            start = piece.resume
    return [symbol for _, symbol in closest(list(found))]
