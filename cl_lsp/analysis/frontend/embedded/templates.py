"""Laying out the kernel source that a host pieces together from strings, or fills in."""

import re

from cl_lsp.analysis.frontend.embedded.literals import c_literals, python_literals
from cl_lsp.analysis.model.host import Text
from cl_lsp.base.lexer import blank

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


def _without_placeholders(content: str, source: Text) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[0] in ("{{", "}}", "%%"):
            return match[0][0] + " "
        before, after = content[: match.start()].rpartition("\n")[2], content[match.end() :].partition("\n")[0]
        return blank(match[0]) if not (before + after).strip() or "\n" in match[0] else "Q" * len(match[0])

    is_format = "{{" in content and "{{" not in source.value
    return (_IN_FORMAT if is_format else _IN_TEMPLATE).sub(fill, content)
