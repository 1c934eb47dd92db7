"""Completion in OpenCL source, also in a string; and of kernels' names in a host."""

from lsprotocol import types

from cl_lsp.analysis.editing.completion import Candidate, complete
from cl_lsp.analysis.editing.index import Role
from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.features.hosts.kernel_names import kernel_names
from cl_lsp.server.language_server import Server

_Kind = types.CompletionItemKind
_KINDS = {
    Role.KERNEL: _Kind.Function,
    Role.FUNCTION: _Kind.Function,
    Role.METHOD: _Kind.Method,
    Role.VARIABLE: _Kind.Variable,
    Role.PARAMETER: _Kind.Variable,
    Role.FIELD: _Kind.Field,
    Role.TYPEDEF: _Kind.Class,
    Role.RECORD: _Kind.Struct,
    Role.ENUM: _Kind.Enum,
    Role.ENUMERATOR: _Kind.EnumMember,
    Role.NAMESPACE: _Kind.Module,
    Role.LABEL: _Kind.Reference,
    Role.MACRO: _Kind.Constant,
    "type": _Kind.Class,
    "constant": _Kind.Constant,
    "attribute": _Kind.Property,
    "file": _Kind.File,
    "folder": _Kind.Folder,
}
# A client that lists no kinds knows only these, from the protocol's first version.
_FIRST_KINDS = range(_Kind.Text, _Kind.Reference + 1)


def register(server: Server) -> None:
    indexes = indexes_of(server)

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=list('.>#"/')))
    async def completion(params: types.CompletionParams) -> types.CompletionList | None:
        if (document := server.documents.get(params.text_document.uri)) is None:
            return None
        reading = await indexes.prompt(document) or await indexes.in_string(document, params.position)
        if reading is None:
            return await kernel_names(server, document, document.snapshot.offset(params.position))
        offset, folders = reading.offset(params.position), server.configuration.settings(reading.view.path).include
        unasked = bool(params.context and params.context.trigger_kind == types.CompletionTriggerKind.TriggerCharacter)
        found = complete(reading.view, offset, folders, unasked=unasked)
        kinds = frozenset(
            server.client.capability("text_document.completion.completion_item_kind.value_set") or _FIRST_KINDS
        )
        items = [_item(candidate, order, kinds) for order, candidate in enumerate(found.candidates)]
        if not reading.view.code.text[found.start : offset].replace("_", "a").isalnum() and found.start < offset:
            for item in items:  # a file's name is more than what editors take for a word
                item.text_edit = types.TextEdit(reading.snapshot.range(found.start, offset), item.label)
        return types.CompletionList(is_incomplete=not found.is_complete, items=items)


def _item(candidate: Candidate, order: int, kinds: frozenset[int]) -> types.CompletionItem:
    kind = _KINDS.get(candidate.kind, _Kind.Keyword)
    return types.CompletionItem(
        candidate.label,
        kind=kind if kind in kinds else _Kind.Value,
        detail=candidate.detail or None,
        documentation=candidate.description or None,
        sort_text=f"{order:04}",
    )
