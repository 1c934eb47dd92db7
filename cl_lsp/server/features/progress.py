"""Showing how many files a long search has been through."""

import uuid
from typing import Self

from lsprotocol import types

from cl_lsp.server.language_server import Server


class Progress:
    """Shown for the length of an `async with`, if it is wanted and the client can."""

    def __init__(self, server: Server, title: str, *, is_wanted: bool) -> None:
        self._server, self._title, self._token = server, title, str(uuid.uuid4())
        self._is_shown = is_wanted and bool(server.client.capability("window.work_done_progress"))

    async def __aenter__(self) -> Self:
        if self._is_shown:
            params = types.WorkDoneProgressCreateParams(self._token)
            await self._server.ask_client(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
        self._send(types.WorkDoneProgressBegin(self._title, percentage=0))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._send(types.WorkDoneProgressEnd())
        self._is_shown = False

    def report(self, done: int, total: int) -> None:
        self._send(types.WorkDoneProgressReport(message=f"{done} of {total} files", percentage=100 * done // total))

    def _send(self, value: object) -> None:
        if self._is_shown and not self._server.protocol.is_shut_down:
            self._server.progress(types.ProgressParams(self._token, value))
