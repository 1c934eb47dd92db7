"""Conditions: whether a group agrees on one, and which work-items pass it."""

from math import gcd

from cl_lsp.analysis.flow.active import ALL_OR_NONE, EVERYONE, SOME, ActiveItems, Limit
from cl_lsp.analysis.flow.ids import Ids
from cl_lsp.analysis.flow.values import ONE, ZERO, Number, Test, Uniformity, Value, as_number
from cl_lsp.analysis.ir import Scope, WorkItemFunction

_USUAL_SUB_GROUP, _WIDE_SUB_GROUP = 8, 32


def truth(value: Value, ids: Ids) -> Test | Number:
    """The value as a condition: a test, or else ONE or ZERO."""
    return value if isinstance(value, Test) else compare("!=", as_number(value), ZERO, ids)


def negation(value: Value, ids: Ids) -> Test | Number:
    test = truth(value, ids)
    if isinstance(test, Number):
        return ZERO if test.constant else ONE
    at_least_zero = test.below_zero and test.below_zero.plus(ONE).times(-1)
    when_alone = None if test.when_alone is None else not test.when_alone
    return Test(test.uniformity, test.when_false, test.when_true, at_least_zero, when_alone=when_alone)


def logical(symbol: str, left: Value, right: Value, ids: Ids) -> Test | Number:
    if symbol == "||":
        return negation(logical("&&", negation(left, ids), negation(right, ids), ids), ids)
    first, second = truth(left, ids), truth(right, ids)
    if isinstance(first, Number):
        return second if first.constant else ZERO
    if isinstance(second, Number):
        return first if second.constant else ZERO
    return Test(
        first.uniformity.join(second.uniformity),
        first.when_true.both(second.when_true),
        first.when_false.either(second.when_false),
    )


def compare(symbol: str, left: Number, right: Number, ids: Ids) -> Test | Number:
    if symbol == "==":
        return negation(_differs(left.plus(right, -1), ids), ids)
    if symbol == "!=":
        return _differs(left.plus(right, -1), ids)
    difference = left.plus(right, -1) if symbol[0] == "<" else right.plus(left, -1)
    return _is_negative(difference.plus(ONE, -1) if symbol[1:] else difference, ids)


def _differs(difference: Number, ids: Ids) -> Test | Number:
    if not difference.terms:
        return ONE if difference.constant else ZERO
    if (bounds := ids.bounds(difference)) and not bounds[0] <= 0 <= bounds[1]:
        return ONE
    uniformity = difference.uniformity
    if found := ids.identify(difference) or ids.identify(difference.times(-1)):
        return Test(uniformity, EVERYONE, ActiveItems(frozenset({Limit(*found, 1)})), not_zero=difference)
    tests_size = ids.is_only_size(difference.plus(ONE)) or ids.is_only_size(ONE.plus(difference, -1))
    return Test(uniformity, _unsure(uniformity), _unsure(uniformity), None, difference, False if tests_size else None)


def _is_negative(difference: Number, ids: Ids) -> Test | Number:
    if (bounds := ids.bounds(difference)) and (bounds[0] >= 0 or bounds[1] < 0):
        return ONE if bounds[1] < 0 else ZERO
    if _strides_by_sub_group(difference, ids):
        return Test(difference.uniformity.capped(Scope.SUB_GROUP), SOME, SOME, difference)
    if _rising(difference, ids):
        return _upper_bound(difference, ids)
    opposite = difference.plus(ONE).times(-1)
    if _rising(opposite, ids):
        return negation(_upper_bound(opposite, ids), ids)
    uniformity = difference.uniformity
    is_below_two, is_above_one = (ids.is_only_size(side.plus(Number(2, {}))) for side in (difference, opposite))
    when_alone = is_below_two if is_below_two or is_above_one else None
    return Test(uniformity, _unsure(uniformity), _unsure(uniformity), difference, when_alone=when_alone)


def _strides_by_sub_group(difference: Number, ids: Ids) -> bool:
    """As in `for (i = lane; i < 64; i += lanes)`, where the stride, or any size of sub-group, divides the bound."""
    start = Number(0, {symbol: factor for symbol, factor in difference.terms.items() if not symbol.loop})
    rest = difference.plus(start, -1)
    divides = rest.constant % _WIDE_SUB_GROUP == 0 or (bool(rest.terms) and rest.stride % _USUAL_SUB_GROUP == 0)
    return divides and ids.identify(start) == (WorkItemFunction.LANE, 0)


def _rising(number: Number, ids: Ids) -> bool:
    """Whether it grows with an id, or failing that with a loop's progress, as an index does."""
    factors = [factor for symbol, factor in number.terms.items() if symbol in ids.local_ids]
    factors = factors or [factor for symbol, factor in number.terms.items() if symbol.loop]
    return bool(factors and min(factors) > 0) or ids.identify(number) is not None


def _upper_bound(difference: Number, ids: Ids) -> Test | Number:
    """`index - bound < 0`."""
    uniformity, bound = difference.uniformity, -difference.constant
    if local := ids.local_part(difference):
        local_id, dimension = local
        size = ids.group_size(dimension)
        others = gcd(*(factor for symbol, factor in difference.terms.items() if symbol is not local_id))
        if not others and (bound <= 0 or (size and bound >= size)):
            return ONE if bound > 0 else ZERO
        # Where the size is not known, a constant stride such as `i += 64` gives it away.
        limit = Number(0, {local_id: 1}).plus(difference, -1)
        if ((step := size or others) > 1 and limit.stride % step == 0) or limit.in_groups:
            uniformity = uniformity.capped(Scope.GROUP)
        elif _splits_between_sub_groups(limit, ids):
            uniformity = uniformity.capped(Scope.SUB_GROUP)
    elif _covers_whole_groups(difference, ids):
        uniformity = uniformity.capped(Scope.GROUP)
    elif ids.runs_along_lanes(difference) and _is_flat_index_below_lanes(difference, ids):
        uniformity = uniformity.capped(Scope.SUB_GROUP)
    if found := ids.identify(difference):
        return Test(uniformity, ActiveItems(frozenset({Limit(*found, max(bound, 0))})), EVERYONE, difference)
    is_index = not any(symbol.is_rounded_id for symbol in difference.terms) and not all(
        symbol.loop for symbol in difference.terms
    )
    return Test(uniformity, EVERYONE if is_index else _unsure(uniformity), _unsure(uniformity), difference)


def _splits_between_sub_groups(bound: Number, ids: Ids) -> bool:
    """Whether `local id < bound` is the usual way to pick whole sub-groups."""
    rest = Number(bound.constant, {symbol: factor for symbol, factor in bound.terms.items() if not symbol.is_power})
    if rest.terms and rest != bound:  # a whole launch over a power of two, rather than one step of a tree
        return rest.in_groups or rest.stride % _USUAL_SUB_GROUP == 0
    return bound.stride % _USUAL_SUB_GROUP == 0 or ids.is_sub_group_size(bound)


def _covers_whole_groups(difference: Number, ids: Ids) -> bool:
    """As in `for (i = x + y * 16; i < 1024; i += 256)`."""
    if (spread := ids.spread(difference)) is None:
        return False
    first, rise = spread
    if rise is not None:
        return first.stride > rise
    step = gcd(*first.terms.values())
    return step >= _WIDE_SUB_GROUP and first.constant % step == 0


def _is_flat_index_below_lanes(difference: Number, ids: Ids) -> bool:
    """As in `x + y * width < 32`."""
    shared = {symbol: -factor for symbol, factor in difference.terms.items() if symbol.uniformity.scope <= Scope.GROUP}
    return _splits_between_sub_groups(Number(-difference.constant, shared), ids)


def _unsure(uniformity: Uniformity) -> ActiveItems:
    return SOME if uniformity.scope else ALL_OR_NONE
