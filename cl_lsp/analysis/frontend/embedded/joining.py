"""The strings that a host joins in one expression, laid out where they are written."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cl_lsp.base.lexer import starts_line, without_comments
from cl_lsp.base.literals import Literal, c_literals, python_literals
from cl_lsp.base.wrapped import stringified

_LOOK_BACK = 200
_OPERAND = re.compile(r"(?<![\w.)\]>])(?:\w+::)*(?P<name>\w+)\s*\+\s*\Z")
_ASSIGNED = re.compile(r"(?P<name>\w+)\s*(?:\[\])?\s*=\s*\(?\s*\Z")
_CONVERTED = re.compile(r"(?:std::)?string\s*\(\s*\Z")
_ADDED_BEFORE = re.compile(r"(?:\+=?|<<|\bappend\s*\(|\b[A-Z][A-Z0-9_]+(?:\([^()]*\))?[ \t]*)\s*\Z")
_ADDED_AFTER = re.compile(r"\s*\)?\s*(?:\+|<<)|[ \t]*[A-Z_]")
_FILLED_BEFORE = re.compile(r"\bTemplate\s*\(\s*\Z")
_FILLED_AFTER = re.compile(r"\s*\)?\s*(?:%|\.\s*(?:format|replace|substitute)\b)")
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


class Joined(NamedTuple):
    pieces: list[Literal]  # in the file's order, with those of the constants that are added in front
    own: int  # the first of them that stands in the expression itself
    is_open: bool  # text that is not known is added to it
    is_filled_in: bool  # the host changes it


def joined_strings(text: str, *, is_python: bool) -> Iterator[Joined]:
    constants: dict[str, Joined] = {}
    for run in _runs(_pieces(text, is_python), text):
        if is_python and _is_docstring(run[0], text):
            continue
        before = _CONVERTED.sub("", text[max(0, run[0].start - _LOOK_BACK) : run[0].start])
        pieces, is_open = run, bool(_ADDED_AFTER.match(text, run[-1].end))
        while (operand := _OPERAND.search(before)) and (constant := constants.get(operand["name"])):
            if constant.is_filled_in or constant.pieces[-1].end > pieces[0].start or _changes(operand["name"], text):
                break
            pieces, before = constant.pieces + pieces, before[: operand.start()]
            is_open |= constant.is_open
        is_macro_body = re.search(r"#\s*define\s+\w+\s*\Z", before)
        is_open |= bool(_ADDED_BEFORE.search(before)) and not is_macro_body
        is_filled_in = bool(_FILLED_BEFORE.search(before) or _FILLED_AFTER.match(text, run[-1].end))
        joined = Joined(pieces, len(pieces) - len(run), is_open, is_filled_in)
        if "=" in before[-40:] and (assigned := _ASSIGNED.search(before, max(0, len(before) - 80))):
            constants[assigned["name"]] = joined
        yield joined


def laid_out(pieces: list[Literal], text: str) -> tuple[str, bool]:
    """Returns the source from the first piece's content on, and whether all its fields could be filled in."""
    position, parts, is_whole = pieces[0].content_start, [""], True
    has_macro, follows_directive = any(piece.is_stringified for piece in pieces), False
    for piece in pieces:
        content = _filled_in(piece.content, text) if piece.is_formatted else piece.content
        if content is None:
            content, is_whole = piece.content, False
        gap = piece.content_start - position
        # A macro's argument cannot hold a directive, so hosts put each in a literal, and break the line later.
        is_directive = has_macro and not piece.is_stringified and content.lstrip().startswith("#")
        if gap and (is_directive or follows_directive):
            parts.append("\n".ljust(gap))
        elif gap >= 2 and not has_macro and re.fullmatch(r"\w\w", parts[-1][-1:] + content[:1]):
            parts.append("\\" + " " * (gap - 2) + "\n")
        else:
            parts.append(" " * gap)
        parts.append(content)
        position, follows_directive = piece.content_start + len(content), is_directive
    return "".join(parts), is_whole


def _pieces(text: str, is_python: bool) -> list[Literal]:
    if is_python:
        return list(python_literals(text))
    quoted = (Literal(*call, is_stringified=True) for call in stringified(text))
    pieces: list[Literal] = []
    for piece in sorted((*c_literals(text), *quoted)):
        if not pieces or piece.start >= pieces[-1].end:
            pieces.append(piece)
    return pieces


def _runs(pieces: list[Literal], text: str) -> Iterator[list[Literal]]:
    """Yields the runs of pieces that stand side by side, are added, or are the lines of an array."""
    run = pieces[:1]
    for last, piece in pairwise(pieces):
        between = re.sub(r"#[^\r\n]*|\\\r?\n", "", without_comments(text[last.end : piece.start])).strip()
        is_next_line = between == "," and last.content.rstrip(" ").endswith("\n") and _in_braces(run[0], text)
        if between in ("", "+") or is_next_line:
            run.append(piece)
        else:
            yield run
            run = [piece]
    if run:
        yield run


def _in_braces(first: Literal, text: str) -> bool:
    return text[max(0, first.start - 80) : first.start].rstrip().endswith(("{", "["))


def _is_docstring(first: Literal, text: str) -> bool:
    before = text[max(0, first.start - _LOOK_BACK) : first.start]
    return starts_line(text, first.start) and not re.search(r"[(\[,=\\]\s*\Z", before)


def _changes(name: str, text: str) -> bool:
    return len(re.findall(rf"{name}\s*(?:\[\])?\s*(?:\+?=(?!=)|\.(?:append|insert|replace)\b)", text)) > 1


def _filled_in(content: str, text: str) -> str | None:
    """An f-string whose fields are all constants of the module, each short enough to take its field's place."""
    unresolved = []

    def fill(field: re.Match[str]) -> str:
        if field[1] is None:
            return field.group()[0] + " "
        value = _module_constant(field[1], text)
        neighbours = content[field.start() - 1 : field.start()] + content[field.end() : field.end() + 1]
        if value is None or len(value) > len(field.group()) or re.search(r"\w", neighbours):
            unresolved.append(field)
        return (value or "").ljust(len(field.group()))

    filled = _FIELD.sub(fill, content)
    return None if unresolved else filled


def _module_constant(name: str, text: str) -> str | None:
    if not name.isidentifier() or len(re.findall(rf"\b{name}\s*(?:[-+*/|]*=(?!=)|\bin\b)", text)) != 1:
        return None
    if re.search(rf"\bdef\s+\w+\([^)]*\b{name}\b", text):
        return None
    match = re.search(rf"""^{name}\s*=\s*(?:(\d+)|["']([\w ]+)["'])[ \t]*(?:#.*)?\r?$""", text, re.MULTILINE)
    return (match[1] or match[2]) if match else None
