"""Binary operators on what is known of their operands."""

import operator
from collections.abc import Callable
from math import gcd

from cl_lsp.analysis.flow.comparisons import compare, negation
from cl_lsp.analysis.flow.ids import Ids
from cl_lsp.analysis.flow.values import (
    InBuffer,
    InPrivate,
    Number,
    Symbol,
    Test,
    Uniformity,
    Unknown,
    Value,
    as_number,
    constant_of,
    widen,
)
from cl_lsp.analysis.ir import Scope

_WORD = 1 << 64
_LEAST_SUB_GROUP, _LEAST_GROUP = 4, 8
_BITWISE: dict[str, Callable[[int, int], int]] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_EXTREMES: dict[str, Callable[[int, int], int]] = {"min": min, "max": max}
_COMPARISONS = frozenset({"<", ">", "<=", ">=", "==", "!="})


def apply(symbol: str, left: Value, right: Value, ids: Ids) -> Value:
    if isinstance(left, Test) and symbol in ("==", "!=") and constant_of(right) == 0:
        return negation(left, ids) if symbol == "==" else left
    if isinstance(left, InBuffer | InPrivate) or isinstance(right, InBuffer | InPrivate):
        return _on_addresses(symbol, left, right, ids)
    if symbol in _COMPARISONS:
        return compare(symbol, as_number(left), as_number(right), ids)
    if not isinstance(left, Number) and not isinstance(right, Number):
        return widen(left, right)
    result = _on_numbers(symbol, as_number(left), as_number(right), ids)
    if isinstance(result, Number) and max(map(abs, (result.constant, *result.terms.values()))) >= _WORD:
        return widen(result)
    return result


def _on_addresses(symbol: str, left: Value, right: Value, ids: Ids) -> Value:
    if isinstance(left, InBuffer) and isinstance(right, InBuffer) and left.buffer == right.buffer:
        return apply(symbol, left.offset, right.offset, ids)
    if symbol == "+" and isinstance(right, InBuffer | InPrivate):
        left, right = right, left
    if symbol not in ("+", "-") or isinstance(right, InBuffer | InPrivate):
        return widen(left, right)
    sign = 1 if symbol == "+" else -1
    if isinstance(left, InBuffer):
        return InBuffer(left.buffer, left.offset.plus(as_number(right), sign))
    assert isinstance(left, InPrivate)
    step, index = constant_of(right), left.path[-1] if left.path else ""
    if step == 0:
        return left
    if isinstance(index, int) and step is not None:
        return left._replace(path=(*left.path[:-1], index + sign * step))
    array = left.path[:-1] if index is None or isinstance(index, int) else left.path
    return InPrivate(left.slot, (*array, None), left.uniformity.join(right.uniformity))


def _on_numbers(symbol: str, left: Number, right: Number, ids: Ids) -> Value:
    if symbol in _EXTREMES:
        is_known = not left.terms and not right.terms
        return Number(_EXTREMES[symbol](left.constant, right.constant), {}) if is_known else widen(left, right)
    if symbol in ("+", "-"):
        return left.plus(right) if symbol == "+" else ids.without_lane(left.plus(right, -1))
    if symbol in ("*", "&") and not left.terms:
        left, right = right, left
    amount = constant_of(right)
    if symbol in ("<<", ">>") and amount is not None and 0 <= amount < 64:
        return _on_numbers("*" if symbol == "<<" else "/", left, Number(1 << amount, {}), ids)
    if symbol == "<<" and constant_of(left) == 1:
        return Number(0, {Symbol(right.uniformity, is_power=True): 1})
    if symbol == "*" and amount is not None:
        return left.times(amount)
    if symbol in ("/", "%"):
        return _divide(symbol, left, right, ids)
    if symbol in _BITWISE and amount is not None and not left.terms:
        return Number(_BITWISE[symbol](left.constant, amount), {})
    if symbol == "&" and amount is not None and amount < 0:  # rounds down to a multiple
        unit = amount & -amount
        return as_number(Unknown(_quotient_uniformity(left, Number(unit, {}), ids))).times(unit)
    if symbol in ("*", "&") and any(
        side.terms and side.in_groups for side in (left, right)
    ):  # `& -size` rounds down as well
        return Number(0, {Symbol(left.uniformity.join(right.uniformity), in_groups=True): 1})
    if symbol == "*" and (stride := left.stride * right.stride) > 1:
        return as_number(widen(left, right)).times(stride)
    return widen(left, right)


def _divide(symbol: str, left: Number, right: Number, ids: Ids) -> Value:
    divisor = constant_of(right)
    if divisor and divisor > 0 and (left.stride % divisor == 0 or (not left.terms and left.constant >= 0)):
        if symbol == "%":
            return Number(left.constant % divisor, {})
        return Number(left.constant // divisor, {term: factor // divisor for term, factor in left.terms.items()})
    uniformity = _quotient_uniformity(left, right, ids)
    if symbol == "/":
        return Unknown(uniformity)
    # Kept as a difference, so that `x - x % size` comes out as the multiple that it is.
    if uniformity.scope < left.uniformity.scope or (right.terms and right.in_groups):
        return left.plus(
            Number(0, {Symbol(uniformity, is_rounded_id=True, in_groups=right.in_groups): divisor or 1}), -1
        )
    return widen(left, right)


def _quotient_uniformity(left: Number, right: Number, ids: Ids) -> Uniformity:
    """An id divided by the size of its group, or of its sub-group, numbers that group."""
    uniformity = left.uniformity.join(right.uniformity)
    local = ids.local_part(left)
    if right.uniformity.scope > Scope.GROUP:
        return uniformity
    divisor = constant_of(right)
    if local is None:
        numbers_sub_groups = ids.runs_along_lanes(left) and (divisor is None or divisor >= _LEAST_GROUP)
        return uniformity.capped(Scope.SUB_GROUP) if numbers_sub_groups else uniformity
    local_id, dimension = local
    size = ids.group_size(dimension)
    start = gcd(left.constant, *(factor for term, factor in left.terms.items() if term is not local_id))
    if divisor is None:
        return uniformity.capped(Scope.GROUP if right.in_groups else Scope.SUB_GROUP)
    if size:
        numbers_groups = (divisor % size == 0 and start % size == 0) or (start == 0 and divisor >= size)
    else:  # the host may well use the divisor as the size
        numbers_groups = len(left.terms) > 1 and divisor >= _LEAST_GROUP
    if numbers_groups:
        return uniformity.capped(Scope.GROUP)
    return uniformity.capped(Scope.SUB_GROUP) if divisor >= _LEAST_SUB_GROUP else uniformity
