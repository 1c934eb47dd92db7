"""Running a launch whose sizes are known: its first groups, its last, and the last that passes a bounds check."""

from dataclasses import replace
from itertools import product
from math import prod

from cl_lsp.analysis.proofs.races import Touch, conflicts
from cl_lsp.analysis.proofs.runner import Runner
from cl_lsp.analysis.proofs.running.shared import Access, Guard
from cl_lsp.analysis.proofs.scenario import Run, Scenario
from cl_lsp.analysis.proofs.witnesses import Ids, Race, Region, Side, WorkItemId

_ALL_GROUPS = 8  # a launch with no more has each of them run
_STEPS_FOR_GROUPS = 150_000  # past these, only the first group and the last are run


def run_launch(runner: Runner, first: Scenario) -> list[Run]:
    """`first` is for the group whose ids are 0. A race between groups is added to the later one's faults."""
    assert first.space
    groups = _Groups(runner, first)
    last = tuple((count or 1) - 1 for count in first.space.groups)
    if not all(run.is_finished for run in groups.runs(first.group)):
        return groups.runs(first.group)
    groups.runs(last)
    if prod(end + 1 for end in last) <= _ALL_GROUPS:
        others = list(product(*(range(end + 1) for end in last)))
    else:
        others = [_along(axis, 1, first.group) for axis, end in enumerate(last) if end]
    for group in others:
        if groups.has_steps:
            groups.runs(group)
    edge = tuple(groups.edge(axis, end) for axis, end in enumerate(last))
    if groups.has_steps:
        groups.runs(edge)
    runs = [run for group in sorted(groups.done) for run in groups.done[group]]
    for data in {run.scenario.data for run in runs}:
        _find_races_between([alike[min(data, len(alike) - 1)] for _, alike in sorted(groups.done.items())])
    return runs


class _Groups:
    def __init__(self, runner: Runner, first: Scenario) -> None:
        self._runner, self._first, self._start = runner, first, runner.spent
        self.done: dict[Ids, list[Run]] = {}

    @property
    def has_steps(self) -> bool:
        return self._runner.has_steps and self._runner.spent - self._start < _STEPS_FOR_GROUPS

    def runs(self, group: Ids) -> list[Run]:
        if group not in self.done:
            self.done[group] = self._runner.with_both_data(replace(self._first, group=group))
        return self.done[group]

    def edge(self, axis: int, end: int) -> int:
        """Bisects for the last group along an axis that makes all the accesses which the second one makes."""
        origin = self._first.group
        if end < 2 or not self.has_steps:
            return end
        wanted = self.runs(_along(axis, 1, origin))[0].reached
        busy, idle = (end, end) if wanted <= self.runs(_along(axis, end, origin))[0].reached else (1, end)
        while idle - busy > 1 and self.has_steps:
            middle = (busy + idle) // 2
            if wanted <= self.runs(_along(axis, middle, origin))[0].reached:
                busy = middle
            else:
                idle = middle
        return busy


def _along(axis: int, position: int, origin: Ids) -> Ids:
    return (*origin[:axis], position, *origin[axis + 1 :])


def _find_races_between(runs: list[Run]) -> None:
    """No barrier orders the accesses of two groups."""
    histories: dict[Region, list[tuple[int, Access]]] = {}
    for index, run in enumerate(runs):
        for memory in run.memories:
            histories.setdefault(memory.region, []).extend((index, access) for access in memory.history)
    for region, history in histories.items() if len(runs) > 1 else ():
        accesses, actors = [access for _, access in history], [[index] * len(access.lanes) for index, access in history]
        for pair in conflicts(accesses, actors, _may_be_exclusive):
            first, second = sorted(pair, key=lambda touch: touch.actor)
            needs_data = max(first.access.guard, second.access.guard) > Guard.ENTRY
            sides = _side(first, runs[first.actor]), _side(second, runs[second.actor])
            race = Race(region, max(first.offset, second.offset), *sides, needs_data=needs_data)
            runs[second.actor].faults.setdefault(race.key, race)


def _may_be_exclusive(first: Touch, second: Touch) -> bool:
    """Data that is uniform in each group may still let only one group through."""
    return min(first.access.guard, second.access.guard) > Guard.ENTRY


def _side(touch: Touch, run: Run) -> Side:
    space, access = run.scenario.space, touch.access
    item = WorkItemId(space.local_id(touch.lane) if space and touch.lane >= 0 else (), run.scenario.group)
    return Side(access.place, item, access.writes, bool(access.operation))
