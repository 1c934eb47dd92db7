"""Summaries of calls: what a function did, with all that it depended on, so that a like call need not be followed.

That keeps the cost close to the program's length, however often its functions call one another.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from cl_lsp.analysis.hosts.flow import Flow
from cl_lsp.analysis.hosts.memory import Load
from cl_lsp.analysis.hosts.state import NOT_SET, Arguments, State, is_shared
from cl_lsp.analysis.hosts.values import Handle, KernelHandle, Value, parts_of

_KEPT = 8  # for each function
_WORTH_KEEPING = 12  # steps


class _Summary(NamedTuple):
    given: object
    reads: dict[Hashable, Value]  # by root, as they were before the call
    loads: set[Load]
    inherited: dict[KernelHandle, Arguments]  # the caller's arguments that its launches used
    writes: dict[Hashable, Value]
    settings: list[tuple[KernelHandle, int, int]]
    always_set: set[tuple[KernelHandle, int]]  # on each of its paths
    created: frozenset[KernelHandle]
    detached: frozenset[KernelHandle]  # whose arguments are no longer all set on the path
    result: Value
    returns: bool


class Summaries:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._kept: dict[Hashable, list[_Summary]] = {}
        self.settings: list[tuple[KernelHandle, int, int]] = []  # each with its index and its number
        self.launched: list[KernelHandle] = []
        self.made = 0  # counts the handles and objects that have been made
        self.reports: list[int] = []  # the depths of calls at which things have been reported

    def report_at(self, depth: int) -> None:
        """Notes that something is told at a caller's line. The calls below that must be followed for each caller."""
        self.reports.append(depth)

    def forget(self, stale: set[Load]) -> None:
        """Drops the summaries that rest on what the heap no longer says."""
        for kept in self._kept.values():
            kept[:] = [summary for summary in kept if summary.loads.isdisjoint(stale)]

    def enter(self, function: Hashable, follow: Callable[[], Value]) -> Value:
        """Follows a function from its start, with nothing known."""
        self._flow.state = State()
        return self.call(function, (function, "entry"), None, follow)

    def call(self, site: Hashable, function: Hashable, given: object, follow: Callable[[], Value]) -> Value:
        """Returns the result of a call. `follow` runs the function, and removes its variables from the state."""
        flow, kept = self._flow, self._kept.setdefault(function, [])
        flow.step()
        for summary in kept:
            if summary.given == given and self._applies(summary):
                return self._apply(summary)
        before, outer = flow.state.copy(), (flow.touched, flow.loads)
        reports = len(self.reports)
        steps, made, settings, launched = flow.steps, self.made, len(self.settings), len(self.launched)
        flow.calls.append(site)
        flow.touched, flow.loads = set(), set()
        result = follow()
        flow.calls.pop()
        touched, loads, after = flow.touched, flow.loads, flow.state.values
        touched = {root for root in touched if root in before.values or root in after or is_shared(root)}
        self.reports[reports:] = [min(self.reports[reports:], default=len(flow.calls))]
        if self.reports[-1] >= len(flow.calls) and flow.steps - steps >= _WORTH_KEEPING:
            summary = self._summary(given, before, touched, self.settings[settings:], self.launched[launched:], result)
            if self.made == made or not _hands_out(summary):
                kept.insert(0, summary)
                del kept[_KEPT:]
        flow.touched, flow.loads = outer
        flow.touched |= touched
        flow.loads |= loads
        return result

    def _summary(
        self,
        given: object,
        before: State,
        touched: set[Hashable],
        settings: list[tuple[KernelHandle, int, int]],
        launched: list[KernelHandle],
        result: Value,
    ) -> _Summary:
        after = self._flow.state
        reads = {root: before.values.get(root) for root in touched}
        writes = {root: after.values.get(root) for root in touched if after.values.get(root) is not reads[root]}
        own = {(kernel, index) for kernel, index, _ in settings}
        inherited: dict[KernelHandle, Arguments] = {
            kernel: {
                index: numbers for index, numbers in before.arguments[kernel].items() if (kernel, index) not in own
            }
            for kernel in set(launched)
            if kernel in before.arguments
        }
        created, settings = after.created - before.created, list(dict.fromkeys(settings))
        detached, loads = before.created - after.created, self._flow.loads
        numbers = {number for *_, number in settings}
        always = {(kernel, at) for kernel, at in own if after.arguments.get(kernel, {}).get(at, NOT_SET) <= numbers}
        return _Summary(
            given, reads, loads, inherited, writes, settings, always, created, detached, result, after.reachable
        )

    def _applies(self, summary: _Summary) -> bool:
        state = self._flow.state
        for root, value in summary.reads.items():
            now = state.values.get(root)
            if now is not value and now != value:
                return False
        return all(old.items() <= state.arguments.get(kernel, {}).items() for kernel, old in summary.inherited.items())

    def _apply(self, summary: _Summary) -> Value:
        flow, state = self._flow, self._flow.state
        flow.touched.update(summary.reads)
        flow.loads |= summary.loads
        state.values.update(summary.writes)
        state.created = state.created - summary.detached | summary.created
        for kernel, index, number in summary.settings:
            earlier = state.arguments.get(kernel, {})
            numbers = earlier.get(index, NOT_SET) | {number}
            is_sure = (kernel, index) in summary.always_set
            state.arguments[kernel] = {**earlier, index: numbers - NOT_SET if is_sure else numbers}
        self.settings += summary.settings
        self.launched += summary.inherited
        if not summary.returns:
            flow.leave([])
        return summary.result


def _hands_out(summary: _Summary) -> bool:
    """Whether the caller gets a handle, which must be a new one for each call."""
    values = [summary.result, *(value for root, value in summary.writes.items() if not is_shared(root))]
    return any(isinstance(part, Handle) for value in values for part in parts_of(value))
