"""Following statements and calls, along all paths at once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cl_lsp.analysis.flow.audience import SOME, Doubt
from cl_lsp.analysis.flow.comparisons import truth
from cl_lsp.analysis.flow.evaluation import Evaluator
from cl_lsp.analysis.flow.ids import Ids
from cl_lsp.analysis.flow.loops import Stride, count_rounds, generalise, presume, share_combined, strides, vary_counters
from cl_lsp.analysis.flow.paths import Departure, Meeting, Parting, Paths, State
from cl_lsp.analysis.flow.trace import Rounds
from cl_lsp.analysis.flow.values import UNKNOWN, UNSET, Number, Test, Value, constant_of
from cl_lsp.analysis.model import FunctionSummary, Span, code
from cl_lsp.analysis.model.code import Code, Statement
from cl_lsp.analysis.model.summary import Trait

MAX_STEPS = 200_000
_MAX_CALL_DEPTH = 24
_RESULT = "result"


class TooComplexError(Exception):
    pass


@dataclass(slots=True)
class _Frame:
    targets: dict[str, Meeting]  # by a jump's keyword
    labels: dict[str, Meeting] = field(default_factory=dict)
    strides: dict[int, dict[str, Stride]] = field(default_factory=dict)  # by loop, as its last run found them


class Interpreter(Evaluator):
    """A statement's handler returns whether any path goes on after it, and if so leaves that path in `state`."""

    def __init__(self, functions: Mapping[str, FunctionSummary], ids: Ids) -> None:
        super().__init__(ids)
        self._functions = functions
        self._paths = Paths()
        self._frame = _Frame({})
        self._statements: dict[type, Callable[[Any], bool]] = {
            code.Declare: self._declare,
            code.If: self._if,
            code.Loop: self._loop,
            code.Switch: self._switch,
            code.Jump: self._jump,
        }

    def run(self, function: Code, arguments: Iterable[Value]) -> Value:
        caller, before, end = self._frame, self.state.branch(), Meeting()
        self._frame = _Frame({"return": end})
        for parameter, argument in zip(function.parameters, arguments, strict=False):
            self.assign(parameter.slot, argument)
        self.state.variables[_RESULT] = UNSET
        last = self._follow(function.body)
        self._paths.waiting = [one for one in self._paths.waiting if one.target not in self._frame.labels.values()]
        after = self._paths.meet(end, last) or before
        result = after.variables.get(_RESULT, UNSET)
        kept = {slot: after.variables[slot] for slot in before.variables if slot != _RESULT}
        if _RESULT in before.variables:
            kept[_RESULT] = before.variables[_RESULT]
        self.state, self._frame = State(kept, before.parted, before.audience), caller
        return UNKNOWN if result is UNSET else result

    def invoke(self, call: code.Invoke) -> Value:
        arguments = [self.evaluate(argument) for argument in call.arguments]
        callee = self._functions.get(call.callee) if call.callee else None
        if callee is None or callee.traits is Trait.NONE:
            return self.skip_call(call, arguments)
        if callee.code is None or len(self.calls) >= _MAX_CALL_DEPTH or call.callee in (c.callee for c in self.calls):
            self.skip_call(call, arguments)
            return UNKNOWN
        self.calls += (call,)
        result = self.run(callee.code, arguments)
        self.calls = self.calls[:-1]
        return result

    def choose(self, choice: code.Choice) -> Value:
        slot = f"choice {id(choice)}"
        then, otherwise = ((code.Declare(slot, side),) for side in (choice.then, choice.otherwise))
        self._if(code.If(choice.condition, then, otherwise, choice.span))
        return self.state.variables.pop(slot)

    def _follow(self, statements: tuple[Statement, ...], start: State | None = None) -> State | None:
        """The state at the end of the statements, if any path gets there."""
        if self.steps > MAX_STEPS:
            raise TooComplexError
        self.state, alive = start or self.state, True
        for statement in statements:
            if isinstance(statement, code.Label):
                label = self._frame.labels.pop(statement.name, Meeting())
                alive = self._go_on(self._paths.meet(label, self.state if alive else None))
            elif alive and (handler := self._statements.get(type(statement))):
                alive = handler(statement)
            elif alive:
                self.evaluate(statement)  # type: ignore[arg-type]
        return self.state if alive else None

    def _go_on(self, state: State | None) -> bool:
        self.state = state or self.state
        return state is not None

    def _declare(self, declaration: code.Declare) -> bool:
        self.state.variables[declaration.slot] = UNSET
        if declaration.value is not None:
            self.assign(declaration.slot, self.evaluate(declaration.value))
        return True

    def _jump(self, jump: code.Jump) -> bool:
        if jump.value is not None:
            result = self.evaluate(jump.value)
            self.state.variables[_RESULT] = result
        frame = self._frame
        target = frame.labels.setdefault(jump.label, Meeting()) if jump.label else frame.targets.get(jump.keyword)
        if target:
            self._paths.waiting.append(Departure(target, self.state, jump))
        return target is None

    def _split(self, test: Test, meeting: Meeting, span: Span, *, is_loop: bool = False) -> tuple[State, State]:
        self.steps += len(self.state.variables) // 8
        self.state.part(meeting, Parting(test.variation, span, is_loop, len(self.calls)))
        return self.state.branch(test.when_true), self.state.branch(test.when_false)

    def _if(self, branch: code.If) -> bool:
        test = truth(self.evaluate(branch.condition), self.ids)
        if isinstance(test, Number):
            return self._go_on(self._follow(branch.then if test.constant else branch.otherwise))
        end, audience, waiting = Meeting(), self.state.audience, len(self._paths.waiting)
        taken, skipped = self._split(test, end, branch.span)
        was_alone, ends = self.is_alone, []
        for outcome, statements, start in ((True, branch.then, taken), (False, branch.otherwise, skipped)):
            self.is_alone = was_alone or test.when_alone is outcome
            ends.append(self._follow(statements, start))
        self.is_alone = was_alone
        has_jumps = len(self._paths.waiting) > waiting
        if after := self._paths.meet(end, *ends):
            if not has_jumps:
                after.audience = audience
            elif after.audience.doubt is Doubt.SETTING and not self.loops:  # an early exit, as for empty input
                after.audience = after.audience._replace(doubt=audience.doubt)
        return self._go_on(after)

    def _switch(self, switch: code.Switch) -> bool:
        selector = self.evaluate(switch.selector)
        labels = [case.label and constant_of(self.evaluate(case.label)) for case in switch.cases]
        entries = [index for index, case in enumerate(switch.cases) if case.label is None] or [len(labels)]
        if (chosen := constant_of(selector)) is None:
            entries += range(len(labels))
        elif chosen in labels:
            entries = [labels.index(chosen)]
        end, entry, outer = Meeting(), self.state, self._frame.targets
        self._frame.targets = {**outer, "break": end}
        entry.part(end, Parting(selector.variation, switch.span, False, len(self.calls)))
        state = None
        for index, case in enumerate((*switch.cases, code.Case(None, ()))):
            if index in entries:
                state = self._paths.meet(Meeting(), entry.branch(SOME if chosen is None else entry.audience), state)
            state = state and self._follow(case.body, state)
        self._frame.targets = outer
        if after := self._paths.meet(end, state):
            after.audience = entry.audience
        return self._go_on(after)

    def _loop(self, loop: code.Loop) -> bool:
        """Follows one round from a state that is made more general until it covers every round."""
        end, rounds, head = Meeting(), Rounds(loop.span), self.state
        outer, events, waiting = self._frame.targets, len(self.events), list(self._paths.waiting)
        presume(head, self._frame.strides.get(id(loop), {}), rounds)
        self.loops += (rounds,)
        while True:
            self.state = head.branch()
            test, tail = self._round(loop, end, outer)
            if tail is None or not generalise(head, tail, rounds):
                break
            del self.events[events:]
            self._paths.waiting = list(waiting)
        self.loops, self._frame.targets = self.loops[:-1], outer
        self._frame.strides[id(loop)] = strides(head, rounds)
        leaves_early = any(one.jump for one in self._paths.waiting[len(waiting) :])
        if tail is None:
            rounds.count = 1
        elif not leaves_early:
            rounds.count = count_rounds(test, head, tail, rounds, tests_first=loop.tests_first)
        if after := self._paths.meet(end):
            after.audience = head.audience
            share_combined(after, rounds)
            if end.parting:
                vary_counters(after, head, tail, end.parting.variation)
        return self._go_on(after)

    def _round(self, loop: code.Loop, end: Meeting, outer: dict[str, Meeting]) -> tuple[Value, State | None]:
        """The loop's condition, and the state in which the next round starts."""
        next_round, audience = Meeting(), self.state.audience
        self._frame.targets = {**outer, "break": end, "continue": next_round}
        test: Value = UNKNOWN
        if loop.tests_first and constant_of(test := self._test(loop, end)) == 0:
            return test, None
        state = self._paths.meet(next_round, self._follow(loop.body))
        state = state and self._follow(loop.step, state)
        if state is None:
            return test, None
        state.audience = audience
        if loop.tests_first and end in state.parted and state.parted[end].is_loop:
            del state.parted[end]  # the next round's test brings it back
        if not loop.tests_first and constant_of(test := self._test(loop, end)) == 0:
            return test, None
        return test, self.state

    def _test(self, loop: code.Loop, end: Meeting) -> Value:
        test = truth(self.evaluate(loop.condition), self.ids)
        if isinstance(test, Test):
            audience = self.state.audience
            self.state, leaving = self._split(test, end, loop.span, is_loop=True)
            self.state.audience = audience
            self._paths.waiting.append(Departure(end, leaving, None))
        elif not test.constant:
            self._paths.waiting.append(Departure(end, self.state, None))
        return test
