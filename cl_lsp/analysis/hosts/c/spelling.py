"""The written parts of a call, for the fixes that rewrite it."""

import re

from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.walk import Call, Walk
from cl_lsp.analysis.model import Span

_PUNCTUATION = re.compile(r"[()\[\]{},]")
_TEMPLATE_PUNCTUATION = re.compile(r"[<>,]")
_FUNCTOR = re.compile(r"\b(?:KernelFunctor|make_kernel)\s*<")


def written_arguments(walk: Walk, call: Call) -> tuple[Span, list[Span]] | None:
    """What stands before the parentheses, and each argument. None where a macro writes the call."""
    span = walk.span(call.node)
    code = walk.syntax.code(span.path)
    opening = _opening(code, span)
    if span.path != walk.units.main.unit.path or opening is None:
        return None
    if call.name != "operator()" and not code[span.start : opening].rstrip().endswith(call.name):
        return None
    parts = _split(walk, span.path, opening, _PUNCTUATION)
    return (Span(span.path, span.start, opening), parts) if len(parts) == len(call.arguments) else None


def functor_types(walk: Walk, construction: Node) -> list[Span]:
    """The template arguments of the functor that this statement makes."""
    path, start, end = walk.span(construction)
    code = walk.syntax.code(path)
    match = _FUNCTOR.search(code, max(code.rfind(mark, 0, start) for mark in ";{}") + 1, end)
    return _split(walk, path, match.end() - 1, _TEMPLATE_PUNCTUATION) if match else []


def _opening(code: str, span: Span) -> int | None:
    if not code.endswith(")", span.start, span.end):
        return None
    depth = 0
    for position in range(span.end - 1, span.start, -1):
        depth += (code[position] == ")") - (code[position] == "(")
        if depth == 0:
            return position
    return None


def _split(walk: Walk, path: str, opening: int, punctuation: re.Pattern[str]) -> list[Span]:
    code, text = walk.syntax.code(path), walk.unit.text(path)
    parts, start, depth = [], opening + 1, 0
    for match in punctuation.finditer(code, opening):
        depth += (match[0] in "([{<") - (match[0] in ")]}>")
        if depth == 0 or (depth == 1 and match[0] == ","):
            part = code[start : match.start()] if code[start : match.start()].strip() else text[start : match.start()]
            parts.append(Span(path, start + len(part) - len(part.lstrip()), start + len(part.rstrip())))
            start = match.end()
        if depth == 0:
            break
    return parts
