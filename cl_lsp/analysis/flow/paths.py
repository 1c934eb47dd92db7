"""The state along one path through a kernel, and how paths branch and join."""

from typing import NamedTuple

from cl_lsp.analysis.flow.active import EVERYONE, ActiveItems
from cl_lsp.analysis.flow.values import UNIFORM, Uniformity, Value, join
from cl_lsp.analysis.ir import Jump
from cl_lsp.analysis.model import Span


class DivergentBranch(NamedTuple):
    """A branch that work-items disagree on: why only some work-items take a path."""

    uniformity: Uniformity
    condition: Span
    is_loop: bool
    depth: int  # how many calls deep the condition stands
    jump: Jump | None = None  # by which the others left


class State:
    __slots__ = ("active", "diverged", "variables")

    def __init__(
        self, variables: dict[str, Value], diverged: dict["JoinPoint", DivergentBranch], active: ActiveItems
    ) -> None:
        self.variables = variables
        self.diverged = diverged  # by the place where the work-items are all together again
        self.active = active

    def copy(self, active: ActiveItems = EVERYONE) -> "State":
        return State(dict(self.variables), dict(self.diverged), self.active.both(active))

    def diverge(self, point: "JoinPoint", branch: DivergentBranch) -> bool:
        """Keeps the branch that divides most finely, and says whether that is the new one."""
        known = self.diverged.get(point)
        if branch.uniformity.scope <= (known.uniformity.scope if known else 0):
            return False
        self.diverged[point] = branch
        return True


class JoinPoint:
    """A place where paths come together: the end of an `if`, an iteration, a loop or a function, or a label."""

    __slots__ = ("branch",)

    def __init__(self) -> None:
        self.branch: DivergentBranch | None = None  # what kept them apart, once they have joined


class PendingJump(NamedTuple):
    target: JoinPoint
    state: State
    jump: Jump | None


class Paths:
    """Holds the paths that have jumped ahead, until the path that is being followed gets to their target."""

    def __init__(self) -> None:
        self.waiting: list[PendingJump] = []

    def join(self, point: JoinPoint, *arrivals: State | None) -> State | None:
        """The state after the point; None if no path gets there."""
        states = [state for state in arrivals if state]
        if self.waiting:
            states += [pending.state for pending in self.waiting if pending.target is point]
            self.waiting = [pending for pending in self.waiting if pending.target is not point]
        branches = [branch for state in states if (branch := state.diverged.pop(point, None))]
        point.branch = max(branches, key=lambda branch: branch.uniformity.scope, default=None)
        merged = _merged(states, point.branch.uniformity if point.branch else UNIFORM)
        # Those who jumped past this point stay apart from the rest until they reach their target.
        for target, state, jump in self.waiting:
            if branch := state.diverged.pop(point, None):
                branch = branch._replace(jump=jump)
                state.diverge(target, branch)
                if merged:
                    merged.diverge(target, branch)
        return merged


def _merged(states: list[State], chooser: Uniformity) -> State | None:
    if not states:
        return None
    first = states[0]
    variables = first.variables
    for state in states[1:]:
        for slot, value in state.variables.items():
            known = variables.setdefault(slot, value)
            if known is not value:
                variables[slot] = join(known, value, chooser)
        for point, branch in state.diverged.items():
            first.diverge(point, branch)
        first.active = first.active.either(state.active)
    return first
