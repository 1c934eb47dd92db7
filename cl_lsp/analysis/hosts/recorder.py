"""Collecting what a host does with kernels, in terms that are the same for every language."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce

from cl_lsp.analysis.hosts.assembly import assembled
from cl_lsp.analysis.hosts.flow import Flow, TooComplexError
from cl_lsp.analysis.hosts.records import Count, Given, Launch, Range, Records, Setting
from cl_lsp.analysis.hosts.slots import Shareable, Slots, Stored
from cl_lsp.analysis.hosts.values import (
    KernelChoice,
    KernelHandle,
    MemoryHandle,
    ProgramHandle,
    Site,
    Slot,
    Value,
    joined,
)
from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.host import (
    Host,
    HostValue,
    Passed,
    Text,
    Transfer,
)
from cl_lsp.base.lexer import IDENTIFIER

_MAX_PASSES = 5
TOO_COMPLEX = "it has too many paths to follow. Move its OpenCL calls into shorter functions"


def recorded(run: Callable[["Recorder"], None], shareable: Shareable) -> "Recorder | None":
    """Runs passes over a host until what they assume of its globals and fields holds. None if it is too complex."""
    earlier: Stored | None = None
    try:
        for number in range(_MAX_PASSES + 1):
            recorder = Recorder(Flow(Slots({} if number == _MAX_PASSES else earlier, shareable)))
            run(recorder)
            if recorder.flow.slots.settled:
                break
            earlier = recorder.flow.slots.stored
    except (TooComplexError, RecursionError):
        return None
    return recorder


def _without_amounts(given: Given) -> Given:
    """A number or an amount of memory that goes to one of several kernels may not be meant for all."""
    if isinstance(given.memory, MemoryHandle):
        return given._replace(value=replace(given.value, kind=given.memory.kind), memory=None)
    if given.value.number is not None:
        return given._replace(value=replace(given.value, number=None))
    is_amount = given.value.kind in (Passed.LOCAL, Passed.NULL) and given.value.size
    return given._replace(value=replace(given.value, size=None)) if is_amount else given


class Recorder:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self._records = Records()
        self.in_closure = False  # where an unknown kernel may be another function's local one
        self.in_companion = False
        self.lacks_kernels = False  # the host itself uses one that is not known

    def site(self, call: Span) -> Site:
        return (*self.flow.calls, call)

    @contextmanager
    def expecting_failure(self) -> Iterator[None]:
        """For a test that makes a mistake on purpose: nothing inside is recorded."""
        before, self.flow.is_dry_run = self.flow.is_dry_run, True
        yield
        self.flow.is_dry_run = before

    def program(self, call: Span, source: Text) -> ProgramHandle:
        program = ProgramHandle(self.site(call), source)
        self._records.programs += [] if self.flow.is_dry_run else [program]
        return program

    def build(self, program: Value, options: Text) -> None:
        if isinstance(program, ProgramHandle) and not self.flow.is_dry_run:
            self._records.options[program] = joined(self._records.options.get(program, options), options)

    def kernel(self, call: Span, program: Value, name: Value, *, presumed: bool = False) -> Value:
        if isinstance(name, Text) and name.choices:
            return reduce(joined, [self._create(call, program, one, presumed) for one in name.choices])
        is_name = isinstance(name, Text) and name.is_plain and name.value.isidentifier()
        return self._create(call, program, name, presumed) if is_name and isinstance(name, Text) else None

    def _create(self, call: Span, program: Value, name: Text, presumed: bool) -> Value:
        span = name.literals[0] if len(name.literals) == 1 else call
        known = program if isinstance(program, ProgramHandle) else None
        kernel = KernelHandle(self.site(call), name.value, span, known, presumed)
        self._records.kernels += [] if self.flow.is_dry_run else [kernel]
        if known:
            self._records.names_made[known.site] = self._records.siblings(kernel) | {kernel.name}
        self.flow.state.arguments[kernel] = {}
        self.flow.state.created |= {kernel}
        self.flow.lose(kernel if presumed else None)
        return kernel

    def kernel_under(self, key: str, span: Span, text: str) -> Value:
        """A table that is filled out of sight most likely has each kernel under its name, unless `text` says no."""
        entries = re.findall(rf"""["']{re.escape(key)}["']\s*(?:\]\s*=(?!=)|:)([^;\n]*)""", text)
        is_name = all(key in IDENTIFIER.findall(entry) for entry in entries)
        return self.kernel(span, None, Text(key, (span,)), presumed=True) if is_name else None

    def foreign_kernel(self, slot: Slot, name: str, span: Span) -> KernelHandle:
        """One that another file creates and keeps in `slot`."""
        kernel = KernelHandle((span,), name, span, None)
        self._records.kernels += [] if kernel in self._records.kernels else [kernel]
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
            state.arguments[kernel] = {
                **state.arguments.get(kernel, {}),
                position: frozenset({len(self._records.settings)}),
            }
        self._note(given.span, kernel)
        detached = kernel not in state.created
        self._records.settings.append(Setting(kernel, position, given, count, self.flow.is_dry_run, detached))

    def may_set_argument(self, kernel: KernelHandle, index: int) -> None:
        """Code that is not followed sets this one argument."""
        self._records.perhaps_set.setdefault(kernel, set()).add(index)

    def set_unseen_arguments(self) -> None:
        """Some kernel that this function can reach gets some argument."""
        self._records.has_stray_settings = True
        self.flow.untracked.update(self._records.kernels if self.in_closure else ())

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
        elif not self.flow.is_dry_run:
            self._note(span, kernel)
            self._records.counts.append(Count(kernel, span, count, exact))

    def launch(self, kernel: Value, span: Span, sizes: Range) -> None:
        if isinstance(kernel, KernelChoice):  # the sizes may be meant for only one of them
            self.flow.with_each(kernel, lambda one: self.launch(one, span, Range()))
        elif not self.flow.is_dry_run:
            known, state = kernel if isinstance(kernel, KernelHandle) else None, self.flow.state
            self._note(span, known)
            self.lacks_kernels |= known is None and not self.in_companion
            arguments = state.arguments.get(known, {}) if known else {}
            self._records.launches.append(Launch(known, span, sizes, arguments, known in state.created))

    def transfer(self, memory: Value, layout: Layout | None, sent_at: Span | None = None) -> None:
        """Host data of this type is copied to a memory object (at `sent_at`), or from it."""
        if self.flow.is_dry_run:
            return
        if isinstance(memory, MemoryHandle):
            self._records.contents.setdefault(memory, []).append(layout)
        if layout and layout.is_record and sent_at:
            self._records.transfers.append(Transfer(sent_at, layout))

    def host(self, empty: Host) -> Host:
        return assembled(empty, self._records, self.flow)

    def _note(self, span: Span, kernel: KernelHandle | None) -> None:
        if self.in_companion:
            self._records.in_companions.add((span, kernel))
        if self.flow.is_conditional and not self.flow.is_dry_run:
            self._records.conditional.add(span)
