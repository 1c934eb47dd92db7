"""The state of a run: which lanes are active, and how far that depends on what the launch does not tell."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import compress
from operator import not_
from typing import NamedTuple, TypeGuard

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import FunctionSummary, Kernel, Span
from cl_lsp.analysis.model.context import Code
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.analysis.proofs.running.effects import EffectFinder, Effects
from cl_lsp.analysis.proofs.running.inputs import Inputs
from cl_lsp.analysis.proofs.running.private import PrivateMemory
from cl_lsp.analysis.proofs.running.shared import Guard
from cl_lsp.analysis.proofs.running.values import (
    ATOMIC,
    DEPENDENCIES,
    ID,
    INPUT,
    POSSIBLE,
    Lanes,
    Pointer,
    Record,
    Unknown,
    Value,
    derive,
    is_possible,
    trial_of,
)
from cl_lsp.analysis.proofs.scenario import Run, StopRunError
from cl_lsp.analysis.proofs.witnesses import Place, WorkItemId


class Subject:
    """A kernel with its code. Its runs share what is worked out from the code alone."""

    def __init__(self, kernel: Kernel, root: ir.Function, code: Code, summaries: Mapping[str, FunctionSummary]) -> None:
        self.kernel, self.root, self.code, self.summaries = kernel, root, code, summaries
        self._places: dict[int, set[Span]] = {}
        self.effects = EffectFinder(self.synchronises, lambda call: code.function(call.callee).body)

    @cached_property
    def has_local_memory(self) -> bool:
        """Or a barrier, which in SYCL is the plainer sign of it."""
        summary = self.summaries[self.kernel.function]
        layouts = [argument.layout for argument in self.kernel.arguments]
        spaces = [variable.space for variable in summary.variables] + [
            (layout.element or layout).space for layout in layouts
        ]
        has_accessor = any(layout.is_local_accessor for layout in layouts)
        return has_accessor or ir.AddressSpace.LOCAL in spaces or Trait.SYNCHRONISES in summary.traits

    def places(self, function: ir.Function) -> set[Span]:
        """Returns those of its calls and accesses that could take part in a race that the others do not show."""
        if id(function) not in self._places:
            self._places[id(function)] = {node.span for node in ir.walk(function.body) if _is_place(node) and node.span}
        return self._places[id(function)]

    def synchronises(self, call: ir.Call) -> bool:
        summary = self.summaries.get(call.callee)
        return Trait.SYNCHRONISES in summary.traits if summary else bool(call.callee) or call.may_synchronise


def _is_place(node: ir.Statement) -> TypeGuard[ir.Load | ir.Store | ir.Atomic | ir.Call]:
    if isinstance(node, ir.Load):
        return node.type.space in (ir.AddressSpace.LOCAL, ir.AddressSpace.GENERIC)
    if isinstance(node, ir.Store | ir.Atomic):
        return node.type.space is not ir.AddressSpace.PRIVATE
    return isinstance(node, ir.Call)


class Opening(NamedTuple):
    """The state in which a branch, a loop or a call was entered."""

    lanes: Lanes
    guard: Guard
    cause: Unknown | None


class Control:
    """A condition that is not known goes the way of its trial value, and is then the `cause` of what follows.

    Where its influence ends, all that the code in between could have changed stops being known.
    """

    def __init__(self, subject: Subject, run: Run, max_steps: int) -> None:
        self.subject, self.run, self.scenario = subject, run, run.scenario
        self.space, self.data = run.scenario.space, run.scenario.data
        self.inputs = Inputs(subject.kernel, run)
        self.steps, self.max_steps = 0, max_steps
        self.all_lanes: Lanes = tuple(range(self.space.lanes if self.space else 1))
        self.lanes = self.all_lanes
        self.guard, self.loop_depth = Guard.NONE, 0
        self.cause: Unknown | None = None
        self.visited: set[Span] = set()  # the accesses and the calls that the run has come to
        self.calls: tuple[ir.Call, ...] = ()
        self.variables: dict[str, PrivateMemory] = {}
        self._masks = {self.all_lanes: self.all_lanes}

    def mask(self, lanes: Iterable[int]) -> Lanes:
        """Returns the one tuple that stands for these lanes, so that `is` compares them."""
        key = tuple(lanes)
        self.steps += len(key) >> 5
        return self._masks.setdefault(key, key)

    def union(self, sets: Iterable[Lanes]) -> Lanes:
        filled = [lanes for lanes in sets if lanes]
        if len(filled) == 1:
            return filled[0]
        return self.mask(sorted(lane for lanes in filled for lane in lanes))

    def decide(self, condition: Value) -> tuple[Lanes, Lanes]:
        """Returns the lanes for which a condition holds, and the others."""
        if isinstance(condition, Unknown):
            self.depend_on(condition)
        outcomes = trial_of(condition)
        if isinstance(outcomes, int):
            return (self.lanes, ()) if outcomes else ((), self.lanes)
        return self.mask(compress(self.lanes, outcomes)), self.mask(compress(self.lanes, map(not_, outcomes)))

    def depend_on(self, condition: Unknown) -> None:
        if condition.origin & INPUT and not condition.origin & ATOMIC:
            guard = Guard.VARYING if condition.varies or condition.origin & ID else Guard.UNIFORM
            self.run.met_data = True
        elif condition.origin == ID and not self.loop_depth:
            guard = Guard.ENTRY
        else:
            guard = Guard.UNJUDGED
        self.guard = max(self.guard, guard)
        if self.cause is None or (guard is self.guard and (self.cause.origin ^ condition.origin) & DEPENDENCIES):
            self.cause = condition

    def open(self) -> Opening:
        opening = Opening(self.lanes, self.guard, self.cause)
        self.cause = None
        return opening

    def close(self, opening: Opening, effects_of: Callable[[], Effects], ends: Iterable[str] = ()) -> Unknown | None:
        """Ends a branch, a loop or a call. `ends` are the jumps that lead here. Returns the cause met inside."""
        cause = self.cause
        self.cause = opening.cause
        if cause is not None:
            effects = effects_of()
            self.unsettle(effects, cause, opening.lanes)
            if effects.escapes.issubset(ends):
                self.guard = opening.guard
            else:
                self.cause = cause
        return cause

    def unsettle(self, effects: Effects, cause: Unknown, lanes: Lanes, keep: Iterable[str] = ()) -> None:
        """Takes it that, depending on the cause, the code may or may not have had its effects."""
        for key in effects.variables.keys() - set(keep):
            self._unsettle(self.private(effects.variables[key]), cause, lanes)
        for key, variable in effects.pointers.items():
            target = None if key in effects.declared else self.private(variable).whole.read(lanes)
            if isinstance(target, Pointer) and isinstance(target.memory, PrivateMemory):
                self._unsettle(target.memory, cause, lanes)

    def tainted(self, value: Value, cause: Unknown, lanes: Lanes) -> Value:
        """Returns a value that is no longer known, since the cause could have made it another."""
        if isinstance(value, Pointer):
            offset = self.tainted(value.offset, cause, lanes)
            assert isinstance(offset, Unknown)
            return Pointer(value.memory, offset)
        origin = cause.origin & DEPENDENCIES | (POSSIBLE if is_possible(value) and cause.origin & INPUT else 0)
        is_open = isinstance(value, Unknown) and value.real is None and not value.overflow
        if is_open and isinstance(value, Unknown) and value.origin & (origin | POSSIBLE) == origin:
            return value
        trial = self.data if isinstance(value, Record) else trial_of(value)
        result = derive("either", (value,), lanes, trial, origin)
        result.varies |= cause.varies
        return result

    def private(self, variable: ir.Variable) -> PrivateMemory:
        raise NotImplementedError

    def check_steps(self) -> None:
        if self.steps > self.max_steps:
            self.run.is_exhausted = True
            raise StopRunError

    def item(self, lane: int) -> WorkItemId:
        return WorkItemId(self.space.local_id(lane) if self.space and lane >= 0 else (), self.scenario.group)

    def place(self, span: Span) -> Place:
        return Place(span, self.calls)

    def _unsettle(self, memory: PrivateMemory, cause: Unknown, lanes: Lanes) -> None:
        self.steps += 2
        if memory.parts or memory.variable.type.sort in (ir.Sort.ARRAY, ir.Sort.RECORD):
            memory.forget(cause.origin & DEPENDENCIES, self.data)
        else:
            memory.whole.write(lanes, self.tainted(memory.whole.read(lanes), cause, lanes))
