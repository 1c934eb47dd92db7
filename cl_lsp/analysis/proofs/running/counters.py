"""Loops that count: which variables step by a fixed amount, so that a run can jump to the last iterations."""

from collections.abc import Iterator

from cl_lsp.analysis import ir
from cl_lsp.analysis.proofs.running.effects import Effects

_ORDERINGS = ("<", ">", "<=", ">=")
_PURE = (ir.Constant, ir.Binary, ir.Cast, ir.WorkItem, ir.Index, ir.Member, ir.Variable, ir.Extent, ir.Logical)


def counters(loop: ir.Loop, effects: Effects, body: Effects) -> dict[str, ir.Store]:
    """Returns the one store to each counter, by its key. Empty unless counters alone decide when the loop ends."""
    if body.escapes - {"continue"} or not _is_monotonic(loop.condition):
        return {}
    each_time = loop.step if body.escapes else (*loop.body, *loop.step)
    found = {
        store.address.key: store
        for store in _stores(each_time)
        if isinstance(store.address, ir.Variable) and store.address.key in effects.variables
        if effects.stores[store.address.key] == 1 and _steps_evenly(store, effects)
    }
    return found if _is_fixed(loop.condition, effects, set(found)) else {}


def _stores(statements: tuple[ir.Statement, ...]) -> Iterator[ir.Store]:
    for statement in statements:
        if isinstance(statement, ir.Sequence):
            yield from _stores(statement.expressions)
        elif isinstance(statement, ir.Binary):  # `i++` beside a comma
            yield from _stores((statement.left,))
        elif isinstance(statement, ir.Store):
            yield statement


def _is_monotonic(condition: ir.Expression) -> bool:
    if isinstance(condition, ir.Logical):
        return condition.operator == "&&" and _is_monotonic(condition.left) and _is_monotonic(condition.right)
    return isinstance(condition, ir.Binary) and condition.operator in _ORDERINGS


def _steps_evenly(store: ir.Store, effects: Effects) -> bool:
    value = store.value.operand if isinstance(store.value, ir.Cast) else store.value
    if isinstance(value, ir.Index):
        old, step = value.base, value.subscript
    elif isinstance(value, ir.Binary) and value.operator in ("+", "-") and value.type.sort is ir.Sort.INTEGER:
        old, step = value.left.operand if isinstance(value.left, ir.Cast) else value.left, value.right
    else:
        return False
    return isinstance(old, ir.Load) and old.address is store.address and _is_fixed(step, effects, set())


def _is_fixed(expression: ir.Expression, effects: Effects, but_for: set[str]) -> bool:
    """Whether it has the same value in every iteration, but for the variables that are named."""
    changing = (effects.variables.keys() | effects.declared) - but_for
    for node in ir.walk([expression]):
        if isinstance(node, ir.Load):
            if node.span is not None and (effects.pointers or node.type.space is ir.AddressSpace.LOCAL):
                return False
        elif not isinstance(node, _PURE) or (isinstance(node, ir.Variable) and node.key in changing):
            return False
    return True
