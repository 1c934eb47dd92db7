"""Loops: one state for all their iterations, and how many iterations there are."""

from typing import NamedTuple

from cl_lsp.analysis.flow.paths import State
from cl_lsp.analysis.flow.trace import Iterations
from cl_lsp.analysis.flow.values import (
    UNKNOWN,
    Number,
    Symbol,
    Test,
    Uniformity,
    Unknown,
    Value,
    as_number,
    constant_of,
    join,
)
from cl_lsp.analysis.ir import Scope


class Stride(NamedTuple):
    """A variable moves in multiples of `size`."""

    size: int
    uniformity: Uniformity
    in_groups: bool


def widen_state(head: State, tail: State, iterations: Iterations) -> bool:
    """Makes the state at an iteration's start cover the one at its end, and says whether that has changed it."""
    changed = False
    for slot, before in head.variables.items():
        after = tail.variables.get(slot, before)
        if after is not before and (both := join(before, after, loop=iterations)) is not before:
            head.variables[slot], changed = both, True
    # Branches are added last, since a condition may turn out uniform once its counter's stride is known.
    return changed or sum(head.diverge(point, branch) for point, branch in tail.diverged.items()) > 0


def strides(head: State, iterations: Iterations) -> dict[str, Stride]:
    return {
        slot: Stride(factor, symbol.uniformity, symbol.in_groups)
        for slot, value in head.variables.items()
        if isinstance(value, Number)
        for symbol, factor in value.terms.items()
        if symbol.loop is iterations
    }


def seed_counters(head: State, known: dict[str, Stride], iterations: Iterations) -> None:
    """Starts from what an earlier run found. Otherwise each level of nesting would double the work."""
    for slot, stride in known.items():
        if isinstance(value := head.variables.get(slot), Number):
            counter = Symbol(stride.uniformity, iterations, in_groups=stride.in_groups)
            head.variables[slot] = value.plus(Number(0, {counter: stride.size}))


def vary_counters(after: State, head: State, tail: State | None, uniformity: Uniformity) -> None:
    """Work-items that leave in different iterations take different values with them."""
    for slot, before in head.variables.items():
        if tail and (moved := tail.variables.get(slot, before)) is not before:
            after.variables[slot] = join(after.variables[slot], moved, uniformity)


def share_combined(after: State, iterations: Iterations) -> None:
    """Iterations of exchanges between pairs leave every lane of a sub-group with the same result."""
    for slot in iterations.combined & after.variables.keys():
        after.variables[slot] = as_number(Unknown(after.variables[slot].uniformity.capped(Scope.SUB_GROUP)))


def count_iterations(test: Value, head: State, tail: State, iterations: Iterations, *, tests_first: bool) -> int | None:
    """Known where the condition compares counters with a bound that is a constant away from their start."""
    distance = test.below_zero or test.not_zero if isinstance(test, Test) else None
    if distance is None or not isinstance(test, Test):
        return None
    paces = _paces(head, tail, iterations)
    if not distance.terms.keys() <= paces.keys():
        return None
    pace = sum(factor * paces[symbol] for symbol, factor in distance.terms.items())
    if test.below_zero:
        passes = max(0, -(distance.constant // pace)) if pace > 0 else None
    else:
        passes = -distance.constant // pace if distance.constant * pace < 0 and distance.constant % pace == 0 else None
    return passes if passes is None or tests_first else passes + 1


def _paces(head: State, tail: State, iterations: Iterations) -> dict[Symbol, int]:
    """How far each counter of the loop moves in an iteration, where that is a constant."""
    paces = {}
    for slot, before in head.variables.items():
        after = tail.variables.get(slot, UNKNOWN)
        if isinstance(before, Number) and isinstance(after, Number) and (step := constant_of(after.plus(before, -1))):
            paces.update(
                {symbol: step // factor for symbol, factor in before.terms.items() if symbol.loop is iterations}
            )
    return paces
