"""Integer arithmetic on values that may be unknown."""

import operator
from collections.abc import Callable

from cl_lsp.analysis.hosts.values import Value

_LIMIT = 1 << 63
_ANY_SIGN: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "==": operator.eq,
    "!=": operator.ne,
}
# With a negative operand, these depend on the language and on signedness.
_NOT_NEGATIVE: dict[str, Callable[[int, int], int]] = {
    "/": operator.floordiv,
    "%": operator.mod,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def computed(symbol: str, left: Value, right: Value) -> int | None:
    if type(left) is not int or type(right) is not int:
        return None
    function = _ANY_SIGN.get(symbol) or (_NOT_NEGATIVE.get(symbol) if left >= 0 and right >= 0 else None)
    if function is None or (symbol in ("/", "%") and not right) or (symbol in ("<<", "**") and right > 62):
        return None
    result = int(function(left, right))
    return result if abs(result) < _LIMIT else None
