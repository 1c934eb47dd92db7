"""The start of a session, and its end."""

import asyncio
import os

from lsprotocol import types

from cl_lsp.base import environment
from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.client import Client
from cl_lsp.server.protocol.faults import log_fault, notify_all
from cl_lsp.server.protocol.uris import path_of

_EDITOR_POLL_SECONDS = 1.0


def register(server: Server) -> None:
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.client = Client(params.capabilities, server.workspace.position_encoding or "utf-16")
        uris = [folder.uri for folder in params.workspace_folders or ()] or [server.workspace.root_uri or ""]
        server.configuration.start(params.initialization_options, tuple(filter(None, map(path_of, uris))))
        asyncio.get_running_loop().set_exception_handler(
            lambda _, context: log_fault(context.get("exception") or Exception(context))
        )
        server.scheduler.spawn(_live(server, params.process_id))
        notify_all(server.on_initialize)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        for fault in environment.faults():
            server.warn(fault)
        notify_all(server.on_initialized)


async def _live(server: Server, editor: int | None) -> None:
    """Runs until pygls ends its event loop, and then ends the workers while that loop can still hear of it."""
    try:
        # An editor that does not run now is in another container, or on another machine.
        if editor and _is_running(editor):
            while _is_running(editor):  # stdin may stay open, as another process can inherit the editor's end of it
                await asyncio.sleep(_EDITOR_POLL_SECONDS)
            os._exit(1)  # pygls would wait for its next line. The workers end with their pipes
        await asyncio.Event().wait()
    finally:
        for lane in server.lanes:
            lane.close()


def _is_running(pid: int) -> bool:
    import psutil

    return psutil.pid_exists(pid)
