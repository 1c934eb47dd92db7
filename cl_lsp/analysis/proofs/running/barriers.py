"""Barriers, sub-group barriers and asynchronous copies: what orders the accesses of a group, and what races."""

from collections.abc import Iterable

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.proofs.races import Touch, conflicts
from cl_lsp.analysis.proofs.running.control import Control, Subject
from cl_lsp.analysis.proofs.running.effects import Effects
from cl_lsp.analysis.proofs.running.shared import COPY, Access, Guard, SharedMemory
from cl_lsp.analysis.proofs.running.values import ATOMIC, INPUT, Lanes, Pointer, Unknown
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.witnesses import Race, Side

ALL_MEMORY = ir.FenceFlags.LOCAL | ir.FenceFlags.GLOBAL
_WHOLE = 0.9  # of an array; the rest may be padding


class Barriers(Control):
    def __init__(self, subject: Subject, run: Run, max_steps: int) -> None:
        super().__init__(subject, run, max_steps)
        self.time = 0
        self.barriers_passed = 0
        self.last_local_write = 0  # its time
        self.local_is_open = False  # local memory may hold other things than this run has stored
        self.sub_group_size = self.space.sub_group_size if self.space else None
        self._epochs = (0,) * -(-len(self.all_lanes) // (self.sub_group_size or 1))
        self._copies: dict[int, int | None] = {}  # by the time at which each started: when it was waited for
        self._weak: list[tuple[int, ir.Collective, int]] = []  # the barriers that lacked a fence: when, and their flags
        self._since: dict[bool, Span | None] = {}  # the last barrier to fence local memory, and global memory
        self._in_phase: set[Span] = set()
        self._needs_data = False  # a barrier has been left out because of the data
        self._is_locked = False  # since the last barrier, work-items may have waited for each other through atomics
        self._has_locked = False  # and so may groups, at any time

    def log(self, memory: SharedMemory, access: Access) -> None:
        span = access.place.span
        if span not in self._in_phase:
            self._in_phase.add(span)
            self.run.phases[span] += 1
            if access.guard < Guard.TRIED_INDEX:
                self.run.accesses.setdefault(span, (memory, access))
        if not self._is_locked:
            memory.accesses.append(access)
        if not (memory.is_local or self._has_locked):
            memory.history.append(access)

    def now(self) -> tuple[int, tuple[int, ...]]:
        """Returns the time of a new access, and the sub-groups' epochs."""
        self.time += 1
        return self.time, self._epochs

    def synchronise(self, flags: int = ALL_MEMORY, barrier: ir.Collective | None = None) -> None:
        """Judges the accesses since the last barrier, and starts afresh with the memory that the flags name."""
        self.barriers_passed += 1
        self.time += 1
        self._in_phase = set()
        for is_local, flag in ((True, ir.FenceFlags.LOCAL), (False, ir.FenceFlags.GLOBAL)):
            if flags & flag.value:
                self.judge(memory for memory in self.run.memories if memory.is_local is is_local)
                self._since[is_local] = barrier.span if barrier else None
            elif flags and not is_local:
                self._finish_staged_reads()
        if barrier and flags & ALL_MEMORY.value != ALL_MEMORY.value:
            self._weak.append((self.time, barrier, flags))
        self._needs_data = self._is_locked = False

    def synchronise_sub_groups(self) -> None:
        self.run.asked_sub_groups = True
        if (size := self.sub_group_size) is None:
            self.run.met_unknown = True
            self.synchronise()
            return
        passing = {lane // size for lane in self.lanes}
        self._epochs = tuple(epoch + (index in passing) for index, epoch in enumerate(self._epochs))

    def start_copy(self, time: int) -> None:
        self._copies[time] = None

    def finish_copies(self) -> None:
        """Events are not told apart: a wait finishes every copy."""
        self._copies = {start: end or self.time for start, end in self._copies.items()}

    def judge(self, memories: Iterable[SharedMemory]) -> None:
        for memory in memories:
            accesses = memory.accesses
            if not accesses:
                continue
            memory.accesses = [access for access in accesses if self._copies.get(access.time, 0) is None]
            if any(access.guard is Guard.TRIED_INDEX for access in accesses):
                accesses = _with_sure_indices(accesses, memory)
            for write, other in conflicts(accesses, [access.lanes for access in accesses], self._is_ordered):
                self.steps += 8
                self._note(memory, *sorted((write, other), key=lambda touch: (touch.access.time, touch.lane)))

    def unsettle(self, effects: Effects, cause: Unknown, lanes: Lanes, keep: Iterable[str] = ()) -> None:
        super().unsettle(effects, cause, lanes, keep)
        self.local_is_open |= effects.writes_local
        for key, variable in effects.pointers.items():
            target = None if key in effects.declared else self.private(variable).whole.read(lanes)
            self.local_is_open |= isinstance(target, Pointer) and getattr(target.memory, "is_local", False)
        if effects.synchronises and (not cause.origin & INPUT or cause.origin & ATOMIC):
            self.synchronise()
        elif effects.synchronises:
            self._needs_data = self.run.is_partial = True

    def lock(self) -> None:
        """Work-items have waited for an atomic operation, so what they do next may be ordered by it."""
        self._is_locked = self._has_locked = True

    def _finish_staged_reads(self) -> None:
        """A read of a buffer whose value may have gone into local memory is over once a barrier has fenced that."""
        for memory in self.run.memories:
            if not memory.is_local and any(access.time < self.last_local_write for access in memory.accesses):
                unfinished = [
                    access for access in memory.accesses if access.writes or access.time > self.last_local_write
                ]
                if len(unfinished) < len(memory.accesses):
                    self.judge([memory])
                    memory.accesses = unfinished

    def _is_ordered(self, first: Touch, second: Touch) -> bool:
        if COPY in (first.lane, second.lane):
            copy, other = (first, second) if first.lane == COPY else (second, first)
            end = self._copies[copy.access.time]
            return len(self.all_lanes) == 1 or (end is not None and other.access.time > end)
        size = self.sub_group_size
        if size is None or first.lane // size != second.lane // size:
            return False
        return first.access.epochs[first.lane // size] != second.access.epochs[first.lane // size]

    def _note(self, memory: SharedMemory, first: Touch, second: Touch) -> None:
        sides = [
            Side(touch.access.place, self.item(touch.lane), touch.access.writes, bool(touch.access.operation))
            for touch in (first, second)
        ]
        flag = ir.FenceFlags.LOCAL if memory.is_local else ir.FenceFlags.GLOBAL
        between = (first.access.time, second.access.time)
        weak = (
            barrier for time, barrier, flags in self._weak if between[0] < time < between[1] and not flags & flag.value
        )
        race = Race(
            memory.region,
            max(first.offset, second.offset),
            sides[0],
            sides[1],
            _neighbours(first, second),
            next(weak, None),
            self._since.get(memory.is_local),
            self._needs_data or max(first.access.guard, second.access.guard) > Guard.ENTRY,
            first.access is second.access,
            memory.is_volatile,
        )
        known = self.run.faults.get(race.key)
        if not isinstance(known, Race) or _gravity(race) > _gravity(known):
            self.run.faults[race.key] = race


def _with_sure_indices(accesses: list[Access], memory: SharedMemory) -> list[Access]:
    """Keeps an access whose index depends on data only if others reach the whole object, wherever it may fall."""
    size = memory.region.size or memory.reach
    known = [access for access in accesses if access.guard <= Guard.ENTRY and not access.operation]

    def is_covered(*, by_writes: bool) -> bool:
        widths = {
            offset: access.width for access in known if access.writes or not by_writes for offset in access.offsets
        }
        return bool(size) and sum(widths.values()) >= _WHOLE * size

    covered = {False: is_covered(by_writes=True), True: is_covered(by_writes=False)}
    return [access for access in accesses if access.guard is not Guard.TRIED_INDEX or covered[access.writes]]


def _neighbours(first: Touch, second: Touch) -> int:
    """The narrowest sub-group that holds both lanes; 0 if running in step would not help, as in one store by both."""
    is_by_data = Guard.TRIED_INDEX in (first.access.guard, second.access.guard)
    if first.access is second.access or COPY in (first.lane, second.lane) or is_by_data:
        return 0
    return 1 << (first.lane ^ second.lane).bit_length()


def _gravity(race: Race) -> tuple[bool, int, bool]:
    return not race.neighbours, race.neighbours, not race.needs_data
