"""C's integer arithmetic, for all lanes at once."""

import operator
from collections.abc import Callable
from itertools import repeat

from cl_lsp.analysis import ir
from cl_lsp.analysis.proofs.running.values import Integers, compact


def _divide(left: int, right: int) -> int:
    """Towards zero. A division by zero does not trap on a device, and gives some value."""
    if not right:
        return 0
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def _remainder(left: int, right: int) -> int:
    return left - _divide(left, right) * right


COMPARISONS: dict[str, Callable[[int, int], int]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": _remainder,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "min": min,
    "max": max,
    **COMPARISONS,
}
_WITHOUT_NEGATIVES: dict[str, Callable[[int, int], int]] = {"/": operator.floordiv, "%": operator.mod}

# The built-in functions that indexes are computed with. Each gets its operand's width in bits first.
FUNCTIONS: dict[str, Callable[..., int]] = {
    "abs": lambda bits, value: abs(value),
    "popcount": lambda bits, value: (value % (1 << bits)).bit_count(),
    "clz": lambda bits, value: bits - (value % (1 << bits)).bit_length(),
    "ctz": lambda bits, value: (value & -value).bit_length() - 1 if value else bits,
    "mul_hi": lambda bits, left, right: left * right >> bits,
    "select": lambda bits, otherwise, then, condition: then if condition else otherwise,
}


def apply(symbol: str, left: Integers, right: Integers) -> Integers:
    """Returns the exact result, which may not fit any type. A shift's count must be in range."""
    function = OPERATORS[symbol]
    if isinstance(left, int) and isinstance(right, int):
        return int(function(left, right))
    if symbol in _WITHOUT_NEGATIVES and lowest(left) >= 0 and lowest(right) > 0:
        function = _WITHOUT_NEGATIVES[symbol]
    results = map(function, spread(left), spread(right))
    return compact(list(map(int, results) if symbol in COMPARISONS else results))


def spread(value: Integers) -> "list[int] | repeat[int]":
    return value if isinstance(value, list) else repeat(value)


def lowest(value: Integers) -> int:
    return value if isinstance(value, int) else min(value)


def highest(value: Integers) -> int:
    return value if isinstance(value, int) else max(value)


def wrap(value: Integers, type_: ir.Type) -> Integers:
    """Returns the value as the type holds it: the same object, if it fits."""
    modulus = 1 << 8 * (type_.size or 8)
    low = -(modulus >> 1) if type_.is_signed else 0
    if isinstance(value, int):
        return value if 0 <= value - low < modulus else (value - low) % modulus + low
    if min(value) >= low and max(value) - low < modulus:
        return value
    return compact([(entry - low) % modulus + low for entry in value])
