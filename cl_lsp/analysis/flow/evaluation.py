"""Following expressions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from cl_lsp.analysis import ir
from cl_lsp.analysis.flow import memory
from cl_lsp.analysis.flow.active import EVERYONE
from cl_lsp.analysis.flow.arithmetic import apply
from cl_lsp.analysis.flow.comparisons import logical
from cl_lsp.analysis.flow.ids import Ids
from cl_lsp.analysis.flow.paths import State
from cl_lsp.analysis.flow.trace import (
    Calls,
    CrossBuffer,
    DivergentCall,
    Event,
    Iterations,
    Printing,
    Punning,
    VaryingArgument,
)
from cl_lsp.analysis.flow.values import (
    UNKNOWN,
    UNSET,
    ZERO,
    InBuffer,
    InPrivate,
    Number,
    Record,
    Uniformity,
    Unknown,
    Value,
    as_number,
    constant_of,
    widen,
)
from cl_lsp.analysis.ir import Expression, Scope, UnionMember

_COUNTING = (ir.AtomicOperation.ADD, ir.AtomicOperation.SUBTRACT)
_TELLS_APART = (*_COUNTING, ir.AtomicOperation.EXCHANGE, ir.AtomicOperation.COMPARE_EXCHANGE)


class Evaluator(ABC):
    """Evaluates in `state`, and notes the events. What involves control is left to the subclass."""

    def __init__(self, ids: Ids, scalars: Mapping[str, int]) -> None:
        """`scalars` are the arguments and captures whose values the launch gives."""
        self.ids, self._scalars = ids, scalars
        self.state = State({}, {}, EVERYONE)
        self.events: list[Event] = []
        self.calls: Calls = ()
        self.loops: tuple[Iterations, ...] = ()
        self.steps = 0
        self.is_alone = False  # in a branch for groups of one work-item
        self._exchanges = 0  # of values between pairs of lanes
        self._from_host: dict[str, Value] = {}
        self._handlers: dict[type, Callable[[Any], Value]] = {
            ir.Constant: lambda node: Number(node.value, {}),
            ir.Builtin: lambda node: widen(*map(self.evaluate, node.operands)),
            ir.Variable: self._address,
            ir.Buffer: lambda node: InBuffer(node, ZERO),
            ir.Member: self._member,
            ir.Index: self._index,
            ir.Extent: lambda node: UNKNOWN,
            ir.Temporary: self._temporary,
            ir.Load: self._load,
            ir.Store: self._store,
            ir.Atomic: self._atomic,
            ir.Binary: self._binary,
            ir.Cast: lambda node: self.evaluate(node.operand),
            ir.Logical: self._logical,
            ir.Select: self.select,
            ir.Sequence: lambda node: [self.evaluate(part) for part in node.expressions][-1],
            ir.Aggregate: self._aggregate,
            ir.WorkItem: self._work_item,
            ir.Collective: self._collective,
            ir.Fence: lambda node: UNKNOWN,
            ir.Print: self._print,
            ir.Call: self.call,
        }

    @abstractmethod
    def select(self, select: ir.Select) -> Value: ...

    @abstractmethod
    def call(self, call: ir.Call) -> Value: ...

    def evaluate(self, expression: Expression) -> Value:
        self.steps += 1
        return self._handlers[type(expression)](expression)

    def variable(self, slot: str) -> Value:
        """One that was never declared on this path is captured from the host."""
        if (value := self.state.variables.get(slot)) is None:
            value = self._from_host.setdefault(slot, as_number(UNKNOWN))
        return value

    def at_launch(self, variable: ir.Variable) -> Value:
        if variable.name in self._scalars:
            return Number(self._scalars[variable.name], {})
        return self.evaluate(variable.initial) if variable.initial else UNKNOWN

    def assign(self, slot: str, value: Value) -> None:
        self.state.variables[slot] = as_number(value) if isinstance(value, Unknown) else value

    def load(self, address: Value) -> Value:
        """Work-items that read the same address of shared memory are taken to see the same value."""
        if not isinstance(address, InPrivate):
            return widen(address)
        value = memory.read(self.variable(address.slot), address.path, self._note_punning)
        return widen(value, address) if address.uniformity.scope > value.uniformity.scope else value

    def store(self, address: Value, value: Value) -> None:
        if isinstance(address, InPrivate):
            if address.uniformity.scope > value.uniformity.scope:
                value = widen(value, address)
            self.assign(address.slot, memory.written(self.variable(address.slot), address.path, value))

    def skip_call(self, call: ir.Call, arguments: list[Value]) -> Value:
        """A call that is not followed. Which fields of a struct it reads or writes is not known, so none count."""
        targets = {at: _with_siblings(value) for at, value in enumerate(arguments) if isinstance(value, InPrivate)}
        contents = [memory.read(self.variable(place.slot), place.path, lambda *_: None) for place in targets.values()]
        result = widen(*(value for value in (*arguments, *contents) if not (call.callee and isinstance(value, Record))))
        for position, target in targets.items():
            if position not in call.read_only:
                self.store(target, UNKNOWN if position in call.aggregates else result)
        return UNKNOWN if ir.RESULT in call.aggregates else result

    def _note_punning(self, read: UnionMember, written: UnionMember) -> None:
        self.events.append(Punning(read, written, self.calls))

    def _address(self, variable: ir.Variable) -> Value:
        if variable.space is not ir.AddressSpace.PRIVATE:
            return UNKNOWN
        is_new = variable.key not in self._from_host and variable.key not in self.state.variables
        if is_new and (variable.initial or variable.name in self._scalars):
            self._from_host[variable.key] = self.at_launch(variable)
        return InPrivate(variable.key)

    def _member(self, member: ir.Member) -> Value:
        whole = self.evaluate(member.base)
        return whole._replace(path=(*whole.path, member.key)) if isinstance(whole, InPrivate) else whole

    def _index(self, node: ir.Index) -> Value:
        """Addresses are kept in elements, whatever their size."""
        base, subscript = self.evaluate(node.base), self.evaluate(node.subscript)
        array = node.base.base if isinstance(node.base, ir.Member) else None
        if isinstance(array, ir.Variable) and array.space is ir.AddressSpace.LOCAL and not self.state.diverged:
            self.ids.note_subscript(subscript, array.type.length)
        return apply("+" if node.stride >= 0 else "-", base, subscript, self.ids)

    def _temporary(self, temporary: ir.Temporary) -> Value:
        self.assign(temporary.variable.key, self.evaluate(temporary.value))
        return InPrivate(temporary.variable.key)

    def _load(self, node: ir.Load) -> Value:
        if isinstance(node.address, ir.Variable) and (value := self.state.variables.get(node.address.key)):
            return value
        address = self.evaluate(node.address)
        if isinstance(node.address, ir.Member) and node.address.initial and not isinstance(address, InPrivate):
            return self.evaluate(node.address.initial)
        return self.load(address)

    def _atomic(self, atomic: ir.Atomic) -> Value:
        address, operands = self.evaluate(atomic.address), [self.evaluate(operand) for operand in atomic.operands]
        adds_nothing = atomic.operation in _COUNTING and constant_of(operands[0]) == 0
        if adds_nothing or atomic.operation not in _TELLS_APART:
            return widen(address, *operands)
        return Unknown(Uniformity(Scope.ITEM, "result of an atomic operation", atomic.span))

    def _logical(self, node: ir.Logical) -> Value:
        if node.span is None:  # the right side has no effect, so nothing depends on whether it runs
            return logical(node.operator, self.evaluate(node.left), self.evaluate(node.right), self.ids)
        right, decided = ir.Binary("!=", node.right, ir.Constant(0), ir.INT), ir.Constant(int(node.operator == "||"))
        then, otherwise = (right, decided) if node.operator == "&&" else (decided, right)
        return self.select(ir.Select(node.left, then, otherwise, node.span))

    def _store(self, store: ir.Store) -> Value:
        exchanges = self._exchanges
        value = self.evaluate(store.value)
        address = self.evaluate(store.address)
        if self._exchanges > exchanges and self.loops and isinstance(address, InPrivate):
            self.loops[-1].combined.add(address.slot)
        self.store(address, value)
        return value

    def _binary(self, binary: ir.Binary) -> Value:
        left, right = self.evaluate(binary.left), self.evaluate(binary.right)
        if binary.span and isinstance(left, InBuffer) and isinstance(right, InBuffer) and left.buffer != right.buffer:
            self.events.append(CrossBuffer(binary.operator, left.buffer, right.buffer, binary.span, self.calls))
        return (
            widen(left, right) if binary.type.sort is ir.Sort.VECTOR else apply(binary.operator, left, right, self.ids)
        )

    def _aggregate(self, aggregate: ir.Aggregate) -> Value:
        is_union = any(isinstance(item.key, UnionMember) for item in aggregate.items)
        whole: Value = UNSET if is_union else Record({}, UNKNOWN)
        for item in aggregate.items:
            whole = memory.written(whole, (item.key,), self.evaluate(item.value))
        return whole

    def _work_item(self, site: ir.WorkItem) -> Value:
        dimension = constant_of(self.evaluate(site.dimension))
        answer = UNKNOWN if dimension is None else self.ids.read(site, dimension)
        return Unknown(answer.uniformity.capped(Scope.GROUP)) if self.is_alone else answer

    def _collective(self, collective: ir.Collective) -> Value:
        operands = [self.evaluate(operand) for operand in collective.operands]
        for position, span in () if self.is_alone else collective.uniform:
            if position < len(operands) and (uniformity := operands[position].uniformity).scope > collective.scope:
                self.events.append(VaryingArgument(collective, span, uniformity, self.calls))
        self._exchanges += collective.name == "permute_group_by_xor"
        branches = [branch for branch in self.state.diverged.values() if branch.uniformity.scope > collective.scope]
        if branches and not self.is_alone:
            self.events.append(DivergentCall(collective, branches[0], self.calls))
        return Unknown(Uniformity(collective.result, f"result of '{collective.name}'", collective.span))

    def _print(self, site: ir.Print) -> Value:
        target = UNKNOWN if site.stream is None else self.evaluate(site.stream)
        for operand in site.operands:
            self.evaluate(operand)
        stream = target.buffer if isinstance(target, InBuffer) else None
        self.events.append(Printing(site, stream, self.state.active, self.loops, self.calls))
        return target


def _with_siblings(address: InPrivate) -> InPrivate:
    """Whoever has the address of an element has the whole array."""
    if address.path and isinstance(address.path[-1], int):
        return address._replace(path=address.path[:-1])
    return address
