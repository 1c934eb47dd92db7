"""Collecting what a host does with kernels, in terms that are the same for every language."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

from cl_lsp.analysis.frontend.host.flow import Arguments, Flow, TooComplexError
from cl_lsp.analysis.frontend.host.values import (
    KernelChoice,
    KernelHandle,
    MemoryHandle,
    Place,
    ProgramHandle,
    Site,
    Slot,
    Value,
    joined,
)
from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.host import (
    UNKNOWN_TEXT,
    ArgumentList,
    ArgumentSet,
    Build,
    Host,
    HostLaunch,
    HostValue,
    KernelObject,
    Passed,
    Shared,
    Sizes,
    Spelling,
    Text,
    Transfer,
)

_MAX_PASSES = 5


class Given(NamedTuple):
    """An argument, with the memory object whose contents may only be seen later."""

    value: HostValue
    span: Span
    memory: Value = None
    spelling: Spelling | None = None


class Range(NamedTuple):
    global_size: Sizes | None = None
    local_size: Sizes | None = None
    local_size_span: Span | None = None


@dataclass(frozen=True, slots=True)
class _Setting:
    kernel: KernelHandle
    index: int | None
    given: Given
    count: int | None
    rehearsed: bool
    detached: bool  # made on a path that did not create the kernel, so at an unknown time


class _Launch(NamedTuple):
    kernel: KernelHandle | None
    span: Span
    sizes: Range
    arguments: Arguments
    created: bool


def recorded(run: Callable[["Recorder"], None], shareable: Callable[[Slot, Value], bool]) -> "Recorder | None":
    """Runs passes over a host until what they assume of its globals and fields holds. None if it is too complex."""
    earlier: Mapping[Place, Value] | None = None
    try:
        for number in range(_MAX_PASSES + 1):
            recorder = Recorder(Flow({} if number == _MAX_PASSES else earlier, shareable))
            run(recorder)
            if recorder.flow.settled:
                break
            earlier = recorder.flow.stored
    except (TooComplexError, RecursionError):
        return None
    return recorder


def _without_amounts(given: Given) -> Given:
    """An amount of memory that goes to one of several kernels may not be meant for all."""
    if isinstance(given.memory, MemoryHandle):
        return given._replace(value=replace(given.value, kind=given.memory.kind), memory=None)
    is_amount = given.value.kind in (Passed.LOCAL, Passed.NULL) and given.value.size
    return given._replace(value=replace(given.value, size=None)) if is_amount else given


class Recorder:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self._options: dict[ProgramHandle, Value] = {}
        self._programs: list[ProgramHandle] = []
        self._kernels: list[KernelHandle] = []
        self._settings: list[_Setting] = []
        self._lists: list[tuple[KernelHandle, Span, int, bool]] = []
        self._launches: list[_Launch] = []
        self._transfers: list[Transfer] = []
        self._contents: dict[MemoryHandle, list[Layout | None]] = {}
        self._perhaps_set: dict[KernelHandle, set[int]] = {}
        self._names_made: dict[Site, frozenset[str]] = {}  # by program
        self._conditional: set[Span] = set()
        self._stray_settings = False
        self.in_closure = False  # where an unknown kernel may be another function's local one
        self.in_companion = False
        self._in_companions: set[tuple[Span, KernelHandle | None]] = set()
        self.lacks_kernels = False  # the host itself uses one that is not known

    def site(self, call: Span) -> Site:
        return (*self.flow.calls, call)

    @contextmanager
    def expecting_failure(self) -> Iterator[None]:
        """For a test that makes a mistake on purpose: nothing inside is recorded."""
        before, self.flow.rehearsing = self.flow.rehearsing, True
        yield
        self.flow.rehearsing = before

    def program(self, call: Span, source: Text) -> ProgramHandle:
        program = ProgramHandle(self.site(call), source)
        self._programs += [] if self.flow.rehearsing else [program]
        return program

    def build(self, program: Value, options: Text) -> None:
        if isinstance(program, ProgramHandle) and not self.flow.rehearsing:
            self._options[program] = joined(self._options.get(program, options), options)

    def kernel(self, call: Span, program: Value, name: Value, *, presumed: bool = False) -> Value:
        if isinstance(name, Text) and name.choices:
            return reduce(joined, [self._create(call, program, one, presumed) for one in name.choices])
        is_name = isinstance(name, Text) and name.is_plain and name.value.isidentifier()
        return self._create(call, program, name, presumed) if is_name and isinstance(name, Text) else None

    def _create(self, call: Span, program: Value, name: Text, presumed: bool) -> Value:
        span = name.literals[0] if len(name.literals) == 1 else call
        known = program if isinstance(program, ProgramHandle) else None
        kernel = KernelHandle(self.site(call), name.value, span, known, presumed)
        self._kernels += [] if self.flow.rehearsing else [kernel]
        if known:
            self._names_made[known.site] = self._siblings(kernel) | {kernel.name}
        self.flow.state.arguments[kernel] = {}
        self.flow.state.created |= {kernel}
        self.flow.lose(kernel if presumed else None)
        return kernel

    def foreign_kernel(self, slot: Slot, name: str, span: Span) -> KernelHandle:
        """One that another file creates and keeps in `slot`."""
        kernel = KernelHandle((span,), name, span, None)
        self._kernels += [] if kernel in self._kernels else [kernel]
        self.flow.published.add(kernel)
        self.flow.shared.add((kernel, slot))
        return kernel

    def set_argument(self, kernel: Value, index: Value, given: Given, count: int | None = None) -> None:
        if isinstance(kernel, KernelChoice):
            self.flow.with_each(kernel, lambda one: self.set_argument(one, index, _without_amounts(given), count))
            return
        if not isinstance(kernel, KernelHandle):
            self.lacks_kernels |= not self.in_companion
            self.set_unseen_arguments()
            return
        state, position = self.flow.state, index if type(index) is int else None
        if position is None:
            self.flow.lose(kernel)
        else:
            state.arguments[kernel] = {**state.arguments.get(kernel, {}), position: frozenset({len(self._settings)})}
        self._note(given.span, kernel)
        detached = kernel not in state.created
        self._settings.append(_Setting(kernel, position, given, count, self.flow.rehearsing, detached))

    def may_set_argument(self, kernel: KernelHandle, index: int) -> None:
        """Code that is not followed sets this one argument."""
        self._perhaps_set.setdefault(kernel, set()).add(index)

    def set_unseen_arguments(self) -> None:
        """Some kernel that this function can reach gets some argument."""
        self._stray_settings = True
        self.flow.untracked.update(self._kernels if self.in_closure else ())

    def set_arguments(self, kernel: Value, span: Span, arguments: list[Given] | None, *, exact: bool) -> None:
        """`arguments` is None where their number is not known."""
        if arguments is None or not isinstance(kernel, KernelHandle | KernelChoice):
            self.set_argument(kernel, None, Given(HostValue(), span))
            return
        self.count_arguments(kernel, span, len(arguments), exact=exact)
        for index, given in enumerate(arguments):
            self.set_argument(kernel, index, given, len(arguments))

    def count_arguments(self, kernel: KernelHandle | KernelChoice, span: Span, count: int, *, exact: bool) -> None:
        if isinstance(kernel, KernelChoice):
            self.flow.with_each(kernel, lambda one: self.count_arguments(one, span, count, exact=exact))
        elif not self.flow.rehearsing:
            self._note(span, kernel)
            self._lists.append((kernel, span, count, exact))

    def launch(self, kernel: Value, span: Span, sizes: Range) -> None:
        if isinstance(kernel, KernelChoice):  # the sizes may be meant for only one of them
            self.flow.with_each(kernel, lambda one: self.launch(one, span, Range()))
        elif not self.flow.rehearsing:
            known, state = kernel if isinstance(kernel, KernelHandle) else None, self.flow.state
            self._note(span, known)
            self.lacks_kernels |= known is None and not self.in_companion
            arguments = state.arguments.get(known, {}) if known else {}
            self._launches.append(_Launch(known, span, sizes, arguments, known in state.created))

    def transfer(self, memory: Value, layout: Layout | None, sent_at: Span | None = None) -> None:
        """Host data of this type is copied to a memory object (at `sent_at`), or from it."""
        if self.flow.rehearsing:
            return
        if isinstance(memory, MemoryHandle):
            self._contents.setdefault(memory, []).append(layout)
        if layout and layout.is_record and sent_at:
            self._transfers.append(Transfer(sent_at, layout))

    def host(self, empty: Host) -> Host:
        untracked = self.flow.untracked | (self.flow.published if self._stray_settings else set())
        for twins in self.flow.confused:  # either may be the one that was given an argument
            untracked.update(twins)
            if len({self._object(kernel).build for kernel in twins}) > 1:
                self._options.update({kernel.program: UNKNOWN_TEXT for kernel in twins if kernel.program})
        sets = [self._argument_set(setting) for setting in self._settings]
        is_own = partial(self._is_own, host=empty)
        theirs = {one.kernel for one in self._settings if not is_own(one.given.span, one.kernel)}
        real = [
            one
            for one, setting in zip(sets, self._settings, strict=True)
            if not setting.rehearsed and is_own(one.span, setting.kernel)
        ]
        lists = (
            ArgumentList(self._object(one), span, count, exact)
            for one, span, count, exact in self._lists
            if is_own(span, one)
        )
        launches = [self._launch(one, sets, untracked) for one in self._launches if is_own(one.span, one.kernel)]
        used = {one.kernel for one in real} | {one.kernel for one in launches}
        kernels = [
            one for one in map(self._object, self._kernels) if one in used or one.span.path not in empty.companions
        ]
        return replace(
            empty,
            builds=tuple(dict.fromkeys(map(self._build, self._programs))),
            kernels=tuple(dict.fromkeys(kernels)),
            sets=tuple(dict.fromkeys(real)),
            lists=tuple(dict.fromkeys(lists)),
            launches=tuple(dict.fromkeys(launches)),
            transfers=tuple(dict.fromkeys(one for one in self._transfers if one.span.path not in empty.companions)),
            untracked=frozenset(map(self._object, {*untracked, *theirs, *self._perhaps_set})),
            conditional=frozenset(self._conditional),
            shared=frozenset(Shared(self._object(one), slot.name, slot.header) for one, slot in self.flow.shared),
        )

    def _is_own(self, span: Span, kernel: KernelHandle | None, host: Host) -> bool:
        """What a companion does with its own kernels is told when that file is checked."""
        is_theirs = (span, kernel) in self._in_companions and (not kernel or kernel.span.path in host.companions)
        return span.path not in host.companions and not is_theirs

    def _note(self, span: Span, kernel: KernelHandle | None) -> None:
        if self.in_companion:
            self._in_companions.add((span, kernel))
        if self.flow.is_conditional and not self.flow.rehearsing:
            self._conditional.add(span)

    def _build(self, program: ProgramHandle) -> Build:
        options = self._options.get(program)
        return Build(program.source, options if isinstance(options, Text) else UNKNOWN_TEXT)

    def _object(self, kernel: KernelHandle) -> KernelObject:
        build = self._build(kernel.program) if kernel.program else Build()
        return KernelObject(kernel.name, kernel.span, build, kernel.presumed, self._siblings(kernel))

    def _siblings(self, kernel: KernelHandle) -> frozenset[str]:
        return self._names_made.get(kernel.program.site, frozenset()) if kernel.program else frozenset()

    def _argument_set(self, setting: _Setting) -> ArgumentSet:
        value, span, memory, spelling = setting.given
        if isinstance(memory, MemoryHandle):
            layouts = self._contents.get(memory, [None])
            agreed = len({layout and layout.name for layout in layouts}) == 1
            value = replace(value, kind=memory.kind, capacity=memory.capacity, layout=layouts[0] if agreed else None)
        return ArgumentSet(self._object(setting.kernel), setting.index, value, span, spelling, setting.count)

    def _launch(self, launch: _Launch, sets: list[ArgumentSet], untracked: set[KernelHandle]) -> HostLaunch:
        if launch.kernel is None:
            return HostLaunch(None, launch.span)
        numbers = set[int]().union(*launch.arguments.values())
        numbers.update(
            number
            for number, setting in enumerate(self._settings)
            if (setting.detached or not launch.created)
            and setting.index not in launch.arguments
            and setting.kernel == launch.kernel
        )
        return HostLaunch(
            self._object(launch.kernel),
            launch.span,
            *launch.sizes,
            tuple(dict.fromkeys(sets[number] for number in sorted(numbers))),
            complete=launch.kernel not in untracked,
            perhaps_set=frozenset(self._perhaps_set.get(launch.kernel, ())),
        )
