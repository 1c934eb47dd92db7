"""Lowering initializer lists and swizzles, so that the parts of a struct or a vector stay apart."""

import re
from typing import TYPE_CHECKING

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.tree import MAX_INITIALIZERS, Node
from cl_lsp.analysis.frontend.summaries.declarations import used_size
from cl_lsp.analysis.frontend.summaries.lowering import operators
from cl_lsp.analysis.model import Field, Layout, TypeKind

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_SWIZZLE = re.compile(r"(?:\.|->)\s*(?:([xyzw]+)|([rgba]+)|[sS]([0-9a-fA-F]+)|(lo|hi))\Z")
_LONGEST_SWIZZLE = 24
_ALPHABETS = ("xyzw", "rgba", "0123456789abcdef")


def lower_list(node: Node, expressions: "Expressions") -> ir.Expression:
    type_, items = expressions.type(node), node.children
    if len(items) >= MAX_INITIALIZERS:
        return ir.Builtin("table", (), type_)
    is_aggregate = type_.sort in (ir.Sort.ARRAY, ir.Sort.RECORD)
    if not is_aggregate and len(items) == 1:
        return operators.convert(expressions.value(items[0]), expressions.type(items[0]), type_)
    if not items:
        return ir.Aggregate(()) if is_aggregate or type_.sort is ir.Sort.VECTOR else operators.ZERO
    if type_.sort is ir.Sort.VECTOR:
        lanes = [expressions.value(item) for item in items]
        return operators.vector(lanes, type_) if len(lanes) == type_.length else ir.Builtin("list", tuple(lanes), type_)
    layout = expressions.layout(node)
    matched = _match_items(node, layout, expressions)
    if matched is None:
        return ir.Sequence((*map(expressions.value, items), ir.Builtin("list", (), type_)))
    lowered = (_item(key, item, layout, expressions) for key, item in matched)
    return ir.Aggregate(tuple(item for item in lowered if item))


def _item(key: Field | int, node: Node, layout: Layout, expressions: "Expressions") -> ir.Item | None:
    value = expressions.value(node)
    if isinstance(key, int):
        size = (layout.element and layout.element.size) or 0
        return ir.Item(key, key * size, size, value)
    if key.layout.kind is TypeKind.REFERENCE:
        value = value.address if isinstance(value, ir.Load) else expressions.temporary(value, expressions.type(node))
    if layout.kind is not TypeKind.UNION:
        return ir.Item(key.name, key.offset or 0, key.layout.size or 0, value)
    if node.bare().kind == Kind.INTEGER_LITERAL and node.cursor.evaluate() == 0:
        return None  # `{0}` is how people clear a whole union
    member = ir.UnionMember(key.name, used_size(key.layout), expressions.span(node))
    return ir.Item(member, 0, key.layout.size or 0, value)


def _match_items(node: Node, layout: Layout, expressions: "Expressions") -> list[tuple[Field | int, Node]] | None:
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


def has_brackets(construction: Node, expressions: "Expressions") -> bool:
    """Whether a call to a trivial constructor is written with brackets, which clear the object."""
    span = expressions.span(construction)
    return expressions.unit.text(span.path)[span.end - 1 : span.end] in (")", "}")


def is_swizzle(node: Node) -> bool:
    """Whether an unexposed node on a vector is more than a cast, which would end where its operand does."""
    return node.cursor.extent.raw_end != node.children[0].cursor.extent.raw_end


def lower_swizzle(node: Node, expressions: "Expressions") -> ir.Expression:
    """libclang does not say which lanes are meant, so they are read from the text. A macro hides them."""
    base = node.children[0]
    type_ = expressions.type(base)
    vector = type_.element if type_.sort is ir.Sort.POINTER and type_.element else type_
    address, size = expressions.places.object_address(base), vector.stride
    lanes = _lanes(node, vector.length, expressions)
    if not lanes or lanes != list(range(lanes[0], lanes[0] + len(lanes))):
        unknown = ir.Index(ir.Member(address, 0, 0), ir.SOME_LANES, size, vector.length)
        return expressions.at(unknown, node)
    member = ir.Member(address, lanes[0] if len(lanes) == 1 else None, lanes[0] * size)
    return expressions.at(member, node, expressions.type(node)._replace(size=len(lanes) * size))


def _lanes(node: Node, count: int, expressions: "Expressions") -> list[int]:
    path, start, end = expressions.span(node)
    match = _SWIZZLE.search(expressions.unit.text(path), max(start, end - _LONGEST_SWIZZLE), end)
    if match is None or match.lastindex is None:
        return []
    if half := match[4]:
        middle = (count + 1) // 2
        return list(range(middle) if half == "lo" else range(middle, 2 * middle))
    return [_ALPHABETS[match.lastindex - 1].index(letter) for letter in match[match.lastindex].lower()]
