"""Cutting a half-typed function short, so that it does not swallow those after it."""

import re
from itertools import pairwise
from typing import NamedTuple

from cl_lsp.analysis.frontend.outline import with_replacements
from cl_lsp.base.lexer import blank, directives, only_directives, without_directives

_NOT_A_STATEMENT = r"(?!(?:if|else|for|while|do|switch|case|return)\b)"
_DEFINITION_START = re.compile(
    r"\b(?:__)?kernel\b"
    rf"|(?<![^\r\n])(?:typedef\b|{_NOT_A_STATEMENT}\w+[\w \t*]*?[\s*]\w+\s*\([^;{{}}]*\)\s*\{{)"
)


class Unfinished(NamedTuple):
    start: int
    end: int  # of its last character
    brace: int | None  # the one that opens its body, if its signature is whole


def unfinished_definitions(text: str) -> list[Unfinished]:
    """Those that are still open where the next definition starts."""
    code = _first_branches(text)
    braces_balance = code.count("{") <= code.count("}")
    starts = [match.start() for match in _DEFINITION_START.finditer(code)]
    found = []
    for start, end in pairwise(starts):
        part = code[start:end].rstrip()
        brace = part.find("{")
        head = part if brace < 0 else part[:brace]
        if head.count("(") > head.count(")") or (brace < 0 and ";" not in part and re.search(r"\bvoid\s+\w", part)):
            found.append(Unfinished(start, start + len(part), None))
        elif not braces_balance and part.count("{") > part.count("}"):
            is_function = head.rstrip().endswith(")")
            found.append(Unfinished(start, start + len(part), start + brace if is_function else None))
    return found


def _first_branches(text: str) -> str:
    """Returns the code without its #elif and #else branches, which may repeat a brace."""
    later: list[tuple[int, int]] = []
    for directive in directives(text):
        if directive.name == "endif" and len(branches := directive.branches) > 2:
            while later and later[-1][0] > branches[1].start:
                later.pop()
            later.append((branches[1].start, directive.start))
    return with_replacements(without_directives(text), ((start, blank(text[start:end])) for start, end in later))


def cut_short(text: str, unfinished: list[Unfinished]) -> str:
    """An unfinished body ends at its brace, as a definition still; an unfinished signature goes. Directives stay."""
    for start, end, brace in unfinished:
        if brace is None:
            text = text[:start] + only_directives(text[start:end]) + text[end:]
        else:
            rest = only_directives(text[brace + 1 : end]) + text[end:]
            text = text[: brace + 1] + "}" + rest[1:]
    return text
