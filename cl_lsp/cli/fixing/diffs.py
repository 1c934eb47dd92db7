"""A unified diff that `patch -p1` and `git apply` take."""

import difflib
import os
import re
import sys
from collections.abc import Iterator

from cl_lsp.base.encoding import encode
from cl_lsp.cli import terminal
from cl_lsp.cli.fixing.draft import Original
from cl_lsp.cli.places import relative

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_diff(name: str, original: Original, text: str) -> None:
    name = relative(name).replace(os.sep, "/")
    header = [f"--- {'/dev/null' if original.data is None else 'a/' + name}", f"+++ b/{name}"]
    if sys.stdout.isatty():
        _show([*header, *_hunks(original.text, text)])
        return
    # The file's own bytes, so that the patch applies.
    mark = encode("", like=original.data or b"").decode()
    hunks = _hunks(mark + original.text, mark + text)
    ending = "\t\n" if " " in name else "\n"
    terminal.write_bytes(os.fsencode(ending.join([*header, ""])) + encode("".join(hunks)))


def _hunks(old: str, new: str) -> Iterator[str]:
    old_lines, new_lines = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    for line in list(difflib.unified_diff(old_lines, new_lines))[2:]:
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _show(lines: list[str]) -> None:
    from rich.text import Text

    shown = (one.removesuffix("\r") for line in lines for one in line.removesuffix("\n").split("\n"))
    terminal.show(Text("\n").join(Text(terminal.printable(line), _STYLES.get(line[:1], "")) for line in shown))
