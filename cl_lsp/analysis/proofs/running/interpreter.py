"""Running a kernel, and the functions that it calls."""

from collections.abc import Iterator
from contextlib import suppress

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Language
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.analysis.proofs.running.control import Subject
from cl_lsp.analysis.proofs.running.private import PrivateMemory, Supplied
from cl_lsp.analysis.proofs.running.shared import SharedMemory
from cl_lsp.analysis.proofs.running.statements import Statements
from cl_lsp.analysis.proofs.running.values import INPUT, UNDEFINED, Pointer, Record, Unknown, Value, derive, merge
from cl_lsp.analysis.proofs.scenario import Run, Scenario, StopRunError

# In the syntax tree's nodes. A larger helper is followed only if it holds a barrier or gets local memory.
_LARGEST_WITH_IDS = 3000
_LARGEST_WITH_INTEGERS = 500
_STEPS_FOR_INTEGERS = 50_000  # past these, a helper that reaches no shared memory is left out


def run_group(subject: Subject, scenario: Scenario, max_steps: int) -> Run:
    """Runs one work-group of a kernel."""
    run = Run(scenario)
    interpreter = _Interpreter(subject, run, max_steps)
    with suppress(StopRunError):
        try:
            interpreter.launch()
        except RecursionError:
            run.is_exhausted = True
        else:
            run.is_finished = True
    if not (scenario.is_guess and run.is_implausible and not run.is_finished):
        interpreter.judge(run.memories)
    run.steps = interpreter.steps
    return run


class _Interpreter(Statements):
    def __init__(self, subject: Subject, run: Run, max_steps: int) -> None:
        super().__init__(subject, run, max_steps)
        self.handlers[ir.Call] = self._call
        self._entered: dict[int, ir.Function] = {}

    def launch(self) -> None:
        """Parameters get their values from the launch when they are first used, as captures do."""
        kernel, root = self.subject.kernel, self.subject.root
        is_object = kernel.language is Language.SYCL and root.name == "operator()"
        for parameter in root.parameters if is_object else ():
            if parameter.name == "this":
                functor = ir.Variable("functor", "this", ir.Type(ir.Sort.RECORD))
                self.declare(parameter, Pointer(self.declare(functor, self.inputs.function_object()), 0))
            else:  # the runtime or a wrapper gives these, so a capture of the same name is not meant
                self.declare(parameter, self.evaluate(parameter.initial) if parameter.initial else UNDEFINED)
        self._enter(root)
        self.execute(root.body)
        if self.run.met_data or self.run.assumed:
            self.run.is_partial |= any(
                not self.subject.places(function) <= self.visited for function in self._entered.values()
            )

    def _enter(self, function: ir.Function) -> None:
        self._entered[id(function)] = function
        if function.gap:
            self.run.unread = function
            raise StopRunError

    def _call(self, call: ir.Call) -> Value:
        arguments = self.values(call.arguments)
        shared = list(self._shared_memory(arguments))
        if call.span:
            self.visited.add(call.span)
        if call.callee and (
            self.subject.code.has_errors(call.callee) or self._is_worth_following(call, arguments, shared)
        ):
            return self._follow(call, arguments)
        if self.subject.synchronises(call) or any(memory is None or memory.is_local for memory in shared):
            self.synchronise()
        pointed = [argument.memory for argument in arguments if isinstance(argument, Pointer)]
        held = [memory.whole.read(self.lanes) for memory in pointed if isinstance(memory, PrivateMemory)]
        origin = INPUT if shared else 0
        for memory in pointed:
            origin |= memory.origin
        result = derive(call.name, (*arguments, *held), self.lanes, self.data, origin)
        result.unset = None
        for position, argument in enumerate(arguments):
            if position not in call.read_only:
                self.clobber(argument, result.origin)
        return result

    def _is_worth_following(self, call: ir.Call, arguments: list[Value], shared: list[SharedMemory | None]) -> bool:
        """Most helpers only compute with data, and many of those are long."""
        if any(outer.callee == call.callee for outer in self.calls):
            return False
        summary = self.subject.summaries.get(call.callee)
        if summary is None or shared or Trait.SYNCHRONISES in summary.traits:
            return True
        if call.name == "operator()" or Trait.GIVES_IDS in summary.traits:
            return summary.size <= _LARGEST_WITH_IDS
        if self.steps > _STEPS_FOR_INTEGERS:
            return False
        has_arrays = self.space is None and summary.has_arrays
        is_known = not all(isinstance(argument, Unknown) for argument in arguments) or not arguments
        return summary.size <= _LARGEST_WITH_INTEGERS and (has_arrays or is_known)

    def _shared_memory(self, values: list[Value], depth: int = 2) -> Iterator[SharedMemory | None]:
        """What a callee could reach through its arguments. None stands for whatever a struct from the host holds."""
        for value in values:
            if isinstance(value, Supplied) and self.subject.kernel.language is Language.SYCL:
                yield None
            elif isinstance(value, Record):
                yield from self._shared_memory([*value.parts.values(), value.rest], depth)
            elif isinstance(value, Pointer) and isinstance(value.memory, SharedMemory):
                yield value.memory
            elif isinstance(value, Pointer) and depth:
                cells = [value.memory.whole, *(cell for (_, size), cell in value.memory.parts.items() if size >= 8)]
                yield from self._shared_memory([cell.read(self.lanes) for cell in cells[:32]], depth - 1)

    def _follow(self, call: ir.Call, arguments: list[Value]) -> Value:
        function = self.subject.code.function(call.callee)
        self._enter(function)
        for position, parameter in enumerate(function.parameters):
            self.declare(parameter, arguments[position] if position < len(arguments) else UNDEFINED)
        opening, caller = self.open(), (self.waiting, self.results, self.calls)
        self.waiting, self.results, self.calls = {}, [], (*self.calls, call)
        self.execute(function.body)
        results = [*self.results, *([(self.lanes, UNDEFINED)] if self.lanes else [])]
        self.lanes = opening.lanes
        self.waiting, self.results, self.calls = caller
        value = merge(results, self.lanes)
        if self.cause is None:
            self.close(opening, lambda: self.subject.effects.of_block(function.body))
            return value
        effects = self.subject.effects.of_block(function.body)
        cause = self.close(opening, lambda: effects, effects.escapes)
        return self.tainted(value, cause, self.lanes) if cause else value
