"""JSON-RPC messages on stdio. pygls's reader leaves a malformed request unanswered, and is slow to import."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Iterator
from enum import IntEnum
from typing import IO, Any, Self

Message = dict[str, Any]

_CONTENT_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,9})[ \t]*\r?\n", re.IGNORECASE)


class Refusal(IntEnum):
    NOT_JSON = -32700
    INVALID_REQUEST = -32600
    NO_SUCH_METHOD = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    NOT_INITIALIZED = -32002


class Connection:
    """Any thread may send: each message is one write to a buffered stream."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    @classmethod
    def on_stdio(cls) -> Self:
        """Takes private copies of the streams. A stray print then goes to stderr, and not into the protocol."""
        connection = cls(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        os.dup2(2, 1)
        return connection

    def messages(self) -> Iterator[Message]:
        """The well-formed ones, until the stream ends. The others are refused here."""
        with contextlib.suppress(OSError):
            for body in read_messages(self._incoming):
                try:
                    message = json.loads(body)
                except (ValueError, RecursionError) as error:
                    self.refuse({"id": None}, Refusal.NOT_JSON, f"the message is not JSON: {error}")
                    continue
                if not isinstance(message, dict) or not isinstance(message.get("id"), int | str | None):
                    self.refuse({"id": None}, Refusal.INVALID_REQUEST, "this is not an object with a valid id")
                elif message.get("jsonrpc") == "2.0" and (is_response(message) or _names_method(message)):
                    yield message
                else:
                    self.refuse(message, Refusal.INVALID_REQUEST, "this is not a JSON-RPC 2.0 message")

    def refuse(self, message: Message, code: int, reason: str) -> None:
        """Answers a request with an error. Anything else can only be logged."""
        if "id" in message and not is_response(message):
            self.send({"id": message["id"], "error": {"code": code, "message": reason}})
        else:
            print(f"cl-lsp: a message was ignored: {reason}", file=sys.stderr)

    def send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def write(self, data: bytes) -> None:
        with contextlib.suppress(OSError, ValueError):  # the editor has gone, which the reader will notice
            self._outgoing.write(data)
            self._outgoing.flush()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._outgoing.close()


def is_response(message: Message) -> bool:
    return "method" not in message and ("result" in message or "error" in message)


def read_messages(stream: IO[bytes]) -> Iterator[bytes]:
    """Each message's body. After bytes that are not a message, it finds the next header."""
    length = None
    while line := stream.readline():
        if header := _CONTENT_LENGTH.search(line):
            length = int(header[1])
        elif length is not None and not line.strip():
            yield stream.read(length)
            length = None


def _names_method(message: Message) -> bool:
    return isinstance(message.get("method"), str)
