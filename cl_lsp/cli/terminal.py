"""Writing to terminals and logs, whatever they can show and whatever users' text holds."""

import codecs
import io
import re
import sys
from functools import cache
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.table import Table

# Escape sequences, line breaks and changes of writing direction would act on the terminal, not show on it.
_ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN = {"→": "->", "×": "x", "·": "-", "…": "...", "−": "-", "–": "-", "≥": ">=", "≈": "~", "█": "#", "░": "."}
_WIDTH_OF_A_LOG = 200


def prepare_streams() -> None:
    codecs.register_error("cl-lsp", _plain_spelling)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="cl-lsp")


def printable(text: str) -> str:
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def as_shown(text: str) -> str:
    """With what standard output puts for the characters that it lacks, so that widths can be measured."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "cl-lsp").decode(encoding)


def tell(level: str, message: str) -> None:
    print(f"cl-lsp: {level}: {printable(message)}", file=sys.stderr)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def write_bytes(data: bytes) -> None:
    """For output that is a file's content, whose encoding and line ends are not the terminal's to choose."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def table(*headings: str) -> "Table":
    """A cell that is too narrow folds its text, so that no figure or name is cut short."""
    from rich.table import Column, Table

    columns = (Column(heading, overflow="fold") for heading in headings)
    return Table(*columns, box=None, pad_edge=False, show_header=any(headings) or not headings, header_style="dim")


def show(renderable: "RenderableType", widest: int = _WIDTH_OF_A_LOG) -> None:
    """Strings are taken as they are, never as markup."""
    from rich.text import Text

    console = _console(sys.stdout)
    with console.capture() as captured:
        console.print(renderable, soft_wrap=isinstance(renderable, Text), width=min(widest, console.width))
    sys.stdout.write("\n".join(line.rstrip(" ") for line in captured.get().split("\n")))


@cache
def _console(stream: TextIO) -> "Console":
    from rich.console import Console

    width = None if stream.isatty() else _WIDTH_OF_A_LOG
    options: dict[str, Any] = {"file": stream, "markup": False, "highlight": False, "emoji": False, "width": width}
    console = Console(**options)
    # An old Windows console would print the escape sequences of captured text.
    return Console(**options, color_system=None) if console.legacy_windows else console


def _plain_spelling(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    characters = error.object[error.start : error.end]
    return "".join(_PLAIN.get(character) or ascii(character)[1:-1] for character in characters), error.end
