"""Putting a `Host` together from the records of a pass."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from cl_lsp.analysis.hosts.flow import Flow
from cl_lsp.analysis.hosts.records import Launch, Records, Setting
from cl_lsp.analysis.hosts.values import KernelHandle, MemoryHandle, ProgramHandle
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import (
    UNKNOWN_TEXT,
    ArgumentList,
    ArgumentSet,
    Build,
    Host,
    HostLaunch,
    KernelObject,
    Shared,
    Text,
)

_Item = TypeVar("_Item")


def assembled(empty: Host, records: Records, flow: Flow) -> Host:
    untracked = flow.untracked | (flow.published if records.has_stray_settings else set())
    for twins in flow.slots.confused:  # either may be the one that was given an argument
        untracked.update(twins)
        if len({_object(records, kernel).build for kernel in twins}) > 1:
            records.options.update({kernel.program: UNKNOWN_TEXT for kernel in twins if kernel.program})
    is_own, object_of = partial(_is_own, records, empty), partial(_object, records)
    every_set = [_argument_set(records, setting) for setting in records.settings]
    pairs = zip(every_set, records.settings, strict=True)
    sets = [one for one, setting in pairs if not setting.is_dry_run and is_own(one.span, setting.kernel)]
    counts = [one for one in records.counts if is_own(one.span, one.kernel)]
    launches = [_launch(records, one, every_set, untracked) for one in records.launches if is_own(one.span, one.kernel)]
    used = {one.kernel for one in sets} | {one.kernel for one in launches}
    set_in_companions = {one.kernel for one in records.settings if not is_own(one.given.span, one.kernel)}
    return replace(
        empty,
        builds=_distinct(_build(records, program) for program in records.programs),
        kernels=_distinct(
            one for one in map(object_of, records.kernels) if one in used or one.span.path not in empty.companions
        ),
        sets=_distinct(sets),
        lists=_distinct(ArgumentList(object_of(one.kernel), one.span, one.arguments, one.exact) for one in counts),
        launches=_distinct(launches),
        transfers=_distinct(one for one in records.transfers if one.span.path not in empty.companions),
        untracked=frozenset(map(object_of, {*untracked, *set_in_companions, *records.perhaps_set})),
        conditional=frozenset(records.conditional),
        shared=frozenset(Shared(object_of(kernel), slot.name, slot.header) for kernel, slot in flow.shared),
    )


def _distinct(items: Iterable[_Item]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))


def _is_own(records: Records, host: Host, span: Span, kernel: KernelHandle | None) -> bool:
    """What a companion does with its own kernels is told when that file is checked."""
    is_theirs = (span, kernel) in records.in_companions and (not kernel or kernel.span.path in host.companions)
    return span.path not in host.companions and not is_theirs


def _build(records: Records, program: ProgramHandle) -> Build:
    options = records.options.get(program)
    return Build(program.source, options if isinstance(options, Text) else UNKNOWN_TEXT)


def _object(records: Records, kernel: KernelHandle) -> KernelObject:
    build = _build(records, kernel.program) if kernel.program else Build()
    return KernelObject(kernel.name, kernel.span, build, kernel.presumed, records.siblings(kernel))


def _argument_set(records: Records, setting: Setting) -> ArgumentSet:
    value, span, memory, spelling = setting.given
    if isinstance(memory, MemoryHandle):
        layouts = records.contents.get(memory, [None])
        agreed = len({layout and layout.name for layout in layouts}) == 1
        value = replace(value, kind=memory.kind, capacity=memory.capacity, layout=layouts[0] if agreed else None)
        value = replace(value, access=memory.access, made=memory.site[-1])
    return ArgumentSet(_object(records, setting.kernel), setting.index, value, span, spelling, setting.count)


def _launch(records: Records, launch: Launch, sets: list[ArgumentSet], untracked: set[KernelHandle]) -> HostLaunch:
    if launch.kernel is None:
        return HostLaunch(None, launch.span)
    numbers = set[int]().union(*launch.arguments.values())
    numbers.update(
        number
        for number, setting in enumerate(records.settings)
        if (setting.detached or not launch.created)
        and setting.index not in launch.arguments
        and setting.kernel == launch.kernel
    )
    return HostLaunch(
        _object(records, launch.kernel),
        launch.span,
        *launch.sizes,
        tuple(dict.fromkeys(sets[number] for number in sorted(numbers))),
        complete=launch.kernel not in untracked,
        perhaps_set=frozenset(records.perhaps_set.get(launch.kernel, ())),
    )
