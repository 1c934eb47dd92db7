"""The written parts of a call: for the place of a finding, and for the fixes that rewrite it."""

import re

from cl_lsp.analysis.hosts.c.walk import Invocation, Walk
from cl_lsp.analysis.model import Span
from cl_lsp.base.brackets import opening_bracket, split_at_commas, trimmed
from cl_lsp.base.lexer import code_only

_FUNCTOR = re.compile(r"\b(?:KernelFunctor|make_kernel)\s*<")
_EXPLICIT_TYPE = re.compile(r"(?<=setArg)\s*<(.*)>\s*\Z")
_LOOK_BACK = 1000


def written_arguments(walk: Walk, call: Invocation) -> tuple[Span, list[Span]] | None:
    """Returns what stands before the parentheses, and each argument. None where a macro writes the call."""
    if call.node not in walk.spellings:
        walk.spellings[call.node] = _written(walk, call) if call.node.span.path == walk.program.main.path else None
    return walk.spellings[call.node]


def _written(walk: Walk, call: Invocation) -> tuple[Span, list[Span]] | None:
    path, start, end = span = call.node.span
    text = walk.sources.slice(span)
    code = code_only(text)
    opening = opening_bracket(code, end - start - 1, 1) if code.endswith(")") else None
    callee = _EXPLICIT_TYPE.sub("", code[:opening].rstrip())
    if opening is None or (call.node.name != "operator()" and not callee.endswith(call.node.name)):
        return None
    parts = _split(span, text, code, opening)
    return (Span(path, start, start + opening), parts) if len(parts) == len(call.written) else None


def argument_span(walk: Walk, call: Invocation, position: int) -> Span:
    written = written_arguments(walk, call)
    return written[1][position] if written and position < len(written[1]) else call.node.span


def explicit_type(walk: Walk, callee: Span) -> Span | None:
    """Returns the `T` of `setArg<T>`."""
    found = _EXPLICIT_TYPE.search(walk.sources.slice(callee))
    return Span(callee.path, callee.start + found.start(1), callee.start + found.end(1)) if found else None


def functor_types(walk: Walk, construction: Span) -> list[Span]:
    """Returns the template arguments of the functor that this statement makes."""
    around = construction._replace(start=max(0, construction.start - _LOOK_BACK))
    code = code_only(walk.sources.text(around.path) or "")[around.start : around.end]
    before = construction.start - around.start
    match = _FUNCTOR.search(code, max(code.rfind(mark, 0, before) for mark in ";{}") + 1)
    return _split(around, walk.sources.slice(around), code, match.end() - 1) if match else []


def _split(whole: Span, text: str, code: str, opening: int) -> list[Span]:
    items = split_at_commas(code, opening + 1, len(code), in_template=code[opening] == "<")
    # An item that is all blanked is a literal.
    places = (trimmed(code if code[start:end].strip() else text, start, end) for start, end in items)
    return [Span(whole.path, whole.start + start, whole.start + end) for start, end in places]
