"""Writing to terminals and logs, whatever they can show and whatever users' text holds."""

import codecs
import io
import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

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


def tell(level: str, message: str) -> None:
    print(f"cl-lsp: {level}: {printable(message)}", file=sys.stderr)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def console() -> "Console":
    from rich.console import Console

    class Output(Console):
        def on_broken_pipe(self) -> None:  # rich would exit with 1, which here means "found an error"
            raise BrokenPipeError

    width = None if sys.stdout.isatty() else _WIDTH_OF_A_LOG
    return Output(markup=False, highlight=False, emoji=False, width=width)


def _plain_spelling(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    characters = error.object[error.start : error.end]
    return "".join(_PLAIN.get(one) or ascii(one)[1:-1] for one in characters), error.end
