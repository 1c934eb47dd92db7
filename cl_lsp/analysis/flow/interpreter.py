"""Following statements and calls, along all paths at once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cl_lsp.analysis import ir
from cl_lsp.analysis.flow.active import SOME, ActiveItems, Dependence
from cl_lsp.analysis.flow.comparisons import truth
from cl_lsp.analysis.flow.evaluation import Evaluator
from cl_lsp.analysis.flow.ids import Ids
from cl_lsp.analysis.flow.loops import (
    Stride,
    count_iterations,
    seed_counters,
    share_combined,
    strides,
    vary_counters,
    widen_state,
)
from cl_lsp.analysis.flow.paths import DivergentBranch, JoinPoint, Paths, PendingJump, State
from cl_lsp.analysis.flow.trace import Iterations
from cl_lsp.analysis.flow.values import UNKNOWN, UNSET, Number, Test, Value, constant_of
from cl_lsp.analysis.model import FunctionSummary, Span
from cl_lsp.analysis.model.summary import Trait

MAX_STEPS = 500_000
_RESULT = "result"


class TooComplexError(Exception):
    pass


@dataclass(slots=True)
class _Frame:
    targets: dict[str, JoinPoint]  # by a jump's keyword
    labels: dict[str, JoinPoint] = field(default_factory=dict)
    strides: dict[int, dict[str, Stride]] = field(default_factory=dict)  # by loop, as its last run found them


class Interpreter(Evaluator):
    """A statement's handler returns whether any path goes on after it, and if so leaves that path in `state`."""

    def __init__(self, functions: Mapping[str, FunctionSummary], ids: Ids, scalars: Mapping[str, int]) -> None:
        super().__init__(ids, scalars)
        self._functions = functions
        self._paths = Paths()
        self.unread: dict[str, FunctionSummary] = {}  # the functions that mattered, and have no code
        self.settled_events = 0  # in a loop: how many events came before the outermost one
        self._frame = _Frame({})
        self._statements: dict[type, Callable[[Any], bool]] = {
            ir.Declare: self._declare,
            ir.If: self._if,
            ir.Loop: self._loop,
            ir.Switch: self._switch,
            ir.Jump: self._jump,
        }

    def run(self, function: ir.Function, arguments: Iterable[Value]) -> Value:
        caller, before, end = self._frame, self.state.copy(), JoinPoint()
        self._frame = _Frame({"return": end})
        for parameter, argument in zip(function.parameters, arguments, strict=False):
            self.assign(parameter.key, argument)
        self.state.variables[_RESULT] = UNSET
        last = self._follow(function.body)
        self._paths.waiting = [
            pending for pending in self._paths.waiting if pending.target not in self._frame.labels.values()
        ]
        after = self._paths.join(end, last) or before
        result = after.variables.get(_RESULT, UNSET)
        kept = {slot: after.variables[slot] for slot in before.variables if slot != _RESULT}
        if _RESULT in before.variables:
            kept[_RESULT] = before.variables[_RESULT]
        self.state, self._frame = State(kept, before.diverged, before.active), caller
        return UNKNOWN if result is UNSET else result

    def call(self, call: ir.Call) -> Value:
        arguments = [self.evaluate(argument) for argument in call.arguments]
        callee = self._functions.get(call.callee) if call.callee else None
        if callee is None or callee.traits is Trait.NONE:
            return self.skip_call(call, arguments)
        if callee.code and callee.code.gap:
            self.unread[callee.key] = callee
        if callee.code is None or callee.code.gap or any(call.callee == outer.callee for outer in self.calls):
            self.skip_call(call, arguments)
            return UNKNOWN
        self.calls += (call,)
        result = self.run(callee.code, arguments)
        self.calls = self.calls[:-1]
        return result

    def select(self, select: ir.Select) -> Value:
        result = ir.Variable(f"select {id(select)}", "", ir.VOID)
        branch = ir.Branch(select.condition, (ir.Declare(result, select.then),), select.span)
        self._if(ir.If((branch,), (ir.Declare(result, select.otherwise),)))
        return self.state.variables.pop(result.key)

    def _follow(self, statements: ir.Block, start: State | None = None) -> State | None:
        """The state at the end of the statements, if any path gets there."""
        if self.steps > MAX_STEPS:
            raise TooComplexError
        self.state, alive = start or self.state, True
        for statement in statements:
            if isinstance(statement, ir.Label):
                label = self._frame.labels.pop(statement.name, JoinPoint())
                alive = self._go_on(self._paths.join(label, self.state if alive else None))
            elif alive and (handler := self._statements.get(type(statement))):
                alive = handler(statement)
            elif alive:
                self.evaluate(statement)  # type: ignore[arg-type]
        return self.state if alive else None

    def _go_on(self, state: State | None) -> bool:
        self.state = state or self.state
        return state is not None

    def _declare(self, declaration: ir.Declare) -> bool:
        self.state.variables[declaration.variable.key] = UNSET
        if declaration.value is not None:
            self.assign(declaration.variable.key, self.evaluate(declaration.value))
        return True

    def _jump(self, jump: ir.Jump) -> bool:
        if jump.value is not None:
            result = self.evaluate(jump.value)
            self.state.variables[_RESULT] = result
        frame = self._frame
        target = frame.labels.setdefault(jump.label, JoinPoint()) if jump.label else frame.targets.get(jump.keyword)
        if target:
            self._paths.waiting.append(PendingJump(target, self.state, jump))
        return target is None

    def _split(self, test: Test, point: JoinPoint, span: Span, *, is_loop: bool = False) -> tuple[State, State]:
        self.steps += len(self.state.variables) // 8
        self.state.diverge(point, DivergentBranch(test.uniformity, span, is_loop, len(self.calls)))
        return self.state.copy(test.when_true), self.state.copy(test.when_false)

    def _if(self, statement: ir.If) -> bool:
        """Follows the chain of conditions down its `else` sides, then joins the sides from the innermost outwards."""
        was_alone, rest = self.is_alone, statement.otherwise
        opened: list[tuple[JoinPoint, State | None, ActiveItems, int]] = []
        for branch in statement.branches:
            test = truth(self.evaluate(branch.condition), self.ids)
            if isinstance(test, Number) and test.constant:
                rest = branch.body
                break
            if isinstance(test, Test):
                end, active, waiting, is_alone = JoinPoint(), self.state.active, len(self._paths.waiting), self.is_alone
                taken, skipped = self._split(test, end, branch.span)
                self.is_alone = is_alone or test.when_alone is True
                opened.append((end, self._follow(branch.body, taken), active, waiting))
                self.state, self.is_alone = skipped, is_alone or test.when_alone is False
        after = self._follow(rest)
        self.is_alone = was_alone
        for end, taken_end, active, waiting in reversed(opened):
            has_jumps = len(self._paths.waiting) > waiting
            after = self._paths.join(end, taken_end, after)
            if after and not has_jumps:
                after.active = active
            elif after and after.active.dependence is Dependence.SETTING and not self.loops:  # as for empty input
                after.active = after.active._replace(dependence=active.dependence)
        return self._go_on(after)

    def _switch(self, switch: ir.Switch) -> bool:
        selector = self.evaluate(switch.selector)
        labels = [case.label and constant_of(self.evaluate(case.label)) for case in switch.cases]
        entries = [index for index, case in enumerate(switch.cases) if case.label is None] or [len(labels)]
        if (chosen := constant_of(selector)) is None:
            entries += range(len(labels))
        elif chosen in labels:
            entries = [labels.index(chosen)]
        end, entry, outer = JoinPoint(), self.state, self._frame.targets
        self._frame.targets = {**outer, "break": end}
        entry.diverge(end, DivergentBranch(selector.uniformity, switch.span, False, len(self.calls)))
        state = None
        for index, case in enumerate((*switch.cases, ir.Case(None, ()))):
            if index in entries:
                state = self._paths.join(JoinPoint(), entry.copy(SOME if chosen is None else entry.active), state)
            state = state and self._follow(case.body, state)
        self._frame.targets = outer
        if after := self._paths.join(end, state):
            after.active = entry.active
        return self._go_on(after)

    def _loop(self, loop: ir.Loop) -> bool:
        """Follows one iteration from a state that is made more general until it covers every iteration."""
        end, iterations, head = JoinPoint(), Iterations(loop.span), self.state
        outer, events, waiting = self._frame.targets, len(self.events), list(self._paths.waiting)
        seed_counters(head, self._frame.strides.get(id(loop), {}), iterations)
        self.settled_events = self.settled_events if self.loops else events
        self.loops += (iterations,)
        while True:
            self.state = head.copy()
            test, tail = self._iteration(loop, end, outer)
            if tail is None or not widen_state(head, tail, iterations):
                break
            del self.events[events:]
            self._paths.waiting = list(waiting)
        self.loops, self._frame.targets = self.loops[:-1], outer
        self._frame.strides[id(loop)] = strides(head, iterations)
        leaves_early = any(pending.jump for pending in self._paths.waiting[len(waiting) :])
        if tail is None:
            iterations.count = 1
        elif not leaves_early:
            iterations.count = count_iterations(test, head, tail, iterations, tests_first=loop.tests_first)
        if after := self._paths.join(end):
            after.active = head.active
            share_combined(after, iterations)
            if end.branch:
                vary_counters(after, head, tail, end.branch.uniformity)
        return self._go_on(after)

    def _iteration(self, loop: ir.Loop, end: JoinPoint, outer: dict[str, JoinPoint]) -> tuple[Value, State | None]:
        """The loop's condition, and the state in which the next iteration starts."""
        next_iteration, active = JoinPoint(), self.state.active
        self._frame.targets = outer if loop.from_goto else {**outer, "break": end, "continue": next_iteration}
        test: Value = UNKNOWN
        if loop.tests_first and constant_of(test := self._test(loop, end)) == 0:
            return test, None
        state = self._paths.join(next_iteration, self._follow(loop.body))
        state = state and self._follow(loop.step, state)
        if state is None:
            return test, None
        state.active = active
        if loop.tests_first and end in state.diverged and state.diverged[end].is_loop:
            del state.diverged[end]  # the next iteration's test brings it back
        if not loop.tests_first and constant_of(test := self._test(loop, end)) == 0:
            return test, None
        return test, self.state

    def _test(self, loop: ir.Loop, end: JoinPoint) -> Value:
        test = truth(self.evaluate(loop.condition), self.ids)
        if isinstance(test, Test):
            active = self.state.active
            self.state, leaving = self._split(test, end, loop.span, is_loop=True)
            self.state.active = active
            self._paths.waiting.append(PendingJump(end, leaving, None))
        elif not test.constant:
            self._paths.waiting.append(PendingJump(end, self.state, None))
        return test
