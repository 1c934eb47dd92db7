"""Clang's byte offsets against the model's character offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterator

_BLOCK = 2048
_WIDE_CHARACTER = re.compile("[^\x00-\x7f\udc80-\udcff]")  # each of those surrogates stands for one byte


class OffsetMap:
    def __init__(self, text: str, mark_bytes: int = 0) -> None:
        # After each wide character: its end in bytes and in characters.
        self._bytes, self._characters = [mark_bytes], [0]
        for match in _wide_characters(text):
            self._bytes.append(self._bytes[-1] + match.start() - self._characters[-1] + _width(match[0]))
            self._characters.append(match.end())
        self.is_identity = self._bytes == [0]

    def to_characters(self, offset: int) -> int:
        return offset if self.is_identity else _translate(offset, self._bytes, self._characters)

    def to_bytes(self, offset: int) -> int:
        return offset if self.is_identity else _translate(offset, self._characters, self._bytes)


def _wide_characters(text: str) -> Iterator[re.Match[str]]:
    """This runs at each keystroke, and testing a block for ASCII is many times faster than searching it."""
    for start in () if text.isascii() else range(0, len(text), _BLOCK):
        if not text[start : start + _BLOCK].isascii():
            yield from _WIDE_CHARACTER.finditer(text, start, start + _BLOCK)


def _width(character: str) -> int:
    return 2 + (character >= "\u0800") + (character >= "\U00010000")


def _translate(offset: int, source: list[int], target: list[int]) -> int:
    index = bisect_right(source, offset) - 1
    return target[index] + offset - source[index] if index >= 0 else 0
