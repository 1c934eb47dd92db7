"""Rename in OpenCL source, across the workspace. Where it cannot be done safely, it says why and changes nothing."""

import os

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from cl_lsp.analysis.editing.index import Role, Symbol
from cl_lsp.analysis.editing.mentions import Obstacle
from cl_lsp.analysis.editing.occurrences import target_of
from cl_lsp.analysis.editing.renaming import invalid_name, renamable
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.server.features.editing.indexes import Reading, indexes_of
from cl_lsp.server.features.editing.mention_search import MentionSearch
from cl_lsp.server.language_server import Server
from cl_lsp.server.state.files import Files

_MOST_NAMED = 3


def register(server: Server) -> None:
    indexes = indexes_of(server)

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare(params: types.PrepareRenameParams) -> types.Range | None:
        reading = await indexes.current(server.documents.get(params.text_document.uri))
        return reading.files.range(_subject(reading, params.position)[1]) if reading else None

    @server.feature(types.TEXT_DOCUMENT_RENAME, types.RenameOptions(prepare_provider=True))
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        document = server.documents.get(params.text_document.uri)
        reading = await indexes.current(document)
        if document is None or reading is None:
            return None
        (symbol, word), name, files = _subject(reading, params.position), params.new_name, reading.files
        if name == symbol.name:
            return types.WorkspaceEdit(changes={})
        if obstacle := invalid_name(reading.view, symbol, name):
            raise _refusal(obstacle, files)
        search = MentionSearch(server, document, reading, target_of(reading.view, symbol), name)
        await search.run(word)
        if search.mentions.obstacles:
            raise _refusal(search.mentions.obstacles[0], files)
        is_intact = all(
            files.snapshot(path).text[start:end] == symbol.name for path, start, end in search.mentions.found
        )
        edits = [Edit(span, name) for span in search.mentions.found]
        if unplaced := next((edit for edit in edits if not files.can_place(edit)), None):
            raise _refusal(Obstacle("a file is not UTF-8, so it must be open in the editor", unplaced.span), files)
        edit = files.workspace_edit(edits) if is_intact else None
        if edit is None:
            raise _refusal(Obstacle("a file has changed meanwhile"), files)
        if left := _left_to_the_user(search, symbol, files):
            server.warn(left)
        return edit


def _subject(reading: Reading, position: types.Position) -> tuple[Symbol, Span]:
    offset = reading.offset(position)
    found = renamable(reading.view, offset)
    if isinstance(found, Obstacle):
        raise _refusal(found, reading.files)
    start = reading.view.code.word_start(offset)
    return found, Span(reading.view.path, start, start + len(found.name))


def _left_to_the_user(search: MentionSearch, symbol: Symbol, files: Files) -> str:
    places = [_place(span, files) for span in sorted(search.mentions.undecided | search.mentions.unresolved)]
    places += dict.fromkeys(map(os.path.basename, search.hosts))
    if places:
        more = f" and {len(places) - _MOST_NAMED} more" if len(places) > _MOST_NAMED else ""
        return (
            f"'{symbol.name}' was left as it is in {', '.join(places[:_MOST_NAMED])}{more}, where it may mean the same."
        )
    return f"hosts that ask for kernel '{symbol.name}' by name were not changed." if symbol.role is Role.KERNEL else ""


def _refusal(obstacle: Obstacle, files: Files) -> JsonRpcException:
    place = f" ({_place(obstacle.span, files)})" if obstacle.span else ""
    return JsonRpcException(f"Cannot rename: {obstacle.reason}{place}.", types.LSPErrorCodes.RequestFailed.value)


def _place(span: Span, files: Files) -> str:
    return f"{os.path.basename(span.path)}:{files.range(span).start.line + 1}"
