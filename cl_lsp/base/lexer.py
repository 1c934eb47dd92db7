"""The one lexer for C, C++ and OpenCL C, also half typed: comments, literals and directives. See also `brackets`.

It works by blanking. `code_only` puts spaces in place of comments and literals, so a plain search finds only code,
and every offset holds in the original text. A parameter named `code` is text that was blanked in this way.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from operator import attrgetter
from typing import TypeVar

from cl_lsp.base.cache import per_text

_COMMENT = r"//(?:\\\r?\n|[^\r\n])*|/\*.*?(?:\*/|\Z)"
_RAW_STRING = r'R"(?P<delimiter>[^\s()\\]{0,16})\(.*?\)(?P=delimiter)"'
_QUOTED = r""""(?:\\\r\n|\\.|[^"\\\r\n])*"|'(?<![0-9A-Fa-f]')(?:\\.|[^'\\\r\n])*'"""

COMMENT_OR_LITERAL = re.compile(f"{_COMMENT}|{_RAW_STRING}|{_QUOTED}", re.DOTALL)
IDENTIFIER = re.compile(r"(?!\d)\w+")
_HASH = re.compile(r"#[ \t]*(\w*)(?:[^\r\n\\]+|\\[ \t]*(?:\r\n|\r|\n)|\\)*")
_INCLUDE_LINE = re.compile(r"#[ \t]*include\b(?:\\\r?\n|[^\r\n])*")
_HEADER_NAME = re.compile(r'"([^"\0]+)"|<([^>\0]+)>')
_LINE = re.compile(r"[^\r\n]+")
_WORTH_KEEPING = 500  # characters
_T = TypeVar("_T")


def _kept_if_long(lex: Callable[[str], _T]) -> Callable[[str], _T]:
    """A line or an expression is lexed faster than it is looked up."""
    kept = per_text()(lex)
    return wraps(lex)(lambda text: lex(text) if len(text) < _WORTH_KEEPING else kept(text))


@_kept_if_long
def code_only(text: str) -> str:
    """Returns the text with spaces in place of comments, strings and characters."""
    return COMMENT_OR_LITERAL.sub(lambda match: blank(match[0]), text)


@_kept_if_long
def without_comments(text: str) -> str:
    return COMMENT_OR_LITERAL.sub(lambda match: blank(match[0]) if match[0][0] == "/" else match[0], text)


def blank(text: str) -> str:
    """Returns spaces of the same length; line ends stay."""
    if "\n" not in text and "\r" not in text:
        return " " * len(text)
    return _LINE.sub(lambda match: " " * len(match[0]), text)


def starts_line(text: str, offset: int) -> bool:
    while offset and text[offset - 1] in " \t\f\v":
        offset -= 1
    return not offset or text[offset - 1] in "\r\n"


@dataclass(slots=True, unsafe_hash=True)
class Directive:
    """A line for the preprocessor. Two are equal if they say the same, so typing elsewhere changes none."""

    name: str  # include, define, if, ...
    rest: str  # what follows the name, without comments
    is_leading: bool = True  # no code comes before it
    start: int = field(default=0, compare=False)  # of the `#`
    argument: int = field(default=0, compare=False)  # where the name ends
    end: int = field(default=0, compare=False)
    # The #if, #elif or #else in whose branch it stands; and for those that end a branch, the one that began it.
    within: "Directive | None" = field(default=None, compare=False, repr=False)
    follows: "Directive | None" = field(default=None, compare=False, repr=False)
    is_guard: bool = field(default=False, compare=False)  # one of the three lines of the file's include guard

    @property
    def header(self) -> str:
        """The name that an include gives; empty if a macro supplies it."""
        match = _HEADER_NAME.match(self.rest) if self.name == "include" else None
        return (match[1] or match[2]) if match else ""

    @property
    def macro(self) -> str:
        """The name that it defines or undefines."""
        return macro_name(self.rest) if self.name in ("define", "undef") else ""

    @property
    def begins_branch(self) -> bool:
        return self.name.startswith(("if", "el"))

    @property
    def conditions(self) -> list["Directive"]:
        """The branches around it, innermost first, without the include guard."""
        return [branch for branch in _outwards(self.within) if not branch.is_guard]

    @property
    def branches(self) -> list["Directive"]:
        """The directives of its conditional, from the #if up to itself."""
        found = [self]
        while earlier := found[-1].follows:
            found.append(earlier)
        return found[::-1]


@_kept_if_long
def directives(text: str) -> tuple[Directive, ...]:
    """Returns the text's directives in order, whether their conditions hold or not."""
    code = code_only(text) if "#" in text else ""
    found: list[Directive] = []
    branch: Directive | None = None
    is_leading, position = True, 0
    for match in _HASH.finditer(code):
        start, end = match.span()
        if not starts_line(code, start):
            continue
        is_leading, position = is_leading and not code[position:start].strip(), end
        name, rest = match[1], text[match.end(1) : end]
        rest = without_comments(rest) if "/" in rest else rest
        directive = Directive(name, rest.strip(), is_leading, start, match.end(1), end, branch)
        if branch and (name == "endif" or name.startswith("el")):
            directive.follows, directive.within = branch, branch.within
            branch = branch.within if name == "endif" else directive
        elif name.startswith("if"):
            branch = directive
        found.append(directive)
    if _has_guard(found):
        found[0].is_guard = found[1].is_guard = found[-1].is_guard = True
    return tuple(found)


def _has_guard(found: list[Directive]) -> bool:
    if len(found) < 3 or found[-1].name != "endif" or found[-1].follows is not found[0]:
        return False
    test, definition, *_ = found
    tested = re.sub(r"^!\s*defined|[\s()]", "", test.rest)
    is_default_value = len(found) == 3 and found[-1].is_leading
    return (
        test.name in ("ifndef", "if")
        and (definition.name, definition.is_leading) == ("define", True)
        and definition.rest.split() in ([tested], [tested, "1"])
        and not is_default_value
    )


def includes(text: str) -> tuple[Directive, ...]:
    """Returns the text's includes. It is lexed only as far as the last of them, so `is_guard` may be missed."""
    return tuple(directive for directive in directives(up_to_last_include(text)) if directive.name == "include")


def up_to_last_include(text: str) -> str:
    last = max((match.end() for match in _INCLUDE_LINE.finditer(text)), default=0)
    return text[:last]


def directive_at(text: str, offset: int) -> Directive | None:
    last = _last_directive(text, offset)
    return last if last and offset <= last.end else None


def branches_at(text: str, offset: int) -> list[Directive]:
    """Returns the #if, #elif or #else of each branch around an offset, innermost first."""
    last = _last_directive(text, offset - 1)
    return list(_outwards(last if last is None or last.begins_branch else last.within))


def _last_directive(text: str, offset: int) -> Directive | None:
    found = directives(text)
    index = bisect_right(found, offset, key=attrgetter("start"))
    return found[index - 1] if index else None


def _outwards(branch: Directive | None) -> Iterator[Directive]:
    while branch:
        yield branch
        branch = branch.within


@per_text(weight=0.1)
def defined_macros(text: str) -> dict[str, list[Directive]]:
    """Returns each macro's definitions, in whatever branch they stand."""
    found: dict[str, list[Directive]] = {}
    for directive in directives(text):
        if directive.name == "define":
            found.setdefault(directive.macro, []).append(directive)
    return found


def macro_name(definition: str) -> str:
    """Returns the name in `NAME(x) value` or `NAME=value`."""
    name = IDENTIFIER.match(definition)
    return name[0] if name else ""


def without_directives(text: str) -> str:
    """Returns `code_only(text)` with the directives blanked too."""
    code = code_only(text)
    pieces, position = [], 0
    for directive in directives(text):
        pieces += [code[position : directive.start], blank(code[directive.start : directive.end])]
        position = directive.end
    return "".join([*pieces, code[position:]])


def only_directives(text: str) -> str:
    """Blanks all but the directives. Pragmas go too: they belong to the statement after them."""
    pieces, position = [], 0
    for directive in directives(text):
        if directive.name != "pragma":
            pieces += [blank(text[position : directive.start]), text[directive.start : directive.end]]
            position = directive.end
    return "".join([*pieces, blank(text[position:])])
