"""Following a host's control flow: what its variables hold, and which arguments are set, at each point."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce

from cl_lsp.analysis.frontend.host.values import (
    EMPTY,
    LENGTH,
    Address,
    Items,
    KernelChoice,
    KernelHandle,
    Members,
    Place,
    Slot,
    SomeKernel,
    Value,
    handles_only,
    is_empty,
    joined,
    kernels_in,
    parts_of,
)
from cl_lsp.analysis.model import Span

MAX_STEPS = 400_000
MAX_CALL_DEPTH = 24
MAX_UNROLLED = 32

Arguments = Mapping[int, frozenset[int]]  # by index: the numbers of the settings that may be in force


class TooComplexError(Exception):
    pass


@dataclass(slots=True)
class State:
    values: dict[Hashable, Value] = field(default_factory=dict)
    arguments: dict[KernelHandle, Arguments] = field(default_factory=dict)
    created: frozenset[KernelHandle] = frozenset()  # on this path, so that all their arguments were set on it too
    reachable: bool = True

    def copy(self) -> "State":
        return State(dict(self.values), dict(self.arguments), self.created, self.reachable)


class Flow:
    """One pass over a host. A slot to which the whole file gives only one value holds that value everywhere."""

    def __init__(self, earlier: Mapping[Place, Value] | None, shareable: Callable[[Slot, Value], bool]) -> None:
        self.state = State()
        self.calls: list[Span] = []
        self.rehearsing = False  # only finding out what a loop changes
        self.is_conditional = False
        self.stored: dict[Place, Value] = {}
        self.untracked: set[KernelHandle] = set()
        self.published: set[KernelHandle] = set()  # in a global or a field
        self.shared: set[tuple[KernelHandle, Slot]] = set()  # where other files can reach them
        self.local_objects: set[Hashable] = set()  # whose fields only those can reach who are given them
        self._twins: set[tuple[KernelHandle, KernelHandle]] = set()  # that one slot holds at different times
        self._earlier = self.stored if earlier is None else earlier
        self._shareable = shareable
        self._assumed: list[tuple[Place, Value]] = []
        self._written: set[Place] = set()
        self._aliased: set[Place] = set()
        self._steps = 0

    @property
    def settled(self) -> bool:
        """Whether what this pass took the slots to hold is what it found them to hold."""
        return all(self._shared(self.stored, key) == value for key, value in self._assumed)

    @property
    def confused(self) -> list[tuple[KernelHandle, KernelHandle]]:
        """Pairs of which the first was taken to be in a slot that may have held the second."""
        assumed = {kernel for _, value in self._assumed for kernel in kernels_in(value)}
        return [twins for twins in self._twins if twins[0] in assumed]

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooComplexError

    def read(self, place: Place) -> Value:
        value = self.held(place)
        whole = value or self.state.values.get(place[0])
        value = None if isinstance(whole, SomeKernel) else value
        if None in place:
            self.lose(self.held(place[: place.index(None)]))
        if value is None and (key := _slot_key(place)):
            value = self._shared(self._earlier, key)
            self._assumed.append((key, value))
        if isinstance(whole, SomeKernel) and whole.kernels != set(kernels_in(value)):
            self.lose(whole)
        return value

    def held(self, place: Place) -> Value:
        value = self.state.values.get(place[0])
        for step in place[1:]:
            if isinstance(value, Items) and type(step) is int and -len(value.values) <= step < len(value.values):
                value = value.values[step]
            else:
                value = value.parts.get(step) if isinstance(value, Members) else None
        return None if type(value) is int and (place in self._aliased or place[:-1] in self._aliased) else value

    def write(self, place: Place, value: Value) -> None:
        self._publish(place, value)
        if None in place:
            self.lose(value)
            place, value = place[: place.index(None)], None
            self.lose(self.held(place))
        self._put(place, value)

    def expose(self, place: Place) -> None:
        """Code that is not followed can change what is here, though it will hardly swap a struct's handles."""
        place = place[: place.index(None)] if None in place else place
        value = self.held(place)
        self.lose(value)
        if isinstance(value, Members):
            self.blur(place)
        else:
            self.write(place, None)
        for part in parts_of(value):
            if isinstance(part, Address):
                self.blur(part.place)

    def blur(self, place: Place) -> None:
        if None not in place and (value := self.held(place)) is not None:
            self._put(place, handles_only(value))

    def lose(self, value: Value) -> None:
        """Kernels have gone where their arguments cannot be followed."""
        targets = [self.held(part.place) for part in parts_of(value) if isinstance(part, Address)]
        self.untracked.update(kernel for one in (value, *targets) for kernel in kernels_in(one))

    def forget_aliases(self, value: Value) -> None:
        """A list is about to change, also under its other names."""
        is_list = isinstance(value, Items) and value.mutable
        for root in [root for root, held in self.state.values.items() if is_list and held is value]:
            self.write((root,), None)

    def either(self, *arms: Callable[[], Value]) -> Value:
        before, ends, values = self.state, [], []
        for arm in arms:
            self.state = before.copy()
            value = arm()
            ends.append(self.state)
            values += [value] if self.state.reachable else []
        self.land(ends[:-1])
        return self.any_of(values)

    def choose(self, condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        if type(condition) is int and not self.rehearsing:
            return then() if condition else otherwise()
        with self.undecided():
            return self.either(then, otherwise)

    def with_each(self, choice: KernelChoice, use: Callable[[KernelHandle], Value]) -> None:
        with self.undecided():
            self.either(*(partial(use, kernel) for kernel in sorted(choice.kernels, key=lambda one: one.site)))

    @contextmanager
    def undecided(self) -> Iterator[None]:
        """For code under a condition whose value is not known."""
        outer, self.is_conditional = self.is_conditional, True
        yield
        self.is_conditional = outer

    def any_of(self, values: list[Value]) -> Value:
        result = values[0] if values else None
        for value in values[1:]:
            result = self._join(result, value)
        if isinstance(result, SomeKernel):
            self.lose(result)
            return None
        return result

    def repeat(self, body: Callable[[], object]) -> None:
        """Runs a loop's body any number of times: once to see what it changes, then with all that unknown."""
        if not self.rehearsing:
            self._forget_changes(body)
        self.either(body, lambda: None)

    def leave(self, target: list[State]) -> None:
        """Jumps to the point that will `land` with `target`."""
        target.append(self.state)
        self.state = self.state.copy()
        self.state.reachable = False

    def land(self, arrivals: Iterable[State]) -> None:
        for other in arrivals:
            if other.reachable:
                self.state = self._merge(self.state, other) if self.state.reachable else other.copy()

    @contextmanager
    def inside(self, call: Span) -> Iterator[None]:
        self.calls.append(call)
        try:
            yield
        finally:
            self.calls.pop()

    def _forget_changes(self, body: Callable[[], object]) -> None:
        before, outer = self.state, self._written
        self.state, self._written, self.rehearsing = before.copy(), set(), True
        self.either(body, lambda: None)
        after, written = self.state, self._written
        self.state, self._written, self.rehearsing = before, outer, False
        for place in sorted(written, key=len, reverse=True):
            old = self.held(place)
            self.state = after
            new = self.held(place)
            self.state = before
            kept = handles_only(old) if handles_only(old) == handles_only(new) else None
            self._put(place, kept if kept or old is None else self._join(old, None))
        before.arguments = after.arguments

    def _merge(self, first: State, second: State) -> State:
        values = dict(first.values)
        for root in first.values.keys() | second.values.keys():
            absent = None if isinstance(root, Slot) else EMPTY
            one, other = first.values.get(root, absent), second.values.get(root, absent)
            values[root] = one if one is other else self._join(one, other)
        arguments = {**second.arguments, **first.arguments}
        for kernel in first.arguments.keys() & second.arguments.keys():
            ours, theirs = first.arguments[kernel], second.arguments[kernel]
            if ours is not theirs:
                nothing: frozenset[int] = frozenset()
                arguments[kernel] = {i: ours.get(i, nothing) | theirs.get(i, nothing) for i in {*ours, *theirs}}
        in_one = (first.created ^ second.created) - self.published
        return State(values, arguments, (first.created & second.created) | in_one)

    def _join(self, first: Value, second: Value) -> Value:
        value = joined(first, second)
        kept = kernels_in(value)
        parts = (*parts_of(first), *parts_of(second))
        for address in (part for part in parts if isinstance(part, Address) and not isinstance(value, Address)):
            if EMPTY not in (first, second) and address not in parts_of(value):  # a write through it will not be seen
                self.lose(address)
                self._aliased.add(address.place[:-1] if type(address.place[-1]) is int else address.place)
        dropped = {part for part in parts if isinstance(part, KernelHandle) and part not in kept}
        if dropped and value is None:
            return SomeKernel(frozenset(dropped))
        self.untracked.update(dropped - self.published)
        return value

    def _put(self, place: Place, value: Value) -> None:
        self._written.add(place)
        self.state.values[place[0]] = _with_part(self.state.values.get(place[0]), place[1:], value)

    def _publish(self, place: Place, value: Value) -> None:
        if isinstance(value, Members):
            for step, part in value.parts.items():
                self._publish((*place, step), part)
        elif not is_empty(value) and place[-1] != LENGTH and (key := _slot_key(place)):
            first = self.stored.setdefault(key, value)
            if first != value and isinstance(first, KernelHandle) and first.is_twin(value):
                self._twins.update((first, twin) for twin in kernels_in(value))
            elif first != value:
                self.stored[key] = _any_kernel([first, value])
            if isinstance(slot := key[0], Slot):
                self._share(place[: -len(key)], slot, value)

    def _share(self, owner: Place, slot: Slot, value: Value) -> None:
        is_local = owner and owner[0] in self.local_objects and all(isinstance(step, Slot) for step in owner[1:])
        self.published.update(kernels_in(value))
        self.shared.update((kernel, slot) for kernel in kernels_in(value) if not is_local and not slot.private)
        if isinstance(value, Address) and not is_local and (root := value.place[0]) in self.local_objects:
            self.local_objects.remove(root)
            self._publish((root,), self.held((root,)))

    def _shared(self, table: Mapping[Place, Value], key: Place) -> Value:
        value = table.get(key)
        if len(key) > 1 and (None in key or (key[0], None, *key[2:]) in table):  # any element may be meant
            value = _any_kernel([one for other, one in table.items() if other[0] == key[0] and len(other) > 1])
            self.lose(value)
        return value if isinstance(key[0], Slot) and self._shareable(key[0], value) else None


def _any_kernel(values: list[Value]) -> Value:
    are_kernels = values and all(isinstance(value, KernelHandle | KernelChoice) for value in values)
    return reduce(joined, values) if are_kernels else None


def _slot_key(place: Place) -> Place | None:
    """The innermost global or field, with the indexes that follow it."""
    for position in range(len(place) - 1, -1, -1):
        if isinstance(place[position], Slot):
            return place[position:]
    return None


def _with_part(whole: Value, steps: Place, value: Value) -> Value:
    if not steps:
        return value
    step = steps[0]
    if isinstance(whole, Items) and type(step) is int and 0 <= step < len(whole.values):
        changed = _with_part(whole.values[step], steps[1:], value)
        return Items((*whole.values[:step], changed, *whole.values[step + 1 :]), whole.mutable)
    parts = whole.parts if isinstance(whole, Members) else {}
    return Members({**parts, step: _with_part(parts.get(step), steps[1:], value)})
