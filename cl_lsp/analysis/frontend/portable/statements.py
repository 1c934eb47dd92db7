"""Top-level declarations, rewritten into the C that pycparser reads."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from pycparser import c_parser

from cl_lsp.analysis.frontend.portable.preprocessor import Token
from cl_lsp.analysis.model import AddressSpace, Span

# pycparser knows no address spaces, so they ride on two qualifiers that have no bearing on layout.
SPACES = {
    frozenset({"volatile"}): AddressSpace.GLOBAL,
    frozenset({"restrict"}): AddressSpace.LOCAL,
    frozenset({"volatile", "restrict"}): AddressSpace.CONSTANT,
}
_REWRITTEN = {
    "global": "volatile",
    "local": "restrict",
    "constant": "volatile restrict",
    "const": "const",
    **dict.fromkeys(("private", "volatile", "restrict", "kernel", "read_only", "write_only", "read_write"), ""),
}
_OPENERS, _CLOSERS = "({[", ")}]"


@dataclass(slots=True)
class TokenStatement:
    tokens: list[Token] = field(default_factory=list)  # without attributes
    attributes: dict[int, str] = field(default_factory=dict)  # by the index of the token that follows them
    attribute_spans: dict[int, Span] = field(default_factory=dict)
    body: Span | None = None

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    def span(self, first: int, last: int) -> Span:
        start, end = self.tokens[first].span, self.tokens[last].span
        return Span(start.path, start.start, max(start.end, end.end)) if start.path == end.path else start

    def attributes_between(self, first: int, last: int) -> str:
        """Those that stand before any token from `first` to `last`."""
        return " ".join(text for index, text in self.attributes.items() if first <= index <= last)

    def closing(self, opening: int) -> int:
        return _closing(self.tokens, opening)

    def parts(self, first: int, end: int, separator: str) -> Iterator[tuple[int, int]]:
        """The first index and the end of each stretch between separators, outside brackets."""
        start = index = first
        while index <= end:
            if index == end or self.tokens[index].text == separator:
                if index > start:
                    yield start, index
                start = index + 1
            elif self.tokens[index].text in _OPENERS:
                index = min(self.closing(index), end - 1)
            index += 1

    def parse(self, first: int, end: int, type_names: Container[str], wrap: str = "{}") -> list[Any] | None:
        """Each token gets its own line, so that `index_of` can find it from a node."""
        words = [_rewritten(token.text) for token in self.tokens[first:end]]
        known = sorted({word for word in words if word in type_names})
        opening, _, closing = wrap.partition("{}")
        head = "".join(f"typedef int {name};" for name in known) + opening
        try:
            unit = c_parser.CParser().parse(head + "\n" * (first + 1) + "\n".join(words) + closing)
        except (c_parser.ParseError, AssertionError, AttributeError, IndexError, ValueError):
            return None  # pycparser trips over some malformed declarators instead of refusing them
        return list(unit.ext[len(known) :])


def index_of(node: Any) -> int:
    return int(node.coord.line) - 2


def statements(tokens: list[Token]) -> Iterator[TokenStatement]:
    current, depth, index = TokenStatement(), 0, 0
    while index < len(tokens):
        token = tokens[index]
        if token.text in ("__attribute__", "__attribute") and index + 1 < len(tokens):
            end, position = _closing(tokens, index + 1), len(current.tokens)
            text = " ".join(token.text for token in tokens[index + 1 : end + 1])
            current.attributes[position] = current.attributes.get(position, "") + text
            if position not in current.attribute_spans or "reqd_work_group_size" in text:
                current.attribute_spans[position] = token.span._replace(end=max(token.span.end, tokens[end].span.end))
            index = end
        elif token.text == "{" and depth == 0 and current.words[-1:] == [")"]:
            index = _closing(tokens, index)
            current.body = token.span._replace(end=max(token.span.end, tokens[index].span.end))
            yield current
            current = TokenStatement()
        elif token.text in ("kernel", "__kernel") and (depth or "(" in current.words):
            yield current  # unfinished: it must not swallow the kernel
            current, depth = TokenStatement([token]), 0
        else:
            current.tokens.append(token)
            depth = max(0, depth + (token.text in _OPENERS) - (token.text in _CLOSERS))
            if token.text == ";" and depth == 0:
                yield current
                current = TokenStatement()
        index += 1


def _closing(tokens: list[Token], opening: int) -> int:
    """The last token if the bracket is never closed; the one before the next kernel if that comes first."""
    opener = tokens[opening].text
    if opener not in _OPENERS:
        return opening
    closer, depth = _CLOSERS[_OPENERS.index(opener)], 0
    for index in range(opening, len(tokens)):
        text = tokens[index].text
        depth += (text == opener) - (text == closer)
        if depth == 0 or text in ("kernel", "__kernel"):
            return index if depth == 0 else index - 1
    return len(tokens) - 1


def _rewritten(word: str) -> str:
    return _REWRITTEN.get(word.removeprefix("__").removesuffix("__") if word.startswith("__") else word, word)
