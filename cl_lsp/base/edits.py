"""Applying edits, and finding the one that leads from one text to another."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from cl_lsp.base.finding import Edit


class Difference(NamedTuple):
    """`old[start:old_end]` became `new[start:new_end]`."""

    start: int
    old_end: int
    new_end: int


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Applies one file's edits. Insertions at one place keep their order."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.span.start, edit.span.end)):
        if edit.span.start < position:
            raise ValueError(f"overlapping edits at offset {edit.span.start} of {edit.span.path}")
        pieces += [text[position : edit.span.start], edit.text]
        position = edit.span.end
    return "".join(pieces) + text[position:]


def difference(old: str, new: str) -> Difference:
    shortest = min(len(old), len(new))
    start = _matching_length(shortest, lambda a, b: old[a:b] == new[a:b])
    tail = _matching_length(
        shortest - start, lambda a, b: old[len(old) - b : len(old) - a] == new[len(new) - b : len(new) - a]
    )
    return Difference(start, len(old) - tail, len(new) - tail)


def _matching_length(limit: int, equal: Callable[[int, int], bool]) -> int:
    """Bisects over slices, which compares at the speed of memcmp."""
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        if equal(low, middle):
            low = middle
        else:
            high = middle - 1
    return low
