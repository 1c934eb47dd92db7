"""The state along one path through a kernel, and how paths part and meet again."""

from typing import NamedTuple

from cl_lsp.analysis.flow.audience import EVERYONE, Audience
from cl_lsp.analysis.flow.values import UNIFORM, Value, Variation, joined
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.code import Jump


class Parting(NamedTuple):
    """Why only some work-items take a path."""

    variation: Variation
    condition: Span
    is_loop: bool
    depth: int  # how many calls deep the condition stands
    jump: Jump | None = None  # by which the others left


class State:
    __slots__ = ("audience", "parted", "variables")

    def __init__(self, variables: dict[str, Value], parted: dict["Meeting", Parting], audience: Audience) -> None:
        self.variables = variables
        self.parted = parted  # by the place where the work-items are all together again
        self.audience = audience

    def branch(self, audience: Audience = EVERYONE) -> "State":
        return State(dict(self.variables), dict(self.parted), self.audience.both(audience))

    def part(self, meeting: "Meeting", parting: Parting) -> bool:
        """Keeps the parting that divides most finely, and says whether that is the new one."""
        known = self.parted.get(meeting)
        if parting.variation.scope <= (known.variation.scope if known else 0):
            return False
        self.parted[meeting] = parting
        return True


class Meeting:
    """A place where paths come together: the end of an `if`, a round, a loop or a function, or a label."""

    __slots__ = ("parting",)

    def __init__(self) -> None:
        self.parting: Parting | None = None  # what kept them apart, once they have met


class Departure(NamedTuple):
    target: Meeting
    state: State
    jump: Jump | None


class Paths:
    """Holds the paths that have jumped ahead, until the path that is being followed gets to their target."""

    def __init__(self) -> None:
        self.waiting: list[Departure] = []

    def meet(self, meeting: Meeting, *arrivals: State | None) -> State | None:
        """The state after the meeting; None if no path gets there."""
        states = [state for state in arrivals if state]
        if self.waiting:
            states += [one.state for one in self.waiting if one.target is meeting]
            self.waiting = [one for one in self.waiting if one.target is not meeting]
        partings = [parting for state in states if (parting := state.parted.pop(meeting, None))]
        meeting.parting = max(partings, key=lambda parting: parting.variation.scope, default=None)
        merged = _merged(states, meeting.parting.variation if meeting.parting else UNIFORM)
        # Those who jumped past this meeting stay apart from the rest until their own.
        for target, state, jump in self.waiting:
            if parting := state.parted.pop(meeting, None):
                parting = parting._replace(jump=jump)
                state.part(target, parting)
                if merged:
                    merged.part(target, parting)
        return merged


def _merged(states: list[State], chooser: Variation) -> State | None:
    if not states:
        return None
    first = states[0]
    variables = first.variables
    for state in states[1:]:
        for slot, value in state.variables.items():
            known = variables.setdefault(slot, value)
            if known is not value:
                variables[slot] = joined(known, value, chooser)
        for meeting, parting in state.parted.items():
            first.part(meeting, parting)
        first.audience = first.audience.either(state.audience)
    return first
