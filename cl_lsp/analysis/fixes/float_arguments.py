"""Settles a call of a built-in that mixes float values with double literals.

Before:  y = fmax(x, 0.0);
After:   y = fmax(x, 0.0f);
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix, Span
from cl_lsp.base.brackets import closing_bracket

_AMBIGUOUS = re.compile(r"call to '(\w+)' is ambiguous")
_DOUBLE_LITERAL = re.compile(r"(?<![\w.])(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)(?![\w.])")


def float_arguments(finding: Finding, context: FixContext) -> Iterator[Fix]:
    path, start, _ = finding.span
    code, callee = context.code(path), _AMBIGUOUS.match(finding.message)
    opening = re.compile(rf"{callee[1]}\s*\(").match(code, start) if callee else None
    end = closing_bracket(code, opening.end() - 1) if opening else None
    if literals := list(_DOUBLE_LITERAL.finditer(code, start, end or start)):
        edits = tuple(Edit(Span(path, *literal.span()), f"{literal[0]}f") for literal in literals)
        yield Fix("float-literal", f"Write {', '.join(edit.text for edit in edits)}", edits)


FIXER = Fixer(codes=("compile",), for_finding=float_arguments)
