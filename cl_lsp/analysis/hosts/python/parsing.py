"""Parsing a Python host, also while it is being typed."""

import ast
import re
import warnings

from cl_lsp.base.lexer import blank
from cl_lsp.base.lines import LineIndex

_MAX_REPAIRS = 5
_OLD_PRINT = re.compile(r"^([ \t]*)(print(?:[ \t]+\w|[ \t]*[\"'])[^\r\n]*)", re.MULTILINE)  # Python 2


def parsed(text: str, lines: LineIndex) -> ast.Module | None:
    """A half-typed line is replaced by one that makes all that it names unknown."""
    for _ in range(_MAX_REPAIRS + 1):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text)
        except SyntaxError as error:
            if "'print'" in error.msg and _OLD_PRINT.search(text):
                text = _OLD_PRINT.sub(lambda match: match[1] + "0".ljust(len(match[2])), text)
                continue
            start = lines.offset((error.lineno or 1) - 1, 0)
            line = lines.line((error.lineno or 1) - 1)
            indent, names = line[: len(line) - len(line.lstrip())], re.findall(r"^\s*([A-Za-z_]\w*)[\s.=+]", line)
            stand_in = indent + (f"{names[0]}=_" if names and names[0] not in ("print", "return") else "0")
            if len(stand_in) > len(line):
                return None
            text = text[:start] + stand_in + blank(line[len(stand_in) :]) + text[start + len(line) :]
        except (ValueError, RecursionError, MemoryError):
            return None
    return None
