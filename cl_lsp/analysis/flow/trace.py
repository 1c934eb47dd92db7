"""What following a function finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.flow.audience import Audience
from cl_lsp.analysis.flow.paths import Parting
from cl_lsp.analysis.model import Related, Span
from cl_lsp.analysis.model.code import Buffer, Collective, Invoke, Print, Query, UnionMember

Calls = tuple[Invoke, ...]  # those that lead from the kernel to an event


class Rounds:
    """One run of a loop. Its count is filled in once the loop has been followed."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.count: int | None = None
        self.combined: set[str] = set()  # variables such as that in `sum += permute_group_by_xor(lanes, sum, step)`


class Divergence(NamedTuple):
    collective: Collective
    parting: Parting
    calls: Calls


class Printing(NamedTuple):
    site: Print
    stream: Buffer | None
    audience: Audience
    loops: tuple[Rounds, ...]
    calls: Calls


class Crossing(NamedTuple):
    operator: str
    left: Buffer
    right: Buffer
    span: Span
    calls: Calls


class Punning(NamedTuple):
    read: UnionMember
    written: UnionMember
    calls: Calls


Event = Divergence | Printing | Crossing | Punning


@dataclass(slots=True)
class Trace:
    events: list[Event] = field(default_factory=list)
    ids: set[tuple[Query, int]] = field(default_factory=set)  # the work-item functions read, with their dimensions


def call_notes(calls: Calls) -> tuple[Related, ...]:
    return tuple(Related(call.span, f"'{call.name}' is called here") for call in calls if call.span)
