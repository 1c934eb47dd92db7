"""Integer constant expressions that libclang hands out only as text."""

import ast
import operator
import re
from collections.abc import Callable

from cl_lsp.base.brackets import closing_bracket

NameValue = Callable[[str], int | None]

_INTEGER = re.compile(r"\b(0[xX][0-9a-fA-F]+|\d+)[uUlLzZ]*\b")
_CAST = re.compile(r"\((?:unsigned|u?int|u?long|size_t| )+\)")
_MAX_SHIFT = 63


def divide(left: int, right: int) -> int:
    """As C does: towards zero."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "%": lambda left, right: left - divide(left, right) * right,
    "<<": lambda left, right: left << min(right, _MAX_SHIFT),
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_SYMBOLS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Mod: "%",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
}


def work_group_size(declaration: str, value_of: NameValue) -> tuple[int | None, ...] | None:
    """From a declaration whose macros are expanded."""
    size = attribute_values(declaration, "reqd_work_group_size", value_of)
    return size if size is None or len(size) == 3 else (None, None, None)


def attribute_values(declaration: str, name: str, value_of: NameValue) -> tuple[int | None, ...] | None:
    """Returns the arguments of an attribute in a declaration whose macros are expanded; None if it has no such."""
    match = re.search(rf"\b{name}\w*\s*\(", declaration)
    end = closing_bracket(declaration, match.end() - 1) if match else None
    if not match or end is None:
        return None
    return tuple(integer_value(part, value_of) for part in declaration[match.end() : end].split(","))


def integer_value(expression: str, value_of: NameValue) -> int | None:
    """Arithmetic and bit operations have the same precedence in Python as in C, so its parser serves."""
    source = _INTEGER.sub(lambda match: str(literal_value(match[1])), _CAST.sub("", expression))
    try:
        return _fold(ast.parse(source.strip(), mode="eval").body, value_of)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError):
        return None


def literal_value(digits: str) -> int:
    digits = digits.rstrip("uUlL")
    return (
        int(digits, 8)
        if re.fullmatch(r"0[0-7]+", digits)
        else int(digits.lstrip("0") if digits[1:2].isdigit() else digits, 0)
    )


def _fold(node: ast.expr, value_of: NameValue) -> int:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.Name(id=name) if (known := value_of(name)) is not None:
            return known
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _SYMBOLS:
            return OPERATORS[_SYMBOLS[type(op)]](_fold(left, value_of), _fold(right, value_of))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_fold(operand, value_of)
    raise ValueError("not a constant")
