"""Text for hovers and documentation, written once and shown as Markdown or plain. Users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from lsprotocol import types

# An underscore between two letters or digits never starts emphasis.
_SPECIAL = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=\d)[.)](?= )")
_SPACE = re.compile(r"\s+")


class Block(Protocol):
    def markdown(self) -> str: ...

    def plain(self) -> str: ...


class Heading(NamedTuple):
    text: str

    def markdown(self) -> str:
        return f"**{escape(self.text)}**"

    def plain(self) -> str:
        return self.text


class Paragraph(NamedTuple):
    text: str

    def markdown(self) -> str:
        return escape(self.text)

    def plain(self) -> str:
        return self.text


class Code(NamedTuple):
    text: str
    language: str = "opencl"

    def markdown(self) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.text))])
        return f"{fence}{self.language}\n{self.text}\n{fence}"

    def plain(self) -> str:
        return self.text


class Table(NamedTuple):
    """Set in a fixed-width block: few editors draw Markdown's tables, and all of them keep columns in code."""

    rows: Sequence[Sequence[str]]  # the header first
    alignment: str  # "<" or ">" for each column

    def markdown(self) -> str:
        return Code(self.plain(), "text").markdown()

    def plain(self) -> str:
        rows = [[_SPACE.sub(" ", cell) for cell in row] for row in self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        formats = [f"{side}{width}" for side, width in zip(self.alignment, widths, strict=True)]
        return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in rows)


class Divider:
    def markdown(self) -> str:
        return "---"

    def plain(self) -> str:
        return ""


def render(blocks: Iterable[Block], *, markdown: bool) -> types.MarkupContent:
    texts = filter(None, (block.markdown() if markdown else block.plain() for block in blocks))
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    return types.MarkupContent(kind, "\n\n".join(texts))


def escape(text: str) -> str:
    """One line of Markdown that reads as `text`."""
    return _SPECIAL.sub(r"\\\g<0>", _SPACE.sub(" ", text).strip())
