"""The start of a session, and its end when the editor has gone."""

import asyncio
import os
import sys

from lsprotocol import types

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
    if not _is_running(pid):  # it is in another container, or on another machine
        return
    while _is_running(pid):
        await asyncio.sleep(_EDITOR_POLL_SECONDS)
    server.stop()


def _is_running(pid: int) -> bool:
    if sys.platform == "win32":
        import psutil

        return psutil.pid_exists(pid)
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
