"""What runs find. Each fault comes with the work-items and the memory that show it."""

from typing import NamedTuple, TypeAlias

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.kernel import BufferAccess

Ids = tuple[int, ...]


class Region(NamedTuple):
    """An array, a variable or a buffer."""

    name: str
    space: ir.AddressSpace
    type: ir.Type  # a variable's, or a pointer to a buffer's elements
    size: int | None = None
    declared: Span | None = None
    shape: tuple[int, ...] = ()  # of an accessor, where it is known
    access: BufferAccess = BufferAccess.READ_WRITE
    made: Span | None = None  # where the host makes it, or else passes it


class Place(NamedTuple):
    """An access in the source, with the calls that lead there from the kernel."""

    span: Span
    calls: tuple[ir.Call, ...] = ()


class WorkItemId(NamedTuple):
    local: Ids  # empty where the whole group acts, or any work-item may
    group: Ids


class Side(NamedTuple):
    """One of the two accesses of a race."""

    place: Place
    item: WorkItemId
    writes: bool
    is_atomic: bool


class Race(NamedTuple):
    region: Region
    offset: int
    first: Side  # within a group, the one that the run came to first
    second: Side
    neighbours: int = 0  # if lock-step execution would hide it: the least width of sub-group that would
    weak_barrier: ir.Collective | None = None  # one between the two that does not fence this memory
    since: Span | None = None  # the last barrier that does
    needs_data: bool = False  # it happens only for some contents of the buffers
    is_one_store: bool = False  # both sides are lanes of the same store
    is_volatile: bool = False

    @property
    def is_between_groups(self) -> bool:
        return self.first.item.group != self.second.item.group

    @property
    def key(self) -> object:
        return Race, frozenset((self.first.place.span, self.second.place.span))

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.first.place.span, self.second.place.span


class Overrun(NamedTuple):
    region: Region
    offset: int
    width: int
    place: Place
    item: WorkItemId
    writes: bool
    needs_data: bool = False


class UnsetRead(NamedTuple):
    region: Region
    offset: int
    place: Place
    item: WorkItemId
    used: Place | None = None  # the store that takes the value out of the kernel

    @property
    def key(self) -> object:
        return UnsetRead, self.place.span

    @property
    def spans(self) -> tuple[Span, ...]:
        return (self.place.span,)


class Overflow(NamedTuple):
    value: int
    wrapped: int
    type: ir.Type
    place: Place
    item: WorkItemId
    narrows: bool  # it is a conversion, not arithmetic
    used: Place | None = None  # the access that it is the index of, or the comparison that it is in


class ForbiddenAccess(NamedTuple):
    """A write to a read-only buffer, or a read of a write-only one."""

    region: Region
    offset: int
    place: Place
    item: WorkItemId
    needs_data: bool = False


Fault: TypeAlias = Race | Overrun | UnsetRead | Overflow | ForbiddenAccess
