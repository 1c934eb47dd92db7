"""The string literals of C, C++ and Python, with their contents decoded in place."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.base.lexer import COMMENT_OR_LITERAL, blank, without_directives

_PYTHON_TOKEN = re.compile(
    r"#[^\r\n]*|(?P<prefix>\b[rRbBuUfF]{1,2})?"
    r"""(?:(?P<long>\"\"\"|''')(?:\\.|[^\\])*?(?P=long)|(?P<short>["'])(?:\\\r\n|\\.|[^\\\r\n])*?(?P=short))""",
    re.DOTALL,
)
_LINE_FEED_MACRO = re.compile(r'define[ \t]+(\w+)[ \t]+"\\n"[ \t]*(?:/[/*]|\r?$)', re.MULTILINE)
_ESCAPE = re.compile(r"'\\\\.'|\\\r\n|\\.", re.DOTALL)
# Each keeps its length. A backslash moves right and a line feed left, so that a continued line stays one.
_DECODED = {"\\n": "\n ", "\\\\": " \\", '\\"': ' "', "\\'": " '", "\\t": "  ", "\\r": "  ", "\\0": "  "}


class Literal(NamedTuple):
    start: int  # of its prefix or quote
    end: int
    content_start: int
    content: str  # as long as it is written
    is_formatted: bool = False  # an f-string
    is_stringified: bool = False  # a macro's argument


def c_literals(text: str) -> list[Literal]:
    """Returns them in order. A macro that stands for a line feed, as in `NL "int i;"`, counts as one too."""
    return sorted((*_quoted(text), *_line_feed_macros(text)))


def _line_feed_macros(text: str) -> Iterator[Literal]:
    if names := _LINE_FEED_MACRO.findall(text):
        for use in re.finditer(rf"\b(?:{'|'.join(names)})\b", without_directives(text)):
            yield Literal(*use.span(), use.start(), "\n".ljust(len(use[0])))


def _quoted(text: str) -> Iterator[Literal]:
    for match in COMMENT_OR_LITERAL.finditer(text):
        token, start = match.group(), match.start()
        if match["delimiter"] is not None:
            margin = len(match["delimiter"]) + 2
            yield Literal(start, match.end(), start + margin + 1, token[margin + 1 : -margin])
        elif token.startswith('"'):
            yield Literal(start, match.end(), start + 1, _decoded(token[1:-1]))


def python_literals(text: str) -> Iterator[Literal]:
    for match in _PYTHON_TOKEN.finditer(text):
        if quote := match["long"] or match["short"]:
            prefix = (match["prefix"] or "").lower()
            start = match.start() + len(prefix) + len(quote)
            content = text[start : match.end() - len(quote)]
            yield Literal(
                match.start(), match.end(), start, content if "r" in prefix else _decoded(content), "f" in prefix
            )


def python_code(text: str) -> str:
    """Returns the text with spaces in place of comments and strings."""
    return _PYTHON_TOKEN.sub(lambda match: blank(match[0]), text)


def _decoded(content: str) -> str:
    return _ESCAPE.sub(_decode_escape, content) if "\\" in content else content


def _decode_escape(match: re.Match[str]) -> str:
    escape = match.group()
    if escape.startswith("'"):  # a character constant has no room for a space
        return " '" + escape[2:]
    return " " * len(escape) if escape[1] in "\r\n" else _DECODED.get(escape, escape)
