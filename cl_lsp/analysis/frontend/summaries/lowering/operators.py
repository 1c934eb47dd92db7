"""Lowering C's operators and conversions, once their operands have been lowered."""

from cl_lsp.analysis import ir
from cl_lsp.analysis.ir import Sort
from cl_lsp.base.span import Span

COMPARISONS = frozenset({"<", ">", "<=", ">=", "==", "!="})
ADDRESSES = (Sort.POINTER, Sort.ARRAY)  # an array's value is the address of its first element
ZERO, ONE = ir.Constant(0), ir.Constant(1)

_WHOLE = (Sort.INTEGER, Sort.BOOL)


def is_exact(type_: ir.Type) -> bool:
    """Whether the IR computes with it: it is an integer, or a vector of integers."""
    scalar = type_.element if type_.sort is Sort.VECTOR and type_.element else type_
    return scalar.sort in _WHOLE


def narrows(source: ir.Type, target: ir.Type) -> bool:
    return source.sort is target.sort is Sort.INTEGER and target.size < source.size


def convert(value: ir.Expression, source: ir.Type, target: ir.Type, span: Span | None = None) -> ir.Expression:
    if target.sort is Sort.INTEGER and source.sort in _WHOLE:
        lowest, highest = (value.value,) * 2 if isinstance(value, ir.Constant) else (source.lowest, source.highest)
        return value if target.lowest <= lowest and highest <= target.highest else ir.Cast(value, target, span)
    if target.sort is Sort.BOOL:
        return value if source.sort is Sort.BOOL or _is_test(value) else binary("!=", value, ZERO, source)
    if target.sort is Sort.INTEGER and source.sort in ADDRESSES:
        return ir.Cast(value, target)
    if target.sort is Sort.VECTOR:
        return _to_vector(value, source, target)
    changes = target.sort in (Sort.INTEGER, Sort.FLOAT) and source.sort not in (target.sort, Sort.RECORD)
    return ir.Builtin("convert", (value,), target) if changes else value


def binary(
    operator: str, left: ir.Expression, right: ir.Expression, type_: ir.Type, span: Span | None = None
) -> ir.Expression:
    """An operator on two operands of one type."""
    is_comparison = operator in COMPARISONS
    if type_.sort in ADDRESSES:
        return ir.Binary(operator, left, right, ir.POINTER._replace(element=type_.element), span)
    if is_exact(type_) and not (is_comparison and type_.sort is Sort.VECTOR):
        return ir.Binary(operator, left, right, type_, span)
    return ir.Builtin(operator, (left, right), ir.INT if is_comparison and type_.sort is Sort.FLOAT else type_)


def moved(address: ir.Expression, operator: str, index: ir.Expression, pointer: ir.Type) -> ir.Index:
    """`address + index` or `address - index`."""
    return ir.Index(address, index, pointer.stride if operator == "+" else -pointer.stride)


def vector(lanes: list[ir.Expression], type_: ir.Type) -> ir.Aggregate:
    size = type_.stride
    return ir.Aggregate(tuple(ir.Item(lane, lane * size, size, value) for lane, value in enumerate(lanes)))


def _to_vector(value: ir.Expression, source: ir.Type, target: ir.Type) -> ir.Expression:
    if source.sort is Sort.VECTOR and (source.length, source.stride) == (target.length, target.stride):
        return value if is_exact(source) == is_exact(target) else ir.Builtin("convert", (value,), target)
    if source.sort in _WHOLE and is_exact(target):
        return ir.Binary("+", vector([], target), value, target)  # each lane gets the value
    return ir.Builtin("convert", (value,), target)


def _is_test(value: ir.Expression) -> bool:
    return isinstance(value, ir.Logical) or (isinstance(value, ir.Binary) and value.operator in COMPARISONS)
