"""The start of a session, and its end when the editor has gone."""

import asyncio

from lsprotocol import types

from cl_lsp.server.editor_process import is_running
from cl_lsp.server.language_server import Server, notify_all

_EDITOR_POLL_SECONDS = 1.0


def register(server: Server) -> None:
    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        notify_all(server.on_initialized)
        if pid := server.handshake.editor_pid:
            server.spawn(_follow_editor(server, pid))


async def _follow_editor(server: Server, pid: int) -> None:
    """The end of stdin is not enough: another process may have inherited the editor's end of the pipe."""
    while is_running(pid):
        await asyncio.sleep(_EDITOR_POLL_SECONDS)
    server.stop()
