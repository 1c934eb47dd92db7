"""What following a function finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.flow.active import ActiveItems
from cl_lsp.analysis.flow.paths import DivergentBranch
from cl_lsp.analysis.flow.values import Uniformity
from cl_lsp.analysis.ir import Buffer, Call, Collective, Print, UnionMember, WorkItemFunction
from cl_lsp.analysis.model import Finding, Related, Span

Calls = tuple[Call, ...]  # those that lead from the kernel to an event


class Iterations:
    """One run of a loop. Its count is filled in once the loop has been followed."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.count: int | None = None
        self.combined: set[str] = set()  # variables such as that in `sum += permute_group_by_xor(lanes, sum, step)`


class DivergentCall(NamedTuple):
    collective: Collective
    branch: DivergentBranch
    calls: Calls


class VaryingArgument(NamedTuple):
    """One on which the work-items of a group function must agree, and do not."""

    collective: Collective
    span: Span
    uniformity: Uniformity
    calls: Calls


class Printing(NamedTuple):
    site: Print
    stream: Buffer | None
    active: ActiveItems
    loops: tuple[Iterations, ...]
    calls: Calls


class CrossBuffer(NamedTuple):
    operator: str
    left: Buffer
    right: Buffer
    span: Span
    calls: Calls


class Punning(NamedTuple):
    read: UnionMember
    written: UnionMember
    calls: Calls


Event = DivergentCall | VaryingArgument | Printing | CrossBuffer | Punning


@dataclass(slots=True)
class Trace:
    events: list[Event] = field(default_factory=list)
    ids: set[tuple[WorkItemFunction, int]] = field(
        default_factory=set
    )  # the work-item functions read, with their dimensions
    largest: dict[int, int] = field(default_factory=dict)  # see `Ids.largest`
    gaps: tuple[Finding, ...] = ()  # a `not-checked` for each part that could not be followed


def call_notes(calls: Calls) -> tuple[Related, ...]:
    return tuple(Related(call.span, f"'{call.name}' is called here") for call in calls if call.span)
