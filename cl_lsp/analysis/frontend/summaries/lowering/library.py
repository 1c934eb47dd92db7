"""Lowering the calls to OpenCL's and SYCL's libraries whose meaning the rules need."""

from functools import partial, reduce
from typing import TYPE_CHECKING

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.builtins import GROUP_SCOPES, POSITION_CLASSES, Asks, Gathers, Prints
from cl_lsp.analysis.frontend.summaries.declarations import sycl_class
from cl_lsp.analysis.frontend.summaries.lowering import printing
from cl_lsp.analysis.frontend.summaries.scan import ORDERINGS
from cl_lsp.analysis.model import Language, Span
from cl_lsp.analysis.model.code import (
    LINEAR,
    Aggregate,
    Binary,
    Collective,
    Constant,
    Expression,
    Load,
    Opaque,
    Part,
    Query,
    WorkItem,
)

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.calls import CallSite
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"})
_INDEX_CLASSES = frozenset({"id", "range", "item"})
_POINTER_CLASSES = frozenset({"accessor", "local_accessor", "multi_ptr"})
_LANES = {name: lane for names in ("xyzw", "rgba", ("s0", "s1", "s2", "s3")) for lane, name in enumerate(names)}
_TO_POINTER = frozenset({"get_pointer", "get_multi_ptr", "get", "get_raw", "get_decorated", "begin", "operator->"})


def lower_known(site: "CallSite", expressions: "Expressions") -> Expression | None:
    role = site.callee.role
    if isinstance(role, Asks):
        return _question(site, role, expressions)
    if isinstance(role, Gathers):
        return _collective(site, role, expressions)
    if isinstance(role, Prints):
        expressions.effects += 1
        return (printing.lower_stream if role.to_stream else printing.lower_printf)(site, expressions)
    return _sycl_operation(site, expressions) if expressions.scan.language is Language.SYCL else None


def work_item(query: Query, dimension: Expression | None, rank: int, span: Span) -> Expression:
    """Without a dimension, it is a whole `id`. One of a single dimension is taken as the number that it holds."""
    if dimension is None and rank > 1:
        return Aggregate(tuple((axis, WorkItem(query, Constant(axis), rank, span)) for axis in range(rank)))
    return WorkItem(query, dimension or Constant(0), rank, span)


def _question(site: "CallSite", role: Asks, expressions: "Expressions") -> Expression:
    span = expressions.span(site.node)
    if role.query is Query.TICKET:
        expressions.effects += 1
        operands = tuple(map(expressions.value, site.arguments))
        added = operands[:1] if site.receiver else operands[1:2]
        only_loads = added == (Constant(0),) and ("add" in site.callee.name or "sub" in site.callee.name)
        return Opaque(operands if only_loads else (*operands, WorkItem(role.query, Constant(0), 0, span)))
    if site.callee.name == "get_group" and not site.arguments:
        return Opaque()
    rank = _class_of(site, 0, expressions)[1] if site.receiver else 0
    dimension = expressions.value(site.arguments[0]) if site.arguments else None
    answer = work_item(role.query, Constant(LINEAR) if role.is_linear and rank != 1 else dimension, rank, span)
    return Binary("==", answer, Constant(0)) if site.callee.name == "leader" else answer


def _collective(site: "CallSite", role: Gathers, expressions: "Expressions") -> Expression:
    scope = role.scope or GROUP_SCOPES.get(_class_of(site, 0, expressions)[0])
    operands = tuple(map(expressions.value, site.arguments))
    if scope is None:  # a group of only those work-items that get here
        return Binary(",", Opaque(operands), Opaque())
    expressions.effects += 1
    return Collective(site.callee.name, scope, role.result or scope, operands, expressions.span(site.node))


def _sycl_operation(site: "CallSite", expressions: "Expressions") -> Expression | None:
    """SYCL's indexes and pointers are classes, but behave as numbers and addresses do."""
    kind, rank = _class_of(site, 0, expressions)
    name, operands = site.callee.name, site.operands
    if site.callee.cursor.kind == Kind.CONSTRUCTOR:
        return _construction(site, expressions)
    if site.callee.cursor.kind == Kind.CONVERSION_FUNCTION and kind in _INDEX_CLASSES | _POINTER_CLASSES:
        converted = expressions.value(operands[0])
        return Load(converted) if kind.endswith("accessor") else converted  # one of no dimensions gives its element
    if site.receiver and kind in POSITION_CLASSES:
        return Opaque()
    if site.receiver and len(operands) == 2 and (name == "operator[]" or (name == "get" and kind in _INDEX_CLASSES)):
        if kind in _INDEX_CLASSES and rank == 1:
            return expressions.value(site.receiver)
        holds_items = kind in (*_INDEX_CLASSES, "vec", "marray") or "array<" in expressions.layout(site.receiver).name
        start = Part(expressions.address(site.receiver), 0) if holds_items else expressions.value(site.receiver)
        return Load(Binary("+", start, expressions.value(operands[1])))
    if site.receiver and kind == "vec" and name in _LANES:
        return Load(Part(expressions.object_address(site.receiver), _LANES[name]))
    if site.receiver and kind == "range" and name == "size":
        return _product(site.receiver, rank, expressions)
    if kind in _POINTER_CLASSES and len(operands) == 1 and (name in _TO_POINTER or name == "operator*"):
        pointer = expressions.value(operands[0])
        return Load(pointer) if name == "operator*" else pointer
    if len(operands) == 2 and {kind, _class_of(site, 1, expressions)[0]} & {*_INDEX_CLASSES, "multi_ptr"}:
        return _operator(site, name.removeprefix("operator"), kind == "multi_ptr", expressions)
    return None


def _product(extents: Node, rank: int, expressions: "Expressions") -> Expression:
    if rank == 1:
        return expressions.value(extents)
    address = expressions.address(extents)
    sizes: list[Expression] = [Load(Part(address, axis)) for axis in range(rank)]
    return reduce(partial(Binary, "*"), sizes)


def _operator(site: "CallSite", operator: str, on_pointers: bool, expressions: "Expressions") -> Expression | None:
    left, right = site.operands
    if operator in _ARITHMETIC or operator in ORDERINGS or operator in ("==", "!="):
        span = expressions.span(site.node) if on_pointers and (operator == "-" or operator in ORDERINGS) else None
        return Binary(operator, expressions.value(left), expressions.value(right), span)
    if operator[:-1] in _ARITHMETIC and operator.endswith("="):
        return expressions.update(left, operator[:-1], expressions.value(right))
    return None


def _construction(site: "CallSite", expressions: "Expressions") -> Expression | None:
    kind = sycl_class(expressions.layout(site.node))[0]
    if kind not in _INDEX_CLASSES and kind not in ("multi_ptr", "vec"):
        return None
    values = tuple(map(expressions.value, site.arguments))
    has_own_lanes = len(values) > 1 and expressions.layout(site.node).name.endswith(f", {len(values)}>")
    if kind == "vec" and not has_own_lanes:
        return Opaque(values)
    return values[0] if len(values) == 1 else Aggregate(tuple(enumerate(values)))


def _class_of(site: "CallSite", position: int, expressions: "Expressions") -> tuple[str, int]:
    """That of an operand as it is written, before any conversion to a base class."""
    if position >= len(site.operands):
        return "", 0
    layout = expressions.layout(site.operands[position].bare())
    return sycl_class(layout.element if site.receiver and not layout.is_record and layout.element else layout)
