"""Telling the client when a header or a setting has changed what it shows. After an edit it asks by itself."""

import asyncio

from lsprotocol import types

from cl_lsp.server.documents import Document
from cl_lsp.server.language_server import Server

_GATHERING_SECONDS = 0.1  # one change often checks several documents again
_REFRESHES = {
    "code_lens": types.WORKSPACE_CODE_LENS_REFRESH,
    "inlay_hint": types.WORKSPACE_INLAY_HINT_REFRESH,
    "semantic_tokens": types.WORKSPACE_SEMANTIC_TOKENS_REFRESH,
}


def register(server: Server) -> None:
    timer: asyncio.TimerHandle | None = None

    def after_check(document: Document) -> None:
        nonlocal timer
        if (verdict := server.checks.last(document)) and not verdict.edited:
            if timer:
                timer.cancel()
            timer = asyncio.get_running_loop().call_later(_GATHERING_SECONDS, refresh)

    def refresh() -> None:
        for feature, method in _REFRESHES.items():
            if server.client.capability(f"workspace.{feature}.refresh_support"):
                server.spawn(server.ask_client(method))

    server.on_analysed.append(after_check)
