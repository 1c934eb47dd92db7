"""pygls's protocol, with an answer to every malformed request. pygls alone leaves some of them unanswered."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Callable
from typing import Any

from cattrs import Converter, transform_error
from lsprotocol import types
from lsprotocol.types import ErrorCodes
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from cl_lsp.base.encoding import valid_unicode

_log = logging.getLogger(__name__)


class Protocol(LanguageServerProtocol):
    loop: asyncio.AbstractEventLoop

    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        converter.register_unstructure_hook(str, valid_unicode)  # a file's bytes that are not UTF-8 would break JSON
        super().__init__(server, converter)
        self.is_initialized = self.is_shut_down = False
        # pygls would keep a second copy of each document, which it corrupts after a form feed.
        for method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Leaves the JSON as it is for `handle_message`, which can still see the id of a request that it refuses."""
        return data

    def handle_message(self, message: Any) -> None:
        self.on_loop(self._receive, message)

    def on_loop(self, function: Callable[..., object], *arguments: object) -> None:
        """Passes from the thread that reads to the event loop."""
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self.loop.call_soon_threadsafe(function, *arguments)

    def refuse(self, message: dict[str, Any], code: ErrorCodes, reason: str) -> None:
        """Answers a request with an error. Anything else can only be logged."""
        if "id" not in message or _is_response(message):
            _log.warning("a message was ignored: %s", reason)
        elif self.writer:
            body = json.dumps({"jsonrpc": "2.0", "id": message["id"], "error": {"code": code, "message": reason}})
            self.writer.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())

    def _receive(self, message: object) -> None:
        if not isinstance(message, dict) or not isinstance(message.get("id"), int | str | None):
            self.refuse({"id": None}, ErrorCodes.InvalidRequest, "this is not an object with a valid id")
        elif fault := self._fault_of(message):
            self.refuse(message, *fault)
        else:
            self._handle(message)

    def _fault_of(self, message: dict[str, Any]) -> tuple[ErrorCodes, str] | None:
        method = message.get("method")
        if message.get("jsonrpc") != "2.0" or not (isinstance(method, str) or _is_response(message)):
            return ErrorCodes.InvalidRequest, "this is not a JSON-RPC 2.0 message"
        if method in (None, types.EXIT):
            return None
        if self.is_shut_down:
            return ErrorCodes.InvalidRequest, "the server has been shut down"
        if method == types.INITIALIZE:
            return (ErrorCodes.InvalidRequest, "the server is already initialized") if self.is_initialized else None
        return None if self.is_initialized else (ErrorCodes.ServerNotInitialized, f"{method} came before initialize")

    def _handle(self, message: dict[str, Any]) -> None:
        method = message.get("method")
        try:
            structured = super().structure_message({"params": None, **message} if method else message)
        except JsonRpcException as error:
            faults = "; ".join(transform_error(error.__cause__ or error)[:3])
            self.refuse(message, ErrorCodes.InvalidParams, f"{method or 'a response'}: {faults}")
            return
        self.is_initialized |= method == types.INITIALIZE
        self.is_shut_down |= method == types.SHUTDOWN
        super().handle_message(structured)


def _is_response(message: dict[str, Any]) -> bool:
    return "method" not in message and ("result" in message or "error" in message)
