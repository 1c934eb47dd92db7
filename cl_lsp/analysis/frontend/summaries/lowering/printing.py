"""Lowering `printf` and `sycl::stream`: what one call hands over, and the least text that it comes to."""

import re
from typing import TYPE_CHECKING

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.builtins import PrintRole
from cl_lsp.analysis.ir import Print, Printed
from cl_lsp.analysis.model import TypeKind

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.calls import CallSite
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_CONVERSION = re.compile(r"%[-+ #0]*(\d*)(?:\.\d*)?(?:v\d+)?[hl]*[a-zA-Z%]")
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]+|[0-7]{1,3}|.)")
_FLUSHING = ("endl", "flush")


def lower_printf(site: "CallSite", expressions: "Expressions") -> Print:
    template = (_text(site.arguments[0]) if site.arguments else None) or ""
    characters = len(_CONVERSION.sub(lambda match: " " * min(int(match[1] or 1), 1024), template))
    values = site.arguments[1:]
    printed = tuple(_printed(value, expressions) for value in values)
    return Print(expressions.span(site.node), printed, characters, tuple(map(expressions.value, values)))


def lower_stream(site: "CallSite", expressions: "Expressions") -> Print:
    """A whole chain of `<<` is one print."""
    from cl_lsp.analysis.frontend.summaries.lowering.calls import call_site

    stream, values = site.operands[0], site.operands[1:]
    while (link := stream.bare()).kind == Kind.CALL_EXPR and (inner := call_site(link, expressions)):
        if not isinstance(inner.callee.role, PrintRole):
            break
        stream, values = inner.operands[0], [*inner.operands[1:], *values]
    return Print(
        expressions.span(site.node),
        arguments=(),
        characters=sum(_least_characters(value, expressions) for value in values),
        operands=tuple(map(expressions.value, values)),
        stream=expressions.value(stream),
        flushes=any(value.bare().cursor.name in _FLUSHING for value in values),
    )


def _printed(value: Node, expressions: "Expressions") -> Printed:
    """By its own type: a `float` is not widened on a device."""
    is_promoted = value.kind == Kind.UNEXPOSED_EXPR and value.children and expressions.layout(value).name == "double"
    layout = expressions.layout(value.children[0] if is_promoted else value)
    if layout.kind is TypeKind.VECTOR and layout.element:
        return Printed(layout.element.size or 4, layout.count or 1)
    text = _text(value)
    return Printed(layout.size or 4, text=None if text is None else len(text))


def _least_characters(value: Node, expressions: "Expressions") -> int:
    if (text := _text(value)) is not None:
        return len(text)
    if "manipulator" in expressions.layout(value).name:
        return int(value.bare().cursor.name == "endl")
    return 1


def _text(value: Node) -> str | None:
    """A string literal, with one character for each escape."""
    literal = value.bare()
    return _ESCAPE.sub(" ", literal.cursor.name[1:-1]) if literal.kind == Kind.STRING_LITERAL else None
