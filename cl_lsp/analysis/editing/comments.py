"""The comment that describes a declaration."""

import re

from cl_lsp.analysis.editing.index import Role, Symbol
from cl_lsp.analysis.editing.view import View
from cl_lsp.base.lines import line_end, line_start
from cl_lsp.base.sources import Sources

_REACH = 4000  # characters above a declaration
_TRAILING = re.compile(r"[\s,;]*(//.*|/\*.*\*/)\s*")
_DECORATION = re.compile(r"^\s*(?:/\*+[!<]*|//+[!<]*|\*+(?!/))?\s?|\s*\*+/\s*$")
_NEW_PARAGRAPH = re.compile(r"\n\s*\n|\n(?=\s*[@\\*-]\w*\s)")


def documentation(view: View, symbol: Symbol, sources: Sources) -> list[str]:
    """Its paragraphs, from the first of the symbol's declarations that has any."""
    declarations = [symbol] if symbol.role is Role.MACRO or symbol.scope else [symbol, *view.declarations(symbol)]
    for declaration in declarations:
        path, start, end = declaration.span
        text = view.code.text if path == view.path else (sources.text(path) if path else None) or ""
        if text[start:end] == symbol.name and (comment := _comment(text, declaration)):
            lines = (_DECORATION.sub("", line) for line in comment.splitlines())
            prose = "\n".join(line if any(map(str.isalnum, line)) else "" for line in lines)
            return [" ".join(paragraph.split()) for paragraph in _NEW_PARAGRAPH.split(prose) if paragraph.strip()]
    return []


def _comment(text: str, symbol: Symbol) -> str:
    start, end = symbol.extent if symbol.extent[0] <= symbol.span.start <= symbol.extent[1] else symbol.span[1:]
    line = line_start(text, start)
    is_first_on_its_line = not re.search(r"[;,({]", text[line:start])
    above = _above(text[max(0, line - _REACH) : line]) if is_first_on_its_line else ""
    if symbol.role is Role.MACRO:
        end = symbol.span.start + len(symbol.detail.removeprefix("#define "))
    trailing = _TRAILING.fullmatch(text, end, line_end(text, end)) if line_start(text, end) == line else None
    return trailing[1] if trailing else above


def _above(before: str) -> str:
    """The comment on the lines directly above, if they hold nothing else."""
    lines = before.splitlines()
    if lines and lines[-1].rstrip().endswith("*/"):
        opening = before.rfind("/*")
        stands_alone = opening >= 0 and not before[line_start(before, opening) : opening].strip()
        return before[opening:] if stands_alone else ""
    first = len(lines)
    while first and lines[first - 1].lstrip().startswith("//"):
        first -= 1
    return "\n".join(line for line in lines[first:] if "cl-lsp:" not in line)
