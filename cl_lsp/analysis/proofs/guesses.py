"""Guessing what a launch leaves open: the group's size, the sub-group's, and the scalars.

Nearly every kernel is free of races only under the launches that it was written for. So the guess that fits the
kernel's arrays best is run, and a fault stands only if no other guess that fits as well is free of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import gcd, prod

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Launch
from cl_lsp.analysis.proofs.ndrange import SUB_GROUP_FUNCTIONS, NdRange
from cl_lsp.analysis.proofs.runner import Runner
from cl_lsp.analysis.proofs.scenario import Run, Scalars, Scenario, StopRunError
from cl_lsp.analysis.proofs.sizes import candidates
from cl_lsp.analysis.proofs.witnesses import Ids, Race, Region, UnsetRead

_GROUPS = 4  # along each dimension
_SMALL_SCALARS = (Scalars(4), Scalars(1))  # for those that are a radius, a shift or the length of an array
_SCATTERED = (Scalars(601, 683), Scalars(5003, 14983))  # so that no two strides or offsets meet by chance
_GOOD_FILL = 0.85  # of the local arrays' bytes; the rest may be padding
_RIVAL_SIZES = 6
_MARGINS = 6


@dataclass(frozen=True, slots=True)
class Given:
    """What need not be guessed."""

    launch: Launch | None
    local_size: tuple[int | None, ...]  # each is empty if not even its dimensions are known
    global_size: tuple[int | None, ...]
    sub_group_sizes: tuple[int, ...]  # those that it may be, the likeliest first
    is_sycl: bool

    @property
    def has_group(self) -> bool:
        return bool(self.local_size) and None not in self.local_size


@dataclass(frozen=True, slots=True)
class _Guess:
    extents: Ids  # of the group, in the dimensions that the kernel asks about
    scale: int  # the scalars are this many times the group's width; 0 takes `scalars` as they are
    scalars: Scalars = _SMALL_SCALARS[0]
    sub_group: int = 0  # a position in `Given.sub_group_sizes`


class Guesser:
    def __init__(self, runner: Runner, given: Given) -> None:
        self._runner, self._given = runner, given
        self._rank = len(given.local_size) or len(given.global_size) or (0 if given.is_sycl else 3)
        self._local_axes: set[int] = set()
        self._global_axes: set[int] = set()

    def faults(self) -> tuple[list[Run], list[tuple[Race | UnsetRead, Run]]]:
        """Returns the runs of the best guesses, and each fault that stands with the run that shows it."""
        best = self._best_guess()
        first = self._run(best)
        may_reach_more = best.scale > 1 and first.assumed and first.is_partial and self._runner.subject.has_local_memory
        guesses = [best, replace(best, scale=1), *self._with_small_margin(best)] if may_reach_more else [best]
        runs = [(guess, run) for guess in guesses for run in self._runner.with_both_data(self._run(guess).scenario)]
        found: dict[object, tuple[Race | UnsetRead, Run]] = {}
        refuted: set[object] = set()
        for guess, run in runs:
            for key, fault in run.faults.items() if not run.is_implausible else ():
                if isinstance(fault, Race | UnsetRead) and key not in found and key not in refuted:
                    if any(_refutes(rival, run, fault) for rival in self._rivals(guess, run)):
                        refuted.add(key)
                    else:
                        found[key] = fault, run
        return [run for _, run in runs], list(found.values())

    def _with_small_margin(self, best: _Guess) -> list[_Guess]:
        """A scalar may be a margin, within which work-items leave before they read local memory. Tries each as one."""
        first = self._run(best)
        for position in reversed(range(min(len(first.assumed), _MARGINS))) if _only_fills(first) else ():
            guess = replace(best, scale=0, scalars=replace(first.scenario.scalars or best.scalars, small=position))
            if self._runner.has_steps and not _only_fills(run := self._run(guess)) and not run.is_implausible:
                return [guess]
        return []

    def _best_guess(self) -> _Guess:
        """Tries smaller scalars until some group size keeps the kernel within its arrays."""
        first = None
        for scalars in (_Guess((), _GROUPS), _Guess((), 1), *(_Guess((), 0, small) for small in _SMALL_SCALARS)):
            guess = self._best_size(scalars)
            run, first = self._run(guess), first or guess
            if not run.is_implausible:
                return guess
            if not run.assumed or not self._runner.has_steps:
                break
        assert first
        return first

    def _best_size(self, scalars: _Guess) -> _Guess:
        while True:
            axes = self._axes()
            best = replace(scalars, extents=candidates(len(axes), ())[0])
            run = self._run(best)
            best = self._search(best, run) if axes == self._axes() and not self._given.has_group else best
            if axes == self._axes():  # else a run has asked about a further dimension
                return best

    def _search(self, best: _Guess, run: Run) -> _Guess:
        too_large: list[Ids] = []
        too_small: list[Ids] = []
        for extents in candidates(len(best.extents), _local_arrays(run)):
            if _is_good(self._run(best)) or not self._runner.has_steps:
                break
            if any(_within(size, extents) for size in too_large) or any(_within(extents, size) for size in too_small):
                continue
            guess = replace(best, extents=extents)
            tried = self._run(guess)
            if not tried.is_implausible:
                too_small.append(extents)
            elif any(getattr(fault, "offset", 0) > 0 for fault in tried.faults.values()) and not tried.is_finished:
                too_large.append(extents)
            if _fit(tried) > _fit(self._run(best)):
                best = guess
        return best

    def _rivals(self, guess: _Guess, run: Run) -> Iterator[Run]:
        """Other guesses, each of which differs in one thing that the run depended on."""
        rivals = []
        if run.assumed:
            width = self._width(guess)
            scattered = (Scalars(width, 3 * width), *_SCATTERED)
            rivals += [replace(guess, scale=0, scalars=scalars) for scalars in scattered]
            rivals += [replace(guess, scale=scale) for scale in (1, _GROUPS)]
        if run.asked_sub_groups:
            rivals += [replace(guess, sub_group=position) for position in range(len(self._given.sub_group_sizes))]
        if not self._given.has_group:
            sizes = candidates(len(guess.extents), _local_arrays(run))
            rivals += [replace(guess, extents=extents) for extents in sorted(sizes, key=prod)[:_RIVAL_SIZES]]
            rivals += [replace(guess, extents=extents) for extents in sizes[:_RIVAL_SIZES]]
        for rival in rivals:
            if rival != guess and self._runner.has_steps:
                yield self._run(rival, run.scenario.data)

    def _run(self, guess: _Guess, data: int = 0) -> Run:
        given, local_size = self._given, self._local_size(guess)
        known = (*given.global_size, *(None,) * len(local_size))
        global_size = tuple(size or _GROUPS * local for size, local in zip(known, local_size, strict=False))
        sub_group_size = given.sub_group_sizes[guess.sub_group]
        space = NdRange(local_size, global_size, (0,) * len(local_size), given.is_sycl, sub_group_size)
        scalars = Scalars(guess.scale * self._width(guess)) if guess.scale else guess.scalars
        scenario = Scenario(
            given.launch,
            space,
            (0,) * len(local_size),
            scalars,
            data,
            is_guess=True,
            guesses_group=not given.has_group,
            guesses_sub_group=len(given.sub_group_sizes) > 1,
            watch=None if given.has_group else self._watch,
        )
        return self._runner.run(scenario)

    def _width(self, guess: _Guess) -> int:
        return max(*self._local_size(guess), _GROUPS)

    def _local_size(self, guess: _Guess) -> Ids:
        """The guessed extents, cut down to divide a known global size, beside those that are known."""
        given, extents = self._given, dict(zip(self._axes(), guess.extents, strict=False))
        has_rank = given.is_sycl or given.local_size or given.global_size
        rank = self._rank if has_rank else 1 + max(self._global_axes | set(extents), default=0)
        known, whole = dict(enumerate(given.local_size)), dict(enumerate(given.global_size))
        return tuple(known.get(axis) or gcd(extents.get(axis, 1), whole.get(axis) or 0) for axis in range(max(rank, 1)))

    def _axes(self) -> list[int]:
        """Those in which an extent is guessed: where the kernel asks for local ids, or else for global ones."""
        known = {axis for axis, extent in enumerate(self._given.local_size) if extent}
        return sorted((self._local_axes or self._global_axes) - known, reverse=self._given.is_sycl)

    def _watch(self, site: ir.WorkItem, axis: int) -> None:
        before = self._axes(), self._rank, set(self._global_axes)
        if self._given.is_sycl and site.function not in SUB_GROUP_FUNCTIONS:
            self._rank = max(self._rank, site.rank)
        if axis == ir.LINEAR or site.function in SUB_GROUP_FUNCTIONS:
            axis = max(self._rank - 1, 0) if self._given.is_sycl else 0
        if 0 <= axis < max(self._rank, 1):
            if site.function in (
                ir.WorkItemFunction.LOCAL_ID,
                ir.WorkItemFunction.LANE,
                ir.WorkItemFunction.SUB_GROUP_ID,
            ):
                self._local_axes.add(axis)
            elif site.function is ir.WorkItemFunction.GLOBAL_ID:
                self._global_axes.add(axis)
        if before[:2] != (self._axes(), self._rank):
            raise StopRunError


def _local_arrays(run: Run) -> list[Region]:
    return [memory.region for memory in run.memories if memory.is_local and memory.region.size]


def _only_fills(run: Run) -> bool:
    """Whether local memory was written and never read."""
    return {access.writes for memory, access in run.accesses.values() if memory.is_local} == {True}


def _fill(run: Run) -> float:
    """The share of the local memory of known size that the run has written up to."""
    sized = [(memory.reach, memory.region.size) for memory in run.memories if memory.is_local and memory.region.size]
    total = sum(size for _, size in sized)
    return sum(min(reach, size) for reach, size in sized) / total if total else 1.0


def _fit(run: Run) -> tuple[bool, bool, float]:
    return run.is_finished and not run.is_implausible, not run.reads_unset, _fill(run)


def _is_good(run: Run) -> bool:
    return _fit(run) >= (True, True, _GOOD_FILL)


def _within(inner: Ids, outer: Ids) -> bool:
    return all(small <= large for small, large in zip(inner, outer, strict=True))


def _is_flatter(rival: Run, run: Run) -> bool:
    sizes = [found.scenario.space.local_size if found.scenario.space else () for found in (rival, run)]
    return any(flat == 1 < extent for flat, extent in zip(*sizes, strict=False))


def _shares_elements(run: Run, race: Race) -> bool:
    """Whether one store gives several work-items one element, as it does if the group is wider than it should be."""
    accesses = (access for memory, access in run.accesses.values() if memory.region == race.region)
    stores = (access for access in accesses if access.value is not None)
    return race.is_one_store or any(len(set(store.offsets)) < len(store.offsets) for store in stores)


def _refutes(rival: Run, run: Run, fault: Race | UnsetRead) -> bool:
    """Whether a rival guess is as plausible, makes the same accesses as often, and is free of the fault."""
    if not rival.is_finished or rival.is_implausible or fault.key in rival.faults:
        return False
    if isinstance(fault, Race) and fault.needs_data and not rival.shortened <= run.shortened:
        return False  # an index that depends on data is judged only against loops that ran in full
    if isinstance(fault, Race) and _is_flatter(rival, run) and not _shares_elements(run, fault):
        return False
    if isinstance(fault, Race) and (rival.reads_unset > run.reads_unset or _fill(rival) < _GOOD_FILL * _fill(run)):
        return False
    return all(rival.phases[span] >= min(run.phases[span], 2) for span in fault.spans)
