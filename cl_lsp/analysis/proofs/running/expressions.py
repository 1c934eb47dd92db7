"""Evaluating expressions for the active lanes."""

from collections.abc import Callable
from typing import Any

from cl_lsp.analysis import ir
from cl_lsp.analysis.proofs.ndrange import SUB_GROUP_FUNCTIONS
from cl_lsp.analysis.proofs.running.arithmetic import COMPARISONS, highest, lowest
from cl_lsp.analysis.proofs.running.barriers import ALL_MEMORY
from cl_lsp.analysis.proofs.running.control import Subject
from cl_lsp.analysis.proofs.running.inputs import UNKNOWN_SIZE
from cl_lsp.analysis.proofs.running.operators import Operators
from cl_lsp.analysis.proofs.running.private import Cell, PrivateMemory
from cl_lsp.analysis.proofs.running.shared import Guard, SharedMemory
from cl_lsp.analysis.proofs.running.values import (
    ID,
    UNDEFINED,
    Integers,
    Lanes,
    Past,
    Pointer,
    Record,
    Unknown,
    Value,
    compact,
    derive,
    each,
    merge,
)
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.witnesses import Region

_MAX_TABLE_BYTES = 512
UNKNOWN_EXTENT = 1 << 16  # of an accessor's row: so long that no two rows overlap
_IDS = (ir.WorkItemFunction.GLOBAL_ID, ir.WorkItemFunction.LOCAL_ID, ir.WorkItemFunction.GROUP_ID)
_COPIES = (ir.CollectiveOperation.COPY, ir.CollectiveOperation.STRIDED_COPY)


class Evaluator(Operators):
    def __init__(self, subject: Subject, run: Run, max_steps: int) -> None:
        super().__init__(subject, run, max_steps)
        self._shared: dict[object, SharedMemory] = {}
        self._answers: dict[tuple[ir.WorkItemFunction, int], Cell] = {}
        self.handlers: dict[type, Callable[[Any], Value]] = {
            ir.Constant: lambda node: node.value,
            ir.Builtin: self._builtin,
            ir.Variable: self._address,
            ir.Buffer: lambda node: UNDEFINED,
            ir.Member: self._member,
            ir.Index: self._index,
            ir.Extent: lambda node: self._extent(self.evaluate(node.base), node.dimension),
            ir.Temporary: self._temporary,
            ir.Load: self._load,
            ir.Store: self._store,
            ir.Atomic: lambda node: self.atomic(node, self.evaluate(node.address), self.values(node.operands)),
            ir.Binary: lambda node: self.binary(
                node.operator, self.evaluate(node.left), self.evaluate(node.right), node.type, node.span
            ),
            ir.Cast: lambda node: self.cast(self.evaluate(node.operand), node.type, node.span),
            ir.Logical: self._logical,
            ir.Select: self._select,
            ir.Sequence: lambda node: self.values(node.expressions)[-1],
            ir.Aggregate: self._aggregate,
            ir.WorkItem: self._work_item,
            ir.Collective: self._collective,
            ir.Fence: lambda node: UNDEFINED,
            ir.Print: lambda node: derive("print", self.values(node.operands), self.lanes),
        }

    def evaluate(self, expression: ir.Expression) -> Value:
        self.steps += 1
        return self.handlers[type(expression)](expression)

    def values(self, expressions: tuple[ir.Expression, ...]) -> list[Value]:
        return [self.evaluate(expression) for expression in expressions]

    def declare(self, variable: ir.Variable, value: Value) -> PrivateMemory:
        memory = self.variables[variable.key] = PrivateMemory(variable, self.lanes, _without_past(value))
        return memory

    def private(self, variable: ir.Variable) -> PrivateMemory:
        """Returns a variable's memory. One that the run has not declared is the host's, or a constant."""
        if variable.key not in self.variables:
            lanes, self.lanes = self.lanes, self.all_lanes
            self.declare(variable, self._first_value(variable))
            self.lanes = lanes
        return self.variables[variable.key]

    def clobber(self, value: Value, origin: int) -> None:
        """Takes it that code which is not followed has written through a pointer."""
        if isinstance(value, Pointer) and isinstance(value.memory, PrivateMemory):
            value.memory.forget(origin, self.data)
        elif isinstance(value, Pointer):
            value.memory.width, value.memory.origin = None, value.memory.origin | origin

    def _first_value(self, variable: ir.Variable) -> Value:
        if variable.space is ir.AddressSpace.CONSTANT:
            innermost = variable.type
            while innermost.element:
                innermost = innermost.element
            is_wanted = innermost.sort is ir.Sort.INTEGER and variable.type.size <= _MAX_TABLE_BYTES
            table = self.subject.code.table(variable) if is_wanted else None
            return self.evaluate(table) if table else Unknown(variable.name)
        if variable.initial is None or isinstance(variable.initial, ir.Buffer):
            return self.inputs.named(variable)
        value = self.evaluate(variable.initial)
        return self.inputs.named(variable) if self.inputs.gives(variable.name) else value

    def _address(self, variable: ir.Variable) -> Pointer:
        if variable.space in (ir.AddressSpace.PRIVATE, ir.AddressSpace.CONSTANT):
            return Pointer(self.private(variable), 0)
        is_local = variable.space is ir.AddressSpace.LOCAL
        key = (variable.key, tuple(map(id, self.calls)) if is_local else ())  # each call allocates its own
        if key not in self._shared:
            region = Region(variable.name, variable.space, variable.type, variable.type.size or None, variable.span)
            self._shared[key] = SharedMemory(region, is_initialised=not is_local or variable.initial is not None)
            self.run.memories.append(self._shared[key])
        return Pointer(self._shared[key], 0)

    def _member(self, node: ir.Member) -> Value:
        base = self.evaluate(node.base)
        if not node.offset:
            return base
        address = self.moved(base, node.offset, 1)
        return (
            address._replace(past=base.past) if isinstance(base, Pointer) and isinstance(address, Pointer) else address
        )

    def _index(self, node: ir.Index) -> Value:
        base, subscript = self.evaluate(node.base), self.evaluate(node.subscript)
        stride = node.stride
        if node.inner and isinstance(base, Pointer):
            shape = base.memory.region.shape if isinstance(base.memory, SharedMemory) else ()
            for extent in (shape or (UNKNOWN_EXTENT,) * node.inner)[-node.inner :]:
                stride *= extent
        address = self.moved(base, subscript, stride)
        if not (isinstance(address, Pointer) and isinstance(base, Pointer) and isinstance(node.base, ir.Member)):
            return address
        past = base.past
        if node.length and isinstance(subscript, (int, list)) and not past:
            past = self._past(node, subscript)
        return address._replace(past=past) if past else address

    def _past(self, node: ir.Index, subscript: Integers) -> Past | None:
        if lowest(subscript) >= 0 and highest(subscript) < node.length:
            return None
        array = node.base.base if isinstance(node.base, ir.Member) else None
        key = array.key if isinstance(array, ir.Member) else None
        if not isinstance(key, str):  # a union's members are there to overlap
            return None
        pairs = zip(self.lanes, each(subscript, self.lanes), strict=True)
        return Past(*next(pair for pair in pairs if not 0 <= pair[1] < node.length), node.length, key)

    def _extent(self, accessor: Value, axis: int) -> Value:
        if not isinstance(accessor, Pointer) or not isinstance(accessor.memory, SharedMemory):
            return UNDEFINED
        region = accessor.memory.region
        if axis == ir.LINEAR and region.size is not None:
            return region.size // region.type.stride
        if 0 <= axis < len(region.shape):
            return region.shape[axis]
        name = f"{region.name}.size()" if axis == ir.LINEAR else f"{region.name}.get_range()[{axis}]"
        return self.inputs.scalar(name, ir.SIZE)

    def _temporary(self, node: ir.Temporary) -> Pointer:
        return Pointer(self.declare(node.variable, self.evaluate(node.value)), 0)

    def _load(self, node: ir.Load) -> Value:
        if memory := self._plain_variable(node):
            return memory.whole.read(self.lanes)
        if isinstance(address := node.address, ir.Index) and address.subscript == ir.SOME_LANES:
            vector = node.type._replace(sort=ir.Sort.OTHER, size=address.stride * address.length)
            return derive(
                node.span, (self.load(self.evaluate(address.base), vector, node.span),), self.lanes, self.data
            )
        return self.load(self.evaluate(node.address), node.type, node.span)

    def _store(self, node: ir.Store) -> Value:
        value = _without_past(self.evaluate(node.value))
        if not isinstance(value, Record) and (memory := self._plain_variable(node)):
            memory.whole.write(self.lanes, value)
        else:
            self.store(self.evaluate(node.address), value, node.type, node.span)
        return value

    def _plain_variable(self, node: ir.Load | ir.Store) -> PrivateMemory | None:
        """The variable that is reached, if it is reached whole and is kept in one cell, as most are."""
        if not isinstance(node.address, ir.Variable) or node.type is not node.address.type:
            return None
        memory = self.variables.get(node.address.key)
        return None if memory is None or memory.parts else memory

    def _builtin(self, node: ir.Builtin) -> Value:
        operands = self.values(node.operands)
        if node.name.startswith("write_image") and self.run.reads_unset:
            self.give_out(operands[-1], self.subject.kernel.span)
        return self.builtin(node, operands)

    def _aggregate(self, node: ir.Aggregate) -> Record:
        parts: dict[tuple[int, int], Value] = {}
        for _, offset, size, expression in node.items:
            value = self.evaluate(expression)
            parts[offset, size] = value.rest if isinstance(value, Record) else value
            if isinstance(value, Record):
                parts.update({(offset + start, length): part for (start, length), part in value.parts.items()})
        return Record(parts, 0)

    def _logical(self, node: ir.Logical) -> Value:
        def right() -> Value:
            value = self.evaluate(node.right)
            is_test = isinstance(node.right, ir.Binary) and node.right.operator in COMPARISONS
            return value if is_test else self.binary("!=", value, 0, ir.LONG)

        sides = (right, lambda: 0) if node.operator == "&&" else (lambda: 1, right)
        return self._choose(node, self.evaluate(node.left), *sides)

    def _select(self, node: ir.Select) -> Value:
        condition = self.evaluate(node.condition)
        return self._choose(node, condition, lambda: self.evaluate(node.then), lambda: self.evaluate(node.otherwise))

    def _choose(
        self, node: ir.Expression, condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        if isinstance(condition, int):
            return then() if condition else otherwise()
        opening = self.open()
        parts: list[tuple[Lanes, Value]] = []
        for lanes, side in zip(self.decide(condition), (then, otherwise), strict=True):
            if lanes:
                self.lanes = lanes
                parts.append((lanes, side()))
        self.lanes = opening.lanes
        self.steps += len(self.lanes) >> 4 if len(parts) > 1 else 0
        value = merge(parts, self.lanes)
        if not self.close(opening, lambda: self.subject.effects.of(node)):
            return value
        assert isinstance(condition, Unknown)
        return self.tainted(value, condition, self.lanes)

    def _work_item(self, node: ir.WorkItem) -> Value:
        axis = self.evaluate(node.dimension)
        if not isinstance(axis, int):
            return derive(node.function, (axis, compact(list(self.lanes))), self.lanes)
        key = (node.function, axis)
        if key not in self._answers:
            if self.scenario.watch:
                self.scenario.watch(node, axis)
            self.run.asked_sub_groups |= node.function in SUB_GROUP_FUNCTIONS
            answer = self.space.answer(node.function, axis, self.scenario.group) if self.space else None
            self._answers[key] = Cell(self.all_lanes, self._unknown_answer(key) if answer is None else answer)
        return self._answers[key].read(self.lanes)

    def _unknown_answer(self, key: tuple[ir.WorkItemFunction, int]) -> Unknown:
        self.run.met_unknown = True
        function = key[0]
        if function in (*_IDS, ir.WorkItemFunction.LANE, ir.WorkItemFunction.SUB_GROUP_ID):
            return derive(key, (compact(list(self.all_lanes)),), self.all_lanes, 0, 0 if self.space else ID)
        return Unknown(key, trial=0 if function is ir.WorkItemFunction.GLOBAL_OFFSET else UNKNOWN_SIZE)

    def _collective(self, node: ir.Collective) -> Value:
        operands = self.values(node.operands)
        if node.scope is ir.Scope.GROUP and self.lanes is not self.all_lanes and self.guard is Guard.NONE:
            self.run.is_implausible = True
        if node.operation in _COPIES and len(operands) > 2:
            self.copy(node, operands)
        elif node.operation is ir.CollectiveOperation.WAIT:
            self.finish_copies()
        elif node.scope is ir.Scope.SUB_GROUP:
            self.synchronise_sub_groups()
        elif node.operation is ir.CollectiveOperation.BARRIER and operands and isinstance(operands[0], int):
            self.synchronise(operands[0], node)
        else:  # every implementation of a group function holds a barrier
            self.synchronise(ALL_MEMORY, node)
        return self._exchanged(node, operands) if node.operation is ir.CollectiveOperation.EXCHANGE else UNDEFINED

    def _exchanged(self, node: ir.Collective, operands: list[Value]) -> Unknown:
        """The result of a group function. Its lanes agree on it, unless it is a scan or a shuffle."""
        origin = derive(node.name, operands, self.lanes).origin
        for operand in operands:
            self.clobber(operand, origin)
        size = {ir.Scope.ITEM: 1, ir.Scope.SUB_GROUP: self.sub_group_size}.get(node.result)
        sets = compact([lane // size for lane in self.lanes]) if size else 0
        self.time += 1
        return derive((node.name, self.time, self.scenario.group), (sets,), self.lanes, self.data, origin)


def _without_past(value: Value) -> Value:
    """An address just past an array may be kept, to count back from."""
    return value._replace(past=None) if isinstance(value, Pointer) and value.past else value
