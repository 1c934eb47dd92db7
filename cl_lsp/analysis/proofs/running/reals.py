"""Float arithmetic on values that the launch fixes for all lanes, as in the bound `log2((float)size)` of a loop."""

import math
import operator
import struct
from collections.abc import Callable

from cl_lsp.analysis import ir
from cl_lsp.analysis.proofs.running.arithmetic import COMPARISONS

_FUNCTIONS: dict[str, Callable[..., float]] = {
    "convert": float,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "ceil": math.ceil,
    "floor": math.floor,
    "sqrt": math.sqrt,
    "log2": math.log2,
    "exp2": math.exp2,
    "pow": math.pow,
    "fmin": min,
    "fmax": max,
    **COMPARISONS,
}


def compute(node: ir.Builtin, operands: list[float]) -> float | None:
    """Returns the result, rounded as its type is; None for another function, or where the result is no number."""
    if node.type.sort not in (ir.Sort.FLOAT, ir.Sort.INTEGER) or (operands and node.name not in _FUNCTIONS):
        return None
    try:
        result = _FUNCTIONS[node.name](*operands) if operands else float(node.name)
        if node.type.sort is ir.Sort.INTEGER:
            return int(result) if node.type.lowest <= result <= node.type.highest else None
        rounded: float = struct.unpack("f", struct.pack("f", result))[0] if node.type.size == 4 else float(result)
    except (ArithmeticError, ValueError, TypeError):
        return None
    return rounded if node.type.size >= 4 else None
