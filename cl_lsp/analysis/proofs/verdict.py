"""All that is found out about one kernel, under all its launches."""

from dataclasses import dataclass, field, replace
from math import prod

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import AddressSpace, Kernel, Language, Launch, Layout, TypeKind
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.proofs.guesses import Given, Guesser
from cl_lsp.analysis.proofs.known import run_launch
from cl_lsp.analysis.proofs.ndrange import NdRange
from cl_lsp.analysis.proofs.runner import Runner
from cl_lsp.analysis.proofs.running.control import Subject
from cl_lsp.analysis.proofs.scenario import Run, Scenario, StopRunError
from cl_lsp.analysis.proofs.witnesses import Fault, ForbiddenAccess, Ids, Overrun

_USUAL_SUB_GROUPS = (32, 16, 8, 64)
_MAX_LANES = 4096  # no device has groups as large; `work-group-size` reports such a launch
_UNGROUPED_LANES = {1: 64, 2: 16, 3: 4}  # along each dimension, where the driver chooses and it makes no difference
_OF_THE_LAUNCH = (ir.WorkItemFunction.GLOBAL_ID, ir.WorkItemFunction.GLOBAL_SIZE, ir.WorkItemFunction.GLOBAL_OFFSET)


@dataclass(slots=True)
class Verdict:
    faults: dict[object, tuple[Fault, Run]] = field(default_factory=dict)  # each with the run that shows it
    known: list[list[Run]] = field(default_factory=list)  # by launch whose sizes are known
    guessed: list[list[Run]] = field(default_factory=list)  # by launch: the runs of the best guesses
    free: list[Run] = field(default_factory=list)  # those that assume no launch
    reason: str = ""  # why the kernel was not run; completes "the kernel ..."
    unread: ir.Function | None = None  # a function that it needs, and that has no body
    is_exhausted: bool = False
    is_hierarchical: bool = False
    sub_group_size: int | None = None  # where it is fixed

    @property
    def runs(self) -> list[Run]:
        return [*(run for runs in (*self.known, *self.guessed) for run in runs), *self.free]

    def add(self, key: object, fault: Fault, run: Run) -> None:
        self.faults.setdefault(key, (fault, run))


def prove(kernel: Kernel, context: Context) -> Verdict:
    """Runs a kernel under its launches, once for all the rules that ask."""
    key = (prove, kernel.function, kernel.span)
    if key not in context.memo:
        context.memo[key] = Verdict(reason="could not be run")  # so that a failure is reported for one rule only
        context.memo[key] = _prove(kernel, context)
    verdict: Verdict = context.memo[key]
    return verdict


def prove_always(kernel: Kernel, context: Context) -> Verdict:
    """Runs a kernel even if it can have no fault, to see its accesses."""
    return _prove(kernel, context, always=True)


def _prove(kernel: Kernel, context: Context, *, always: bool = False) -> Verdict:
    if kernel.function not in context.unit.functions:
        return Verdict(reason="has a body that was not read")
    if any(launch.form == "work_group" for launch in kernel.launches):
        return Verdict(reason="is hierarchical, and such kernels are not run", is_hierarchical=True)
    if kernel.closure and kernel.closure.unknown:
        return Verdict(reason="holds something whose type has an error")
    launches = tuple(launch for launch in context.launches(kernel) if not launch.may_be_of_other_build)
    has_arrays = any(function.has_arrays for function in context.unit.reachable(kernel.function))
    shares_memory = always or _shares_memory(kernel, context)
    if not (has_arrays or shares_memory or any(launch.buffers or launch.memory_bytes for launch in launches)):
        return Verdict(reason="has no array, and writes to no buffer or local memory")
    entry = context.entry(kernel)
    if entry is None:
        return Verdict(reason="has a body that was not read")
    if entry.launches is not None:
        launches = (*entry.launches, *context.configured_launches(kernel))
    prover = _Prover(Runner(Subject(kernel, entry.function, entry.code, context.unit.functions)), context)
    has_configured = bool(context.configured_launches(kernel))
    for launch in _distinct(launches) or [None]:
        may_guess = shares_memory and (launch is None or launch.is_configured or not has_configured)
        prover.check(launch, may_guess=may_guess, has_arrays=has_arrays)
    return prover.finish()


class _Prover:
    def __init__(self, runner: Runner, context: Context) -> None:
        self._runner, self._kernel = runner, runner.subject.kernel
        self._is_sycl = self._kernel.language is Language.SYCL
        listed = {size for device in context.devices for size in device.sub_group_sizes or _USUAL_SUB_GROUPS}
        self._sub_group_sizes = tuple(sorted(listed, key=lambda size: (size != _USUAL_SUB_GROUPS[0], size)))
        if self._kernel.sub_group_size:
            self._sub_group_sizes = (self._kernel.sub_group_size,)
        self._verdict = Verdict(sub_group_size=self._sub_group_sizes[0] if len(self._sub_group_sizes) == 1 else None)
        self._groups_matter = False

    def check(self, launch: Launch | None, *, may_guess: bool, has_arrays: bool) -> None:
        verdict = self._verdict
        if not self._runner.has_steps:
            verdict.is_exhausted = True
            return
        local_size, global_size = self._sizes(launch)
        runs = self._run_known(launch, local_size, global_size)
        if runs:
            verdict.known.append(runs)
            for run in runs:
                for key, fault in run.faults.items():
                    verdict.add(key, fault, run)
            if not any(run.met_unknown for run in runs):
                return
        if may_guess:
            given = Given(
                launch, local_size or self._partial_size(launch), global_size, self._sub_group_sizes, self._is_sycl
            )
            runs, faults = Guesser(self._runner, given).faults()
            verdict.guessed.append(runs)
            for fault, run in faults:
                verdict.add(fault.key, fault, run)
            has_arrays = has_arrays and any(run.is_implausible for run in runs)  # else it has kept within them
        if has_arrays or (launch and launch.buffers):
            run = self._runner.run(Scenario(launch))
            verdict.free.append(run)
            for key, fault in run.faults.items():
                if isinstance(fault, Overrun | ForbiddenAccess):
                    verdict.add(key, fault, run)

    def finish(self) -> Verdict:
        verdict = self._verdict
        verdict.unread = next((run.unread for run in verdict.runs if run.unread), None)
        verdict.is_exhausted |= any(run.is_exhausted for run in verdict.runs)
        if verdict.unread and verdict.unread.gap == ir.HAS_ERRORS:
            verdict.faults.clear()  # while it is being typed, what it will do is open
        return verdict

    def _sizes(self, launch: Launch | None) -> tuple[Ids | None, tuple[int | None, ...]]:
        """Returns the group's size if all of it is known, and as much of the global size as is."""
        global_size = (launch and launch.global_size) or ()
        for written in (self._kernel.work_group_size, launch and launch.local_size):
            size = tuple(extent for extent in written or () if extent)
            if written and len(size) == len(written) and prod(size) <= _MAX_LANES:
                if not global_size:
                    return size, (None,) * len(size)
                rank = max(len(size), len(global_size))
                return _padded(size, rank), (*global_size, *(1,) * (rank - len(global_size)))
        return None, global_size

    def _partial_size(self, launch: Launch | None) -> tuple[int | None, ...]:
        written = (launch and launch.local_size) or self._kernel.work_group_size or ()
        return written if prod(extent or 1 for extent in written) <= _MAX_LANES // 4 else ()

    def _run_known(
        self, launch: Launch | None, local_size: Ids | None, global_size: tuple[int | None, ...]
    ) -> list[Run]:
        is_ungrouped = local_size is None
        if local_size is None:
            if not global_size or None in global_size or self._groups_matter or self._runner.subject.has_local_memory:
                return []
            most = _UNGROUPED_LANES.get(len(global_size), 1)
            local_size = tuple(max(n for n in range(1, most + 1) if (size or 1) % n == 0) for size in global_size)
        offset = (*((launch and launch.global_offset) or ()), *(0,) * len(local_size))[: len(local_size)]
        space = NdRange(local_size, global_size, offset, self._is_sycl, self._verdict.sub_group_size)
        scenario = Scenario(launch, space, (0,) * len(local_size), watch=self._watch if is_ungrouped else None)
        runs = run_launch(self._runner, replace(scenario, is_ungrouped=is_ungrouped))
        uses_local = any(memory.is_local for run in runs for memory in run.memories)
        return [] if is_ungrouped and (self._groups_matter or uses_local) else runs

    def _watch(self, site: ir.WorkItem, _axis: int) -> None:
        if site.function not in _OF_THE_LAUNCH:
            self._groups_matter = True
            raise StopRunError


def _padded(size: Ids, rank: int) -> Ids:
    return (*size, *(1,) * (rank - len(size)))


def _distinct(launches: tuple[Launch, ...]) -> list[Launch | None]:
    """One of each set of launches that differ only in where they are written."""
    alike: dict[object, Launch] = {}
    for launch in launches:
        buffers = tuple(replace(buffer, span=None) for buffer in launch.buffers)
        sizes = launch.global_size, launch.local_size, launch.global_offset, launch.memory_bytes
        alike.setdefault((*sizes, launch.scalars, buffers), launch)
    return list(alike.values())


def _shares_memory(kernel: Kernel, context: Context) -> bool:
    """Whether one work-item could write what another reaches."""
    if kernel.language is Language.SYCL or any(_is_writable(argument.layout) for argument in kernel.arguments):
        return True
    functions = context.unit.reachable(kernel.function)
    variables = (variable for function in functions for variable in (*function.variables, *function.globals))
    return any(variable.space in (AddressSpace.LOCAL, AddressSpace.GLOBAL) for variable in variables)


def _is_writable(layout: Layout) -> bool:
    target = layout.element if layout.kind is TypeKind.POINTER else None
    return target is not None and not target.const and target.space is not AddressSpace.CONSTANT
