"""The values of a run. Each stands for all the active work-items, which are called lanes, in their order.

An integer that is known is an `int` if the lanes agree on it, and else a list with an entry for each.
"""

from collections.abc import Hashable, Iterable, Mapping
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias, cast

from cl_lsp.analysis.proofs.witnesses import Overflow, UnsetRead

Lanes: TypeAlias = tuple[int, ...]  # positions in the work-group, ascending
Integers: TypeAlias = int | list[int]
Atom: TypeAlias = Any  # one lane's value: an int, (Unknown, lane), (Memory, offset), or None if there is none

# What an unknown value depends on. With none of these, the launch decides it, in a way that is not modelled.
INPUT = 1  # the contents of a buffer or an image, or a float argument
ATOMIC = 2  # the order in which work-items pass an atomic operation
ID = 4  # a work-item's id, in the run that assumes no launch
COUNTED = 8  # it is a place in a queue: who gets which is open, but `trial` holds exactly those that are given out
POSSIBLE = 16  # `trial` is a value that it has for some data, and not only a way to choose a branch
DEPENDENCIES = INPUT | ATOMIC | ID  # those that every function of the value has too

_FINGERPRINT_DEPTH = 48


class Memory:
    """An object that a pointer can point into."""

    __slots__ = ()


class Unknown:
    """A value that the launch does not tell. `trial` is what it comes to for the data that this run tries."""

    __slots__ = ("fingerprints", "lanes", "name", "operands", "origin", "overflow", "real", "trial", "unset", "varies")

    def __init__(self, name: Hashable, origin: int = 0, trial: Integers = 0) -> None:
        self.name, self.origin, self.trial = name, origin, trial
        self.operands: tuple[Any, ...] = ()
        self.lanes: Lanes = ()
        self.varies = False
        self.real: float | None = None  # a float that is known, and the same in all lanes
        self.fingerprints: dict[int, Hashable] | None = None  # by lane, once they have been asked for
        self.unset: dict[int, UnsetRead] | None = None  # by lane: the read of unwritten memory that it comes from
        self.overflow: dict[int, Overflow] | None = None  # by lane: the overflow that it comes from


class Past(NamedTuple):
    """A subscript beyond an array that is a member of a struct."""

    lane: int
    subscript: int
    length: int
    name: str


class Pointer(NamedTuple):
    memory: Any  # a PrivateMemory or a SharedMemory
    offset: Integers | Unknown
    past: Past | None = None


class Record(NamedTuple):
    """A struct, an array or a vector."""

    parts: Mapping[tuple[int, int], "Value"]  # by offset and size
    rest: "Value"  # 0, or something unknown


Value: TypeAlias = int | list[int] | Unknown | Pointer | Record

UNDEFINED = Unknown("undefined")


def derive(name: Hashable, operands: Iterable[Value], lanes: Lanes, trial: Integers = 0, origin: int = 0) -> Unknown:
    """Returns the unknown result of a function of the operands."""
    result = Unknown(name, origin, trial)
    result.operands, result.lanes = tuple(operands), lanes
    result.varies = type(trial) is list
    pending = list(result.operands)
    for operand in pending:
        if isinstance(operand, Unknown):
            result.origin |= operand.origin & DEPENDENCIES
            result.varies |= operand.varies
            if operand.unset:
                result.unset = {**operand.unset, **(result.unset or {})}
        elif isinstance(operand, list):
            result.varies = True
        elif isinstance(operand, Pointer):
            pending.append(operand.offset)
        elif isinstance(operand, Record):
            pending += (*operand.parts.values(), operand.rest)
    return result


def is_possible(value: Value) -> bool:
    return bool(value.origin & POSSIBLE) if isinstance(value, Unknown) else isinstance(value, (int, list))


def varies(value: Value) -> bool:
    if isinstance(value, Pointer):
        return varies(value.offset)
    return value.varies if isinstance(value, Unknown) else not isinstance(value, int)


def trial_of(value: Value) -> Integers:
    if isinstance(value, (int, list)):
        return value
    return value.trial if isinstance(value, Unknown) else 1


def compact(values: list[int]) -> Integers:
    return values[0] if values[0] == values[-1] and values.count(values[0]) == len(values) else values


def each(value: Integers, lanes: Lanes) -> list[int]:
    return value if isinstance(value, list) else [value] * len(lanes)


def to_atoms(value: Value, lanes: Lanes) -> Iterable[Atom]:
    """Splits a value by lane. A record is no longer known."""
    if isinstance(value, int):
        return repeat(value, len(lanes))
    if isinstance(value, list):
        return value
    if isinstance(value, Pointer):
        offsets = to_atoms(value.offset, lanes)
        return zip(repeat(value.memory), offsets)
    return zip(repeat(value if isinstance(value, Unknown) else derive("record", (value,), lanes)), lanes)


def from_atoms(atoms: list[Atom], lanes: Lanes) -> Value:
    """Puts a value together from one atom for each lane."""
    kinds = set(map(type, atoms))
    if kinds == {int}:
        return compact(atoms)
    sources = {atom[0] for atom in atoms if type(atom) is tuple}
    if kinds == {tuple} and len(sources) == 1:
        (source,) = sources
        if isinstance(source, Memory):
            offset = from_atoms([atom[1] for atom in atoms], lanes)
            assert not isinstance(offset, (Pointer, Record))
            return Pointer(source, offset)
        if not (source.varies or source.unset or source.overflow):
            assert isinstance(source, Unknown)
            return source
    return _mixed(atoms, [source for source in sources if isinstance(source, Unknown)], lanes, len(kinds) == 1)


def _mixed(atoms: list[Atom], sources: list[Unknown], lanes: Lanes, only_tuples: bool) -> Unknown:
    result = Unknown(_mixed)
    result.operands, result.lanes = tuple(atoms), lanes
    result.varies = atoms.count(atoms[0]) < len(atoms)
    shared = COUNTED | POSSIBLE if sources and None not in atoms else 0
    for source in sources:
        result.origin |= source.origin & DEPENDENCIES
        shared &= source.origin
    result.origin |= shared
    first = sources[0].trial if sources else None
    if only_tuples and isinstance(first, int) and all(source.trial == first for source in sources):
        result.trial = first
    else:
        trials = {source: dict(zip(source.lanes, each(source.trial, source.lanes), strict=True)) for source in sources}
        result.trial = compact([_trial(atom, trials) for atom in atoms])
    if any(source.unset or source.overflow for source in sources):
        result.unset, result.overflow = {}, {}
        for lane, atom in zip(lanes, atoms, strict=True):
            source, position = atom if type(atom) is tuple else (None, 0)
            if isinstance(source, Unknown) and source.unset and position in source.unset:
                result.unset[lane] = source.unset[position]
            if isinstance(source, Unknown) and source.overflow and position in source.overflow:
                result.overflow[lane] = source.overflow[position]
    return result


def _trial(atom: Atom, trials: dict[Unknown, dict[int, int]]) -> int:
    if type(atom) is not tuple:
        return atom or 0
    source, lane = atom
    if not isinstance(source, Unknown):
        return 1
    return source.trial if isinstance(source.trial, int) else trials[source][lane]


def merge(parts: list[tuple[Lanes, Value]], lanes: Lanes) -> Value:
    """Joins the values that several sets of lanes have come to."""
    values = [value for _, value in parts]
    if len(parts) == 1 and len(parts[0][0]) == len(lanes):
        return values[0]
    records = [value for value in values if isinstance(value, Record)]
    if (
        records
        and len(records) == len(values)
        and all(record.parts.keys() == records[0].parts.keys() for record in records)
    ):
        pairs = [(own, record) for (own, _), record in zip(parts, records, strict=True)]
        merged = {key: merge([(own, record.parts[key]) for own, record in pairs], lanes) for key in records[0].parts}
        return Record(merged, merge([(own, record.rest) for own, record in pairs], lanes))
    atoms: dict[int, Atom] = {}
    for own, value in parts:
        atoms.update(zip(own, to_atoms(value, own), strict=True))
    return from_atoms(list(map(atoms.get, lanes)), lanes)


def fingerprint(value: Value, lanes: Lanes, lane: int, depth: int = _FINGERPRINT_DEPTH) -> Hashable:
    """Returns something that is equal for two lanes' values if they are computed alike from the same things."""
    if isinstance(value, int):
        return value
    if isinstance(value, list):
        return value[lanes.index(lane)]
    if isinstance(value, Pointer):
        return value.memory.name, fingerprint(value.offset, lanes, lane, depth)
    if isinstance(value, Record):
        return tuple(fingerprint(part, lanes, lane, depth) for part in (*value.parts.values(), value.rest))
    if not value.varies:
        lane = value.lanes[0] if value.lanes else 0
    if value.fingerprints is None:
        value.fingerprints = {}
    if lane not in value.fingerprints:
        value.fingerprints[lane] = _computed(value, lane, depth - 1) if depth else (id(value), lane)
    return value.fingerprints[lane]


def _computed(value: Unknown, lane: int, depth: int) -> Hashable:
    if value.name is not _mixed:
        return hash((value.name, *[fingerprint(part, value.lanes, lane, depth) for part in value.operands]))
    atom = value.operands[value.lanes.index(lane)]
    if type(atom) is not tuple:
        return cast(int | None, atom)
    source, detail = atom
    return fingerprint(source, (), detail, depth) if isinstance(source, Unknown) else (source.name, hash(detail))
