"""Operators, casts and built-in functions on the values of a run."""

from typing import cast

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.proofs.running.accesses import Accesses
from cl_lsp.analysis.proofs.running.arithmetic import COMPARISONS, FUNCTIONS, OPERATORS, apply, highest, lowest, wrap
from cl_lsp.analysis.proofs.running.private import Supplied, part_of
from cl_lsp.analysis.proofs.running.reals import compute
from cl_lsp.analysis.proofs.running.values import (
    COUNTED,
    DEPENDENCIES,
    INPUT,
    POSSIBLE,
    Integers,
    Pointer,
    Record,
    Unknown,
    Value,
    compact,
    derive,
    each,
    is_possible,
    trial_of,
)
from cl_lsp.analysis.proofs.witnesses import Overflow

_AFFINE = ("+", "-", "*", "<<", "cast")  # an index stays one through these; `&`, `%` and `>>` make a hash of it
_ORDERINGS = ("<", ">", "<=", ">=")
_HOLD_FOR_EQUALS = ("<=", ">=", "==")
_CHOOSERS = ("select", "bitselect", "shuffle", "shuffle2")  # the result need not depend on every operand
_SMALL = 1 << 31
_SIMPLE = {symbol: OPERATORS[symbol] for symbol in ("+", "-", "*", "&", "min", "max", *COMPARISONS)}


class Operators(Accesses):
    def binary(self, operator: str, left: Value, right: Value, type_: ir.Type, span: Span | None = None) -> Value:
        if type(left) is int and type(right) is int and operator in _SIMPLE:  # the commonest case, at the least cost
            result = _SIMPLE[operator](left, right)
            if 0 <= result < _SMALL and type_.sort is ir.Sort.INTEGER and type_.size >= 4:
                return int(result)
        if type_.sort is ir.Sort.VECTOR:
            return self._on_vectors(operator, left, right, type_)
        if isinstance(left, (Pointer, Record)) or isinstance(right, (Pointer, Record)):
            return self._on_addresses(operator, left, right, type_)
        if isinstance(left, Unknown) or isinstance(right, Unknown):
            return self._on_unknowns(operator, left, right, type_, span)
        exact = self._exact(operator, left, right, type_)
        if operator in COMPARISONS:
            return exact
        wrapped = wrap(exact, type_)
        if wrapped is exact or span is None:
            return wrapped
        # Unsigned arithmetic wraps by design, as in `i - 1`, but not when two sizes are multiplied.
        are_sizes = operator == "*" and max(highest(left), highest(right)) < _SMALL
        return self._overflowed(exact, wrapped, type_, span, narrows=False) if type_.is_signed or are_sizes else wrapped

    def cast(self, value: Value, type_: ir.Type, span: Span | None = None) -> Value:
        if isinstance(value, (Pointer, Record)):
            return derive("cast", (value,), self.lanes)
        exact = trial_of(value)
        if isinstance(exact, list):
            self.steps += len(exact) >> 6
        wrapped = wrap(exact, type_)
        if isinstance(value, Unknown):
            return value if wrapped is exact else self._carried("cast", (value,), wrapped)
        if wrapped is exact or span is None or type_.size < (2 if type_.is_signed else 4):
            return wrapped
        signed = wrap(exact, ir.LONG)  # `size_t` holds small negative numbers as huge ones
        if wrap(signed, type_) is signed or (not type_.is_signed and highest(signed) <= type_.highest):
            return wrapped
        return self._overflowed(signed, wrapped, type_, span, narrows=True)

    def builtin(self, node: ir.Builtin, operands: list[Value]) -> Value:
        name = node.name
        if name in FUNCTIONS and node.type.sort is ir.Sort.INTEGER:
            known = [each(operand, self.lanes) for operand in operands if isinstance(operand, (int, list))]
            if len(known) == len(operands) == FUNCTIONS[name].__code__.co_argcount - 1:
                results = [FUNCTIONS[name](8 * node.type.size, *entries) for entries in zip(*known, strict=True)]
                return wrap(compact(results), node.type)
        reals = [operand if type(operand) is int else getattr(operand, "real", None) for operand in operands]
        real = None if None in reals else compute(node, cast(list[float], reals))
        if isinstance(real, int):
            return real
        trial = 1 - self.data if name in _HOLD_FOR_EQUALS else self.data
        result = derive(name, operands, self.lanes, trial)
        result.real = real
        if real is not None or (result.origin & INPUT and all(map(_is_plain_data, operands))):
            result.origin |= POSSIBLE
        if name in _CHOOSERS:
            result.unset = None
        return result

    def moved(self, address: Value, subscript: Value, stride: Value) -> Value:
        """Returns the address that is `subscript * stride` bytes further on."""
        if not isinstance(address, Pointer):
            return derive("index", (address, subscript), self.lanes)
        start = address.offset
        if type(start) is int and type(subscript) is int and type(stride) is int:
            return Pointer(address.memory, wrap(start + subscript * stride, ir.LONG))
        if isinstance(start, (int, list)) and isinstance(subscript, (int, list)) and isinstance(stride, int):
            self.steps += 0 if isinstance(subscript, int) else len(subscript) >> 4
            return Pointer(address.memory, wrap(apply("+", start, apply("*", subscript, stride)), ir.LONG))
        offset = self.binary("+", start, self.binary("*", subscript, stride, ir.LONG), ir.LONG)
        assert not isinstance(offset, (Pointer, Record))
        return Pointer(address.memory, offset)

    def _exact(self, operator: str, left: Integers, right: Integers, type_: ir.Type) -> Integers:
        if operator in ("<<", ">>"):
            right = apply("&", right, 8 * max(type_.size, 4) - 1)
        if not (isinstance(left, int) and isinstance(right, int)):
            self.steps += len(self.lanes) >> 4
        return apply(operator, left, right)

    def _on_unknowns(self, operator: str, left: Value, right: Value, type_: ir.Type, span: Span | None) -> Value:
        first, second = trial_of(left), trial_of(right)
        trial = self._exact(operator, first, second, type_)
        if operator not in COMPARISONS:
            return self._carried(operator, (left, right), wrap(trial, type_))
        if operator in _ORDERINGS and first != 0 and second != 0:
            for side in (left, right):
                if isinstance(side, Unknown) and side.overflow and next(iter(side.overflow.values())).narrows:
                    self.use_as_index(side, span or next(iter(side.overflow.values())).place.span)
        if first == second and all(
            isinstance(side, Unknown) and side.varies and side.origin & DEPENDENCIES == INPUT for side in (left, right)
        ):
            trial = 1 - self.data if operator in _HOLD_FOR_EQUALS else self.data  # equal data would never be in order
        return derive(operator, (left, right), self.lanes, trial)

    def _carried(self, operator: str, operands: tuple[Value, ...], trial: Integers) -> Unknown:
        """The result of arithmetic. It is still an index, or a place in a queue, if an operand was one."""
        result = derive(operator, operands, self.lanes, trial, POSSIBLE if all(map(is_possible, operands)) else 0)
        if operator in _AFFINE:
            unknowns = [operand for operand in operands if isinstance(operand, Unknown)]
            result.overflow = next((operand.overflow for operand in unknowns if operand.overflow), None)
            if len(unknowns) == 1:
                result.origin |= unknowns[0].origin & COUNTED
        return result

    def _overflowed(self, exact: Integers, wrapped: Integers, type_: ir.Type, span: Span, *, narrows: bool) -> Unknown:
        result = derive("overflow", (wrapped,), self.lanes, wrapped)
        entries = zip(self.lanes, each(exact, self.lanes), each(wrapped, self.lanes), strict=True)
        wrong = [(lane, value, held) for lane, value, held in entries if value != held]
        if wrong and lowest(exact) > -(1 << 64):
            lane, value, held = wrong[0]
            first = Overflow(value, held, type_, self.place(span), self.item(lane), narrows)
            result.overflow = {entry[0]: first for entry in wrong}
        return result

    def _on_addresses(self, operator: str, left: Value, right: Value, type_: ir.Type) -> Value:
        if isinstance(left, Pointer) and isinstance(right, Pointer) and left.memory is right.memory:
            result = self.binary(operator, left.offset, right.offset, ir.LONG)
            return self.binary("/", result, type_.stride, ir.LONG) if operator == "-" else result
        is_address = [isinstance(side, Pointer) or side == 0 for side in (left, right)]
        if operator in ("==", "!=") and all(is_address):
            is_optional = any(
                getattr(side.memory, "is_local", True) is False for side in (left, right) if isinstance(side, Pointer)
            )
            outcome = int(operator == "!=")  # the host may pass no buffer, or the same one twice
            return Unknown((operator, "null"), INPUT, outcome) if is_optional else outcome
        return derive(operator, (left, right), self.lanes)

    def _on_vectors(self, operator: str, left: Value, right: Value, type_: ir.Type) -> Value:
        """Applies an operator to each element. An operand that is a known scalar goes to every element."""
        element, operands = type_.element or ir.INT, (left, right)
        if not any(isinstance(operand, Record | Supplied) for operand in operands):
            return derive(operator, operands, self.lanes, self.data)
        parts = {}
        for offset in range(0, type_.length * element.size, element.size):
            first, second = (
                operand if isinstance(operand, (int, list)) else part_of(operand, offset, element, self.lanes)
                for operand in operands
            )
            parts[offset, element.size] = self.binary(operator, first, second, element)
        return Record(parts, 0)


def _is_plain_data(value: Value) -> bool:
    """Whether nothing but data tells the lanes apart, so that a function of it can be the same in all."""
    return isinstance(value, int) or (
        isinstance(value, Unknown) and is_possible(value) and isinstance(value.trial, int)
    )
