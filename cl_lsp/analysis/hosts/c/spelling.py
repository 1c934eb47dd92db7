"""The written parts of a call, for the fixes that rewrite it."""

import re

from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.walk import Call, Walk
from cl_lsp.analysis.model import Span
from cl_lsp.base.brackets import opening_bracket, split_at_commas, trimmed

_FUNCTOR = re.compile(r"\b(?:KernelFunctor|make_kernel)\s*<")


def written_arguments(walk: Walk, call: Call) -> tuple[Span, list[Span]] | None:
    """What stands before the parentheses, and each argument. None where a macro writes the call."""
    span = walk.span(call.node)
    code = walk.syntax.code(span.path)
    opening = opening_bracket(code, span.end - 1, span.start + 1) if code.endswith(")", span.start, span.end) else None
    if span.path != walk.units.main.unit.path or opening is None:
        return None
    if call.name != "operator()" and not code[span.start : opening].rstrip().endswith(call.name):
        return None
    parts = _split(walk, span.path, opening)
    return (Span(span.path, span.start, opening), parts) if len(parts) == len(call.arguments) else None


def functor_types(walk: Walk, construction: Node) -> list[Span]:
    """The template arguments of the functor that this statement makes."""
    path, start, end = walk.span(construction)
    code = walk.syntax.code(path)
    match = _FUNCTOR.search(code, max(code.rfind(mark, 0, start) for mark in ";{}") + 1, end)
    return _split(walk, path, match.end() - 1) if match else []


def _split(walk: Walk, path: str, opening: int) -> list[Span]:
    code, text = walk.syntax.code(path), walk.unit.text(path)
    items = split_at_commas(code, opening + 1, len(code), in_template=code[opening] == "<")
    # An item that is all blanked is a literal.
    return [Span(path, *trimmed(code if code[start:end].strip() else text, start, end)) for start, end in items]
