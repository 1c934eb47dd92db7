"""Files that change outside the editor. Not every client watches files, so those in use are also polled."""

import asyncio
from collections.abc import Iterable

from lsprotocol import types

from cl_lsp.base.sources import Stamp, stamp
from cl_lsp.project.file_kinds import SOURCE_SUFFIXES
from cl_lsp.server.checks import Verdict
from cl_lsp.server.documents import Document
from cl_lsp.server.language_server import Server
from cl_lsp.server.uris import path_of

_POLL_SECONDS = 1.0
_FILE_CLOCK_LAG_NS = 20_000_000
_CONFIGURATION = "**/{cl-lsp.toml,pyproject.toml,compile_commands.json,compile_flags.txt}"


def register(server: Server) -> None:
    stamps: dict[str, Stamp] = {}

    def remember(document: Document) -> None:
        if verdict := server.checks.last(document):
            stamps.update((path, _stamp_as_read(path, verdict)) for path in verdict.dependencies - stamps.keys())

    def start() -> None:
        server.spawn(_poll(server, stamps))
        if server.client.capability("workspace.did_change_watched_files.dynamic_registration"):
            server.spawn(server.ask_client(types.CLIENT_REGISTER_CAPABILITY, _registration()))

    def note_changes(paths: tuple[str, ...]) -> None:
        stamps.update((path, stamp(path)) for path in stamps.keys() & paths)
        server.recheck_reconfigured()

    server.on_initialized.append(start)
    server.on_analysed.append(remember)
    server.on_files_changed.append(note_changes)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_watched_files(params: types.DidChangeWatchedFilesParams) -> None:
        server.files_changed(tuple(filter(None, (path_of(change.uri) for change in params.changes))))
        if any(change.type == types.FileChangeType.Created for change in params.changes):
            for document in server.documents:
                verdict = server.checks.last(document)
                if verdict and any(finding.code == "missing-include" for finding in verdict.findings):
                    server.recheck(document)


async def _poll(server: Server, stamps: dict[str, Stamp]) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        for unused in stamps.keys() - _dependencies(server, server.documents):
            del stamps[unused]
        if changed := tuple(path for path, known in stamps.items() if stamp(path) != known):
            server.files_changed(changed)
        else:
            server.recheck_reconfigured()


def _stamp_as_read(path: str, verdict: Verdict) -> Stamp:
    """None for a file that was written while the check ran, so that the next poll takes it for changed."""
    now = stamp(path)
    return None if now and now[0] > verdict.begun_ns - _FILE_CLOCK_LAG_NS else now


def _dependencies(server: Server, documents: Iterable[Document]) -> set[str]:
    return {path for verdict in map(server.checks.last, documents) if verdict for path in verdict.dependencies}


def _registration() -> types.RegistrationParams:
    sources = "**/*.{" + ",".join(sorted(suffix[1:] for suffix in SOURCE_SUFFIXES)) + "}"
    watchers = [{"globPattern": pattern} for pattern in (_CONFIGURATION, sources)]
    method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
    return types.RegistrationParams([types.Registration("cl-lsp.files", method, {"watchers": watchers})])
