"""Clang's byte offsets against the model's character offsets."""

import codecs
import re
from bisect import bisect_right

_WIDE_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]*")


class OffsetMap:
    def __init__(self, data: bytes) -> None:
        # After each wide character: its end in bytes and in characters.
        mark = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
        self._bytes, self._characters = [mark], [0]
        if not data.isascii() and _is_utf8(data):  # any other file is read as Latin-1, one character a byte
            for match in _WIDE_CHARACTER.finditer(data, mark):
                self._characters.append(self._characters[-1] + match.start() - self._bytes[-1] + 1)
                self._bytes.append(match.end())
        self.is_identity = self._bytes == [0]

    def to_characters(self, offset: int) -> int:
        return offset if self.is_identity else _translate(offset, self._bytes, self._characters)

    def to_bytes(self, offset: int) -> int:
        return offset if self.is_identity else _translate(offset, self._characters, self._bytes)


def _translate(offset: int, source: list[int], target: list[int]) -> int:
    index = bisect_right(source, offset) - 1
    return target[index] + offset - source[index] if index >= 0 else 0


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
