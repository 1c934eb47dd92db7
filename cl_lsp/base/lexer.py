"""C-family text with its comments and literals blanked, so that a plain search finds only code."""

import re

_COMMENT = r"//(?:\\\r?\n|[^\r\n])*|/\*.*?(?:\*/|\Z)"
_RAW_STRING = r'R"(?P<delimiter>[^\s()\\]{0,16})\(.*?\)(?P=delimiter)"'
_QUOTED = r""""(?:\\\r\n|\\.|[^"\\\r\n])*"|'(?<![0-9A-Fa-f]')(?:\\.|[^'\\\r\n])*'"""

COMMENT_OR_LITERAL = re.compile(f"{_COMMENT}|{_RAW_STRING}|{_QUOTED}", re.DOTALL)
IDENTIFIER = re.compile(r"(?!\d)\w+")
DIRECTIVE = re.compile(r"(?<![^\r\n])[ \t]*#[ \t]*(?P<name>\w*)(?P<rest>(?:\\\r?\n|[^\r\n])*)")
_LINE = re.compile(r"[^\r\n]+")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def code_only(text: str) -> str:
    """The text at the same length, with spaces in place of comments, strings and characters."""
    return COMMENT_OR_LITERAL.sub(lambda match: blank(match.group()), text)


def without_comments(text: str) -> str:
    return COMMENT_OR_LITERAL.sub(lambda match: blank(match[0]) if match[0][0] == "/" else match[0], text)


def blank(text: str) -> str:
    """Spaces of the same length; line ends stay."""
    if "\n" not in text and "\r" not in text:
        return " " * len(text)
    return _LINE.sub(lambda match: " " * len(match.group()), text)


def closing_bracket(code: str, opening: int) -> int | None:
    """Where the bracket at `opening` closes, in text from `code_only`."""
    opener, depth = code[opening], 0
    for match in re.compile(f"[\\{opener}\\{_CLOSERS[opener]}]").finditer(code, opening):
        depth += 1 if match.group() == opener else -1
        if depth == 0:
            return match.start()
    return None


def without_directives(code: str) -> str:
    return DIRECTIVE.sub(lambda match: blank(match.group()), code)


def only_directives(text: str) -> str:
    """Blanks all but the preprocessor's lines. Pragmas go too: they belong to the statement after them."""
    pieces, position = [], 0
    for directive in DIRECTIVE.finditer(code_only(text)):
        if directive["name"] != "pragma":
            pieces += [blank(text[position : directive.start()]), text[directive.start() : directive.end()]]
            position = directive.end()
    return "".join([*pieces, blank(text[position:])])
