"""A TOML file, with what tomllib lacks: the line of a key, and the usual causes of a syntax error."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from cl_lsp.project.config.problem import KeyPath, Problem

_LONGEST_STATEMENT = 10_000  # characters; past one with lines that look like statements, no line is given
_KEY = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_STATEMENT = re.compile(rf"^[ \t]*(?:\[|{_KEY}(?:[ \t]*\.[ \t]*{_KEY})*[ \t]*=)", re.MULTILINE)
_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")


class _Statement(NamedTuple):
    """A table's header, or a key and its value, with the comments that follow."""

    line: int
    text: str

    @property
    def is_header(self) -> bool:
        return self.text.lstrip().startswith("[")


class TomlDocument:
    """One with a syntax error has an empty table: a part of a configuration would pass for the whole."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.table: dict[str, Any] = {}
        self.error: Problem | None = None
        self._text = re.sub(r"\r\n?", "\n", text)
        try:
            self.table = tomllib.loads(self._text)
        except RecursionError:
            self.error = Problem(path, "", None, "invalid TOML: values are nested too deeply")
        except ValueError as error:
            self.error = _syntax_error(path, self._text, str(error))

    def line_of(self, key: KeyPath, entry: object = None) -> int | None:
        """Where `key` is written, or else what holds it. Within a long list, the line of `entry`."""
        statement = next(filter(None, (self._places.get(key[:length]) for length in range(len(key), 0, -1))), None)
        if statement is None:
            return None
        found = re.search(f"[\"']{re.escape(entry)}[\"']", statement.text) if isinstance(entry, str) else None
        return statement.line + (statement.text.count("\n", 0, found.start()) if found else 0)

    def first_header_line(self) -> int | None:
        return next((statement.line for statement in _statements(self._text) if statement.is_header), None)

    @cached_property
    def _places(self) -> dict[KeyPath, _Statement]:
        places: dict[KeyPath, _Statement] = {}
        table: KeyPath = ()
        lengths: dict[KeyPath, int] = {}
        for statement in _statements(self._text):
            keys = list(_keys(_parsed(statement.text), () if statement.is_header else table))
            if statement.is_header and keys:
                table = keys[-1]
                if isinstance(table[-1], int):
                    lengths[table[:-1]] = lengths.get(table[:-1], 0) + 1
                for array, length in lengths.items():  # a header speaks of the last table of an array
                    if table[: len(array)] == array:
                        table = (*array, length - 1, *(part for part in table[len(array) :] if part != 0))
                keys.append(table)
            for key in keys:
                places.setdefault(key, statement)
        return places


def _syntax_error(path: str, text: str, error: str) -> Problem:
    lines, position = text.split("\n"), _POSITION.search(error)
    reason = _POSITION.sub("", error).replace("Cannot overwrite a value", "this key is set twice")
    message = f"invalid TOML: {reason[:1].lower()}{reason[1:]}"
    if position is None or position[1] is None:
        return Problem(path, "", text.rstrip().count("\n") + 1, message)
    line, column = int(position[1]), int(position[2]) - 1
    return Problem(path, "", line, message + _hint(lines[line - 1], column))


def _hint(line: str, column: int) -> str:
    """Names the causes that the parser's words do not give away."""
    character = line[column : column + 1]
    if not character.isascii():
        return f"; a {unicodedata.name(character, 'strange character').lower()} stands at column {column + 1}"
    if "\\" in line[max(0, column - 2) : column + 1]:
        return "; write / in paths, or use single quotes"
    if line.startswith("```"):
        return "; remove the Markdown fences"
    if _STATEMENT.match(line) and not line[:column].strip():
        return "; a bracket above this line may not be closed"
    return "; text needs quotes" if character.isalpha() and re.search(r"[=\[,]\s*$", line[:column]) else ""


def _statements(text: str) -> Iterator[_Statement]:
    """Splits valid TOML. A line inside a long value can look like a statement's start, so each piece must parse."""
    start, line = 0, 1
    for end in (*(match.start() for match in _STATEMENT.finditer(text) if match.start()), len(text)):
        if _parsed(text[start:end]) is not None:
            yield _Statement(line, text[start:end])
            start, line = end, line + text.count("\n", start, end)
        elif end - start > _LONGEST_STATEMENT:  # parsing it again at each line would take quadratic time
            return


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def _keys(value: object, prefix: KeyPath, depth: int = 6) -> Iterator[KeyPath]:
    entries = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, inner in entries if depth else ():
        yield (*prefix, name)
        yield from _keys(inner, (*prefix, name), depth - 1)
