"""Where the file's function bodies are, and the text with some of them left out."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from cl_lsp.analysis.model import Span
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import Directive, blank, branches_at, code_only, directives

# What lets a body affect the text after it.
_ESCAPES = re.compile(r"\b(?:extern|_Pragma|__COUNTER__|__LINE__)\b")
_LOOP_PRAGMA = re.compile(r"\s*(?:(?:no)?unroll|clang\s+loop|ivdep)\b")


@dataclass(frozen=True)
class FunctionText:
    key: str
    name: str
    is_kernel: bool
    head: str  # from the start of the definition up to the opening brace
    body: str  # with its braces

    @cached_property
    def is_separable(self) -> bool:
        """Whether the rest of the file compiles the same with any other such body in its place."""
        code = code_only(self.body)
        if not code.startswith("{") or closing_bracket(code, 0) != len(code) - 1 or _ESCAPES.search(code):
            return False
        found = directives(self.body)
        is_closed = not branches_at(self.body, len(self.body))
        return is_closed and all(_stays_inside(directive) and directive.end < len(code) for directive in found)

    @cached_property
    def emptied(self) -> str:
        """The definition with nothing between its braces."""
        return f"{self.head}{{{blank(self.body[1:-1])}}}"

    @cached_property
    def absent(self) -> str:
        return blank(self.head + self.body) if "#" not in self.head else self.emptied


def _stays_inside(directive: Directive) -> bool:
    if directive.name == "pragma":
        return bool(_LOOP_PRAGMA.match(directive.rest))
    return directive.name in ("if", "ifdef", "ifndef") or directive.follows is not None


@dataclass(slots=True)
class PlacedFunction:
    text: FunctionText
    start: int

    @property
    def body_start(self) -> int:
        return self.start + len(self.text.head)

    @property
    def end(self) -> int:
        return self.body_start + len(self.text.body)

    def body(self, path: str) -> Span:
        return Span(path, self.body_start, self.end)

    def holds(self, span: Span, path: str) -> bool:
        return span.path == path and self.body_start <= span.start < self.end


def holder(functions: list[PlacedFunction], span: Span, path: str) -> PlacedFunction | None:
    """The function in whose body `span` starts."""
    index = bisect_right(functions, span.start, key=lambda function: function.start) - 1
    return functions[index] if index >= 0 and functions[index].holds(span, path) else None


def with_replacements(text: str, replacements: Iterable[tuple[int, str]]) -> str:
    """Overwrites stretches of `text`, given in order, with others of the same length."""
    pieces, position = [], 0
    for start, replacement in replacements:
        pieces += [text[position:start], replacement]
        position = start + len(replacement)
    return "".join([*pieces, text[position:]])


def with_empty_bodies(text: str, functions: Iterable[PlacedFunction]) -> str:
    return with_replacements(text, ((function.start, function.text.emptied) for function in functions))
