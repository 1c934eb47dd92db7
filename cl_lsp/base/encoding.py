"""Decoding files as people save them, and encoding them the same way again."""

import codecs
from typing import NamedTuple

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec)


def decode(data: bytes) -> tuple[str, Encoding]:
    """The text without its byte order mark, and an encoding that gives the same bytes back."""
    mark, codec = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", _unmarked_codec(data)))
    body = data[len(mark) :]
    try:
        return body.decode(codec), Encoding(codec, mark)
    except UnicodeDecodeError:
        return body.decode("latin-1"), Encoding("latin-1", mark)


def _unmarked_codec(data: bytes) -> str:
    """Source code is mostly ASCII, so in UTF-16 every other byte is zero."""
    head = data[:256]
    for codec, high_bytes, low_bytes in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high_bytes.count(0) > len(high_bytes) // 2 and 0 not in low_bytes:
            return codec
    return "utf-8"
