"""Following expressions."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from cl_lsp.analysis.flow import memory
from cl_lsp.analysis.flow.arithmetic import apply
from cl_lsp.analysis.flow.audience import EVERYONE
from cl_lsp.analysis.flow.ids import Ids
from cl_lsp.analysis.flow.paths import State
from cl_lsp.analysis.flow.trace import Calls, Crossing, Divergence, Event, Printing, Punning, Rounds
from cl_lsp.analysis.flow.values import (
    UNKNOWN,
    UNSET,
    ZERO,
    InBuffer,
    InPrivate,
    Number,
    Record,
    Unknown,
    Value,
    Variation,
    as_number,
    blurred,
    constant_of,
)
from cl_lsp.analysis.model import code
from cl_lsp.analysis.model.code import Expression, Query, Scope, UnionMember


class Evaluator(ABC):
    """Evaluates in `state`, and notes the events. What involves control is left to the subclass."""

    def __init__(self, ids: Ids) -> None:
        self.ids = ids
        self.state = State({}, {}, EVERYONE)
        self.events: list[Event] = []
        self.calls: Calls = ()
        self.loops: tuple[Rounds, ...] = ()
        self.steps = 0
        self.is_alone = False  # in a branch for groups of one work-item
        self._exchanges = 0  # of values between pairs of lanes
        self._from_host: dict[str, Value] = {}
        self._handlers: dict[type, Callable[[Any], Value]] = {
            code.Constant: lambda node: Number(node.value, {}),
            code.Opaque: lambda node: blurred(*map(self.evaluate, node.operands)),
            code.Read: lambda node: self.variable(node.slot),
            code.Slot: lambda node: InPrivate(node.slot),
            code.Buffer: lambda node: InBuffer(node, ZERO),
            code.Load: lambda node: self.load(self.evaluate(node.address)),
            code.Part: self._part,
            code.Temporary: self._temporary,
            code.Store: self._store,
            code.Binary: self._binary,
            code.Aggregate: self._aggregate,
            code.WorkItem: self._work_item,
            code.Collective: self._collective,
            code.Print: self._print,
            code.Choice: self.choose,
            code.Invoke: self.invoke,
        }

    @abstractmethod
    def choose(self, choice: code.Choice) -> Value: ...

    @abstractmethod
    def invoke(self, call: code.Invoke) -> Value: ...

    def evaluate(self, expression: Expression) -> Value:
        self.steps += 1
        return self._handlers[type(expression)](expression)

    def variable(self, slot: str) -> Value:
        """One that was never declared on this path is captured from the host."""
        if (value := self.state.variables.get(slot)) is None:
            value = self._from_host.setdefault(slot, as_number(UNKNOWN))
        return value

    def assign(self, slot: str, value: Value) -> None:
        self.state.variables[slot] = as_number(value) if isinstance(value, Unknown) else value

    def load(self, address: Value) -> Value:
        """Work-items that read the same address of shared memory are taken to see the same value."""
        if not isinstance(address, InPrivate):
            return blurred(address)
        value = memory.read(self.variable(address.slot), address.path, self._note_punning)
        return blurred(value, address) if address.variation.scope > value.variation.scope else value

    def store(self, address: Value, value: Value) -> None:
        if isinstance(address, InPrivate):
            if address.variation.scope > value.variation.scope:
                value = blurred(value, address)
            self.assign(address.slot, memory.written(self.variable(address.slot), address.path, value))

    def skip_call(self, call: code.Invoke, arguments: list[Value]) -> Value:
        """A call that is not followed. Which fields of a struct it reads or writes is not known, so none count."""
        targets = {at: _with_siblings(one) for at, one in enumerate(arguments) if isinstance(one, InPrivate)}
        contents = [memory.read(self.variable(one.slot), one.path, lambda *_: None) for one in targets.values()]
        result = blurred(*(one for one in (*arguments, *contents) if not (call.callee and isinstance(one, Record))))
        for position, target in targets.items():
            if position not in call.read_only:
                self.store(target, UNKNOWN if position in call.aggregates else result)
        return UNKNOWN if code.RESULT in call.aggregates else result

    def _note_punning(self, read: UnionMember, written: UnionMember) -> None:
        self.events.append(Punning(read, written, self.calls))

    def _part(self, part: code.Part) -> Value:
        whole = self.evaluate(part.whole)
        return (
            InPrivate(whole.slot, (*whole.path, part.key), whole.variation) if isinstance(whole, InPrivate) else whole
        )

    def _temporary(self, temporary: code.Temporary) -> Value:
        self.assign(temporary.slot, self.evaluate(temporary.value))
        return InPrivate(temporary.slot)

    def _store(self, store: code.Store) -> Value:
        exchanges = self._exchanges
        value = self.evaluate(store.value)
        address = self.evaluate(store.address)
        if self._exchanges > exchanges and self.loops and isinstance(address, InPrivate):
            self.loops[-1].combined.add(address.slot)
        self.store(address, value)
        return value

    def _binary(self, binary: code.Binary) -> Value:
        left, right = self.evaluate(binary.left), self.evaluate(binary.right)
        if binary.span and isinstance(left, InBuffer) and isinstance(right, InBuffer) and left.buffer != right.buffer:
            self.events.append(Crossing(binary.operator, left.buffer, right.buffer, binary.span, self.calls))
        return apply(binary.operator, left, right, self.ids)

    def _aggregate(self, aggregate: code.Aggregate) -> Value:
        is_union = any(isinstance(key, UnionMember) for key, _ in aggregate.parts)
        whole: Value = UNSET if is_union else Record({}, UNKNOWN)
        for key, part in aggregate.parts:
            whole = memory.written(whole, (key,), self.evaluate(part))
        return whole

    def _work_item(self, query: code.WorkItem) -> Value:
        dimension = constant_of(self.evaluate(query.dimension))
        if query.query is Query.TICKET:
            return Unknown(Variation(Scope.ITEM, query.query.value, query.span))
        answer = UNKNOWN if dimension is None else self.ids.read(query, dimension)
        return Unknown(answer.variation.capped(Scope.GROUP)) if self.is_alone else answer

    def _collective(self, collective: code.Collective) -> Value:
        for operand in collective.operands:
            self.evaluate(operand)
        self._exchanges += collective.name == "permute_group_by_xor"
        partings = [parting for parting in self.state.parted.values() if parting.variation.scope > collective.scope]
        if partings and not self.is_alone:
            self.events.append(Divergence(collective, partings[0], self.calls))
        return Unknown(Variation(collective.result, f"result of '{collective.name}'", collective.span))

    def _print(self, site: code.Print) -> Value:
        target = UNKNOWN if site.stream is None else self.evaluate(site.stream)
        for operand in site.operands:
            self.evaluate(operand)
        stream = target.buffer if isinstance(target, InBuffer) else None
        self.events.append(Printing(site, stream, self.state.audience, self.loops, self.calls))
        return target


def _with_siblings(address: InPrivate) -> InPrivate:
    """Whoever has the address of an element has the whole array."""
    if address.path and isinstance(address.path[-1], int):
        return address._replace(path=address.path[:-1])
    return address
