"""Following a host's control flow: what its variables hold, and which arguments are set, at each point."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from cl_lsp.analysis.hosts.slots import Slots, at_last_slot
from cl_lsp.analysis.hosts.values import (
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
    """One pass over a host."""

    def __init__(self, slots: Slots) -> None:
        self.slots = slots
        self.path = ""  # of the function that is being followed
        self.state = State()
        self.calls: list[Span] = []
        self.is_dry_run = False  # only finding out what a loop changes
        self.is_conditional = False
        self.untracked: set[KernelHandle] = set()
        self.published: set[KernelHandle] = set()  # in a global or a field
        self.shared: set[tuple[KernelHandle, Slot]] = set()  # where other files can reach them
        self.local_objects: set[Hashable] = set()  # whose fields only those can reach who are given them
        self._written: set[Place] = set()
        self._aliased: set[Place] = set()
        self._steps = 0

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
        if value is None and (parts := at_last_slot(place)):
            value = self.slots.assume(*parts)
            self.lose(value if None in parts[1] else None)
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

    def open_up(self, root: Hashable) -> None:
        """Other files can now reach a local object's fields."""
        if root in self.local_objects:
            self.local_objects.remove(root)
            self._publish((root,), self.held((root,)))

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
        if type(condition) is int and not self.is_dry_run:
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
        if not self.is_dry_run:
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
        self.state, self._written, self.is_dry_run = before.copy(), set(), True
        self.either(body, lambda: None)
        after, written = self.state, self._written
        self.state, self._written, self.is_dry_run = before, outer, False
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
        elif not is_empty(value) and place[-1] != LENGTH and (parts := at_last_slot(place)):
            self.slots.store(*parts, value, self.path)
            if isinstance(slot := parts[1][0], Slot):
                self._share(parts[0], slot, value)

    def _share(self, owner: Place, slot: Slot, value: Value) -> None:
        is_local = owner and owner[0] in self.local_objects and all(isinstance(step, Slot) for step in owner[1:])
        self.published.update(kernels_in(value))
        self.shared.update((kernel, slot) for kernel in kernels_in(value) if not is_local and not slot.private)
        if isinstance(value, Address) and not is_local:
            self.open_up(value.place[0])


def _with_part(whole: Value, steps: Place, value: Value) -> Value:
    if not steps:
        return value
    step = steps[0]
    if isinstance(whole, Items) and type(step) is int and 0 <= step < len(whole.values):
        changed = _with_part(whole.values[step], steps[1:], value)
        return Items((*whole.values[:step], changed, *whole.values[step + 1 :]), whole.mutable)
    parts = whole.parts if isinstance(whole, Members) else {}
    return Members({**parts, step: _with_part(parts.get(step), steps[1:], value)})
