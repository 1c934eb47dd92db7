"""TOML, with two things that tomllib lacks: the line of a key, and the rest of a file that has a syntax error."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from cl_lsp.project.config.problem import KeyPath, Problem

MAX_SYNTAX_ERRORS = 20
_LOOKAHEAD = 30  # lines within one value that may look like the start of a statement
_KEY = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_STATEMENT = re.compile(rf"^[ \t]*(?:\[|{_KEY}(?:[ \t]*\.[ \t]*{_KEY})*[ \t]*[=:])", re.MULTILINE)
_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")


class _Statement(NamedTuple):
    """A table's header, or a key and its value, with the comments that follow."""

    line: int
    text: str

    @property
    def is_header(self) -> bool:
        """One that has lost its opening bracket counts."""
        return bool(re.match(r"\s*(?:\[|[^\n=#,\"']+\])", self.text))

    def holds(self, line: int) -> bool:
        return self.line <= line <= self.line + self.text.removesuffix("\n").count("\n")


class _SyntaxError(NamedTuple):
    line: int | None  # None at the end of the text
    message: str


class Document:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.problems: list[Problem] = []
        self._text = re.sub(r"\r\n?", "\n", text)
        parsed = _parse(self._text)
        self.table = parsed if isinstance(parsed, dict) else self._salvage()

    def line_of(self, key: KeyPath, entry: object = None) -> int | None:
        """Where `key` is written, or else what holds it. Within a long list, the line of `entry`."""
        statement = next(filter(None, (self._places.get(key[:length]) for length in range(len(key), 0, -1))), None)
        if statement is None:
            return None
        found = re.search(f"[\"']{re.escape(entry)}[\"']", statement.text) if isinstance(entry, str) else None
        return statement.line + (statement.text.count("\n", 0, found.start()) if found else 0)

    def first_header_line(self) -> int | None:
        return next((statement.line for statement in _statements(self._text) if statement.is_header), None)

    def _salvage(self) -> dict[str, Any]:
        """Blanks each statement that is in error, and with a table's header all its keys."""
        statements = list(_statements(self._text))
        while not isinstance(parsed := _parse(self._text), dict):
            index, error = _culprit(statements, parsed)
            written = re.match(rf"\s*({_KEY})\s*=", statements[index].text)
            self.problems.append(Problem(self.path, written[1] if written else "", error.line, error.message))
            if len(self.problems) == MAX_SYNTAX_ERRORS:
                return {}
            end = index + 1
            while statements[index].is_header and end < len(statements) and not statements[end].is_header:
                end += 1
            statements[index:end] = [one._replace(text="\n" * one.text.count("\n")) for one in statements[index:end]]
            self._text = "".join(one.text for one in statements)
        return parsed

    @cached_property
    def _places(self) -> dict[KeyPath, _Statement]:
        places: dict[KeyPath, _Statement] = {}
        table: KeyPath = ()
        lengths: dict[KeyPath, int] = {}
        for statement in _statements(self._text):
            parsed = _parse(statement.text)
            keys = list(_keys(parsed, () if statement.is_header else table))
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


def _parse(text: str) -> dict[str, Any] | _SyntaxError:
    try:
        return tomllib.loads(text)
    except RecursionError:
        return _SyntaxError(None, "invalid TOML: values are nested too deeply")
    except ValueError as error:
        position = _POSITION.search(str(error))
        reason = _POSITION.sub("", str(error)).replace("Cannot overwrite a value", "this key is set twice")
        line = int(position[1]) if position and position[1] else None
        return _SyntaxError(line, f"invalid TOML: {reason[:1].lower()}{reason[1:]}{_hint(text, position)}")


def _hint(text: str, position: re.Match[str] | None) -> str:
    """The causes that the parser's words do not give away."""
    if position is None or position[1] is None:
        return ""
    line, column = text.split("\n")[int(position[1]) - 1], int(position[2]) - 1
    if not (character := line[column : column + 1]).isascii():
        return f"; a {unicodedata.name(character, 'strange character').lower()} stands at column {column + 1}"
    if "\\" in line[max(0, column - 2) : column + 1]:
        return "; write / in paths, or use single quotes"
    return "; text needs quotes" if character.isalpha() and re.search(r"[=\[,]\s*$", line[:column]) else ""


def _statements(text: str) -> Iterator[_Statement]:
    starts = sorted({0, *(match.start() for match in _STATEMENT.finditer(text)), len(text)})
    index, line = 0, 1
    while index < len(starts) - 1:
        ends = range(index + 1, min(index + _LOOKAHEAD, len(starts)))
        end = next((end for end in ends if not _is_unfinished(text[starts[index] : starts[end]])), index + 1)
        if isinstance(_parse(text[starts[index] : starts[end]]), _SyntaxError):
            end = index + 1
        statement = _Statement(line, text[starts[index] : starts[end]])
        yield from _without_stray_lines(statement)
        index, line = end, line + statement.text.count("\n")


def _is_unfinished(text: str) -> bool:
    error = _parse(text)
    return isinstance(error, _SyntaxError) and error.line is None


def _without_stray_lines(statement: _Statement) -> Iterator[_Statement]:
    """A sound statement does not share the fate of the stray words on a later line."""
    error = _parse(statement.text)
    if isinstance(error, _SyntaxError) and error.line and error.line > 1:
        *head, rest = statement.text.split("\n", error.line - 1)
        if isinstance(_parse(sound := "\n".join(head) + "\n"), dict):
            yield _Statement(statement.line, sound)
            statement = _Statement(statement.line + len(head), rest)
    yield statement


def _culprit(statements: list[_Statement], error: _SyntaxError) -> tuple[int, _SyntaxError]:
    """An unclosed bracket is noticed only in a later statement, so one that is wrong by itself comes first."""
    for index, statement in enumerate(statements):
        if isinstance(own := _parse(statement.text), _SyntaxError):
            return index, own._replace(line=statement.line + (own.line or 1) - 1)
        if error.line and statement.holds(error.line):
            return index, error
    return len(statements) - 1, error._replace(line=statements[-1].line)


def _keys(value: object, prefix: KeyPath, depth: int = 6) -> Iterator[KeyPath]:
    entries = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, inner in entries if depth else ():
        yield (*prefix, name)
        yield from _keys(inner, (*prefix, name), depth - 1)
