"""The lexer's brackets and lists. Each function takes text from `lexer.code_only`."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from cl_lsp.base.cache import per_text
from cl_lsp.base.lexer import only_directives, without_directives

_PAIRS = {"(": re.compile(r"[()]"), "[": re.compile(r"[\[\]]"), "{": re.compile(r"[{}]")}
_PUNCTUATION = re.compile(r"[(\[{}\]),;]")
_TEMPLATE_PUNCTUATION = re.compile(r"[<(\[{}\])>,;]")
_STRUCTURE = re.compile(r"[{};]")
_STEPS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def closing_bracket(code: str, opening: int) -> int | None:
    """Returns where the bracket at `opening` closes. Brackets of other kinds do not count."""
    marks = with_depth(_PAIRS[code[opening]].finditer(code, opening))
    return next((mark.start() for mark, depth in marks if depth == 0), None)


def opening_bracket(code: str, closing: int, floor: int = 0) -> int | None:
    """Returns where the bracket at `closing` opens, looking back no further than `floor`."""
    return next((offset for offset, _ in open_brackets(code, closing, floor)), None)


def open_brackets(code: str, offset: int, floor: int = 0) -> Iterator[tuple[int, int]]:
    """Yields the brackets that are open in the statement at `offset`, innermost first, each with its commas so far."""
    depth = commas = 0
    for mark in _PUNCTUATION.finditer(code[floor:offset][::-1]):
        if mark[0] in ")]}":
            depth += 1
        elif depth:
            depth -= mark[0] in "([{"
        elif mark[0] == ";":
            return
        elif mark[0] == ",":
            commas += 1
        else:
            yield offset - mark.end(), commas
            commas = 0


def with_depth(marks: Iterator[re.Match[str]]) -> Iterator[tuple[re.Match[str], int]]:
    """Pairs each match with the depth after it. The matches must include the brackets that are to count."""
    depth = 0
    for mark in marks:
        depth += _STEPS.get(mark[0], 0)
        yield mark, depth


def split_at_commas(code: str, start: int, end: int, *, in_template: bool = False) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each item of a list. It stops early at a `;`, or at the bracket that closes the list.

    With `in_template`, `<` and `>` are brackets too.
    """
    depth = 0
    for mark in (_TEMPLATE_PUNCTUATION if in_template else _PUNCTUATION).finditer(code, start, end):
        if mark[0] in "<([{":
            depth += 1
        elif depth:
            depth -= mark[0] in ">)]}"
            if mark[0] == ";" and "{" not in code[start : mark.start()]:  # a bracket was never closed
                end = mark.start()
                break
        elif mark[0] == ",":
            yield start, mark.start()
            start = mark.end()
        else:
            end = mark.start()
            break
    yield start, end


class TopLevel(NamedTuple):
    """A declaration or a function at file scope."""

    start: int
    end: int
    is_in_body: bool  # whether the offset that was asked about lies in a function's body


def top_level_part(code: str, offset: int) -> TopLevel:
    """Returns the declaration around an offset, or the next one. The code must be without directives."""
    parts = _top_level_parts(code)
    start, body, end = parts[min(bisect_right(parts, offset, key=itemgetter(2)), len(parts) - 1)]
    return TopLevel(start, end, body < offset)


def without_bodies(text: str) -> str:
    """Blanks the bodies of functions, but for their directives. Where the braces do not match, it changes nothing."""
    code, kept = without_directives(text), only_directives(text)
    if code.count("{") != code.count("}"):
        return text
    pieces, position = [], 0
    for _, body, end in _top_level_parts(code):
        if body < end:
            pieces += [text[position : body + 1], kept[body + 1 : end - 1]]
            position = end - 1
    return "".join([*pieces, text[position:]])


@per_text(weight=0.1)
def _top_level_parts(code: str) -> list[tuple[int, int, int]]:
    """Returns where each starts, where its body does if it is a function, and where it ends."""
    parts, start, body = [], 0, None
    for mark, depth in with_depth(_STRUCTURE.finditer(code)):
        if (mark[0], depth) == ("{", 1) and code[start : mark.start()].rstrip().endswith(")"):
            body = mark.start()
        elif depth <= 0 and (mark[0] == ";" or body is not None):
            parts.append((start, mark.end() if body is None else body, mark.end()))
            start, body = mark.end(), None
    return [*parts, (start, len(code) if body is None else body, len(code))]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Returns a stretch without the space around it; an empty one at its end, if it holds nothing else."""
    part = text[start:end]
    first = end - len(part.lstrip())
    return first, max(first, start + len(part.rstrip()))
