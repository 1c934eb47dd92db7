"""Text as UTF-8. A byte that is not UTF-8 becomes one lone surrogate, which gives the same byte back."""

import codecs
import json
import re

_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_BYTE = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # only an editor can send these
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_WIDE_MARKS = ("\udcff\udcfe", "\udcfe\udcff")  # the byte order marks of UTF-16
_SAMPLE = 2000  # characters


def decode(data: bytes) -> str:
    """Returns the text without its byte order mark."""
    return data.decode("utf-8-sig", "surrogateescape")


def encode(text: str, *, like: bytes = b"") -> bytes:
    """Returns the bytes that `decode` read, with the byte order mark if the file `like` has one."""
    mark = codecs.BOM_UTF8 if like.startswith(codecs.BOM_UTF8) else b""
    try:
        return mark + text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return encode(_NO_BYTE.sub("\ufffd", text), like=like)


def valid_unicode(text: str) -> str:
    """Puts U+FFFD in place of each lone surrogate, which strict readers of JSON and Python's own parser refuse."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def as_json(value: object, indent: int | None = None) -> str:
    """Returns JSON in ASCII, with valid Unicode in every string."""
    text = json.dumps(value, indent=indent)
    if "\\ud" not in text:
        return text
    return json.dumps(json.loads(valid_unicode(json.dumps(value, ensure_ascii=False))), indent=indent)


def not_text(text: str) -> str:
    """Returns why a file cannot be read as source, to follow "this file"; nothing if it can.

    A stray control character does not count, nor do NULs at the end, which some tools add.
    """
    head = text[:_SAMPLE].rstrip("\0")
    if head.startswith(_WIDE_MARKS) or head.count("\0") > max(2, len(head) // 4):
        return "is UTF-16 or binary, not UTF-8"
    controls = len(_CONTROL.findall(head))
    return "is binary, not UTF-8 text" if controls > max(8, len(head) // 25) else ""
