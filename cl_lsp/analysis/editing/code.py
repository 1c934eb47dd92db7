"""The outline of C text that may be half typed: its directives, brackets and words."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from cl_lsp.analysis.editing.index import Range
from cl_lsp.base.brackets import open_brackets
from cl_lsp.base.lexer import COMMENT_OR_LITERAL, Directive, code_only, directive_at, directives

# An identifier, but not the tail of a number such as `1.f`.
WORD = re.compile(r"(?<!\w)(?!(?<=\d\.)(?:[fFhHlL]\b|[eE][\d+-]))(?!\d)\w+|(?<=[A-Za-z_]\d\.)(?!\d)\w+")
_BRACE = re.compile(r"[{}]")
_LONGEST_EXPRESSION = 20_000  # how far back a bracket is looked for


class SourceCode:
    def __init__(self, text: str) -> None:
        self.text = text
        self.masked = code_only(text)  # without comments and literals

    @cached_property
    def directives(self) -> tuple[Directive, ...]:
        return directives(self.text)

    @cached_property
    def statements(self) -> str:
        """`masked` without directives, and without the braces that a later `#if` branch only repeats."""
        pieces, position = [], 0
        depth: list[bool] = []  # for each open conditional, whether an earlier branch has left a brace open or shut one
        for directive in self.directives:
            between = self.masked[position : directive.start]
            pieces += [_balanced(between) if any(depth) else between, " " * (directive.end - directive.start)]
            position = directive.end
            if directive.name.startswith("if"):
                depth.append(False)
            elif directive.name.startswith("el") and depth:
                depth[-1] = between.count("{") != between.count("}")
            elif directive.name == "endif" and depth:
                depth.pop()
        return "".join(pieces) + self.masked[position:]

    @cached_property
    def braces(self) -> dict[int, int]:
        """Where each `{` closes. If one is left open, a `}` that starts a line is taken to end its function."""
        text, pairs, opened = self.statements, {}, []
        is_short = text.count("{") > text.count("}")
        for match in _BRACE.finditer(text):
            at = match.start()
            if text[at] == "{":
                opened.append(at)
            elif opened:
                pairs[opened.pop()] = at
                while is_short and opened and text[at - 1] in "\r\n":
                    pairs[opened.pop()] = at
        return pairs | dict.fromkeys(opened, len(text))

    def directive_at(self, offset: int) -> Directive | None:
        return directive_at(self.text, offset)

    def is_prose(self, offset: int) -> bool:
        """Whether a caret here is inside a comment or a literal, finished or not."""
        for match in COMMENT_OR_LITERAL.finditer(self.text):
            if match.start() >= offset:
                break
            is_open = match[0].startswith("//") or (match[0].startswith("/*") and not match[0].endswith("*/"))
            if offset < match.end() + is_open:
                return True
        line = max(self.masked.rfind("\n", 0, offset), self.masked.rfind("\r", 0, offset)) + 1
        return '"' in self.masked[line:offset]

    def word_start(self, offset: int) -> int:
        while offset and is_word_character(self.masked[offset - 1]):
            offset -= 1
        return offset

    def word_at(self, offset: int) -> Range | None:
        """The identifier that a caret touches."""
        match = WORD.match(self.masked, self.word_start(offset))
        return match.span() if match else None

    def mentions(self, name: str) -> Iterator[int]:
        for match in re.finditer(rf"{re.escape(name)}(?!\w)", self.masked):
            if WORD.match(self.masked, match.start()):
                yield match.start()

    def before(self, offset: int) -> int:
        """Where the previous token ends."""
        while offset and (self.masked[offset - 1].isspace() or self.masked[offset - 1] == "\\"):
            offset -= 1
        return offset

    def word_before(self, offset: int) -> str:
        end = self.before(offset)
        return self.masked[self.word_start(end) : end]

    def character_after(self, offset: int) -> str:
        while offset < len(self.masked) and (self.masked[offset].isspace() or self.masked[offset] == "\\"):
            offset += 1
        return self.masked[offset : offset + 1]

    def open_brackets(self, offset: int) -> Iterator[tuple[int, int]]:
        """The brackets that are open in the statement at `offset`, innermost first, each with its commas so far."""
        directive = self.directive_at(offset)
        text, floor = (self.masked, directive.start) if directive else (self.statements, 0)
        return open_brackets(text, offset, max(floor, offset - _LONGEST_EXPRESSION))

    def opening(self, closing: int) -> int | None:
        return next((at for at, _ in self.open_brackets(closing)), None)


def is_word_character(character: str) -> bool:
    return character.isalnum() or character == "_"


def any_of(names: Collection[str]) -> re.Pattern[str]:
    """It also finds the end of a longer word, which is much faster than checking both ends."""
    return re.compile(rf"(?:{'|'.join(map(re.escape, names))})\b")


def one_line(text: str) -> str:
    return " ".join(text.split())


def _balanced(text: str) -> str:
    """With `;` in place of each brace that has no partner."""
    characters, opened = list(text), []
    for match in _BRACE.finditer(text):
        if match[0] == "{":
            opened.append(match.start())
        elif opened:
            opened.pop()
        else:
            characters[match.start()] = ";"
    for at in opened:
        characters[at] = ";"
    return "".join(characters)
