"""Collecting what a host does with kernels, in terms that are the same for every language."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from cl_lsp.analysis.frontend.host.flow import Arguments, Flow, TooComplexError
from cl_lsp.analysis.frontend.host.values import (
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


def recorded(empty: Host, run: Callable[["Recorder"], None], shareable: Callable[[Slot, Value], bool]) -> Host:
    """Runs passes over a host until what they assume of its globals and fields holds."""
    earlier: Mapping[Place, Value] | None = None
    try:
        for number in range(_MAX_PASSES + 1):
            recorder = Recorder(Flow({} if number == _MAX_PASSES else earlier, shareable))
            run(recorder)
            if recorder.flow.settled:
                break
            earlier = recorder.flow.stored
    except (TooComplexError, RecursionError):
        return empty
    return recorder.host(empty)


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

    def kernel(self, call: Span, program: Value, name: Value, *, presumed: bool = False) -> KernelHandle | None:
        if not isinstance(name, Text) or not name.is_plain or not name.value.isidentifier():
            return None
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
        self.flow.published.setdefault(kernel, set()).add(slot)
        return kernel

    def set_argument(self, kernel: Value, index: Value, given: Given, count: int | None = None) -> None:
        if not isinstance(kernel, KernelHandle):
            self.set_unseen_arguments()
            return
        state, position = self.flow.state, index if type(index) is int else None
        if position is None:
            self.flow.lose(kernel)
        else:
            state.arguments[kernel] = {**state.arguments.get(kernel, {}), position: frozenset({len(self._settings)})}
        self._note_condition(given.span)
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
        if arguments is None or not isinstance(kernel, KernelHandle):
            self.set_argument(kernel, None, Given(HostValue(), span))
            return
        self.count_arguments(kernel, span, len(arguments), exact=exact)
        for index, given in enumerate(arguments):
            self.set_argument(kernel, index, given, len(arguments))

    def count_arguments(self, kernel: KernelHandle, span: Span, count: int, *, exact: bool) -> None:
        self._note_condition(span)
        self._lists += [] if self.flow.rehearsing else [(kernel, span, count, exact)]

    def launch(self, kernel: Value, span: Span, sizes: Range) -> None:
        if not self.flow.rehearsing:
            self._note_condition(span)
            known, state = kernel if isinstance(kernel, KernelHandle) else None, self.flow.state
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
        untracked = self.flow.untracked | (set(self.flow.published) if self._stray_settings else set())
        for twins in self.flow.confused:  # either may be the one that was given an argument
            untracked.update(twins)
            if len({self._object(kernel).build for kernel in twins}) > 1:
                self._options.update({kernel.program: UNKNOWN_TEXT for kernel in twins if kernel.program})
        slots = [(kernel, slot) for kernel, slots in self.flow.published.items() for slot in slots]
        sets = [self._argument_set(setting) for setting in self._settings]
        real = [one for one, setting in zip(sets, self._settings, strict=True) if not setting.rehearsed]
        lists = (ArgumentList(self._object(kernel), span, count, exact) for kernel, span, count, exact in self._lists)
        return replace(
            empty,
            builds=tuple(dict.fromkeys(map(self._build, self._programs))),
            kernels=tuple(dict.fromkeys(map(self._object, self._kernels))),
            sets=tuple(dict.fromkeys(real)),
            lists=tuple(dict.fromkeys(lists)),
            launches=tuple(dict.fromkeys(self._launch(launch, sets, untracked) for launch in self._launches)),
            transfers=tuple(dict.fromkeys(self._transfers)),
            untracked=frozenset(map(self._object, {*untracked, *self._perhaps_set})),
            conditional=frozenset(self._conditional),
            shared=frozenset(
                Shared(self._object(one), slot.name, slot.header) for one, slot in slots if not slot.private
            ),
        )

    def _note_condition(self, span: Span) -> None:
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
