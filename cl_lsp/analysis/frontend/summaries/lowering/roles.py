"""Lowering the calls that have a role in both languages: work-item functions, group functions, atomics and prints."""

from typing import TYPE_CHECKING

from cl_lsp.analysis import ir
from cl_lsp.analysis.frontend.summaries.builtins import (
    GROUP_SCOPES,
    AtomicRole,
    CollectiveRole,
    Role,
    WorkItemRole,
)
from cl_lsp.analysis.frontend.summaries.lowering import operators, printing
from cl_lsp.analysis.model import Language, Span

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.calls import CallSite
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_BOTH = ir.FenceFlags.LOCAL | ir.FenceFlags.GLOBAL
_FENCE_SPACES = {ir.Constant(0): ir.FenceFlags.LOCAL, ir.Constant(1): ir.FenceFlags.GLOBAL}  # SYCL's enumerators
_COPIES = (ir.CollectiveOperation.COPY, ir.CollectiveOperation.STRIDED_COPY)
_COUNTING = (ir.AtomicOperation.ADD, ir.AtomicOperation.SUBTRACT)


def lower_role(site: "CallSite", role: Role, expressions: "Expressions") -> ir.Expression:
    if isinstance(role, WorkItemRole):
        return _work_item_function(site, role, expressions)
    expressions.effects += 1
    if isinstance(role, CollectiveRole):
        return _collective(site, role, expressions)
    if isinstance(role, AtomicRole):
        return _atomic(site, role, expressions)
    return (printing.lower_stream if role.to_stream else printing.lower_printf)(site, expressions)


def work_item(function: ir.WorkItemFunction, dimension: ir.Expression | None, rank: int, span: Span) -> ir.Expression:
    """Without a dimension, it is a whole `id`. One of a single dimension is taken as the number that it holds."""
    if dimension is None and rank > 1:
        lanes: list[ir.Expression] = [ir.WorkItem(function, ir.Constant(axis), rank, span) for axis in range(rank)]
        return operators.vector(lanes, ir.Type(ir.Sort.VECTOR, element=ir.SIZE))
    return ir.WorkItem(function, dimension or operators.ZERO, rank, span)


def sycl_fence_flags(arguments: tuple[ir.Expression, ...]) -> ir.Constant:
    """From the `fence_space` that is all the arguments of a method."""
    space = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], ir.Constant) else None
    return ir.Constant(int(_FENCE_SPACES.get(space, _BOTH) if space else _BOTH))


def _work_item_function(site: "CallSite", role: WorkItemRole, expressions: "Expressions") -> ir.Expression:
    if site.callee.name == "get_group" and not site.arguments:
        return ir.Builtin("group", (), ir.VOID)
    rank = site.class_of(0, expressions)[1] if site.receiver else 0
    dimension = expressions.value(site.arguments[0]) if site.arguments else None
    if role.is_linear and rank != 1:
        dimension = ir.Constant(ir.LINEAR)
    answer = work_item(role.function, dimension, rank, expressions.span(site.node))
    return ir.Binary("==", answer, operators.ZERO, ir.SIZE) if site.callee.name == "leader" else answer


def _collective(site: "CallSite", role: CollectiveRole, expressions: "Expressions") -> ir.Expression:
    name, scope = site.callee.name, role.scope or GROUP_SCOPES.get(site.class_of(0, expressions)[0])
    operands = tuple(map(expressions.value, site.arguments))
    if scope is None:  # a group of only those work-items that get here, or of the whole launch
        return ir.Call("", name, operands, aggregates=(ir.RESULT,), may_synchronise=True)
    if role.operation is ir.CollectiveOperation.BARRIER and expressions.declarations.language is Language.SYCL:
        operands = (sycl_fence_flags(operands if site.receiver else ()),)
    uniform = tuple((at, expressions.span(site.arguments[at])) for at in role.uniform if at < len(site.arguments))
    element_size = expressions.type(site.arguments[0]).stride if role.operation in _COPIES and site.arguments else 0
    result = ir.Scope.ITEM if role.result_varies else scope
    span = expressions.span(site.node)
    return ir.Collective(name, role.operation, scope, result, operands, span, uniform, element_size)


def _atomic(site: "CallSite", role: AtomicRole, expressions: "Expressions") -> ir.Expression:
    if not site.operands:
        return expressions.not_understood(site.node)
    target, *given = site.operands
    name, span = site.callee.name, expressions.span(site.node)
    address = expressions.value(target)
    type_ = expressions.type(target.bare() if site.receiver else target).element or ir.INT
    operands = tuple(map(expressions.value, given))
    if role.operation in _COUNTING and (not operands or name.endswith(("++", "--"))):
        operands = (operators.ONE,)
    if "compare_exchange" in name and given and expressions.declarations.language is Language.SYCL:
        operands = (expressions.address(given[0]), *operands[1:])  # it may change the value that was expected
    atomic = ir.Atomic(role.operation, address, operands, type_, span)
    gives_new = role.operation in _COUNTING and name.startswith("operator") and not (given and name[-2] == name[-1])
    if gives_new:
        amount = operands[0] if isinstance(operands[0], ir.Constant) else ir.Builtin("unknown", (), type_)
        return operators.binary(name.removeprefix("operator")[0], atomic, amount, type_)
    return atomic
