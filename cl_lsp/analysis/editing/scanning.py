"""Declarations guessed from the text, for where the compiler has not looked.

That is: what was typed since the last parse, statements with errors, inactive branches, and files that are not open.
"""

import re
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from cl_lsp.analysis.editing.code import WORD, SourceCode, one_line
from cl_lsp.analysis.editing.index import Range, Role, Symbol, local_key, member_key, tag_key
from cl_lsp.analysis.model import Span
from cl_lsp.base.brackets import closing_bracket, split_at_commas
from cl_lsp.base.lexer import blank

_MAX_DEPTH = 100
_NAME = r"(?!\d)\w++"
_BRACKETED = reduce(lambda inner, _: rf"\((?:[^();{{}}]++|{inner})*+\)", range(5), r"\([^();{}]*+\)")
_ATTRIBUTE = re.compile(rf"\b(?:__attribute__|alignas|__declspec)\s*{_BRACKETED}|\btemplate\s*<[^<>;{{}}]*>")
_HEAD = re.compile(rf"\s*+((?:{_NAME}(?:::|\s*<[\w\s,*]*>)?[\s*&]*+){{2,16}})(?=[=;,\[(:){{]|$)")
_POINTER_TO_ARRAY = re.compile(rf"\s*+((?:{_NAME}[\s*]*+){{1,15}}\(\s*\*(?:\s*{_NAME}){{1,4}})\s*\)\s*\[")
_DECLARATOR = re.compile(rf"(?:[\s*&(]|(?:const|volatile|restrict|__\w+)\b)*+({_NAME})")
_RECORD = re.compile(
    rf"\s*+((?:{_NAME}\s+){{0,6}}?)(struct|union|class|enum)\b(?:\s+class\b)?\s*({_NAME})?\s*(?::[^;{{]*)?\{{"
)
_NAMESPACE = re.compile(r"\s*+(?:namespace\b[\w\s:]*|extern\s*)\{")
_BODY = re.compile(r"\s*(?:const\s*)?\{")
_STATEMENT_END = re.compile(r"[;{]|\bfor\s*\(")
_NESTING = re.compile(r"[;{(]")
_ELSE = re.compile(r"\s*else\b")
_CALL = re.compile(r"\s*\(")
_NOT_TYPES = frozenset({"return", "else", "goto", "case", "do", "sizeof", "if", "for", "while", "switch", "using"})
_QUALIFIER = re.compile(
    r"(?:__)?(?:const|volatile|restrict|global|local|constant|private|generic|static|inline|extern|typedef|kernel"
    r"|read_only|write_only|read_write)"
)


class _Place(NamedTuple):
    """What surrounds a statement."""

    scope_end: int | None = None  # None outside functions
    owner: str = ""
    depth: int = 0


def scan(
    path: str, code: SourceCode, bodies: Sequence[Range] | None = None, window: Range | None = None
) -> list[Symbol]:
    """All but macros. Given `bodies`, it enters only the functions that touch one of those ranges."""
    scanner = _Scanner(path, code, bodies)
    scanner.block(*(window or (0, len(code.text))), _Place())
    return scanner.found


class _Scanner:
    def __init__(self, path: str, code: SourceCode, bodies: Sequence[Range] | None) -> None:
        self.found: list[Symbol] = []
        self._path = path
        self._text = _without_attributes(code.statements)
        self._braces = code.braces
        self._bodies = bodies

    def block(self, position: int, end: int, place: _Place) -> None:
        place = place._replace(depth=place.depth + 1)
        while position < end and place.depth < _MAX_DEPTH:
            position = self._statement(position, end, place)

    def _statement(self, start: int, end: int, place: _Place) -> int:
        """Reads one statement, and returns where the next starts."""
        if record := _RECORD.match(self._text, start, end):
            return self._record(record, end, place)
        if head := self._head(start, end, place):
            return self._declaration(head, end, place)
        stop = _STATEMENT_END.search(self._text, start, end)
        if stop is None:
            return end
        if stop[0] == ";":
            return stop.end()
        if stop[0] != "{":
            return self._loop(stop.end(), end, place)
        closing = self._closing(stop.start())
        if _NAMESPACE.match(self._text, start, end):
            self.block(stop.end(), closing, place)
        elif self._is_wanted(start, closing):
            self.block(stop.end(), closing, _Place(closing, depth=place.depth))
        return closing + 1

    def _head(self, start: int, end: int, place: _Place) -> list[re.Match[str]] | None:
        """The words of a declaration, up to and including its first name."""
        head = _POINTER_TO_ARRAY.match(self._text, start, end) or _HEAD.match(self._text, start, end)
        words = list(WORD.finditer(self._text, *head.span(1))) if head else []
        if (
            len(words) < 2
            or any(word[0] in _NOT_TYPES for word in words)
            or words[-2][0] in ("struct", "union", "enum")
        ):
            return None
        gap = self._text[words[-2].end() : words[-1].start()]
        is_stray_word = place.scope_end is not None and len(words) == 2 and ("\n" in gap or "\r" in gap)
        return None if is_stray_word or "::" in gap else words

    def _declaration(self, words: list[re.Match[str]], end: int, place: _Place) -> int:
        name = words[-1]
        after = _CALL.match(self._text, name.end(), end)
        if after:
            return self._function(words, after.end(), end, place)
        specifiers = re.split(r"[*&(]", self._text[words[0].start() : name.start()])[0]
        start = words[0].start()
        return self._declarators(start, specifiers, _type_of(words), start + len(specifiers), end, place)

    def _declarators(self, start: int, specifiers: str, base: str, position: int, end: int, place: _Place) -> int:
        words = specifiers.split()
        role = Role.TYPEDEF if "typedef" in words else Role.FIELD if place.owner else Role.VARIABLE
        items = list(split_at_commas(self._text, position, end))
        for first, stop in items:
            if declarator := _DECLARATOR.match(self._text, first, stop):
                written = self._text[first:stop].partition("=")[0]
                self._add(declarator, 1, role, (start, stop), f"{specifiers} {written}", base, place)
        return items[-1][1] + 1

    def _function(self, words: list[re.Match[str]], opening: int, end: int, place: _Place) -> int:
        parameters = list(split_at_commas(self._text, opening, end))
        closing = parameters[-1][1] + 1
        body = _BODY.match(self._text, closing, end)
        last = self._closing(body.end() - 1) if body else closing
        is_kernel = any(word[0] in ("kernel", "__kernel") for word in words)
        role = Role.METHOD if place.owner else Role.KERNEL if is_kernel else Role.FUNCTION
        start, outside = words[0].start(), place._replace(scope_end=None)
        self._add(words[-1], 0, role, (start, last + bool(body)), self._text[start:closing], _type_of(words), outside)
        listed = tuple(one_line(self._text[first:stop]) for first, stop in parameters)
        self.found[-1] = self.found[-1]._replace(
            parameters=() if listed in (("",), ("void",)) else listed, is_definition=bool(body)
        )
        if self._is_wanted(start, last):
            # Within a body, this is the signature that another `#if` branch gives that body.
            inside = _Place(place.scope_end or last, depth=place.depth)
            for first, stop in parameters:
                if head := self._head(first, stop, _Place()):
                    extent = head[0].start(), stop
                    self._add(head[-1], 0, Role.PARAMETER, extent, self._text[first:stop], _type_of(head), inside)
            if body:
                self.block(body.end(), last, inside)
        return last + bool(body)

    def _record(self, record: re.Match[str], end: int, place: _Place) -> int:
        start, closing = record.start(1), self._closing(record.end() - 1)
        is_typedef = "typedef" in record[1].split()
        follower = _DECLARATOR.match(self._text, closing + 1, end)
        name = record[3] or (follower[1] if follower and is_typedef else "")
        key = tag_key(name) if name else place.owner if not follower else local_key(Span(self._path, *record.span(2)))
        outside = place._replace(owner="")
        if record[3]:
            role = Role.ENUM if record[2] == "enum" else Role.RECORD
            self._add(record, 3, role, (start, closing + 1), f"{record[2]} {name}", key, outside)
            self.found[-1] = self.found[-1]._replace(key=key)
        if record[2] == "enum":
            for first, stop in split_at_commas(self._text, record.end(), closing):
                if word := WORD.search(self._text, first, stop):
                    self._add(word, 0, Role.ENUMERATOR, (word.start(), stop), self._text[first:stop], "", outside)
                    self.found[-1] = self.found[-1]._replace(owner=key)
        elif key:
            self.block(record.end(), closing, _Place(None, key, place.depth))
        specifiers = f"{record[1]}{record[2]} {record[3] or '{…}'}"
        return self._declarators(start, specifiers, key, closing + 1, end, place) if follower else closing + 1

    def _loop(self, opening: int, end: int, place: _Place) -> int:
        """The variables that a `for` declares last to the end of its body."""
        closing = closing_bracket(self._text, opening - 1) or opening
        if head := self._head(opening, end, place):
            self._declaration(head, end, _Place(self._end_of_statement(closing + 1, end)))
        return closing + 1

    def _end_of_statement(self, position: int, end: int) -> int:
        for _ in range(_MAX_DEPTH):
            if not (stop := _NESTING.search(self._text, position, end)):
                break
            if stop[0] == "(":
                position = (closing_bracket(self._text, stop.start()) or stop.start()) + 1
                continue
            position = (self._closing(stop.start()) if stop[0] == "{" else stop.start()) + 1
            if not _ELSE.match(self._text, position, end):
                return position - 1
        return end

    def _add(
        self, match: re.Match[str], group: int, role: Role, extent: Range, detail: str, base: str, place: _Place
    ) -> None:
        name, span = match[group], Span(self._path, *match.span(group))
        scope = None if place.scope_end is None else (span.start, place.scope_end)
        key = member_key(place.owner, name) if place.owner else local_key(span) if scope else name
        detail = one_line(detail)
        self.found.append(Symbol(name, role, key, span, extent, detail, base, place.owner, scope, is_guessed=True))

    def _closing(self, opening: int) -> int:
        return self._braces.get(opening, len(self._text))

    def _is_wanted(self, start: int, end: int) -> bool:
        return self._bodies is None or any(first <= end and start <= last for first, last in self._bodies)


def _type_of(words: list[re.Match[str]]) -> str:
    """The type that the words before a name give."""
    plain = [word[0] for word in words[:-1] if not _QUALIFIER.fullmatch(word[0])]
    if len(plain) > 1 and plain[-2] in ("struct", "union", "enum"):
        return tag_key(plain[-1])
    return plain[-1] if plain else ""


def _without_attributes(text: str) -> str:
    has_any = any(word in text for word in ("__attribute__", "alignas", "__declspec", "template"))
    return _ATTRIBUTE.sub(lambda match: blank(match[0]), text) if has_any else text
