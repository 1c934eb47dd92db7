"""JSON-RPC with a proper answer to every malformed request, and no tracebacks."""

import json
import logging
import os
import traceback
from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

_log = logging.getLogger(__name__)
_Codes = types.ErrorCodes
_OUR_OWN_SYNC = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE)


class Protocol(LanguageServerProtocol):
    def _register_builtin_features(self) -> None:
        super()._register_builtin_features()  # type: ignore[no-untyped-call]
        for method in _OUR_OWN_SYNC:
            del self.fm.builtin_features[method]

    @property
    def is_shut_down(self) -> bool:
        return bool(self._shutdown)

    def receive(self, body: bytes) -> None:
        try:
            data = json.loads(body)
        except (ValueError, RecursionError) as error:
            return self._refuse(None, _Codes.ParseError, f"the message is not JSON: {error}")
        if not isinstance(data, dict) or not isinstance(data.get("id"), int | str | None):
            return self._refuse(None, _Codes.InvalidRequest, "a message must be an object, with a number or text as id")
        if refusal := self._refusal(data) or self._handle(data):
            if "id" in data and not ("result" in data or "error" in data):
                self._refuse(data["id"], *refusal)
            else:
                _log.warning("message ignored: %s", refusal[1])
        return None

    def _refusal(self, data: dict[str, Any]) -> tuple[_Codes, str] | None:
        method = data.get("method")
        is_response = "method" not in data and ("result" in data or "error" in data)
        if data.get("jsonrpc") != self.VERSION or not (is_response or isinstance(method, str)):
            return _Codes.InvalidRequest, "this is not a JSON-RPC 2.0 message"
        if is_response or method == types.EXIT:
            return None
        if self._shutdown:
            return _Codes.InvalidRequest, "the server has been shut down"
        if self._workspace is None and method != types.INITIALIZE:
            return _Codes.ServerNotInitialized, f"{method} came before initialize"
        if self._workspace is not None and method == types.INITIALIZE:
            return _Codes.InvalidRequest, "the server is already initialized"
        if "id" in data and method not in self.fm.features and method not in self.fm.builtin_features:
            return _Codes.MethodNotFound, f"there is no method {method}"
        return None

    def _handle(self, data: dict[str, Any]) -> tuple[_Codes, str] | None:
        if "method" in data:
            data.setdefault("params", None)
        try:
            message = self.structure_message(data)
        except JsonRpcException as error:
            from cattrs import transform_error

            faults = transform_error(error.__cause__ or error)
            return _Codes.InvalidParams, f"{data.get('method', 'a response')}: {'; '.join(faults[:3])}"
        self.handle_message(message)
        return None

    def _refuse(self, message_id: int | str | None, code: int, message: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": message_id, "error": {"code": int(code), "message": message}})

    def _send_handler_result(self, future: "Future[Any]", *, msg_id: int | str) -> None:
        error = None if future.cancelled() else future.exception()
        if error is None:
            super()._send_handler_result(future, msg_id=msg_id)
            return
        self._request_futures.pop(msg_id, None)  # pygls would send the traceback along
        if isinstance(error, JsonRpcException):
            self._refuse(msg_id, error.code, error.message)
        else:
            self._refuse(msg_id, _Codes.InternalError, log_fault(error))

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
