"""All that a program ever stores in its globals and fields, whenever that happens.

A function that is followed from its start finds its kernels here. Fields are told apart by the path that leads to them,
so two objects of one wrapper class keep their own kernels.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from cl_lsp.analysis.hosts.values import (
    LENGTH,
    UNSET,
    KernelHandle,
    Lineage,
    Members,
    Missing,
    Object,
    Place,
    Slot,
    Value,
    any_of,
    joined,
    kernels_in,
    options_of,
)

ANOTHER = Missing()  # what an object may hold that is made out of sight


class Writer(NamedTuple):
    """Who stores a value. What it has stored in an earlier pass is replaced."""

    file: str  # of the function that its path has started in
    calls: Hashable


class _Cell:
    __slots__ = ("by_file", "is_parametric", "parts", "place", "stores")

    def __init__(self, place: Place) -> None:
        self.place = place
        self.stores: dict[Writer, tuple[int, Value]] = {}  # each with its pass
        self.by_file: dict[str, Value] = {}
        self.parts: dict[Hashable, _Cell] = {}
        self.is_parametric = False  # the code that fills it is told by its callers what to put there


class Heap:
    def __init__(self) -> None:
        self.passes = 0
        self.versions: dict[Slot, int] = {}  # counts the changes at or below each slot
        self.twins: dict[KernelHandle, KernelHandle] = {}  # each kernel that an earlier one stands in for
        self._top = _Cell(())
        self._by_slot: dict[Slot, list[_Cell]] = {}

    def store(self, place: Place, value: Value, writer: Writer, *, is_parametric: bool) -> None:
        cell = self._top
        for step in _normal(place):
            if step not in cell.parts:
                cell.parts[step] = _Cell((*cell.place, step))
                if type(step) is Slot and cell is not self._top:
                    self._by_slot.setdefault(step, []).append(cell.parts[step])
            cell = cell.parts[step]
        cell.is_parametric |= is_parametric
        made, own = cell.stores.get(writer, (self.passes, UNSET))
        now = self._with(own if made == self.passes else UNSET, value)
        is_known = writer in cell.stores and (now is own or now == own)
        cell.stores[writer] = self.passes, now
        if is_known:
            return
        before = cell.by_file.get(writer.file, UNSET)
        if made == self.passes or self._with(now, own) == now:
            after = self._with(before, value)
        else:  # what it stored in the last pass no longer holds
            after = UNSET
            for kept in {id(kept): kept for by, (_, kept) in cell.stores.items() if by.file == writer.file}.values():
                after = self._with(after, kept)
        if after is not before and after != before:
            cell.by_file[writer.file] = after
            for slot in (step for step in place if type(step) is Slot):
                self.versions[slot] = self.versions.get(slot, 0) + 1

    def _with(self, earlier: Value, value: Value) -> Value:
        if earlier is value:
            return earlier
        for option in options_of(value):
            twin = None
            if isinstance(option, KernelHandle):
                twin = next((kernel for kernel in kernels_in(earlier) if kernel.is_twin(option)), None)
            if twin is None:
                earlier = _either([earlier, option])
            elif isinstance(option, KernelHandle) and twin is not option:
                self.twins[option] = twin
        return earlier

    def load(self, place: Place, file: str) -> tuple[Value, int]:
        """Returns what may be at a place, and how many of its first steps had to be disregarded to find anything."""
        place = _normal(place)
        exact = _descend([self._top], place)
        is_any = type(place[0]) is Object and place[0].is_any
        if not is_any and (value := _contents(exact, file)) is not UNSET:
            return value, 0
        for position, slot in enumerate(place):
            if position and type(slot) is Slot:
                owner = place[:position]
                fields = [cell for cell in self._by_slot.get(slot, ()) if _may_be_same(owner, cell.place[:-1])]
                cells = _descend(fields, place[position + 1 :])
                if (value := _contents(cells, file)) is not UNSET:
                    is_open = not exact and any(_is_one_of_many(owner, cell, place[position + 1 :]) for cell in cells)
                    return joined(value, ANOTHER) if is_open else value, position
        return _contents(exact, file), 0


def _normal(place: Place) -> Place:
    root = place[0]
    return (Object(None, root.lineage, True), *place[1:]) if type(root) is Object and root.is_any else place


def _descend(cells: list[_Cell], steps: Place) -> list[_Cell]:
    for step in steps:
        cells = [part for cell in cells for part in _parts_at(cell, step)]
    return cells


def _parts_at(cell: _Cell, step: Hashable) -> Iterator[_Cell]:
    if step is None:
        yield from (part for key, part in cell.parts.items() if type(key) is not Slot and key != LENGTH)
    elif step in cell.parts:
        yield cell.parts[step]
    elif type(step) is int and None in cell.parts:
        yield cell.parts[None]


def _contents(cells: list[_Cell], file: str) -> Value:
    """A file that fills a place itself is taken to use what it has put there."""
    values = [cell.by_file[file] for cell in cells if file in cell.by_file]
    value = _either(values or [stored for cell in cells for stored in cell.by_file.values()])
    keys = {key: None for cell in cells for key in cell.parts}
    if keys and (value is UNSET or value is None or isinstance(value, Missing)):
        return Members({key: _contents([cell.parts[key] for cell in cells if key in cell.parts], file) for key in keys})
    return value


def _either(values: list[Value]) -> Value:
    """A copy of a place that nothing has filled yet adds nothing."""
    filled = [value for value in values if value is not UNSET and not is_unfilled(value)]
    return any_of(filled or values)


def is_unfilled(value: Value) -> bool:
    """Whether a value was read from a global or a field that nothing stores to."""
    return type(value) is Missing and value.is_unfilled


def lineage_at(place: Place) -> Lineage:
    """Returns the class of the object at a place, as far as the place itself shows it."""
    for step in reversed(place):
        if (lineage := getattr(step, "lineage", None)) is not None:
            found: Lineage = lineage
            return found
    return frozenset()


def _may_be_same(read: Place, written: Place) -> bool:
    """Whether two places may be one object. Two different members never are."""
    if type(read[-1]) is Slot and type(written[-1]) is Slot:
        return read[-1] == written[-1]
    ours, theirs = lineage_at(read), lineage_at(written)
    is_view = type(written[0]) is Object and written[0].is_any
    return not theirs or ours <= theirs or (is_view and theirs <= ours)


def _is_one_of_many(owner: Place, cell: _Cell, rest: Place) -> bool:
    """Whether the owner is of a wrapper class, whose other objects may hold other kernels. A subclass has its own."""
    return cell.is_parametric and len(lineage_at(owner)) <= 1 and not any(type(step) is Slot for step in rest)
