"""What is known of a value: how it differs between work-items, and as much of its shape as the rules need."""

from math import gcd
from typing import NamedTuple, TypeAlias

from cl_lsp.analysis.flow.audience import Audience
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.code import Buffer, Scope, UnionMember


class Variation(NamedTuple):
    scope: Scope = Scope.LAUNCH
    source: str = ""  # such as "local id"
    span: Span | None = None  # where that is read

    def or_wider(self, other: "Variation") -> "Variation":
        return other if other.scope > self.scope else self

    def capped(self, scope: Scope) -> "Variation":
        return self._replace(scope=scope) if self.scope > scope else self


UNIFORM = Variation()


class Symbol:
    """An integer that is not known, but is the same wherever the symbol appears."""

    __slots__ = ("in_groups", "is_power", "loop", "rounds_id", "variation")

    def __init__(
        self,
        variation: Variation,
        loop: object = None,
        *,
        rounds_id: bool = False,
        in_groups: bool = False,
        is_power: bool = False,
    ) -> None:
        self.variation = variation
        self.loop = loop  # the loop whose progress it counts, from 0
        self.rounds_id = rounds_id  # it is an id less the remainder of a division
        self.in_groups = in_groups  # it is a multiple of the work-group's size
        self.is_power = is_power  # of two


class Unknown(NamedTuple):
    variation: Variation = UNIFORM


class Number(NamedTuple):
    """The constant plus each symbol times its factor."""

    constant: int
    terms: dict[Symbol, int]

    @property
    def variation(self) -> Variation:
        widest = UNIFORM
        for symbol in self.terms:
            if symbol.variation.scope > widest.scope:
                widest = symbol.variation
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

    variation: Variation
    when_true: Audience
    when_false: Audience
    below_zero: Number | None = None  # it holds while this is negative
    not_zero: Number | None = None  # it holds until this is 0
    when_alone: bool | None = None  # the outcome that shows the group to have one work-item


class InBuffer(NamedTuple):
    buffer: Buffer
    offset: Number

    @property
    def variation(self) -> Variation:
        return self.offset.variation


Key: TypeAlias = str | int | UnionMember | None  # None is an index that is not known


class InPrivate(NamedTuple):
    """An address within one of the work-item's own variables."""

    slot: str
    path: tuple[Key, ...] = ()
    variation: Variation = UNIFORM


class Record(NamedTuple):
    """A struct, an array or a vector."""

    parts: dict[str | int, "Value"]
    rest: "Value"  # every other part

    @property
    def variation(self) -> Variation:
        widest = self.rest.variation
        for part in self.parts.values():
            widest = widest.or_wider(part.variation)
        return widest


class Union(NamedTuple):
    widest: UnionMember  # no byte beyond this member has been written
    variation: Variation


class Unset(NamedTuple):
    """Memory that nothing has been written to."""

    variation: Variation = UNIFORM


Value: TypeAlias = Unknown | Number | Test | InBuffer | InPrivate | Record | Union | Unset

ZERO, ONE = Number(0, {}), Number(1, {})
UNKNOWN, UNSET = Unknown(), Unset()


def as_number(value: Value) -> Number:
    return value if isinstance(value, Number) else Number(0, {Symbol(value.variation): 1})


def constant_of(value: Value) -> int | None:
    return value.constant if isinstance(value, Number) and not value.terms else None


def blurred(*values: Value) -> Unknown:
    widest = UNIFORM
    for value in values:
        widest = widest.or_wider(value.variation)
    return Unknown(widest)


def joined(one: Value, other: Value, chooser: Variation = UNIFORM, loop: object = None) -> Value:
    """A value that may be either, as `chooser` decides. It is `one` itself if that covers both already.

    With a `loop`, `one` is the value before a round and `other` the value after it.
    """
    if one is other or isinstance(other, Unset):
        return one
    if isinstance(one, Unset):
        return other
    if isinstance(one, Number) and (loop or isinstance(other, Number)):
        return _joined_numbers(one, as_number(other), chooser, loop)
    if isinstance(one, Record) and isinstance(other, Record):
        return _joined_records(one, other, chooser, loop)
    if isinstance(one, InBuffer) and isinstance(other, InBuffer) and one.buffer == other.buffer:
        offset = _joined_numbers(one.offset, other.offset, chooser, loop)
        return one if offset is one.offset else InBuffer(one.buffer, offset)
    variation = one.variation.or_wider(other.variation).or_wider(chooser)
    either: Value = Unknown(variation)
    if isinstance(one, Union) and isinstance(other, Union):
        either = Union(max(one.widest, other.widest, key=lambda member: member.size), variation)
    elif isinstance(one, InPrivate) and isinstance(other, InPrivate) and one[:2] == other[:2]:
        either = one._replace(variation=one.variation.or_wider(other.variation))
    elif isinstance(one, InPrivate) and isinstance(other, InPrivate) and one.slot == other.slot:
        either = InPrivate(one.slot, _common_path(one.path, other.path), variation)
    return one if type(one) is type(either) and one == either else either


def _joined_numbers(one: Number, other: Number, chooser: Variation, loop: object) -> Number:
    """Keeps what the two have in common, so that `id + 64 * n` stays a multiple of 64 away from the id."""
    change = other.plus(one, -1)
    if not (stride := change.stride):
        return one
    variation = change.variation.or_wider(chooser)
    counter = next((symbol for symbol in one.terms if symbol.loop is loop), None) if loop else None
    if counter is None:
        return Number(one.constant, {**one.terms, Symbol(variation, loop, in_groups=change.in_groups): stride})
    in_groups = counter.in_groups and change.in_groups
    if (
        variation.scope <= counter.variation.scope
        and stride % one.terms[counter] == 0
        and in_groups == counter.in_groups
    ):
        return one
    terms = dict(one.terms)
    terms[Symbol(counter.variation.or_wider(variation), loop, in_groups=in_groups)] = gcd(stride, terms.pop(counter))
    return Number(one.constant, terms)


def _joined_records(one: Record, other: Record, chooser: Variation, loop: object) -> Record:
    rest = joined(one.rest, other.rest, chooser, loop)
    parts = {
        key: joined(one.parts.get(key, one.rest), other.parts.get(key, other.rest), chooser, loop)
        for key in one.parts | other.parts
    }
    same = rest is one.rest and all(part is one.parts.get(key, one.rest) for key, part in parts.items())
    return one if same else Record(parts, rest)


def _common_path(one: tuple[Key, ...], other: tuple[Key, ...]) -> tuple[Key, ...]:
    for depth, (key, other_key) in enumerate(zip(one, other, strict=False)):
        if key != other_key:
            return (*one[:depth], None)
    return min(one, other, key=len)
