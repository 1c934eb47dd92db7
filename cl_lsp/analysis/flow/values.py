"""What is known of a value: how it differs between work-items, and as much of its shape as the rules need."""

from math import gcd
from typing import NamedTuple, TypeAlias

from cl_lsp.analysis.flow.active import ActiveItems
from cl_lsp.analysis.ir import Buffer, Scope, UnionMember
from cl_lsp.analysis.model import Span


class Uniformity(NamedTuple):
    """Which work-items agree on a value, and what keeps the others from it."""

    scope: Scope = Scope.LAUNCH
    source: str = ""  # such as "local id"
    span: Span | None = None  # where that is read

    def join(self, other: "Uniformity") -> "Uniformity":
        return other if other.scope > self.scope else self

    def capped(self, scope: Scope) -> "Uniformity":
        return self._replace(scope=scope) if self.scope > scope else self


UNIFORM = Uniformity()


class Symbol:
    """An integer that is not known, but is the same wherever the symbol appears."""

    __slots__ = ("in_groups", "is_power", "is_rounded_id", "loop", "uniformity")

    def __init__(
        self,
        uniformity: Uniformity,
        loop: object = None,
        *,
        is_rounded_id: bool = False,
        in_groups: bool = False,
        is_power: bool = False,
    ) -> None:
        self.uniformity = uniformity
        self.loop = loop  # the loop whose progress it counts, from 0
        self.is_rounded_id = is_rounded_id  # it is an id less the remainder of a division
        self.in_groups = in_groups  # it is a multiple of the work-group's size
        self.is_power = is_power  # of two


class Unknown(NamedTuple):
    uniformity: Uniformity = UNIFORM


class Number(NamedTuple):
    """The constant plus each symbol times its factor."""

    constant: int
    terms: dict[Symbol, int]

    @property
    def uniformity(self) -> Uniformity:
        widest = UNIFORM
        for symbol in self.terms:
            if symbol.uniformity.scope > widest.scope:
                widest = symbol.uniformity
        return widest

    @property
    def stride(self) -> int:
        """What it is always a multiple of."""
        return gcd(self.constant, *self.terms.values())

    @property
    def in_groups(self) -> bool:
        return not self.constant and all(symbol.in_groups for symbol in self.terms)

    def plus(self, other: "Number", factor: int = 1) -> "Number":
        terms = self.terms
        if other.terms:
            terms = dict(terms)
            for symbol, count in other.terms.items():
                if total := terms.get(symbol, 0) + count * factor:
                    terms[symbol] = total
                else:
                    terms.pop(symbol, None)
        return Number(self.constant + other.constant * factor, terms)

    def times(self, factor: int) -> "Number":
        return ZERO.plus(self, factor)


class Test(NamedTuple):
    """The outcome of a comparison."""

    uniformity: Uniformity
    when_true: ActiveItems
    when_false: ActiveItems
    below_zero: Number | None = None  # it holds while this is negative
    not_zero: Number | None = None  # it holds until this is 0
    when_alone: bool | None = None  # the outcome that shows the group to have one work-item


class InBuffer(NamedTuple):
    buffer: Buffer
    offset: Number

    @property
    def uniformity(self) -> Uniformity:
        return self.offset.uniformity


Key: TypeAlias = str | int | UnionMember | None  # None is an index that is not known


class InPrivate(NamedTuple):
    """An address within one of the work-item's own variables."""

    slot: str
    path: tuple[Key, ...] = ()
    uniformity: Uniformity = UNIFORM


class Record(NamedTuple):
    """A struct, an array or a vector."""

    parts: dict[str | int, "Value"]
    rest: "Value"  # every other part

    @property
    def uniformity(self) -> Uniformity:
        widest = self.rest.uniformity
        for part in self.parts.values():
            widest = widest.join(part.uniformity)
        return widest


class Union(NamedTuple):
    widest: UnionMember  # no byte beyond this member has been written
    uniformity: Uniformity


class Unset(NamedTuple):
    """Memory that nothing has been written to."""

    uniformity: Uniformity = UNIFORM


Value: TypeAlias = Unknown | Number | Test | InBuffer | InPrivate | Record | Union | Unset

ZERO, ONE = Number(0, {}), Number(1, {})
UNKNOWN, UNSET = Unknown(), Unset()


def as_number(value: Value) -> Number:
    return value if isinstance(value, Number) else Number(0, {Symbol(value.uniformity): 1})


def constant_of(value: Value) -> int | None:
    return value.constant if isinstance(value, Number) and not value.terms else None


def widen(*values: Value) -> Unknown:
    """Some function of the values, of which only the uniformity is kept."""
    widest = UNIFORM
    for value in values:
        widest = widest.join(value.uniformity)
    return Unknown(widest)


def join(first: Value, other: Value, chooser: Uniformity = UNIFORM, loop: object = None) -> Value:
    """A value that may be either, as `chooser` decides. It is `first` itself if that covers both already.

    With a `loop`, `first` is the value before an iteration and `other` the value after it.
    """
    if first is other or isinstance(other, Unset):
        return first
    if isinstance(first, Unset):
        return other
    if isinstance(first, Number) and (loop or isinstance(other, Number)):
        return _join_numbers(first, as_number(other), chooser, loop)
    if isinstance(first, Record) and isinstance(other, Record):
        return _join_records(first, other, chooser, loop)
    if isinstance(first, InBuffer) and isinstance(other, InBuffer) and first.buffer == other.buffer:
        offset = _join_numbers(first.offset, other.offset, chooser, loop)
        return first if offset is first.offset else InBuffer(first.buffer, offset)
    uniformity = first.uniformity.join(other.uniformity).join(chooser)
    either: Value = Unknown(uniformity)
    if isinstance(first, Union) and isinstance(other, Union):
        either = Union(max(first.widest, other.widest, key=lambda member: member.size), uniformity)
    elif isinstance(first, InPrivate) and isinstance(other, InPrivate) and first[:2] == other[:2]:
        either = first._replace(uniformity=first.uniformity.join(other.uniformity))
    elif isinstance(first, InPrivate) and isinstance(other, InPrivate) and first.slot == other.slot:
        either = InPrivate(first.slot, _common_path(first.path, other.path), uniformity)
    return first if type(first) is type(either) and first == either else either


def _join_numbers(first: Number, other: Number, chooser: Uniformity, loop: object) -> Number:
    """Keeps what the two have in common, so that `id + 64 * n` stays a multiple of 64 away from the id."""
    change = other.plus(first, -1)
    if not (stride := change.stride):
        return first
    uniformity = change.uniformity.join(chooser)
    counter = next((symbol for symbol in first.terms if symbol.loop is loop), None) if loop else None
    if counter is None:
        return Number(first.constant, {**first.terms, Symbol(uniformity, loop, in_groups=change.in_groups): stride})
    in_groups = counter.in_groups and change.in_groups
    if (
        uniformity.scope <= counter.uniformity.scope
        and stride % first.terms[counter] == 0
        and in_groups == counter.in_groups
    ):
        return first
    terms = dict(first.terms)
    terms[Symbol(counter.uniformity.join(uniformity), loop, in_groups=in_groups)] = gcd(stride, terms.pop(counter))
    return Number(first.constant, terms)


def _join_records(first: Record, other: Record, chooser: Uniformity, loop: object) -> Record:
    rest = join(first.rest, other.rest, chooser, loop)
    parts = {
        key: join(first.parts.get(key, first.rest), other.parts.get(key, other.rest), chooser, loop)
        for key in first.parts | other.parts
    }
    same = rest is first.rest and all(part is first.parts.get(key, first.rest) for key, part in parts.items())
    return first if same else Record(parts, rest)


def _common_path(first: tuple[Key, ...], other: tuple[Key, ...]) -> tuple[Key, ...]:
    for depth, (key, other_key) in enumerate(zip(first, other, strict=False)):
        if key != other_key:
            return (*first[:depth], None)
    return min(first, other, key=len)
