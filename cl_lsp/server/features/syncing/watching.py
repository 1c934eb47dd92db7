"""Files that change outside the editor.

The configuration, and the files that checks have read, are polled: they may lie outside the workspace, where no client
watches. The client's watcher, if it has one, tells of the workspace's other sources, such as a new header or host.
"""

import asyncio

from lsprotocol import types

from cl_lsp.base.sources import Stamp, stamp
from cl_lsp.project.file_kinds import SOURCE_SUFFIXES
from cl_lsp.project.record import RECORD_NAME
from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.uris import path_of
from cl_lsp.server.scheduling.tasks import CHECK
from cl_lsp.server.state.documents import Document

_POLL_SECONDS = 1.0
_FILE_CLOCK_LAG_NS = 20_000_000


def register(server: Server) -> None:
    stamps: dict[str, Stamp] = {}

    def remember(document: Document) -> None:
        if check := server.scheduler.last(document, CHECK):
            new = check.value.checked.dependencies - stamps.keys()
            stamps.update((path, _stamp_as_read(path, check.begun_ns)) for path in new)

    def start() -> None:
        server.scheduler.spawn(_poll(server, stamps))
        if server.client.capability("workspace.did_change_watched_files.dynamic_registration"):
            server.scheduler.spawn(server.ask_client(types.CLIENT_REGISTER_CAPABILITY, _registration()))

    def note_changes(paths: tuple[str, ...]) -> None:
        stamps.update((path, stamp(path)) for path in stamps.keys() & paths)
        server.recheck_reconfigured()

    server.on_initialized.append(start)
    server.scheduler.add(CHECK, remember)
    server.on_files_changed.append(note_changes)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_watched_files(params: types.DidChangeWatchedFilesParams) -> None:
        server.files_changed(tuple(filter(None, (path_of(change.uri) for change in params.changes))))
        if any(change.type == types.FileChangeType.Created for change in params.changes):
            for document in server.documents:
                check = server.scheduler.last(document, CHECK)
                if check and any(finding.code == "missing-include" for finding in check.value.checked.findings):
                    server.scheduler.recheck(document)


async def _poll(server: Server, stamps: dict[str, Stamp]) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        for unused in stamps.keys() - _dependencies(server):
            del stamps[unused]
        if changed := tuple(path for path, known in stamps.items() if stamp(path) != known):
            server.files_changed(changed)
        else:
            server.recheck_reconfigured()


def _stamp_as_read(path: str, begun_ns: int) -> Stamp:
    """None for a file that was written while the check ran, so that the next poll takes it for changed."""
    now = stamp(path)
    return None if now and now[0] > begun_ns - _FILE_CLOCK_LAG_NS else now


def _dependencies(server: Server) -> set[str]:
    checks = (server.scheduler.last(document, CHECK) for document in server.documents)
    return {path for check in checks if check for path in check.value.checked.dependencies}


def _registration() -> types.RegistrationParams:
    sources = "**/*.{" + ",".join(sorted(suffix[1:] for suffix in SOURCE_SUFFIXES)) + "}"
    watchers = [{"globPattern": sources}, {"globPattern": f"**/{RECORD_NAME}"}]
    method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
    return types.RegistrationParams([types.Registration("cl-lsp.files", method, {"watchers": watchers})])
