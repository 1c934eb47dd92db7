"""Stretches of text that a parse can do without, until something names what they declare."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from cl_lsp.analysis.frontend.outline import with_replacements
from cl_lsp.analysis.model import Span
from cl_lsp.base.cache import per_text
from cl_lsp.base.lexer import blank

PASTED = "##"  # stands among the names where a macro may make any


class Stretch(NamedTuple):
    span: Span
    declares: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()

    def is_needed(self, names: set[str]) -> bool:
        return bool(self.declares) and (PASTED in names or not self.declares.isdisjoint(names))


class Stretches:
    """In source order. This is no dataclass, so that `shifted` does not go through all their names."""

    def __init__(self, stretches: Iterable[Stretch], names: Iterable[str] = ()) -> None:
        self.all: Sequence[Stretch] = list(stretches)
        self._names = frozenset(names)  # in the code that always stays

    def after(self, body: Span, delta: int) -> "Stretches":
        """Moved past an edit in a body that is none of them."""
        path, _, edge = body
        moved = (
            stretch._replace(span=Span(path, stretch.span.start + delta, stretch.span.end + delta))
            if stretch.span.path == path and stretch.span.start >= edge
            else stretch
            for stretch in self.all
        )
        return Stretches(moved, self._names)

    def needed(self, more_names: Iterable[str]) -> set[Stretch]:
        return needed_among(self.all, self._names.union(more_names))


@dataclass(frozen=True, slots=True)
class Slice:
    inner: Stretches  # bodies, and statements in them
    outer: Stretches  # whole declarations, which may hold inner ones

    def after(self, body: Span, delta: int) -> "Slice":
        return Slice(self.inner.after(body, delta), self.outer.after(body, delta))

    def left_out(self, more_names: frozenset[str]) -> list[Span]:
        """Returns spans in source order, none of which holds another."""
        needed = self.inner.needed(more_names)
        needed |= self.outer.needed(more_names.union(*(stretch.names for stretch in needed)))
        spans = (stretch.span for stretch in (*self.inner.all, *self.outer.all) if stretch not in needed)
        return outermost(spans)


def needed_among(stretches: Sequence[Stretch], named: Iterable[str]) -> set[Stretch]:
    """Returns those that declare one of the names, and those that these need in turn."""
    names, needed = set(named), set[Stretch]()
    while more := {stretch for stretch in stretches if stretch.is_needed(names)} - needed:
        names.update(*(stretch.names for stretch in more))
        needed |= more
    return needed


def outermost(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.path, span.start, -span.end)):
        if not (found and found[-1].contains(span)):
            found.append(span)
    return found


def sliced(text_of: Callable[[str], str], left_out: list[Span]) -> dict[str, str]:
    """The files that lose something."""
    return {path: _blanked(text_of(path), tuple(spans)) for path, spans in groupby(left_out, lambda span: span.path)}


@per_text()
def _blanked(text: str, spans: tuple[Span, ...]) -> str:
    return with_replacements(text, ((start, blank(text[start:end])) for _, start, end in spans))
