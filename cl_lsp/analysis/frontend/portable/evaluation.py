"""Constant expressions in pycparser's trees."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from pycparser import c_ast

from cl_lsp.analysis.clang.constants import OPERATORS, literal_value

_BINARY: dict[str, Callable[[int, int], int]] = {
    **OPERATORS,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
}
_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": operator.pos, "!": operator.not_, "~": operator.inv}


def evaluate(node: Any, names: Mapping[str, int], size_of: Callable[[Any], int | None]) -> int | None:
    def fold(node: Any) -> int:
        match node:
            case c_ast.Constant() if node.value[0].isdigit():
                return literal_value(node.value)
            case c_ast.ID():
                return names[node.name]
            case c_ast.UnaryOp(op="sizeof", expr=c_ast.Typename()) if (size := size_of(node.expr)) is not None:
                return size
            case c_ast.UnaryOp():
                return int(_UNARY[node.op](fold(node.expr)))
            case c_ast.BinaryOp():
                return int(_BINARY[node.op](fold(node.left), fold(node.right)))
            case c_ast.TernaryOp():
                return fold(node.iftrue if fold(node.cond) else node.iffalse)
            case c_ast.Cast() if 0 <= (value := fold(node.expr)) < 1 << (8 * (size_of(node.to_type) or 0) or 1) - 1:
                return value
        raise ValueError("not a constant")

    try:
        return fold(node)
    except (KeyError, ValueError, ArithmeticError):
        return None
