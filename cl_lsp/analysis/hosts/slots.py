"""What a whole host stores in its globals and fields. One that only ever gets one value holds it everywhere."""

from collections.abc import Callable, Mapping
from functools import reduce

from cl_lsp.analysis.hosts.values import KernelChoice, KernelHandle, Place, Slot, Value, joined, kernels_in

THIS = "this"  # the root of the object that a method is entered with

Stored = Mapping[Place, Value]  # by slot, and the indexes that follow it
Shareable = Callable[[Slot, Value], bool]


class Slots:
    """For one pass. A C field is also kept by the variable that holds its object, since a wrapper class has many."""

    def __init__(self, earlier: Stored | None, shareable: Shareable) -> None:
        self.stored: dict[Place, Value] = {}
        self._earlier = self.stored if earlier is None else earlier
        self._shareable = shareable
        self._assumed: dict[tuple[Place, Place], list[Value]] = {}
        self._twins: set[tuple[KernelHandle, KernelHandle]] = set()  # that one slot holds at different times

    @property
    def settled(self) -> bool:
        """Whether what this pass took the slots to hold is what it found them to hold."""
        assumed = self._assumed.items()
        return all(self._value(self.stored, *parts) == value for parts, values in assumed for value in values)

    @property
    def confused(self) -> list[tuple[KernelHandle, KernelHandle]]:
        """Pairs of which the first was taken to be in a slot that may have held the second."""
        assumed = {kernel for values in self._assumed.values() for value in values for kernel in kernels_in(value)}
        return [twins for twins in self._twins if twins[0] in assumed]

    def assume(self, owner: Place, key: Place) -> Value:
        value = self._value(self._earlier, owner, key)
        values = self._assumed.setdefault((owner, key), [])
        values += [] if value in values else [value]
        return value

    def store(self, owner: Place, key: Place, value: Value, path: str) -> None:
        """`path` is the file whose code stores it."""
        self._add(key, value)
        if isinstance(slot := key[0], Slot) and slot.header:
            # Where the callers name the kernels, an object from elsewhere may hold any.
            is_generic = any(kernel.span.path != path for kernel in kernels_in(value))
            self._add(_within(None, key), None if is_generic else value)
            if outer := _outer_slot(owner):
                self._add(_within(outer, key), value)

    def _add(self, key: Place, value: Value) -> None:
        first = self.stored.setdefault(key, value)
        if first != value and isinstance(first, KernelHandle) and first.is_twin(value):
            self._twins.update((first, twin) for twin in kernels_in(value))
        elif first != value:
            self.stored[key] = _any_kernel([first, value])

    def _value(self, table: Stored, owner: Place, key: Place) -> Value:
        if not isinstance(slot := key[0], Slot):
            return None
        if slot.header and owner != (THIS,):
            own = _within(_outer_slot(owner), key)
            is_seen = own in table or (len(key) > 1 and any(other[0] == own[0] for other in table))
            key = own if is_seen else _within(None, key)
        value = table.get(key)
        if len(key) > 1 and (None in key or (key[0], None, *key[2:]) in table):  # any element may be meant
            value = _any_kernel([one for other, one in table.items() if other[0] == key[0] and len(other) > 1])
        return value if self._shareable(slot, value) else None


def at_last_slot(place: Place) -> tuple[Place, Place] | None:
    """What leads to the innermost global or field, and that with the indexes which follow it."""
    for position in range(len(place) - 1, -1, -1):
        if isinstance(place[position], Slot):
            return place[:position], place[position:]
    return None


def _outer_slot(owner: Place) -> Slot | None:
    return next((step for step in reversed(owner) if isinstance(step, Slot)), None)


def _within(outer: Slot | None, key: Place) -> Place:
    return ((outer, key[0]), *key[1:])


def _any_kernel(values: list[Value]) -> Value:
    are_kernels = values and all(isinstance(value, KernelHandle | KernelChoice) for value in values)
    return reduce(joined, values) if are_kernels else None
