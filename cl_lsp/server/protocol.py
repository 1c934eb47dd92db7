"""JSON-RPC with a proper answer to every malformed request, and no tracebacks."""

import logging
import os
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from cattrs import transform_error
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

from cl_lsp.server.transport import Connection, Message, Refusal

Structured = TypeVar("Structured")

_log = logging.getLogger(__name__)
# The handshake and our own documents take the place of pygls's workspace.
_BUILT_IN = (
    types.INITIALIZED,
    types.SHUTDOWN,
    types.EXIT,
    types.SET_TRACE,
    types.WORKSPACE_EXECUTE_COMMAND,
    types.WINDOW_WORK_DONE_PROGRESS_CANCEL,
)


class Protocol(LanguageServerProtocol):
    def connect(self, connection: Connection) -> None:
        self.deferred: list[Callable[[], None]] = []  # registrations that must come before the first request
        self._connection = connection
        self.set_writer(connection)
        for method in self.fm.builtin_features.keys() - _BUILT_IN:
            del self.fm.builtin_features[method]

    @property
    def is_shut_down(self) -> bool:
        return bool(self._shutdown)

    def structure(self, json: Message, kind: type[Structured]) -> Structured:
        return self._converter.structure(json, kind)

    def catch_up(self) -> None:
        while self.deferred:
            try:
                self.deferred.pop(0)()
            except Exception as error:
                log_fault(error)

    def receive(self, message: Message) -> None:
        method = message.get("method")
        if method and method != types.EXIT and self._shutdown:
            self._connection.refuse(message, Refusal.INVALID_REQUEST, "the server has been shut down")
            return
        if method and not self._knows(method):
            self.catch_up()
        if method and "id" in message and not self._knows(method):
            self._connection.refuse(message, Refusal.NO_SUCH_METHOD, f"there is no method {method}")
        else:
            self._handle({"params": None, **message} if method else message)

    def _knows(self, method: str) -> bool:
        if method == types.WORKSPACE_EXECUTE_COMMAND:
            return not self.deferred
        return method in self.fm.features or method in self.fm.builtin_features

    def _handle(self, message: Message) -> None:
        try:
            structured = self.structure_message(message)
        except JsonRpcException as error:
            faults = "; ".join(transform_error(error.__cause__ or error)[:3])
            self._connection.refuse(message, Refusal.INVALID_PARAMS, f"{message.get('method', 'a response')}: {faults}")
        else:
            self.handle_message(structured)

    def _send_handler_result(self, future: "Future[Any]", *, msg_id: int | str) -> None:
        error = None if future.cancelled() else future.exception()
        if error is None:
            super()._send_handler_result(future, msg_id=msg_id)
            return
        self._request_futures.pop(msg_id, None)  # pygls would send the traceback along
        if isinstance(error, JsonRpcException):
            self._connection.refuse({"id": msg_id}, error.code, error.message)
        else:
            self._connection.refuse({"id": msg_id}, Refusal.INTERNAL_ERROR, log_fault(error))

    def _check_handler_result(self, future: "Future[Any]") -> None:
        # pygls would keep the future of each asynchronous notification for good.
        self._request_futures = {key: other for key, other in self._request_futures.items() if other is not future}
        if not future.cancelled() and (error := future.exception()):
            log_fault(error)


def log_fault(error: BaseException) -> str:
    """One line on stderr, which editors keep as the server's log."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f", in {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    description = f"{type(error).__name__}: {error}{place}"
    _log.error("%s", description)
    return description
