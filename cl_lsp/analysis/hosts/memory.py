"""Reading and writing a host's variables and objects, and noting where its kernels go."""

from collections.abc import Callable, Hashable, Iterator

from cl_lsp.analysis.hosts.heap import ANOTHER, Heap, Writer, lineage_at
from cl_lsp.analysis.hosts.state import State, is_shared, part_at, with_part
from cl_lsp.analysis.hosts.texts import is_option
from cl_lsp.analysis.hosts.values import (
    LENGTH,
    UNSET,
    Address,
    Choice,
    Handle,
    Items,
    KernelHandle,
    Members,
    Missing,
    Object,
    Place,
    ProgramHandle,
    Role,
    Slot,
    Symbol,
    Value,
    any_of,
    handles_only,
    is_telling,
    is_unknown,
    joined,
    kernels_in,
    options_of,
    parts_of,
)
from cl_lsp.analysis.model.host import HOLE, Text

Load = tuple[Place, str]  # with the file that it is read from


class Memory:
    """What a path has not written itself is taken from the heap."""

    def __init__(self) -> None:
        self.state = State()
        self.heap = Heap()
        self.constants: dict[Hashable, Value] = {}  # the globals that never change
        self.calls: list[Hashable] = []  # the function that the path has started in, and the calls since
        self.file = ""  # of that function
        self.entry: frozenset[Symbol] = frozenset()  # what leads to its callers
        self.touched: set[Hashable] = set()  # the roots that the current call has read or written
        self.loads: set[Load] = set()  # and what it has taken from the heap
        self.telling_writes = 0
        self.untracked: set[KernelHandle] = set()
        self.published: dict[KernelHandle, set[Place]] = {}  # the globals and fields that hold each kernel
        self.guesses: dict[KernelHandle, set[Symbol]] = {}  # what was disregarded to find it there
        self.is_parametric: Callable[[Place, KernelHandle], bool] = lambda _place, _kernel: False
        self.lasting: Callable[[Place, Value], Value] = lambda _place, value: value  # what other functions may rely on
        self._loaded: dict[Load, tuple[int, Value]] = {}  # each with its slot's version
        self._outdated: dict[Load, list[Value]] = {}
        self._settled: dict[Load, set[Value]] = {}  # at the end of the last pass that changed each
        self._escaped: set[Hashable] = set()
        self._pointers: dict[Hashable, set[Place]] = {}  # the globals and fields that lead to each object

    def end_pass(self) -> set[Load]:
        """Returns the loads that would now give something else."""
        stale = set()
        for load in list(self._loaded):
            final = self._load(*load)
            if earlier := self._outdated.get(load):
                essence = _essence(final)
                # Code that clears a place before it fills it does so in every pass.
                if essence != self._settled.get(load) and any(_essence(value) != essence for value in earlier):
                    stale.add(load)
                self._settled[load] = essence
        self._outdated.clear()
        self.heap.passes += 1
        return stale

    def held(self, place: Place) -> Value:
        """Returns what this path has put at a place."""
        root = place[0]
        if type(root) is Choice:
            return any_of(None if target is None else self.held(target) for target in _targets(place))
        self.touched.add(root)
        value = self.state.values.get(root)
        if value is None:
            value = self.constants.get(root)
        return part_at(value, place[1:]) if len(place) > 1 else value

    def read(self, place: Place) -> Value:
        if type(place[0]) is Choice:
            return any_of(self.read(target) if target else self._load_anywhere(place) for target in _targets(place))
        value = self.held(place)
        if value is None or value is UNSET:
            value = self._load(place, self.file) if _has_slot(place) else self._load_element(place)
        elif type(value) is Members and LENGTH not in value.parts and is_shared(place[0]) and _has_slot(place):
            value = _overlaid(self._load(place, self.file), value)
        if value is None or type(value) is Missing:
            # A table that is out of sight has each kernel under the number or pointer that was handed out for it.
            return next((step for step in place if type(step) is KernelHandle), value)
        return value

    def write(self, place: Place, value: Value) -> None:
        if type(place[0]) is Choice:
            for target in _targets(place):
                if target is None:
                    self.lose(value)
                else:
                    self._publish(target, value)
                    self.put(target, joined(self.held(target), value) if self.held(target) is not None else None)
            return
        if len(place) > 1 or type(place[0]) is Slot:
            self.telling_writes += (
                isinstance(value, Text | Handle) and not isinstance(value, Address) and is_telling(value)
            )
        if len(place) > 1 or type(place[0]) is Slot or type(value) is Members:
            self._publish(place, value)
        self.put(place, value)

    def put(self, place: Place, value: Value) -> None:
        """Changes what this path knows, and tells no other function."""
        root, values = place[0], self.state.values
        self.touched.add(root)
        if len(place) > 1:
            values[root] = with_part(values.get(root), place[1:], value)
        elif value is None and type(root) is not Slot:  # most variables are unknown, and each one costs at a join
            values.pop(root, None)
        else:
            values[root] = value

    def blur(self, place: Place) -> None:
        """Code that is not followed may change the numbers and options here."""
        for target in filter(None, _targets(place)):
            target = target[: target.index(None)] if None in target else target
            if (value := self.held(target)) is not None and target[0] not in self.constants:
                self.put(target, handles_only(value))

    def expose(self, place: Place) -> None:
        """Code that is not followed may change what is here, and set the arguments of the kernels in it."""
        value = self.held(place)
        self.lose(Address(place))
        if isinstance(value, Members):
            self.blur(place)
        elif value is not None:
            self.write(place, None)
        for part in parts_of(value):
            if isinstance(part, Address):
                self.blur(part.place)

    def lose(self, value: Value) -> None:
        """Notes that kernels have gone where they cannot be followed. A field is safe from code that cannot name it."""
        if isinstance(value, KernelHandle):
            self.untracked.add(value)
        elif isinstance(value, Address):
            self._escaped.add(value.place[0])
            place = value.place[:-1] if len(value.place) > 1 and value.place[-1] == 0 else value.place
            self.untracked.update(_outside_fields(self.read(place)))
        elif isinstance(value, Choice | Members | Items):
            for part in parts_of(value):
                if isinstance(part, Handle):
                    self.lose(part)

    def exposure(self, kernel: KernelHandle) -> set[Slot]:
        """Returns the globals and fields through which other functions can reach a kernel."""
        found: set[Slot] = set()
        pending, seen = list(self.published.get(kernel, ())), set()
        for place in pending:  # it grows
            root = place[0]
            is_pointed_to = type(root) is not Object and root in self._pointers
            if type(root) is Slot or root in self._escaped or is_pointed_to or (type(root) is Object and root.is_any):
                found.add(next(step for step in place if type(step) is Slot))
            if root not in seen:
                seen.add(root)
                pending += self._pointers.get(root, ())
        return found

    def _load_anywhere(self, place: Place) -> Value:
        """Returns a field of an object that may be another than those in a choice of pointers."""
        if not _has_slot(place):
            return None
        lineage = next((lineage_at(target[: 1 - len(place)]) for target in _targets(place) if target), frozenset[str]())
        return self._load((Object(None, lineage, is_any=True), 0, *place[1:]), self.file)

    def _through_pointers(self, place: Place) -> list[Place]:
        """Returns how the globals and fields that point to an allocated array name one of its elements."""
        pointers = self._pointers.get(place[0], ()) if type(place[0]) is Object and len(place) == 2 else ()
        return [(*pointer, place[1]) for pointer in pointers]

    def _load_element(self, place: Place) -> Value:
        found = (self._load(element, self.file) for element in self._through_pointers(place))
        return next(filter(kernels_in, found), None)

    def _load(self, place: Place, file: str) -> Value:
        load = place, file
        self.loads.add(load)
        last = place[-1] if type(place[-1]) is Slot else next(step for step in reversed(place) if type(step) is Slot)
        version, kept = self.heap.versions.get(last, 0), self._loaded.get(load)
        if kept and kept[0] == version:
            return kept[1]
        value, skipped = self.heap.load(place, file) if version else (UNSET, 0)
        if value is UNSET:
            value = Missing(_symbols(place), is_unfilled=True)
        elif isinstance(value, Choice) and ANOTHER in value.options:
            value = Choice(value.options - {ANOTHER} | {Missing(_symbols(place), is_unfilled=True)})
        for kernel in kernels_in(value) if skipped > 1 else ():
            self.guesses.setdefault(kernel, set()).update(_symbols(place[:skipped]))
        if kept:
            self._outdated.setdefault(load, []).append(kept[1])
        self._loaded[load] = version, value
        return value

    def _publish(self, place: Place, value: Value) -> None:
        if isinstance(value, Members):
            for step, part in value.parts.items():
                self._publish((*place, step), part)
        elif not _has_slot(place):
            if type(place[0]) is Object and place[0].is_any:  # an unseen caller's variable
                self.lose(value)
            for element in self._through_pointers(place) if type(value) is KernelHandle else ():
                self._publish(element, value)
        elif place[-1] != LENGTH and (lasting := self.lasting(place, value)) is not UNSET:
            kernels = kernels_in(value)
            for kernel in kernels:
                self.published.setdefault(kernel, set()).add(place)
            for option in options_of(value):
                if isinstance(option, Address):
                    self._pointers.setdefault(option.place[0], set()).add(place)
            is_parametric = any(self.is_parametric(place, kernel) for kernel in kernels)
            self.heap.store(place, lasting, Writer(self.file, tuple(self.calls)), is_parametric=is_parametric)


def _has_slot(place: Place) -> bool:
    return Slot in map(type, place)


def _symbols(place: Place) -> frozenset[Symbol]:
    return frozenset(Symbol(Role.STORES, step.name, step.header) for step in place if type(step) is Slot)


def _targets(place: Place) -> Iterator[Place | None]:
    """Yields the places that one stands for, if it starts with a choice of pointers. None is an unknown one."""
    if not isinstance(place[0], Choice):
        yield place
        return
    for option in place[0].options:
        yield (*option.place, *place[1:]) if isinstance(option, Address) else None


def _overlaid(stored: Value, held: Value) -> Value:
    if not (isinstance(stored, Members) and isinstance(held, Members)):
        return stored if is_unknown(held) and not is_unknown(stored) else held
    return Members(
        {**stored.parts, **{key: _overlaid(stored.parts.get(key), part) for key, part in held.parts.items()}}
    )


def _outside_fields(value: Value) -> Iterator[KernelHandle]:
    if isinstance(value, Members):
        for key, part in value.parts.items():
            if type(key) is not Slot:
                yield from _outside_fields(part)
    else:
        yield from kernels_in(value)


def _essence(value: Value) -> set[Value]:
    """Returns the parts of a value that are worth another pass."""
    if isinstance(value, Choice) and not any(
        isinstance(option, KernelHandle | ProgramHandle | Text) for option in value.options
    ):
        return set()
    found: set[Value] = set()
    is_single = not (is_unknown(value) or isinstance(value, Members | Choice | Items))
    for part in parts_of(value):
        if isinstance(part, KernelHandle):
            found.add((part.name, part.site[-1]))
        elif isinstance(part, Text):
            found.update([part.value.strip(HOLE)] if handles_only(part) or (part.is_plain and is_option(part)) else ())
        elif isinstance(part, ProgramHandle) or (part is value and is_single):
            found.add(part)
    is_open = isinstance(value, Choice) and any(map(is_unknown, value.options))
    return found | {None} if is_open else found
