"""Collecting what a host does with kernels, in terms that are the same for every language."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from cl_lsp.analysis.hosts.flow import Flow
from cl_lsp.analysis.hosts.heap import is_unfilled
from cl_lsp.analysis.hosts.records import Count, Given, LaunchRecord, LaunchShape, Records, Setting
from cl_lsp.analysis.hosts.summaries import Summaries
from cl_lsp.analysis.hosts.texts import is_name
from cl_lsp.analysis.hosts.values import (
    Choice,
    KernelHandle,
    MemoryHandle,
    Missing,
    ProgramHandle,
    Symbol,
    Value,
    any_of,
    is_null,
    kernels_in,
    options_of,
)
from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.host import HostValue, Passed, Text, Transfer
from cl_lsp.analysis.model.kernel import BufferAccess

_Handle = TypeVar("_Handle", KernelHandle, ProgramHandle)


class Recorder:
    def __init__(self, flow: Flow, is_kernel: Callable[[str], bool]) -> None:
        self.flow, self.summaries, self.records = flow, Summaries(flow), Records()
        self.is_kernel = is_kernel  # whether the workspace defines one of that name
        self.is_own: Callable[[Span], bool] = lambda _span: True  # whether the host that is checked answers for it
        self.known: set[Hashable] = set()  # all that it has been told, without the calls that led there
        self._handles: dict[Hashable, Value] = {}  # so that a call makes the same one in each pass
        self._is_muted = False

    @property
    def needed(self) -> set[Symbol]:
        """What would tell which kernel, or which argument, the host means."""
        return set[Symbol]().union(*(needs for needs, _ in self.records.wanted.values()))

    @property
    def wished(self) -> set[Symbol]:
        """What would tell more of its builds, buffers and sizes."""
        return set[Symbol]().union(*(wishes for _, wishes in self.records.wanted.values()))

    @contextmanager
    def muted(self) -> Iterator[None]:
        """For a test that makes a mistake on purpose: nothing inside is judged."""
        before, self._is_muted = self._is_muted, True
        self.summaries.report_at(0)
        yield
        self._is_muted = before

    def program(self, call: Hashable, source: Text, *causes: Value) -> ProgramHandle:
        """`causes` are the values that the source was taken from."""
        site = self.flow.site(call)
        program = self._made(site, ProgramHandle(site))
        self.records.sources[program] = source
        self.known.add((source.value, source.files))
        self.records.wishes[program] = self._symbols(*causes)
        return program

    def build(self, call: Hashable, program: Value, options: Text, *causes: Value) -> None:
        for built in options_of(program):
            if isinstance(built, ProgramHandle):
                self.records.options.setdefault(built, {})[(*self.flow.calls, call)] = options
                self.known.add(options.value)
                self.records.wishes.setdefault(built, set()).update(self._symbols(*causes))

    def kernel(self, call: Hashable, span: Span, program: Value, name: Value, *, presumed: bool = False) -> Value:
        """Returns the kernel that a call creates; a choice, if `name` is one."""
        return any_of(self._create(call, span, program, option, presumed) for option in _ordered(name))

    def _create(self, call: Hashable, span: Span, program: Value, name: Value, presumed: bool) -> KernelHandle:
        if isinstance(name, KernelHandle):  # the name was looked up by what a registry handed out for it
            return name
        known = name.value if isinstance(name, Text) and is_name(name) else ""
        if isinstance(name, Text) and known and len(name.literals) == 1:
            span = name.literals[0]
        site = self.flow.site(call)
        kernel = self._made((site, known, span, presumed), KernelHandle(site, known, span, presumed))
        self.records.kernels[kernel] = program
        if self.flow.is_conditional:
            self.records.optional_kernels.add(kernel)
        self.records.needs[kernel] = self._symbols(name)
        self.flow.news.append(known)
        self.known.add((known, span))
        self.flow.state.arguments[kernel] = {}
        self.flow.state.created |= {kernel}
        return kernel

    def named_kernel(
        self, call: Hashable, name: Text, span: Span, program: Value = None, *, is_followed: bool = False
    ) -> Value:
        """Returns what code out of reach gives for a name, if the workspace has such a kernel: most likely that."""
        if not (is_name(name) and self.is_kernel(name.value)):
            return None
        kernel = self.kernel(call, span, program, name, presumed=True)
        if not is_followed:
            self.flow.lose(kernel)
        return kernel

    def from_cache(self, result: Value, made: list[KernelHandle]) -> Value:
        """A function that is given a name, and returns a kernel of that name or something else, keeps a cache."""
        if len(made) == len([*options_of(result)]) and len({kernel.name for kernel in made}) > 1:
            return result
        first, *others = (
            sorted(made, key=list(self.records.kernels).index)
            if all(each in self.records.kernels for each in made)
            else made
        )
        self.flow.heap.twins.update(dict.fromkeys(others, first))
        self.flow.state.created -= set(made)
        return first

    def memory(
        self,
        call: Hashable,
        span: Span,
        kind: Passed,
        capacity: int | None = None,
        access: BufferAccess = BufferAccess.READ_WRITE,
    ) -> MemoryHandle:
        self.summaries.made += 1
        return MemoryHandle(self.flow.site(call), span, kind, capacity, access)

    def set_argument(self, call: Hashable, kernel: Value, index: Value, given: Given, count: int | None = None) -> None:
        position = index if type(index) is int else None
        self._want(call, given.span, kernel, index, (given.memory,))
        is_known = _is_known(kernel)
        if not is_known and not self._is_muted:
            self.records.unknown_settings.add(given.span)
        is_choice = isinstance(kernel, Choice)
        given = _without_amounts(given) if is_choice else given
        self._note_condition(given.span, kernel)
        records, state, is_muted = self.records, self.flow.state, self._is_muted or not is_known
        for each in kernels_in(kernel):
            number = records.numbers.setdefault((*self.flow.calls, call, each, position), len(records.numbers))
            records.settings[number] = Setting(each, position, given, count, each not in state.created, is_muted)
            self.known.add((given.span, each.name, position, given.value.kind, given.value.size))
            if position is None:
                self.flow.lose(each)
                continue
            earlier = state.arguments.get(each, {})
            kept = earlier.get(position, ()) if is_choice else ()
            state.arguments[each] = {**earlier, position: frozenset({number, *kept})}
            self.summaries.settings.append((each, position, number))
            self.flow.news.append((each.name, position))

    def may_set_argument(self, kernel: Value, index: int) -> None:
        """Notes that code which is not followed sets this one argument."""
        for possible in kernels_in(kernel):
            self.records.perhaps_set.setdefault(possible, set()).add(index)

    def set_arguments(
        self, call: Hashable, kernel: Value, span: Span, arguments: list[Given] | None, *, exact: bool
    ) -> None:
        """Records a call that passes all arguments. `arguments` is None where their number is not known."""
        if arguments is None:
            self.set_argument(call, kernel, None, Given(HostValue(), span))
            return
        self.count_arguments(kernel, span, len(arguments), exact=exact)
        for index, given in enumerate(arguments):
            self.set_argument(call, kernel, index, given, len(arguments))

    def count_arguments(self, kernel: Value, span: Span, count: int, *, exact: bool) -> None:
        if _is_known(kernel) and not self._is_muted:
            self.records.counts.update(dict.fromkeys(Count(each, span, count, exact) for each in kernels_in(kernel)))
            self._note_condition(span, kernel)

    def launch(
        self, call: Hashable, kernel: Value, span: Span, *shapes: LaunchShape, sizes: tuple[Value, ...] = ()
    ) -> None:
        """Records a launch with one of `shapes`, whose local sizes come from the values in `sizes`."""
        if self._is_muted:
            return
        self._want(call, span, kernel, None, sizes)
        if not _is_known(kernel):
            self.records.unknown_launches.add(span)
            return
        state = self.flow.state
        for launched in kernels_in(kernel):
            self.records.launches[(*self.flow.calls, call, launched)] = LaunchRecord(
                launched,
                span,
                (LaunchShape(),) if isinstance(kernel, Choice) else shapes,  # they may be meant for only one of them
                state.arguments.get(launched, {}),
                launched in state.created,
            )
            self.summaries.launched.append(launched)
            self.known.add((span, launched.name, *(shape.local_size for shape in shapes)))
        self._note_condition(span, kernel)
        if len(shapes) > 1:
            self.records.conditional.add(span)

    def transfer(self, call: Hashable, memory: Value, layout: Layout | None, sent_at: Span | None = None) -> None:
        """Records that host data of this type is copied to a memory object (at `sent_at`), or from it."""
        if self._is_muted:
            return
        buffers = [option for option in options_of(memory) if isinstance(option, MemoryHandle)]
        is_one = len({buffer.span for buffer in buffers}) == 1  # though it may be made anew from several places
        for buffer in buffers if is_one else ():
            self.records.contents.setdefault(buffer, {})[(*self.flow.calls, call)] = layout
        if layout and layout.is_record and sent_at:
            self.records.transfers[Transfer(sent_at, layout)] = None

    def _made(self, key: Hashable, handle: _Handle) -> _Handle:
        self.summaries.made += 1
        kept = self._handles.setdefault(key, handle)
        return kept if isinstance(kept, type(handle)) else handle

    def _want(self, call: Hashable, span: Span, kernel: Value, index: Value, extras: tuple[Value, ...]) -> None:
        if not self.is_own(span):
            return
        records = self.records
        needs, wishes = self._symbols(kernel, index), self._symbols(*extras)
        for used in kernels_in(kernel):
            needs.update(records.needs.get(used, ()), self.flow.guesses.get(used, ()))
            program = records.kernels.get(used)
            wishes.update(self._symbols(program), *(records.wishes.get(each, ()) for each in options_of(program)))
        records.wanted[(*self.flow.calls, call)] = needs, wishes

    def _symbols(self, *values: Value) -> set[Symbol]:
        """Returns what may supply the values that are missing: a field may also be filled by the function's callers."""
        found: set[Symbol] = set()
        for value in values:
            for option in options_of(value):
                if type(option) is Missing:
                    found.update(option.symbols, self.flow.entry if is_unfilled(option) else ())
        return found

    def _note_condition(self, span: Span, kernel: Value = None) -> None:
        if self.flow.is_conditional or isinstance(kernel, Choice):
            self.records.conditional.add(span)


def _is_known(kernel: Value) -> bool:
    return all(isinstance(option, KernelHandle) and option.name for option in options_of(kernel))


def _ordered(name: Value) -> list[Value]:
    names = [option for option in options_of(name) if not is_null(option)]
    return sorted(names, key=lambda option: option.value if isinstance(option, Text) else "") or [None]


def _without_amounts(given: Given) -> Given:
    """A number or an amount of memory that goes to one of several kernels may not be meant for all."""
    value = replace(given.value, number=None)
    if isinstance(given.memory, MemoryHandle):
        value = replace(value, kind=given.memory.kind)
    elif value.kind in (Passed.LOCAL, Passed.NULL) and value.size:
        value = replace(value, size=None)
    return given._replace(value=value, memory=None)
