"""Running statements. Lanes that jump ahead wait at their target until the others get there."""

from collections.abc import Callable
from typing import Any, get_args

from cl_lsp.analysis import ir
from cl_lsp.analysis.proofs.running.arithmetic import apply, highest, lowest, wrap
from cl_lsp.analysis.proofs.running.control import Subject
from cl_lsp.analysis.proofs.running.counters import counters
from cl_lsp.analysis.proofs.running.expressions import Evaluator
from cl_lsp.analysis.proofs.running.shared import Guard
from cl_lsp.analysis.proofs.running.values import (
    ATOMIC,
    UNDEFINED,
    Integers,
    Lanes,
    Pointer,
    Unknown,
    Value,
    each,
    trial_of,
)
from cl_lsp.analysis.proofs.scenario import Run

_LEAST_ITERATIONS = 2
_INNER_SHARE = 3  # a loop gets this fraction of the steps that the loop around it has left
_ITERATIONS_ON_DATA = 40  # the data that a run tries may never end a loop
_RAGGED_END = 3  # the iterations that some lanes may make after the first has left
_STEPS_WITH_BARRIERS, _STEPS_WITH_STORES, _STEPS_WITHOUT = 10_000, 2_500, 250
_STEPS_FOR_LOOPS = 30_000  # with each such number of steps that a run has taken, its loops get less
_STEPS_FOR_JUMPS = 60_000  # past these, a long loop is left without its last iteration
_LEFT_OUT = Unknown("iterations that were left out")


class Statements(Evaluator):
    def __init__(self, subject: Subject, run: Run, max_steps: int) -> None:
        super().__init__(subject, run, max_steps)
        self.waiting: dict[str, list[Lanes]] = {}  # by a jump's keyword or label
        self._deadline = 0  # the step at which the innermost loop is shortened
        self.results: list[tuple[Lanes, Value]] = []
        self._statements: dict[type, Callable[[Any], object]] = {
            **dict.fromkeys(get_args(ir.Expression), self.evaluate),
            ir.Declare: self._declare,
            ir.If: self._if,
            ir.Loop: self._loop,
            ir.Switch: self._switch,
            ir.Jump: self._jump,
        }

    def execute(self, block: ir.Block) -> None:
        self.check_steps()
        for statement in block:
            if isinstance(statement, ir.Label):
                self.lanes = self.union([self.lanes, *self.waiting.pop(statement.name, ())])
            elif self.lanes:
                self.steps += 1
                self._statements[type(statement)](statement)

    def _declare(self, node: ir.Declare) -> None:
        self.declare(node.variable, UNDEFINED if node.value is None else self.evaluate(node.value))

    def _jump(self, node: ir.Jump) -> None:
        if node.keyword == "return":
            self.results.append((self.lanes, UNDEFINED if node.value is None else self.evaluate(node.value)))
        else:
            self.waiting.setdefault(node.label or node.keyword, []).append(self.lanes)
        self.lanes = ()

    def _if(self, node: ir.If) -> None:
        opening, ends = self.open(), []
        for branch in node.branches:
            self.lanes, rest = self.decide(self.evaluate(branch.condition))
            if self.lanes:
                self.execute(branch.body)
                ends.append(self.lanes)
            self.lanes = rest
            if not rest:
                break
        else:
            self.execute(node.otherwise)
        self.lanes = self.union([*ends, self.lanes])
        self.close(opening, lambda: self.subject.effects.of(node))

    def _switch(self, node: ir.Switch) -> None:
        opening, outer = self.open(), self.waiting.pop("break", [])
        selector = self.evaluate(node.selector)
        if isinstance(selector, Unknown):
            self.depend_on(selector)
        labels = [trial_of(self.evaluate(case.label)) if case.label else None for case in node.cases]
        positions = {label: position for position, label in enumerate(labels) if not isinstance(label, list)}
        entering: dict[int, list[int]] = {}
        for lane, value in zip(self.lanes, each(trial_of(selector), self.lanes), strict=True):
            entering.setdefault(positions.get(value, positions.get(None, len(labels))), []).append(lane)
        self.lanes = ()
        for position, case in enumerate((*node.cases, ir.Case(None, ()))):
            if position in entering:
                self.lanes = self.union([self.lanes, self.mask(entering[position])])
            self.execute(case.body)
        self.lanes = self.union([self.lanes, *self.waiting.get("break", ())])
        self.waiting["break"] = outer
        self.close(opening, lambda: self.subject.effects.of(node))

    def _loop(self, node: ir.Loop) -> None:
        opening, depth, deadline = self.open(), self.loop_depth, self._deadline
        outer = {} if node.from_goto else {word: self.waiting.pop(word, []) for word in ("break", "continue")}
        allowed = self._allowance(node) // (1 + self.steps // _STEPS_FOR_LOOPS)
        self._deadline = self.steps + (min(allowed, (deadline - self.steps) // _INNER_SHARE) if depth else allowed)
        count = self._repeat(node)
        self.loop_depth, self._deadline = depth, deadline
        self.waiting.update(outer)
        cause = self.close(opening, lambda: self.subject.effects.of(node))
        if cause and cause.origin & ATOMIC:
            self.lock()
        elif cause and not count and self.subject.effects.of(node).synchronises:
            self.synchronise()  # data that gives a loop nothing to do is likely ruled out

    def _allowance(self, node: ir.Loop) -> int:
        """The steps after which a loop is shortened. One that only reads shows little that is new after its start."""
        effects = self.subject.effects.of(node)
        if effects.synchronises:
            return _STEPS_WITH_BARRIERS
        is_known = self.space is not None and not self.scenario.is_guess
        may_fill = self.subject.has_local_memory and (effects.writes_local or effects.pointers)
        return _STEPS_WITH_STORES if may_fill or (is_known and effects.pointers) else _STEPS_WITHOUT

    def _repeat(self, node: ir.Loop) -> int:
        """Runs a loop's iterations, and returns how many it has run."""
        done: list[Lanes] = []
        count, may_jump, depth = 0, True, self.loop_depth + 1
        least = 1 if self._deadline <= self.steps else _LEAST_ITERATIONS
        while self.lanes:
            if node.tests_first or count:
                self.lanes, finished = self.decide(self.evaluate(node.condition))
                done.append(finished)
            self.loop_depth = depth  # the first test is like an `if` around the loop
            is_long = count >= least and self.steps > self._deadline
            if not self.lanes or (self.cause and self._has_run_enough(count, is_long)):
                break
            if is_long and may_jump:
                self.run.shortened.add(node.span)
                may_jump = False
                if not self._jump_to_end(node):
                    self.depend_on(_LEFT_OUT)
                    break
            self._iterate(node)
            count += 1
        self.lanes = self.union([self.lanes, *done, *(() if node.from_goto else self.waiting.get("break", ()))])
        return count

    def _has_run_enough(self, count: int, is_long: bool) -> bool:
        """For a loop whose end is not known."""
        return is_long or count >= (1 if self.guard is Guard.UNJUDGED else _ITERATIONS_ON_DATA)

    def _iterate(self, node: ir.Loop) -> None:
        opening = self.open()
        self.execute(node.body)
        if not node.from_goto:
            self.lanes = self.union([self.lanes, *self.waiting.pop("continue", ())])
        if self.cause and self.subject.effects.of_block(node.body).escapes - {"continue"}:
            return self.execute(node.step)  # the cause may end the loop, so it holds until then
        self.close(opening, lambda: self.subject.effects.of_block(node.body), ("continue",))
        return self.execute(node.step)

    def _jump_to_end(self, node: ir.Loop) -> bool:
        """Moves the counters on to the last iteration that all active lanes make. All else stops being known."""
        effects = self.subject.effects.of(node)
        stores = counters(node, effects, self.subject.effects.of_block(node.body))
        paces = {key: pace for key, store in stores.items() if (pace := self._pace(key, store))}
        if not paces or self.steps > _STEPS_FOR_JUMPS:
            return False
        for key in stores.keys() - paces.keys():
            self.variables[key].forget(0, 0)
        known, beyond = 0, 1
        while self._still_runs(node, paces, beyond):
            known, beyond = beyond, 2 * beyond
            if beyond >> 64:
                return False
        while beyond - known > 1:
            middle = (known + beyond) // 2
            known, beyond = (middle, beyond) if self._still_runs(node, paces, middle) else (known, middle)
        if known:
            self.unsettle(effects, _LEFT_OUT, self.lanes, keep=paces)
        return self._ends_soon(node, paces, known)

    def _ends_soon(self, node: ir.Loop, paces: dict[str, tuple[Value, Integers]], known: int) -> bool:
        """Whether every lane is done a few iterations after the first one is. It sets the counters to `known` ahead."""
        self._still_runs(node, paces, known + _RAGGED_END)
        outcome = self.evaluate(node.condition)
        self._still_runs(node, paces, known)
        return outcome == 0

    def _pace(self, key: str, store: ir.Store) -> tuple[Value, Integers] | None:
        """A counter's value, and how far one iteration moves it."""
        now, after = self.private(self.variables[key].variable).whole.read(self.lanes), self.evaluate(store.value)
        first, second = (value.offset if isinstance(value, Pointer) else value for value in (now, after))
        if not isinstance(first, (int, list)) or not isinstance(second, (int, list)):
            return None
        return now, apply("-", second, first)

    def _still_runs(self, node: ir.Loop, paces: dict[str, tuple[Value, Integers]], iterations: int) -> bool:
        """Sets the counters so many iterations ahead, and says whether all lanes are then still in the loop."""
        fits = True
        for key, (start, pace) in paces.items():
            memory, distance = self.variables[key], apply("*", pace, iterations)
            if isinstance(start, (int, list)):
                exact = apply("+", start, distance)
                fits &= wrap(exact, memory.variable.type) is exact
                memory.whole.write(self.lanes, exact)
            else:
                fits &= max(highest(distance), -lowest(distance)) < 1 << 48
                memory.whole.write(self.lanes, self.moved(start, distance, 1))
        return fits and self.evaluate(node.condition) == 1
