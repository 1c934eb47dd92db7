"""Message framing on stdio. pygls's own reader takes three trips to a thread pool for each message."""

import os
import re
from collections.abc import Iterator
from typing import IO

_CONTENT_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,9})[ \t]*\r?\n", re.IGNORECASE)


def take_stdio() -> tuple[IO[bytes], IO[bytes]]:
    """Private copies of the streams. A stray print then goes to stderr, and not into the protocol."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return streams


def read_messages(stream: IO[bytes]) -> Iterator[bytes]:
    """Each message's body. After bytes that are not a message, it finds the next header."""
    length = None
    while line := stream.readline():
        if header := _CONTENT_LENGTH.search(line):
            length = int(header[1])
        elif length is not None and not line.strip():
            yield stream.read(length)
            length = None
