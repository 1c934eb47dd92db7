"""Laying out the kernel source that a host pieces together from strings, or fills in."""

import re

from cl_lsp.analysis.model.host import HOLE, Text
from cl_lsp.base.lexer import blank, code_only
from cl_lsp.base.literals import c_literals, python_literals
from cl_lsp.base.span import Span

_PLACEHOLDER = r"%(?:\(\w+\))?[.\d]*[sdfgiru]|\$\{[^{}]*\}|\$\w+"
_IN_FORMAT = re.compile(r"\{\{|\}\}|\{[^{}]*\}")
_IN_TEMPLATE = re.compile(rf"%%|{_PLACEHOLDER}|\{{\{{[^{{}},]*\}}\}}")
_MACRO_CALL = re.compile(r"\w+\s*\((.*)\)", re.DOTALL)


def laid_out(path: str, text: str, source: Text) -> str:
    """The file with all blanked but the parts of `source`, and with an undefined macro for each placeholder."""
    spans = [span for span in source.literals if span.path == path]
    pieces = [
        (literal.content_start, _without_placeholders(literal.content, source))
        for literal in (python_literals(text) if path.endswith(".py") else c_literals(text))
        if any(span.start <= literal.content_start < span.end for span in spans)
    ]
    quoted_by_macro = filter(None, (_MACRO_CALL.fullmatch(text, span.start, span.end) for span in set(spans)))
    pieces += [(match.start(1), match[1]) for match in quoted_by_macro]
    result = ""
    for start, content in sorted(pieces):
        result += blank(text[len(result) : start]) + content if start >= len(result) else ""
    return result + blank(text[len(result) :])


def strings_around(path: str, text: str, name: str) -> Text | None:
    """Returns the strings of the C or C++ statement that alone defines a kernel, with unknown text between them."""
    if path.endswith(".py"):
        return None
    defining = re.compile(rf"\bvoid\s+{name}\s*\(")
    literals = list(c_literals(text))
    holders = [literal for literal in literals if defining.search(literal.content)]
    if len(holders) != 1:
        return None
    code = code_only(text)
    start, end = code.rfind(";", 0, holders[0].start), code.find(";", holders[0].end)
    pieces = [literal for literal in literals if start < literal.start < end]
    spans = tuple(Span(path, literal.start, literal.end) for literal in pieces)
    return Text(HOLE + "".join(literal.content for literal in pieces), spans)


def _without_placeholders(content: str, source: Text) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[0] in ("{{", "}}", "%%"):
            return match[0][0] + " "
        before, after = content[: match.start()].rpartition("\n")[2], content[match.end() :].partition("\n")[0]
        return blank(match[0]) if not (before + after).strip() or "\n" in match[0] else "Q" * len(match[0])

    is_format = "{{" in content and "{{" not in source.value
    return (_IN_FORMAT if is_format else _IN_TEMPLATE).sub(fill, content)
