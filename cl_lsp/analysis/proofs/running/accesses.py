"""Loads, stores, atomic operations and copies: each is held to its object's bounds, and logged if it is shared."""

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.kernel import BufferAccess
from cl_lsp.analysis.proofs.running.arithmetic import highest, lowest, wrap
from cl_lsp.analysis.proofs.running.barriers import Barriers
from cl_lsp.analysis.proofs.running.private import PrivateMemory
from cl_lsp.analysis.proofs.running.shared import COPY, Access, Guard, SharedMemory
from cl_lsp.analysis.proofs.running.values import (
    ATOMIC,
    COUNTED,
    ID,
    INPUT,
    POSSIBLE,
    Integers,
    Pointer,
    Unknown,
    Value,
    compact,
    derive,
    each,
    from_atoms,
    to_atoms,
    trial_of,
)
from cl_lsp.analysis.proofs.scenario import StopRunError
from cl_lsp.analysis.proofs.witnesses import ForbiddenAccess, Overflow, Overrun, Region, UnsetRead

_COUNTING = {ir.AtomicOperation.ADD: 1, ir.AtomicOperation.SUBTRACT: -1}
_MAX_COPIED = 4096  # the elements of a copy that are logged


class Accesses(Barriers):
    def load(self, address: Value, type_: ir.Type, span: Span | None) -> Value:
        if not isinstance(address, Pointer):
            self._lose(span)
            return derive("load", (address,), self.lanes, self.data)
        memory, offset = address.memory, address.offset
        self._check(address, type_.size, span, writes=False)
        if isinstance(memory, PrivateMemory):
            return self._load_private(memory, offset, type_)
        self._log(memory, offset, type_.size, span)
        memory.is_volatile |= type_.is_volatile
        if memory.is_local:
            return self._load_local(memory, offset, type_, span)
        is_flag = type_.is_volatile and self.loop_depth  # it may be waiting for another group
        return derive(
            ("load", memory.name), (offset,), self.lanes, self.data, INPUT | (ATOMIC if is_flag else POSSIBLE)
        )

    def store(self, address: Value, value: Value, type_: ir.Type, span: Span | None) -> None:
        if not isinstance(address, Pointer):
            self._lose(span)
            self.local_is_open |= type_.space is not ir.AddressSpace.GLOBAL
            return
        memory, offset = address.memory, address.offset
        self._check(address, type_.size, span, writes=True)
        if isinstance(memory, PrivateMemory):
            if isinstance(offset, int):
                memory.store(offset, type_.size, value, self.lanes)
            else:
                memory.forget(derive("store", (offset, value), self.lanes).origin, self.data)
            return
        self._log(memory, offset, type_.size, span, value)
        if memory.is_local:
            self._store_local(memory, offset, value, type_.size)
        elif span:
            self.give_out(value, span)

    def atomic(self, node: ir.Atomic, address: Value, operands: list[Value]) -> Value:
        """Returns the old value. Lanes take their turns in order, which is one of the orders that can happen."""
        memory = address.memory if isinstance(address, Pointer) else None
        turns = compact(list(range(self.data, self.data + len(self.lanes))))
        old = derive(("atomic", self.time), (address, turns), self.lanes, turns, ATOMIC)
        if not isinstance(address, Pointer) or not isinstance(memory, SharedMemory):
            self.store(address, old, node.type, node.span)
            return old
        self._check(address, node.type.size, node.span, writes=node.operation is not ir.AtomicOperation.LOAD)
        self._log(memory, address.offset, node.type.size, node.span, operation=node.operation)
        if not memory.is_local or node.operation is ir.AtomicOperation.LOAD:
            return old
        new: Value = operands[0] if node.operation is ir.AtomicOperation.STORE and operands else old
        if node.operation in _COUNTING and isinstance(address.offset, int) and not isinstance(operands[0], Unknown):
            start = memory.contents.get(address.offset) if memory.width == node.type.size else None
            start = start[0].trial if isinstance(start, tuple) and start[0].origin & COUNTED else start
            if isinstance(start, int):
                places = [start]
                for amount in each(trial_of(operands[0]), self.lanes):
                    places.append(places[-1] + _COUNTING[node.operation] * amount)
                old.trial, old.origin = wrap(compact(places[:-1]), node.type), ATOMIC | COUNTED
                new = Unknown(old.name, INPUT | COUNTED, wrap(places[-1], node.type))
        if isinstance(new, Unknown) and new.origin == ATOMIC:  # once all have had their turn, it is data like any other
            new = Unknown(old.name, INPUT, self.data)
        self._store_local(memory, address.offset, new, node.type.size)
        return old

    def copy(self, node: ir.Collective, operands: list[Value]) -> None:
        """Starts an asynchronous copy. A stride applies to the side that is in global memory."""
        is_strided = node.operation is ir.CollectiveOperation.STRIDED_COPY and len(operands) > 3
        count, stride, size = operands[2], operands[3] if is_strided else 1, node.element_size
        for address, writes in ((operands[1], False), (operands[0], True)):
            memory = address.memory if isinstance(address, Pointer) else None
            if not isinstance(address, Pointer) or not isinstance(memory, SharedMemory):
                self.local_is_open |= writes
                continue
            if writes and memory.is_local:
                memory.width, memory.origin = None, memory.origin | INPUT
            if not (isinstance(address.offset, int) and isinstance(count, int) and isinstance(stride, int)):
                self._lose(node.span)
            elif count > 0:
                step = size if memory.is_local else size * stride
                ends = (address.offset, address.offset + (count - 1) * step)
                for end in ends:
                    self._check(Pointer(memory, end), size, node.span, writes=writes, lane=COPY)
                if self.guard < Guard.UNJUDGED:
                    offsets = [address.offset + index * step for index in range(min(count, _MAX_COPIED))]
                    time, epochs = self.now()
                    self.start_copy(time)
                    value = Unknown(("copy", time)) if writes else None
                    lanes = (COPY,) * len(offsets)
                    self.log(
                        memory,
                        Access(self.place(node.span), lanes, offsets, size, value, None, self.guard, time, epochs),
                    )
                memory.reach = max(memory.reach, ends[1] + size) if writes else memory.reach

    def give_out(self, value: Value, span: Span) -> None:
        """Notes that a value leaves the kernel, which is where one that was never set does harm."""
        unset = derive("result", (value,), self.lanes).unset if self.run.reads_unset else None
        if unset and self.guard is Guard.NONE and (read := next(filter(None, map(unset.get, self.lanes)), None)):
            self.run.faults.setdefault(read.key, read._replace(used=self.place(span)))

    def use_as_index(self, value: Unknown, span: Span) -> None:
        overflow = next(filter(None, map((value.overflow or {}).get, self.lanes)), None)
        if overflow and self.guard is Guard.NONE:
            self.run.faults.setdefault((Overflow, overflow.place.span), overflow._replace(used=self.place(span)))
            self._give_up_guess()

    def _lose(self, span: Span | None) -> None:
        if span:
            self.visited.add(span)
            self.run.unjudged.add(span)

    def _give_up_guess(self) -> None:
        self.run.is_implausible = True
        if self.scenario.is_guess:
            raise StopRunError

    def _check(self, address: Pointer, width: int, span: Span | None, *, writes: bool, lane: int | None = None) -> None:
        """Holds an access to the bounds of its object, and to what the host allows."""
        if span is None:
            return
        self.visited.add(span)
        memory, offset, past = address
        is_shared = isinstance(memory, SharedMemory)
        if is_shared:
            self.run.reached.add(span)
            forbidden = BufferAccess.READ_ONLY if writes else BufferAccess.WRITE_ONLY
            if memory.region.access is forbidden and self.guard < Guard.UNJUDGED:
                first = each(trial_of(offset), self.lanes)[0] if not isinstance(offset, Unknown) else -1
                item = self.item(self.lanes[0] if lane is None else lane)
                fault = ForbiddenAccess(memory.region, first, self.place(span), item, self.guard > Guard.ENTRY)
                self.run.faults.setdefault((ForbiddenAccess, memory.name), fault)
        is_counted = isinstance(offset, Unknown) and bool(offset.origin & COUNTED) and self.guard < Guard.UNJUDGED
        if isinstance(offset, Unknown):
            if offset.overflow:
                self.use_as_index(offset, span)
            if not is_counted or self.loop_depth:
                return
            offset = offset.trial
        elif self.guard > Guard.ENTRY:
            return
        size = memory.region.size if is_shared else memory.variable.type.size or None
        has_start = size is not None or (is_shared and memory.is_local)
        if past or (has_start and (lowest(offset) < 0 or (size is not None and highest(offset) + width > size))):
            self._overrun(address._replace(offset=offset), width, span, writes, lane, needs_data=is_counted)

    def _overrun(
        self, address: Pointer, width: int, span: Span, writes: bool, lane: int | None, *, needs_data: bool
    ) -> None:
        memory, past = address.memory, address.past
        region = memory.region if isinstance(memory, SharedMemory) else _region_of(memory.variable)
        if past:
            array = ir.Type(
                ir.Sort.ARRAY, past.length * width, element=ir.Type(ir.Sort.OTHER, width), length=past.length
            )
            region = Region(past.name, region.space, array, array.size)
            culprit, offset = past.lane, past.subscript * width
        else:
            pairs = zip(self.lanes, each(trial_of(address.offset), self.lanes), strict=True)
            limit = float("inf") if region.size is None else region.size - width
            culprit, offset = next(pair for pair in pairs if not 0 <= pair[1] <= limit)
        item = self.item(culprit if lane is None else lane)
        overrun = Overrun(
            region, offset, width, self.place(span), item, writes, needs_data and self.guard > Guard.ENTRY
        )
        self.run.faults.setdefault((Overrun, span), overrun)
        if not needs_data:
            self._give_up_guess()

    def _log(
        self,
        memory: SharedMemory,
        offset: Integers | Unknown,
        width: int,
        span: Span | None,
        value: Value | None = None,
        operation: ir.AtomicOperation | None = None,
    ) -> None:
        guard = self.guard
        if isinstance(offset, Unknown):
            self._lose(span)
            is_tried = memory.is_local and offset.origin & (POSSIBLE | ATOMIC | ID) == POSSIBLE
            guard, offset = max(guard, Guard.TRIED_INDEX if is_tried else Guard.UNJUDGED), offset.trial
        if span is None or guard is Guard.UNJUDGED or not width:
            self._lose(span)
            return
        self.steps += 2 + (len(self.lanes) >> 4)
        offsets = each(offset, self.lanes)
        self.log(memory, Access(self.place(span), self.lanes, offsets, width, value, operation, guard, *self.now()))

    def _load_private(self, memory: PrivateMemory, offset: Integers | Unknown, type_: ir.Type) -> Value:
        if isinstance(offset, int):
            return memory.load(offset, type_, self.lanes)
        if isinstance(offset, list) and type_.sort is ir.Sort.INTEGER and memory.parts:
            self.steps += len(offset) >> 1
            table = {start: memory.load(start, type_, self.lanes) for start in set(offset)}
            entries = [entry for start in offset if isinstance(entry := table[start], int)]
            if len(entries) == len(offset):
                return compact(entries)
        held = [cell.read(self.lanes) for cell in (memory.whole, *list(memory.parts.values())[:1])]
        return derive(("load", memory.name), (offset, *held), self.lanes, self.data, memory.origin)

    def _load_local(self, memory: SharedMemory, offset: Integers | Unknown, type_: ir.Type, span: Span | None) -> Value:
        if isinstance(offset, Unknown) or memory.width not in (0, type_.size):
            return derive((memory.name, self.barriers_passed), (offset,), self.lanes, self.data, memory.origin)
        self.steps += len(self.lanes) >> 3
        offsets = each(offset, self.lanes)
        atoms = list(map(memory.contents.get, offsets))
        value = from_atoms(atoms, self.lanes)
        if isinstance(value, (int, list)) and type_.sort is ir.Sort.INTEGER:
            value = wrap(value, type_)
        if self.local_is_open:
            return self.tainted(value, Unknown("local memory", INPUT), self.lanes)
        if span and not memory.is_initialised and self.guard is Guard.NONE and None in atoms:
            assert isinstance(value, Unknown)
            unset = {
                lane: UnsetRead(memory.region, start, self.place(span), self.item(lane))
                for lane, start, atom in zip(self.lanes, offsets, atoms, strict=True)
                if atom is None
            }
            self.steps += len(unset)
            self.run.reads_unset = value.varies = True
            value.unset = {**(value.unset or {}), **unset}
        return value

    def _store_local(self, memory: SharedMemory, offset: Integers | Unknown, value: Value, width: int) -> None:
        self.last_local_write, _ = self.now()
        if not isinstance(value, (int, list)):
            memory.origin |= derive("store", (value,), self.lanes).origin
        if isinstance(offset, Unknown):
            memory.width, memory.origin = None, memory.origin | (offset.origin & INPUT)
            return
        memory.reach = max(memory.reach, highest(offset) + width)
        memory.width = width if memory.width in (0, width) else None
        if memory.width:
            memory.contents.update(zip(each(offset, self.lanes), to_atoms(value, self.lanes), strict=True))


def _region_of(variable: ir.Variable) -> Region:
    return Region(variable.name, variable.space, variable.type, variable.type.size, variable.span)
