"""Putting a `Host` together from the records of a pass."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, reduce
from typing import TypeVar

from cl_lsp.analysis.hosts.passes import Outcome
from cl_lsp.analysis.hosts.records import LaunchRecord, Setting
from cl_lsp.analysis.hosts.state import NOT_SET
from cl_lsp.analysis.hosts.texts import common_text
from cl_lsp.analysis.hosts.values import KernelHandle, MemoryHandle, ProgramHandle, options_of
from cl_lsp.analysis.model.host import (
    HOLE,
    UNKNOWN_TEXT,
    ArgumentList,
    ArgumentSet,
    Build,
    Host,
    HostLaunch,
    KernelObject,
    Text,
)

_Item = TypeVar("_Item")

Users = Callable[[KernelHandle], Iterable[str]]  # the other files that can reach a kernel


def assembled(empty: Host, outcome: Outcome, users: Users = lambda _kernel: ()) -> Host:
    return _Assembly(outcome).host(empty, users)


class _Assembly:
    def __init__(self, outcome: Outcome) -> None:
        self._records, self._flow = outcome.recorder.records, outcome.recorder.flow
        self._gap, self._is_own = outcome.gap, outcome.recorder.is_own
        self._families: dict[KernelHandle, set[KernelHandle]] = {}  # kernels that one place holds at different times
        for pair in self._flow.heap.twins.items():
            family = self._family(pair[0]) | self._family(pair[1])
            self._families.update(dict.fromkeys(family, family))
        self._settings: dict[KernelHandle, list[int]] = {}
        for number, setting in self._records.settings.items():
            self._settings.setdefault(setting.kernel, []).append(number)
        self._names: dict[ProgramHandle, set[tuple[str, bool]]] = {}  # each with whether it is optional
        for kernel in self._records.kernels:
            for program in self._programs(kernel) if kernel.name else ():
                self._names.setdefault(program, set()).add((kernel.name, kernel in self._records.optional_kernels))
        self._object = cache(self._kernel_object)
        self._set = cache(self._argument_set)

    def host(self, empty: Host, users: Users) -> Host:
        records = self._records
        settings = {number: setting for number, setting in records.settings.items() if setting.kernel.name}
        own = [number for number, setting in settings.items() if self._is_judged(setting)]
        launches = [launch for launch in records.launches.values() if self._is_own(launch.span)]
        counts = [count for count in records.counts if self._is_own(count.span)]
        used = {settings[number].kernel for number in own} | {launch.kernel for launch in launches}
        kernels = [kernel for kernel in records.kernels if kernel in used or self._is_created_here(kernel)]
        kernels += used.difference(kernels)
        elsewhere = self._used_elsewhere(kernels, users)
        known = {settings[number].given.span for number in own} | {launch.span for launch in launches}
        unknown = sorted(span for span in records.unknown_launches - known if self._is_own(span))
        return replace(
            empty,
            builds=_distinct(self._build([program]) for program in records.sources),
            kernels=_distinct(map(self._object, kernels)),
            sets=_distinct(map(self._set, own)),
            lists=_distinct(ArgumentList(self._object(each.kernel), *each[1:]) for each in counts),
            launches=_distinct(each for launch in launches for each in self._launches(launch))
            + tuple(HostLaunch(None, span) for span in unknown),
            transfers=tuple(transfer for transfer in records.transfers if self._is_own(transfer.span)),
            untracked=frozenset(self._object(kernel) for kernel in kernels if not self._is_set_only_here(kernel)),
            conditional=frozenset(records.conditional),
            unknown_sets=tuple(sorted(span for span in records.unknown_settings - known if self._is_own(span))),
            users={kernel: tuple(sorted(paths)) for kernel, paths in elsewhere.items() if paths},
            gap=self._gap,
        )

    def _is_judged(self, setting: Setting) -> bool:
        return not setting.is_muted and self._is_own(setting.given.span)

    def _is_created_here(self, kernel: KernelHandle) -> bool:
        """A name that only looked like a kernel's counts once something is done with it."""
        is_real = not kernel.presumed or self._records.kernels[kernel] is not None
        return bool(kernel.name) and is_real and self._is_own(kernel.span)

    def _used_elsewhere(self, kernels: list[KernelHandle], users: Users) -> dict[KernelObject, set[str]]:
        found: dict[KernelObject, set[str]] = {self._object(kernel): set() for kernel in kernels}
        for kernel in kernels:
            found[self._object(kernel)].update(path for twin in self._family(kernel) for path in users(twin))
        events = [(setting.kernel, setting.given.span) for setting in self._records.settings.values()]
        for kernel, span in events + [(launch.kernel, launch.span) for launch in self._records.launches.values()]:
            if not self._is_own(span) and self._object(kernel) in found:
                found[self._object(kernel)].add(span.path)
        return found

    def _family(self, kernel: KernelHandle) -> set[KernelHandle]:
        return self._families.get(kernel) or {kernel}

    def _is_tracked(self, kernel: KernelHandle) -> bool:
        return not self._gap and self._flow.untracked.isdisjoint(self._family(kernel))

    def _is_set_only_here(self, kernel: KernelHandle) -> bool:
        settings = (self._records.settings[number] for number in self._settings.get(kernel, ()))
        is_all_seen = self._is_tracked(kernel) and kernel not in self._records.perhaps_set
        return is_all_seen and all(self._is_judged(setting) for setting in settings)

    def _programs(self, kernel: KernelHandle) -> list[ProgramHandle]:
        options = options_of(self._records.kernels.get(kernel))
        return [program for program in options if isinstance(program, ProgramHandle)]

    def _build(self, programs: list[ProgramHandle]) -> Build:
        """A program from a binary is taken for a cache of the one from source."""
        sources = self._records.sources
        programs = [program for program in programs if sources.get(program, UNKNOWN_TEXT).value != HOLE] or programs
        builds = sorted(
            {(sources.get(each, UNKNOWN_TEXT), self._options(each)) for each in programs},
            key=lambda build: (build[0].value, build[0].files, build[0].literals, build[1].value),
        )
        if not builds:
            return Build()
        return Build(*(reduce(common_text, texts) for texts in zip(*builds, strict=True)))

    def _options(self, program: ProgramHandle) -> Text:
        built = self._records.options.get(program)
        return reduce(common_text, built.values()) if built else UNKNOWN_TEXT

    def _kernel_object(self, kernel: KernelHandle) -> KernelObject:
        programs = [program for twin in self._family(kernel) for program in self._programs(twin)]
        # The condition for an optional kernel may also choose the program's source.
        named = (each for program in programs for each in self._names.get(program, ()))
        is_optional = kernel in self._records.optional_kernels
        siblings = frozenset(name for name, is_other_optional in named if is_optional or not is_other_optional)
        return KernelObject(kernel.name, kernel.span, self._build(programs), kernel.presumed, siblings)

    def _argument_set(self, number: int) -> ArgumentSet:
        setting = self._records.settings[number]
        value, span, memory, spelling = setting.given
        memories = [option for option in options_of(memory) if isinstance(option, MemoryHandle)]
        if memories and len(memories) == len([*options_of(memory)]) and len({each.kind for each in memories}) == 1:
            layouts = [layout for each in memories for layout in self._records.contents.get(each, {0: None}).values()]
            agreed = len({layout and layout.name for layout in layouts}) == 1
            value = replace(value, kind=memories[0].kind, layout=layouts[0] if agreed else None)
        if isinstance(memory, MemoryHandle):
            value = replace(value, capacity=memory.capacity, access=memory.access, made=memory.span)
        return ArgumentSet(self._object(setting.kernel), setting.position, value, span, spelling, setting.out_of)

    def _launches(self, launch: LaunchRecord) -> Iterator[HostLaunch]:
        records, family = self._records, self._family(launch.kernel)
        numbers = set[int]().union(*launch.arguments.values()) - NOT_SET
        on_own_path = launch.arguments if launch.follows_creation else {}  # else an earlier call may have set any
        partly_set = frozenset(index for index, among in on_own_path.items() if among > NOT_SET)
        for number in (number for twin in family for number in self._settings.get(twin, ())):
            setting = records.settings[number]
            if (setting.is_detached or not launch.follows_creation) and setting.position not in launch.arguments:
                numbers.add(number)
        for shape in launch.shapes:
            yield HostLaunch(
                self._object(launch.kernel),
                launch.span,
                *shape,
                tuple(dict.fromkeys(map(self._set, sorted(numbers)))),
                complete=self._is_tracked(launch.kernel),
                perhaps_set=frozenset[int]().union(*(records.perhaps_set.get(twin, ()) for twin in family)),
                partly_set=partly_set,
            )


def _distinct(items: Iterable[_Item]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))
