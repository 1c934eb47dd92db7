"""Rename in OpenCL source and its hosts, across the workspace. Where it cannot be done safely, it says why."""

import os

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from cl_lsp.analysis.editing.index import Role, Symbol
from cl_lsp.analysis.editing.mentions import Obstacle
from cl_lsp.analysis.editing.occurrences import target_of
from cl_lsp.analysis.editing.renaming import invalid_name, renamable
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.analysis.queries.boundary import HostChanges, RenameInHosts
from cl_lsp.base.shortening import first_few
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.server.features.editing.mention_search import MentionSearch
from cl_lsp.server.features.editing.subjects import Subject, request_for, subject_at
from cl_lsp.server.language_server import Server
from cl_lsp.server.state.files import Files

_GO_ON = "Rename the rest"


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare(params: types.PrepareRenameParams) -> types.Range | None:
        document = server.documents.get(params.text_document.uri)
        subject = await subject_at(server, document, params.position) if document else None
        if subject is None:
            return None
        _, word = _symbol(subject)
        return subject.reading.files.range(subject.written or word)

    @server.feature(types.TEXT_DOCUMENT_RENAME, types.RenameOptions(prepare_provider=True))
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        document = server.documents.get(params.text_document.uri)
        subject = await subject_at(server, document, params.position) if document else None
        return await _rename(server, subject, params.new_name) if subject else None


async def _rename(server: Server, subject: Subject, name: str) -> types.WorkspaceEdit:
    (symbol, word), view, files = _symbol(subject), subject.reading.view, subject.reading.files
    if name == symbol.name:
        return types.WorkspaceEdit(changes={})
    if obstacle := invalid_name(view, symbol, name):
        raise _refusal(obstacle, files)
    search = MentionSearch(server, subject.request, view, target_of(view, symbol), name)
    await search.run(word)
    if search.mentions.obstacles:
        raise _refusal(search.mentions.obstacles[0], files)
    hosts = await _in_hosts(server, subject, symbol, search, name)
    edits = list(dict.fromkeys((*(Edit(span, name) for span in search.mentions.found), *hosts.edits)))
    if unplaced := next((edit for edit in edits if not files.can_place(edit)), None):
        raise _refusal(Obstacle("a file is not UTF-8, so it must be open in the editor", unplaced.span), files)
    if subject.written and not any(edit.span == subject.written for edit in edits):
        reason = f"'{symbol.name}' cannot be changed here, since one of its uses is in doubt or '{name}' is taken"
        raise _refusal(Obstacle(reason), files)
    if hosts.left:
        root = subject.request.settings.root or os.path.dirname(subject.request.path)
        left = [os.path.relpath(path, root) if os.path.isabs(path) else path for path in hosts.left]
        await _confirm(server, f"'{symbol.name}' may also be meant in {first_few(left)}", files)
    is_intact = all(
        files.snapshot(edit.span.path).text[edit.span.start : edit.span.end] == symbol.name for edit in edits
    )
    edit = files.workspace_edit(edits) if is_intact else None
    if edit is None:
        raise _refusal(Obstacle("a file has changed meanwhile"), files)
    places = [_place(span, files) for span in sorted(search.mentions.undecided | search.mentions.unresolved)]
    places += dict.fromkeys(map(os.path.basename, search.hosts)) if symbol.role is not Role.FIELD else ()
    if places:
        server.warn(f"'{symbol.name}' was left as it is in {first_few(places)}, where it may mean the same.")
    return edit


def _symbol(subject: Subject) -> tuple[Symbol, Span]:
    view = subject.reading.view
    found = renamable(view, subject.offset)
    if isinstance(found, Obstacle):
        raise _refusal(found, subject.reading.files)
    start = view.code.word_start(subject.offset)
    return found, Span(view.path, start, start + len(found.name))


async def _in_hosts(server: Server, subject: Subject, symbol: Symbol, search: MentionSearch, name: str) -> HostChanges:
    """Each kernel file that has the name has hosts of its own."""
    # In an inactive branch, a macro may stand for the word `kernel`.
    is_kernel = symbol.role is Role.KERNEL or (symbol.role is Role.FUNCTION and symbol.is_guessed)
    if not (is_kernel or symbol.role is Role.FIELD):
        return HostChanges()
    found = frozenset(search.mentions.found)
    paths = (
        path
        for path in sorted({*(span.path for span in found), *search.programs})
        if file_kind(path) is FileKind.OPENCL
    )
    changes = []
    for path in dict.fromkeys((subject.request.path, *paths)):
        request = request_for(server, path, subject.request)
        query = RenameInHosts(request, symbol.span, name, found | search.mentions.undecided, is_kernel)
        change = await server.answers.run_after_hosts(query, request, symbol.name if is_kernel else "")
        changes.append(change or HostChanges(left=(f"the hosts of {os.path.basename(path)}",)))
    return HostChanges(
        tuple(edit for change in changes for edit in change.edits),
        tuple(dict.fromkeys(path for change in changes for path in change.left)),
    )


async def _confirm(server: Server, problem: str, files: Files) -> None:
    """Asks before anything changes, since the program would no longer work."""
    question = types.ShowMessageRequestParams(
        types.MessageType.Warning,
        f"cl-lsp: {problem}. Check and change it there by hand.",
        [types.MessageActionItem(_GO_ON)],
    )
    can_ask = server.client.capability("window.show_message")
    answer = await server.ask_client(types.WINDOW_SHOW_MESSAGE_REQUEST, question) if can_ask else None
    if getattr(answer, "title", None) != _GO_ON:
        raise _refusal(Obstacle(problem), files)


def _refusal(obstacle: Obstacle, files: Files) -> JsonRpcException:
    place = f" ({_place(obstacle.span, files)})" if obstacle.span else ""
    return JsonRpcException(f"Cannot rename: {obstacle.reason}{place}.", types.LSPErrorCodes.RequestFailed.value)


def _place(span: Span, files: Files) -> str:
    return f"{os.path.basename(span.path)}:{files.range(span).start.line + 1}"
