"""Parsing a Python host, also one that is half typed or is written for another version of Python."""

import ast
import keyword
import re
import sys
import warnings
from contextlib import suppress

from cl_lsp.base.lexer import blank
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.span import Span

_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
UNPARSED = f"Python {_VERSION} cannot parse it. Mend its syntax, or run cl-lsp on a newer Python"

_MAX_REPAIRS = 20  # each costs a parse
_LONGEST_GAP = 200  # characters without a brace or a quote, after which a field is taken to be left open
_STRING = r"""(?P<quote>\"\"\"|'''|["'])"""
_TOKEN = re.compile(rf"#[^\r\n]*|(?P<prefix>\b[A-Za-z]{{1,2}})?{_STRING}")
_IN_STRING = re.compile(r"""\\[^{]|\{\{|[{\r\n]|\"\"\"|'''|["']""")
_IN_FIELD = re.compile(rf"[{{}}]|(?P<prefix>\b[A-Za-z]{{1,2}})?{_STRING}")
_PARAMETERS = r"(\[(?:[^\[\]\r\n]|\[[^\[\]\r\n]*\])*\])"
# What the groups hold can be blanked.
_OTHER_VERSIONS = re.compile(
    rf"^[ \t]*(?:(?:async[ \t]+)?def|class)[ \t]+\w+{_PARAMETERS}"  # 3.12
    r"|^[ \t]*except[ \t]+[\w.]+((?:[ \t]*,[ \t]*[\w.]+)+)(?=[ \t]*:)",  # 2, and 3.14
    re.MULTILINE,
)
_ALIAS = re.compile(rf"^([ \t]*)type[ \t]+(\w+)[ \t]*{_PARAMETERS}?(?=[ \t]*=)", re.MULTILINE)  # 3.12
_OLD_PRINT = re.compile(r"^([ \t]*)(print(?:[ \t]+\w|[ \t]*[\"'])[^\r\n]*)", re.MULTILINE)  # 2


def parsed(lines: LineIndex) -> tuple[ast.Module | None, list[tuple[int, int]]]:
    """Returns the tree, with the offsets of the text; and the start and end of each line that had to be left out."""
    text, left_out = lines.text, list[tuple[int, int]]()
    for attempt in range(_MAX_REPAIRS + 2):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text), left_out
        except SyntaxError as error:
            if attempt == 0:
                text = _in_common_syntax(text)
                continue
            start, line = lines.offset((error.lineno or 1) - 1, 0), lines.line((error.lineno or 1) - 1)
            stand_in = _stand_in(line)
            if len(stand_in) > len(line):
                break
            text = text[:start] + stand_in.ljust(len(line)) + text[start + len(line) :]
            left_out.append((start + len(line) - len(line.lstrip()), start + len(line)))
        except (ValueError, RecursionError, MemoryError):
            break
    return None, []


def span_of(node: ast.expr | ast.stmt | ast.keyword, path: str, lines: LineIndex) -> Span:
    end = _offset(lines, node.end_lineno or node.lineno, node.end_col_offset or 0)
    return Span(path, _offset(lines, node.lineno, node.col_offset), end)


def _offset(lines: LineIndex, line: int, byte_column: int) -> int:
    start = lines.starts[min(line, len(lines.starts)) - 1]
    head = lines.text[start : start + byte_column]
    if head.isascii():
        return start + byte_column
    return start + len(head.encode(errors="replace")[:byte_column].decode(errors="ignore"))


def _stand_in(line: str) -> str:
    """Returns a statement that makes the variable which the line may set unknown."""
    indent, names = line[: len(line) - len(line.lstrip())], re.findall(r"^\s*([A-Za-z_]\w*)[\s.=+]", line)
    if line.rstrip().endswith(":"):
        return f"{indent}if _:"
    return indent + (f"{names[0]}=_" if names and not keyword.iskeyword(names[0]) and names[0] != "print" else "0")


def _in_common_syntax(text: str) -> str:
    """Rewrites what only other versions parse, at the same length and with the same meaning for kernels."""
    text = _OTHER_VERSIONS.sub(
        lambda match: match[0].removesuffix(match[match.lastindex or 0]).ljust(len(match[0])), text
    )
    text = _ALIAS.sub(lambda match: (match[1] + match[2]).ljust(len(match[0])), text)
    text = _OLD_PRINT.sub(lambda match: match[1] + "0".ljust(len(match[2])), text)
    characters, position = list(text), 0
    with suppress(RecursionError):
        while token := _TOKEN.search(text, position):
            position = _end_of_string(token, characters) if token["quote"] else token.end()
    return "".join(characters)


def _end_of_string(opening: re.Match[str], characters: list[str]) -> int:
    """Finds where a string ends. An f-string's field that only 3.12 parses becomes an unknown value in `characters`."""
    text, quote, prefix = opening.string, opening["quote"], (opening["prefix"] or "").lower()
    if prefix.replace("r", "") == "t":  # 3.14
        characters[opening.start() + prefix.index("t")] = "f"
    position = opening.end()
    while mark := _IN_STRING.search(text, position):
        position = mark.end()
        if mark[0].startswith(quote):
            return mark.start() + len(quote)
        if mark[0] in "\r\n" and len(quote) == 1:
            break
        if (
            mark[0] == "{"
            and prefix.replace("r", "") in ("f", "t")
            and (end := _end_of_field(text, position, characters))
        ):
            if re.search(rf"{quote}|\\|#", text[position:end]):
                characters[position:end] = "_" + blank(text[position + 1 : end])
            position = end
    return position


def _end_of_field(text: str, position: int, characters: list[str]) -> int | None:
    depth = 1
    while mark := _IN_FIELD.search(text, position, position + _LONGEST_GAP):
        position = _end_of_string(mark, characters) if mark["quote"] else mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0:
            return mark.start()
    return None
