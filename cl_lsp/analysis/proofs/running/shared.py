"""The memory that work-items share, and the record of their accesses to it."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from cl_lsp.analysis import ir
from cl_lsp.analysis.proofs.running.values import Atom, Lanes, Memory, Value
from cl_lsp.analysis.proofs.witnesses import Place, Region

COPY = -1  # the lane of an asynchronous copy, which the group makes as a whole


class Guard(IntEnum):
    """How far it is open whether the code that is running is reached."""

    NONE = 0
    ENTRY = 1  # behind a check of the work-item's id against a size, in the run that assumes no launch
    UNIFORM = 2  # for some data, on which the lanes agree
    VARYING = 3  # for some data of each lane's own
    TRIED_INDEX = 4  # only of an access: its index depends on data, and is the one that this run tries
    UNJUDGED = 5  # behind a condition that is not modelled, so that the run may be wrong to come here


class Access(NamedTuple):
    """One load, store or atomic operation, as all its lanes make it."""

    place: Place
    lanes: Lanes
    offsets: list[int]  # for each lane, the first byte that it reaches
    width: int
    value: Value | None  # what is stored; None for a read or an atomic operation
    operation: ir.AtomicOperation | None
    guard: Guard
    time: int  # counts up through the run
    epochs: tuple[int, ...]  # for each sub-group, how many of its barriers it has passed

    @property
    def writes(self) -> bool:
        return self.value is not None or self.operation not in (None, ir.AtomicOperation.LOAD)


@dataclass(eq=False, slots=True)
class SharedMemory(Memory):
    """A buffer, or an object in local memory."""

    region: Region
    is_initialised: bool = True
    accesses: list[Access] = field(default_factory=list)  # since the last barrier that fences it
    history: list[Access] = field(default_factory=list)  # all of them, for a buffer
    contents: dict[int, Atom] = field(default_factory=dict)  # by offset, for local memory
    width: int | None = 0  # of each of those values; None once they differ, or something unknown has written
    origin: int = 0  # of all that has been stored
    is_volatile: bool = False  # some access to it has been
    reach: int = 0  # the end of the last byte that has been written

    @property
    def name(self) -> str:
        return self.region.name

    @property
    def is_local(self) -> bool:
        return self.region.space is ir.AddressSpace.LOCAL
