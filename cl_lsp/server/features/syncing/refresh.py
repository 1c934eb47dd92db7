"""Telling the client when a header, a setting or a compiler has changed what it shows.

After an edit it asks by itself.
"""

import asyncio

from lsprotocol import types

from cl_lsp.server.features.speed.compiles import COMPILES
from cl_lsp.server.language_server import Server
from cl_lsp.server.scheduling.tasks import CHECK
from cl_lsp.server.state.documents import Document

_GATHERING_SECONDS = 0.1  # one change often checks several documents again
_REFRESHES = {
    "code_lens": types.WORKSPACE_CODE_LENS_REFRESH,
    "inlay_hint": types.WORKSPACE_INLAY_HINT_REFRESH,
    "semantic_tokens": types.WORKSPACE_SEMANTIC_TOKENS_REFRESH,
}


def register(server: Server) -> None:
    timer: asyncio.TimerHandle | None = None

    def after_check(document: Document) -> None:
        if (check := server.scheduler.last(document, CHECK)) and not check.value.follows_edit:
            refresh_soon(document)

    def refresh_soon(_document: Document) -> None:
        nonlocal timer
        if timer:
            timer.cancel()
        timer = asyncio.get_running_loop().call_later(_GATHERING_SECONDS, refresh)

    def refresh() -> None:
        for feature, method in _REFRESHES.items():
            if server.client.capability(f"workspace.{feature}.refresh_support"):
                server.scheduler.spawn(server.ask_client(method))

    server.scheduler.add(CHECK, after_check)
    server.scheduler.add(COMPILES, refresh_soon)
