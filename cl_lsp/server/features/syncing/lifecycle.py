"""The start of a session, and its end."""

import asyncio

from lsprotocol import types

from cl_lsp.base import environment
from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.client import Client
from cl_lsp.server.protocol.faults import notify_all
from cl_lsp.server.protocol.uris import path_of

_EDITOR_POLL_SECONDS = 1.0


def register(server: Server) -> None:
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.client = Client(params.capabilities, server.workspace.position_encoding or "utf-16")
        uris = [folder.uri for folder in params.workspace_folders or ()] or [server.workspace.root_uri or ""]
        server.configuration.start(params.initialization_options, tuple(filter(None, map(path_of, uris))))
        if params.process_id:
            server.scheduler.spawn(_follow_editor(server, params.process_id))
        notify_all(server.on_initialize)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        for fault in environment.faults():
            server.warn(fault)
        notify_all(server.on_initialized)


async def _follow_editor(server: Server, pid: int) -> None:
    """Stops the server when the editor has gone. Its stdin may stay open, as another process can inherit the pipe."""
    import psutil

    if psutil.pid_exists(pid):  # else it runs in another container, or on another machine
        while psutil.pid_exists(pid):
            await asyncio.sleep(_EDITOR_POLL_SECONDS)
        server.stop()
