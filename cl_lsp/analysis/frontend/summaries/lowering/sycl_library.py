"""Lowering SYCL's indexes, accessors and vectors. They are classes, but behave as numbers and addresses do."""

from functools import reduce
from typing import TYPE_CHECKING

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.builtins import POSITION_CLASSES
from cl_lsp.analysis.frontend.summaries.declarations import sycl_class
from cl_lsp.analysis.frontend.summaries.lowering import operators
from cl_lsp.analysis.frontend.summaries.lowering.opencl_library import lower_integer_function
from cl_lsp.analysis.frontend.summaries.lowering.roles import sycl_fence_flags
from cl_lsp.analysis.frontend.summaries.lowering.types import (
    ACCESSOR_CLASSES,
    INDEX_CLASSES,
    POINTER_CLASSES,
    VECTOR_CLASSES,
    last_number,
)

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.calls import CallSite
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"})
_LANES = {
    name: lane
    for names in ("xyzw", "rgba", [f"s{digit}" for digit in "0123456789ABCDEF"])
    for lane, name in enumerate(names)
}
_TO_POINTER = frozenset(
    {"get_pointer", "get_multi_ptr", "get", "get_raw", "get_decorated", "begin", "cbegin", "operator->", "operator&"}
)
_POINTER_CASTS = frozenset({"address_space_cast", "make_ptr"})
_ALLOCATORS = frozenset({"group_local_memory", "group_local_memory_for_overwrite"})


def lower_sycl(site: "CallSite", expressions: "Expressions") -> ir.Expression | None:
    name, (kind, _) = site.callee.name, site.class_of(0, expressions)
    if site.callee.cursor.kind == Kind.CONSTRUCTOR:
        return _construction(site, expressions)
    if name in ("mem_fence", "atomic_fence"):
        given = tuple(map(expressions.value, site.arguments))
        return ir.Fence(sycl_fence_flags(given if site.receiver else ()), expressions.span(site.node))
    if name in _ALLOCATORS:
        return _local_memory(site, expressions)
    if name in _POINTER_CASTS and len(site.arguments) == 1:
        return expressions.value(site.arguments[0])
    if site.receiver and (method := _method(site, site.receiver, kind, expressions)):
        return method
    if name.startswith("operator") and site.operands:
        return _operator(site, name.removeprefix("operator"), expressions)
    return lower_integer_function(site, expressions)


def _method(site: "CallSite", receiver: Node, kind: str, expressions: "Expressions") -> ir.Expression | None:
    name, type_ = site.callee.name, expressions.type(receiver.bare())
    if site.callee.cursor.kind == Kind.CONVERSION_FUNCTION and kind in INDEX_CLASSES | POINTER_CLASSES:
        gives_element = kind in POINTER_CLASSES and kind != "multi_ptr"  # as an accessor of no dimensions does
        return expressions.at(expressions.value(receiver), site.node) if gives_element else expressions.value(receiver)
    if kind in POSITION_CLASSES:
        return None if site.arguments else ir.Builtin(name, (), expressions.type(site.node))
    if type_.sort is ir.Sort.POINTER and kind in POINTER_CLASSES and expressions.is_class(receiver):
        return _on_pointer(site, receiver, kind, expressions)
    if len(site.arguments) == 1 and (name == "operator[]" or (name == "get" and kind in INDEX_CLASSES)):
        if kind in INDEX_CLASSES and type_.sort is ir.Sort.INTEGER:
            return expressions.value(receiver)
        if kind in INDEX_CLASSES | VECTOR_CLASSES or expressions.layout(receiver).name.startswith("std::array<"):
            first = ir.Member(expressions.places.object_address(receiver), 0, 0)
            index = expressions.value(site.arguments[0])
            return expressions.at(ir.Index(first, index, expressions.type(site.node).size), site.node)
    if kind == "vec" and name in _LANES:
        lane = _LANES[name]
        address = ir.Member(expressions.places.object_address(receiver), lane, lane * expressions.type(site.node).size)
        return expressions.at(address, site.node)
    if kind == "vec" and name in ("load", "store") and len(site.arguments) == 2 and type_.sort is ir.Sort.VECTOR:
        return _vector_access(site, receiver, type_, expressions)
    if kind == "range" and name == "size":
        setup, sizes = _coordinates(receiver.bare(), expressions)
        return ir.Sequence((*setup, reduce(lambda left, right: ir.Binary("*", left, right, ir.SIZE), sizes)))
    return None


def _on_pointer(site: "CallSite", receiver: Node, kind: str, expressions: "Expressions") -> ir.Expression | None:
    name, result = site.callee.name, expressions.type(site.node)
    if name == "operator[]" and len(site.arguments) == 1:
        return _subscript(site, receiver, expressions)
    if site.arguments:
        return None
    if name in _TO_POINTER:
        return expressions.value(receiver)
    if name == "operator*":
        return expressions.at(expressions.value(receiver), site.node)
    if kind in ACCESSOR_CLASSES and name in ("size", "get_count"):
        return ir.Extent(expressions.value(receiver), ir.LINEAR)
    if kind in ACCESSOR_CLASSES and name == "get_range":
        accessor = expressions.value(receiver)
        extents: list[ir.Expression] = [ir.Extent(accessor, axis) for axis in range(result.length)]
        return operators.vector(extents, result) if extents else ir.Extent(accessor, 0)
    return None


def _subscript(site: "CallSite", accessor: Node, expressions: "Expressions") -> ir.Expression:
    """By a whole `id`, or by one of several subscripts, which leaves an object that takes the next."""
    result = expressions.layout(site.node)
    kind = sycl_class(result)[0]
    address, stride = expressions.value(accessor), expressions.type(accessor.bare()).stride
    setup, indexes = _coordinates(site.arguments[0], expressions)
    remaining = last_number(result.name) if kind == "subscripted" else 0
    for inner, index in zip(reversed(range(len(indexes))), indexes, strict=True):
        address = ir.Index(address, index, stride, inner=inner + remaining)
    address = ir.Sequence((*setup, address)) if setup else address
    return address if kind in ("subscripted", "atomic") else expressions.at(address, site.node)


def _coordinates(node: Node, expressions: "Expressions") -> tuple[list[ir.Expression], list[ir.Expression]]:
    """What must run first, and then each number of an `id` or a `range`."""
    type_, value = expressions.type(node), expressions.value(node)
    if type_.sort is not ir.Sort.VECTOR:
        return [], [value]
    kept = expressions.temporary(value, type_)
    return [kept], [ir.Load(ir.Member(kept.variable, axis, 8 * axis), ir.SIZE) for axis in range(type_.length)]


def _vector_access(site: "CallSite", vector: Node, type_: ir.Type, expressions: "Expressions") -> ir.Expression:
    offset, pointer = map(expressions.value, site.arguments)
    packed = type_._replace(size=type_.length * type_.stride)
    memory = ir.Load(ir.Index(pointer, offset, packed.size), packed, expressions.span(site.node))
    if site.callee.name == "load":
        return expressions.store(expressions.place(vector), memory)
    return expressions.store(memory, expressions.value(vector))


def _operator(site: "CallSite", operator: str, expressions: "Expressions") -> ir.Expression | None:
    first, *rest = site.operands
    type_ = expressions.type(first.bare())
    if not expressions.is_class(first.bare()) and rest:
        type_ = expressions.type(rest[0])
    if type_.sort not in (ir.Sort.INTEGER, ir.Sort.FLOAT, ir.Sort.VECTOR, ir.Sort.POINTER):
        return None
    if operator in ("++", "--"):
        return expressions.step(first, operator[0], gives_old=bool(rest))
    if len(rest) != 1:
        return None
    second, other = rest[0], expressions.type(rest[0])
    if operator[:-1] in _ARITHMETIC and operator.endswith("="):
        return expressions.update(
            first, lambda place: expressions.combine(operator[:-1], place, expressions.value(second), other)
        )
    if operator not in _ARITHMETIC and operator not in operators.COMPARISONS:
        return None
    left, right = expressions.value(first), expressions.value(second)
    if type_.sort is not ir.Sort.POINTER:
        return operators.binary(operator, left, right, type_)
    if operator in operators.COMPARISONS:
        span = None if operator in ("==", "!=") else expressions.span(site.node)
        return operators.binary(operator, left, right, type_, span)
    if other.sort is ir.Sort.POINTER:
        return operators.binary("-", left, right, type_, expressions.span(site.node))
    return operators.moved(left, operator, right, type_)


def _construction(site: "CallSite", expressions: "Expressions") -> ir.Expression | None:
    kind, type_ = sycl_class(expressions.layout(site.node))[0], expressions.type(site.node)
    if kind == "atomic_ref" and site.arguments:
        return expressions.address(site.arguments[0])
    if kind not in INDEX_CLASSES | VECTOR_CLASSES | POINTER_CLASSES:
        return None
    values = [expressions.value(argument) for argument in site.arguments]
    if type_.sort is not ir.Sort.VECTOR:
        return values[0] if values else operators.ZERO
    if len(values) == 1:
        return operators.convert(values[0], expressions.type(site.arguments[0]), type_)
    return operators.vector(values, type_) if len(values) == type_.length else ir.Builtin("list", tuple(values), type_)


def _local_memory(site: "CallSite", expressions: "Expressions") -> ir.Variable:
    """The object that `group_local_memory` allocates, named after the variable that it initialises."""
    holder = site.node
    while holder.parent and holder.kind != Kind.VAR_DECL:
        holder = holder.parent
    return ir.Variable(
        expressions.declarations.slot(object(), expressions.key),
        holder.cursor.name if holder.kind == Kind.VAR_DECL else "local memory",
        expressions.type(site.node).element or ir.VOID,
        ir.AddressSpace.LOCAL,
        expressions.span(site.node),
        ir.Builtin("default", (), ir.VOID) if site.callee.name == "group_local_memory" else None,
    )
