"""A file's symbols as a tree, and the stretches that can be folded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.editing.code import SourceCode
from cl_lsp.analysis.editing.index import CALLABLES, TAGS, Range, Role, Symbol
from cl_lsp.analysis.editing.view import View
from cl_lsp.base.lexer import COMMENT_OR_LITERAL, starts_line
from cl_lsp.base.lines import LineIndex

_HOLDERS = frozenset({*TAGS, Role.TYPEDEF, Role.NAMESPACE, Role.FIELD, Role.VARIABLE})
_REGION = re.compile(r"\s*(end)?region\b")


@dataclass(slots=True)
class OutlineEntry:
    symbol: Symbol
    name: Range
    extent: Range
    children: list["OutlineEntry"] = field(default_factory=list)


class Fold(NamedTuple):
    first: int  # lines; the first stays in sight
    last: int
    kind: str | None = None


def outline(view: View) -> list[OutlineEntry]:
    """What the active code declares outside functions. A typedef and the record that it defines are one entry."""
    top: list[OutlineEntry] = []
    around: list[OutlineEntry] = []
    for entry in sorted(_entries(view), key=lambda entry: (entry.extent[0], entry.name)):
        while around and not _holds(around[-1], entry):
            around.pop()
        if around and around[-1].symbol.role in CALLABLES:
            continue
        if around and entry.symbol.role in TAGS and around[-1].symbol.name == entry.symbol.name:
            continue
        (around[-1].children if around else top).append(entry)
        around.append(entry)
    return top


def folds(code: SourceCode) -> list[Fold]:
    lines = LineIndex(code.text)

    def line(offset: int) -> int:
        return lines.position(offset)[0]

    blocks = (Fold(line(opening), line(closing) - 1) for opening, closing in code.braces.items())
    directives = (Fold(line(start), line(end) - kept, kind) for start, end, kept, kind in _directive_folds(code))
    includes = _runs(
        [(line(directive.start), line(directive.end)) for directive in code.directives if directive.name == "include"],
        "imports",
    )
    own_lines = (
        comment
        for comment in COMMENT_OR_LITERAL.finditer(code.text)
        if comment[0][0] == "/" and starts_line(code.text, comment.start())
    )
    comments = _runs([(line(comment.start()), line(comment.end())) for comment in own_lines], "comment")
    found = sorted((*blocks, *directives, *includes, *comments), key=lambda fold: (fold.first, fold.last))
    return list({fold.first: fold for fold in found if fold.last > fold.first}.values())  # the widest of each line


def _entries(view: View) -> Iterator[OutlineEntry]:
    for symbol in view.main.symbols:
        if symbol.scope is None and not view.main.is_inactive(symbol.extent[0]):
            start, end = symbol.extent
            is_inside = symbol.span.path == view.path and start <= symbol.span.start <= end
            name = symbol.span[1:] if is_inside else (start, start)
            if symbol.is_definition or symbol.role not in TAGS:
                yield OutlineEntry(symbol, name, (start, max(end, name[1])))


def _holds(outer: OutlineEntry, inner: OutlineEntry) -> bool:
    """`int a, b;` gives two declarations from one start, which are siblings."""
    is_inside = outer.extent[0] < inner.extent[0] and inner.extent[1] <= outer.extent[1]
    return is_inside and outer.symbol.role in _HOLDERS | CALLABLES and inner.symbol.role is not Role.MACRO


def _directive_folds(code: SourceCode) -> Iterator[tuple[int, int, int, str | None]]:
    """Two offsets, how many lines at the end stay in sight, and the kind."""
    regions: list[int] = []
    for directive in code.directives:
        name, start, end = directive.name, directive.start, directive.end
        if directive.follows:
            yield directive.follows.start, start, 1, "region"
        elif name == "define":
            yield start, end, 0, None
        elif name == "pragma" and (region := _REGION.match(directive.rest)):
            if not region[1]:
                regions.append(start)
            elif regions:
                yield regions.pop(), start, 1, "region"


def _runs(stretches: list[Range], kind: str) -> list[Fold]:
    """Stretches of lines that follow each other, joined."""
    runs: list[Fold] = []
    for first, last in stretches:
        if runs and first <= runs[-1].last + 1:
            first = runs.pop().first
        runs.append(Fold(first, last, kind))
    return runs
