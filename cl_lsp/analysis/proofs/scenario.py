"""What one run is given, and what it leaves."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Launch, Span
from cl_lsp.analysis.proofs.ndrange import NdRange
from cl_lsp.analysis.proofs.running.shared import Access, SharedMemory
from cl_lsp.analysis.proofs.witnesses import Fault, Ids


class StopRunError(Exception):
    """Ends a run early. What it has found so far stands."""


@dataclass(frozen=True, slots=True)
class Scalars:
    """A guess at the integers that a launch does not give: all `first`, or scattered from there."""

    first: int
    spread: int = 1  # over how many values
    small: int | None = None  # the position of one that is 1 instead

    def value(self, position: int) -> int:
        if position == self.small:
            return 1
        return self.first + pow(7919, position + 1, 1_000_003) * (position > 0) % self.spread


@dataclass(frozen=True, slots=True)
class Scenario:
    launch: Launch | None = None  # all that is known of it
    space: NdRange | None = None  # None runs one work-item, and assumes nothing about which
    group: Ids = ()
    scalars: Scalars | None = None  # None leaves them unknown
    data: int = 0  # what every buffer is taken to be full of, where a branch has to be chosen
    is_guess: bool = False  # then a run that leaves an array has guessed wrong, and stops
    guesses_group: bool = False
    guesses_sub_group: bool = False
    is_ungrouped: bool = False  # the driver chooses the groups, and the kernel cannot tell how
    watch: Callable[[ir.WorkItem, int], None] | None = None  # hears of each work-item function, with its dimension


@dataclass(slots=True)
class Run:
    scenario: Scenario
    faults: dict[object, Fault] = field(default_factory=dict)
    steps: int = 0
    is_finished: bool = False
    is_exhausted: bool = False  # it ran out of steps
    unread: ir.Function | None = None  # it stopped at this function, which has no body
    is_implausible: bool = False  # it left an array, or only some work-items came to a barrier
    reads_unset: bool = False
    met_data: bool = False  # it chose a branch by the data that it tries
    is_partial: bool = False  # it missed an access or a call, or the data decided on a barrier
    met_unknown: bool = False  # it needed a size or a scalar that the launch does not give
    asked_sub_groups: bool = False
    given: dict[str, int] = field(default_factory=dict)  # the launch's scalars that it read
    assumed: dict[str, int] = field(default_factory=dict)  # the scalars that it guessed
    memories: list[SharedMemory] = field(default_factory=list)
    accesses: dict[Span, tuple[SharedMemory, Access]] = field(default_factory=dict)  # the first at each place
    phases: Counter[Span] = field(default_factory=Counter)  # between how many pairs of barriers each was made
    reached: set[Span] = field(default_factory=set)  # the accesses that it came to, judged or not
    unjudged: set[Span] = field(default_factory=set)  # those whose address, or whether they happen, is not known
    shortened: set[Span] = field(default_factory=set)  # the loops of which it left iterations out
