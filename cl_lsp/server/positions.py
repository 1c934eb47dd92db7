"""Positions in the client's code units. The first diagnostics need these before lsprotocol has been imported."""

from cl_lsp.base.lines import LineIndex

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def width(text: str, encoding: str) -> int:
    codec, unit = _CODECS[encoding]
    return len(text) if text.isascii() else len(text.encode(codec, "surrogatepass")) // unit


def line_and_character(lines: LineIndex, offset: int, encoding: str) -> tuple[int, int]:
    line, column = lines.position(offset)
    if lines.text.isascii():
        return line, column
    start = lines.starts[line]
    return line, width(lines.text[start : start + column], encoding)
