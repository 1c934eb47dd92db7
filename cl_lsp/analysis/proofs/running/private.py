"""The memory that each work-item has for itself: its variables, and the program's constants."""

from collections.abc import Callable

from cl_lsp.analysis import ir
from cl_lsp.analysis.proofs.running.arithmetic import wrap
from cl_lsp.analysis.proofs.running.values import (
    DEPENDENCIES,
    POSSIBLE,
    UNDEFINED,
    Atom,
    Lanes,
    Memory,
    Record,
    Unknown,
    Value,
    derive,
    from_atoms,
    to_atoms,
    trial_of,
    varies,
)

HAS_PARTS = (ir.Sort.VECTOR, ir.Sort.ARRAY, ir.Sort.RECORD)


class Supplied(Unknown):
    """A struct from the host. Each of its members is bound to a value when it is first read."""

    __slots__ = ("start", "supply")

    def __init__(self, name: str, supply: Callable[[int, ir.Type], Value], start: int = 0) -> None:
        super().__init__((name, start))
        self.supply, self.start = supply, start


class Cell:
    """One scalar in every lane. It keeps its value for the lanes that last used it, which mostly use it next."""

    __slots__ = ("_atoms", "_is_saved", "_lanes", "_value")

    def __init__(self, lanes: Lanes, value: Value) -> None:
        self._lanes, self._value = lanes, value
        self._atoms: dict[int, Atom] | None = None
        self._is_saved = False

    def read(self, lanes: Lanes) -> Value:
        if lanes is not self._lanes and (self._atoms is not None or varies(self._value)):
            atoms = self._saved()
            self._lanes, self._value = lanes, from_atoms(list(map(atoms.get, lanes)), lanes)
        return self._value

    def write(self, lanes: Lanes, value: Value) -> None:
        if lanes is not self._lanes:
            self._saved()
        self._lanes, self._value, self._is_saved = lanes, value, False

    def _saved(self) -> dict[int, Atom]:
        if self._atoms is None:
            self._atoms = {}
        if not self._is_saved:
            self._atoms.update(zip(self._lanes, to_atoms(self._value, self._lanes), strict=True))
            self._is_saved = True
        return self._atoms


class PrivateMemory(Memory):
    """One variable. Where a part has a cell of its own, that holds over any wider cell around it."""

    __slots__ = ("_sizes", "lanes", "name", "origin", "parts", "variable", "whole")

    def __init__(self, variable: ir.Variable, lanes: Lanes, value: Value = UNDEFINED) -> None:
        self.variable, self.name, self.lanes = variable, variable.name, lanes
        self.parts: dict[tuple[int, int], Cell] = {}  # by offset and size
        self.origin = 0  # of all that has been stored in its parts
        self._sizes: set[int] = set()
        self.whole = Cell(lanes, value.rest if isinstance(value, Record) else value)
        if isinstance(value, Record):
            self._store_parts(0, value, lanes)

    def load(self, offset: int, type_: ir.Type, lanes: Lanes) -> Value:
        key = (offset, type_.size)
        inner = self._overlapping(offset, type_.size)
        if key in self.parts and not inner:
            value = self.parts[key].read(lanes)
        else:
            value = self._background(offset, type_, lanes)
        if not inner:
            return wrap(value, type_) if type_.sort is ir.Sort.INTEGER and isinstance(value, (int, list)) else value
        parts = {(start - offset, size): self.parts[start, size].read(lanes) for start, size in inner}
        if type_.sort in HAS_PARTS and all(0 <= start <= type_.size - size for start, size in parts):
            return Record(parts, value)
        return derive("bytes", (value, *parts.values()), lanes)

    def store(self, offset: int, size: int, value: Value, lanes: Lanes) -> None:
        if isinstance(value, Record):
            self.store(offset, size, value.rest, lanes)
            self._store_parts(offset, value, lanes)
            return
        is_whole = not offset and size >= self.variable.type.size
        if is_whole and lanes is self.lanes:
            self.reset(value)
            return
        for start, length in self._overlapping(offset, size):
            is_inside = offset <= start and start + length <= offset + size
            held = (
                _part(value, start - offset, _bytes(length), lanes) if is_inside else derive("bytes", (value,), lanes)
            )
            self.parts[start, length].write(lanes, held)
        if isinstance(value, Unknown):
            self.origin |= value.origin & DEPENDENCIES
        if is_whole:
            self.whole.write(lanes, value)
        elif (offset, size) in self.parts:
            self.parts[offset, size].write(lanes, value)
        else:
            before = value if lanes is self.lanes else self._background(offset, _bytes(size), self.lanes)
            cell = self.parts[offset, size] = Cell(self.lanes, before)
            cell.write(lanes, value)
            self._sizes.add(size)

    def reset(self, value: Value) -> None:
        """Gives the whole variable one value in all its lanes."""
        self.parts, self._sizes, self.whole = {}, set(), Cell(self.lanes, value)

    def forget(self, origin: int, trial: int) -> None:
        """Takes it that anything may have been written. The kernel's own object is constant."""
        whole = self.whole.read(self.lanes)
        if self.parts or not isinstance(whole, Supplied):
            self.origin |= (origin | (whole.origin if isinstance(whole, Unknown) else 0)) & DEPENDENCIES
            self.reset(Unknown(("forgotten", self.name), self.origin, trial))

    def _store_parts(self, offset: int, record: Record, lanes: Lanes) -> None:
        for (start, size), part in sorted(record.parts.items(), key=lambda entry: -entry[0][1]):
            self.store(offset + start, size, part, lanes)

    def _overlapping(self, offset: int, size: int) -> list[tuple[int, int]]:
        """The cells that share bytes with a range, without holding all of it."""
        if not self._sizes or (len(self._sizes) == 1 and size in self._sizes and size < self.variable.type.size):
            return []
        end = offset + size
        return [
            (start, length)
            for start, length in self.parts
            if start < end and offset < start + length and not (start <= offset and end <= start + length)
        ]

    def _background(self, offset: int, type_: ir.Type, lanes: Lanes) -> Value:
        """What the narrowest cell around a range holds there."""
        around = [key for key in self.parts if key[0] <= offset and offset + type_.size <= key[0] + key[1]]
        start, size = min(around, key=lambda key: key[1], default=(0, self.variable.type.size))
        value = (self.parts[start, size] if around else self.whole).read(lanes)
        is_same = (start, size) == (offset, type_.size) and not isinstance(value, Supplied)
        return value if is_same else _part(value, offset - start, type_, lanes)


def part_of(value: Value, offset: int, type_: ir.Type, lanes: Lanes) -> Value:
    """Returns a member of a struct's value, or a lane of a vector's."""
    if not isinstance(value, Record):
        return _part(value, offset, type_, lanes)
    if (offset, type_.size) in value.parts:
        return value.parts[offset, type_.size]
    is_touched = any(start < offset + type_.size and offset < start + size for start, size in value.parts)
    return derive(("part", offset), (value,), lanes) if is_touched else _part(value.rest, offset, type_, lanes)


def _part(value: Value, offset: int, type_: ir.Type, lanes: Lanes) -> Value:
    if isinstance(value, Supplied) and type_.sort is not ir.Sort.OTHER:
        if type_.sort in HAS_PARTS:
            return Supplied(str(value.name), value.supply, value.start + offset)
        return value.supply(value.start + offset, type_)
    if isinstance(value, int) and not value:
        return 0
    is_loaded = isinstance(value, Unknown) and isinstance(value.trial, int) and value.origin & POSSIBLE
    return derive(("part", offset), (value,), lanes, trial_of(value), POSSIBLE if is_loaded else 0)


def _bytes(size: int) -> ir.Type:
    return ir.Type(ir.Sort.OTHER, size)
