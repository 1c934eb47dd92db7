"""Lowering initializer lists and swizzles, so that the parts of a struct or a vector stay apart."""

import re
from typing import TYPE_CHECKING

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.model import Field, Layout, TypeKind
from cl_lsp.analysis.model.code import Aggregate, Binary, Constant, Expression, Load, Opaque, Part, UnionMember

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_MAX_ITEMS = 32
_SWIZZLE = re.compile(r"(?:\.|->)\s*(?:([xyzw])|([rgba])|[sS]([0-9a-fA-F])|\w+)\Z")


def lower_list(node: Node, expressions: "Expressions") -> Expression:
    layout, items = expressions.layout(node), node.children
    if len(items) > _MAX_ITEMS:
        return Opaque()
    if not layout.is_aggregate and len(items) == 1:
        return expressions.value(items[0])
    if layout.kind is TypeKind.VECTOR and len(items) != layout.count:
        return expressions.opaque(node)
    matched = match_items(node, layout, expressions)
    if matched is None:
        return Binary(",", expressions.opaque(node), Opaque())
    parts: list[tuple[str | int | UnionMember, Expression]] = []
    for key, item in matched:
        value = expressions.value(item)
        if isinstance(key, int):
            parts.append((key, value))
        elif layout.kind is not TypeKind.UNION:
            parts.append((key.name, value))
        elif value != Constant(0):  # `{0}` is how people clear a whole union
            parts.append((UnionMember(key.name, key.layout.size or 0, expressions.span(item)), value))
    return Aggregate(tuple(parts))


def match_items(node: Node, layout: Layout, expressions: "Expressions") -> list[tuple[Field | int, Node]] | None:
    """The field or index that each item sets. None where braces are left out, or a designator goes deeper."""
    matched: list[tuple[Field | int, Node]] = []
    position = 0
    for item in node.children:
        if item.kind == Kind.UNEXPOSED_EXPR and len(item.children) > 1:
            names = [field.name for field in layout.fields]
            if len(item.children) != 2 or (name := item.children[0].cursor.name) not in names:
                return None
            position, item = names.index(name), item.children[1]
        field = layout.fields[position] if position < len(layout.fields) else None
        wanted = field.layout if field else layout.element
        if wanted is None or (field and not field.name):
            return None
        if wanted.is_aggregate and item.kind != Kind.INIT_LIST_EXPR and not expressions.layout(item).is_aggregate:
            return None
        matched.append((field or position, item))
        position += 1
    return matched


def zeroes(construction: Node, expressions: "Expressions") -> bool:
    """Whether a call to a trivial constructor is written with brackets, which clear the object."""
    span = expressions.span(construction)
    return expressions.unit.text(span.path)[span.end - 1 : span.end] in (")", "}")


def lower_swizzle(node: Node, expressions: "Expressions") -> Expression | None:
    """None if the unexposed node is no swizzle. Its components are known from the text alone."""
    base, own = node.children[0], expressions.layout(node)
    vector = expressions.layout(base)
    through_pointer = vector.kind is TypeKind.POINTER and own.kind not in (TypeKind.POINTER, TypeKind.BOOL)
    vector = vector.element if through_pointer and vector.element else vector
    if vector.kind is not TypeKind.VECTOR or own.count == vector.count:
        return None
    span = expressions.span(node)
    match = _SWIZZLE.search(expressions.unit.text(span.path), max(span.start, span.end - 8), span.end)
    start = Part(expressions.object_address(base), 0)
    if match is None or match.lastindex is None:
        return Load(Binary("+", start, Opaque()))
    letter = match[match.lastindex]
    return Load(start._replace(key=int(letter, 16) if match[3] else ("xyzw" if match[1] else "rgba").index(letter)))
