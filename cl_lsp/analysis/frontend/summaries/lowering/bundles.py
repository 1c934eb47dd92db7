"""Lowering pairs, tuples and structured bindings, so that their parts stay apart."""

from typing import TYPE_CHECKING, NamedTuple

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.cursor import Type
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, REFERENCE_TYPES, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.lowering import operators

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_SCALARS = (ir.Sort.BOOL, ir.Sort.INTEGER, ir.Sort.FLOAT, ir.Sort.POINTER)


class _Part(NamedTuple):
    key: str | int
    offset: int
    type: ir.Type


def lower_construction(node: Node, arguments: list[Node], expressions: "Expressions") -> ir.Aggregate | None:
    """Returns a pair or a tuple that is made of one scalar for each part; None for any other."""
    parts = _parts(node.cursor.type, len(arguments), expressions)
    types = [expressions.type(argument) for argument in arguments]
    if not parts or any(type_.sort not in _SCALARS for type_ in (*types, *(part.type for part in parts))):
        return None
    items = (
        ir.Item(part.key, part.offset, part.type.size, operators.convert(expressions.value(argument), type_, part.type))
        for part, argument, type_ in zip(parts, arguments, types, strict=True)
    )
    return ir.Aggregate(tuple(items))


def lower_bindings(node: Node, expressions: "Expressions") -> ir.Block:
    """Lowers `auto [a, b] = value;` to a variable, whose parts the names then stand for."""
    names = [child.cursor for child in node.children if child.kind == Kind.UNEXPOSED_DECL]
    if not names or node.children[-1].kind not in EXPRESSIONS:
        return ()
    places, written = expressions.places, node.cursor.type.canonical
    whole = places.variable(node.cursor)
    address: ir.Expression
    if places.is_reference(node.cursor):
        value, address, written = expressions.address(node.children[-1]), ir.Load(whole, whole.type), written.pointee
    else:
        value, address = expressions.value(node.children[-1]), whole
    parts = _parts(written, len(names), expressions)
    for position, name in enumerate(names):
        if parts:
            places.bind(name, ir.Member(address, parts[position].key, parts[position].offset))
        else:
            places.bind(name, ir.Index(address, ir.Builtin("part", (), ir.INT), 1))
    return (ir.Declare(whole, value),)


def _parts(written: Type, count: int, expressions: "Expressions") -> list[_Part]:
    """Those of a type that has this many. Empty if it has not, or one of them is a reference."""
    type_ = written.canonical
    places: list[tuple[str | int, int]]
    layout = expressions.declarations.layouts.of(type_)
    if layout.name.startswith("std::tuple<"):
        members = type_.template_arguments()
        # Each library has a layout of its own. No lowered code depends on it, so the parts are packed.
        places = [(at, sum(member.size or 0 for member in members[:at])) for at in range(len(members))]
    else:
        members = [field.type for field in type_.fields()]
        places = [
            (field.name, field.offset or 0) for field in layout.fields if field.bits is None and not field.is_base
        ]
    is_copied = all(member.canonical.kind not in REFERENCE_TYPES for member in members)
    if not (len(members) == len(places) == count and is_copied):
        return []
    return [_Part(*place, expressions.types.of(member)) for place, member in zip(places, members, strict=True)]
