"""What the parts of the Python reader share while they follow one host."""

import ast
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cl_lsp.analysis.hosts.flow import Flow
from cl_lsp.analysis.hosts.python.modules import Module, Modules
from cl_lsp.analysis.hosts.python.objects import Call, Export, Function, FunctionNode, Imported, Scope
from cl_lsp.analysis.hosts.python.parsing import span_of
from cl_lsp.analysis.hosts.recorder import Recorder
from cl_lsp.analysis.hosts.state import State
from cl_lsp.analysis.hosts.values import Items, Members, Place, Slot, Value, kernels_in
from cl_lsp.analysis.model import Span


@dataclass(slots=True)
class Frame:
    module: Module
    scope: Scope | None = None
    function: Function | None = None
    call: Span | None = None
    returns: list[State] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    breaks: list[list[State]] = field(default_factory=list)
    continues: list[list[State]] = field(default_factory=list)


@dataclass(slots=True)
class Walk:
    modules: Modules
    recorder: Recorder
    flow: Flow
    # Statements, expressions and calls hold one another.
    evaluate: Callable[["Walk", ast.expr], Value]
    execute: Callable[["Walk", Iterable[ast.stmt]], None]
    frames: list[Frame] = field(default_factory=list)
    defined: dict[FunctionNode, Function] = field(default_factory=dict)
    followed: set[FunctionNode] = field(default_factory=set)
    costs: dict[FunctionNode, int] = field(default_factory=dict)
    globals: dict[Module, set[str]] = field(default_factory=dict)  # of each module that has run
    starred: dict[Module, list[Imported]] = field(default_factory=dict)  # what each imports with `*`
    classes: set[str] = field(default_factory=set)  # that the host makes objects of, or derives from
    last_step: int = 0  # up to which the host's current call is followed in other modules
    spare_steps: int = 0  # that this pass has left for calls there which have nothing to do with kernels
    is_probing: bool = False  # in a `try` that is ready for a missing kernel

    @property
    def module(self) -> Module:
        """The one that is being followed."""
        return self.frames[-1].module

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        self.frames.append(frame)
        yield
        self.frames.pop()

    def run_module(self, module: Module) -> None:
        """Follows a module's own statements, apart from whatever has led to its import."""
        flow = self.flow
        self.globals[module] = set()
        outer = flow.state, flow.calls, flow.rounds, flow.is_conditional, flow.touched, self.frames
        flow.state, flow.calls, flow.rounds, flow.is_conditional, flow.touched = State(), [module], [], False, set()
        self.frames = [Frame(module)]
        self.execute(self, module.tree.body)
        changed = (
            {name for node in ast.walk(module.tree) if isinstance(node, ast.Global) for name in node.names}
            if "global " in module.lines.text
            else ()
        )
        for root, value in flow.state.values.items():
            is_fixed = not isinstance(value, Members) and not (isinstance(value, Items) and value.mutable)
            if isinstance(root, Slot) and root.header == module.path and root.name not in changed and is_fixed:
                flow.constants[root] = value
        flow.state, flow.calls, flow.rounds, flow.is_conditional, flow.touched, self.frames = outer

    def member(self, holder: Imported, name: str) -> Value:
        module = self.modules.at(holder.stem) if holder.stem else None
        inner = os.path.join(holder.stem, name) if holder.stem else None
        if module and module not in self.globals:
            self.run_module(module)
        if module and name in self.globals[module]:
            value = self.flow.read(self.global_place(module, name))
            if value != Export(holder, name):  # a package's import of its own module
                return self.resolved(value)
        if inner is None or self.modules.exists(inner):
            return Imported(f"{holder.name}.{name}", inner)
        return self.from_star(module, name) if module else None

    def resolved(self, value: Value) -> Value:
        return self.member(value.module, value.name) if isinstance(value, Export) else value

    def from_star(self, module: Module, name: str) -> Value:
        """Returns what a module has under a name through `from … import *`."""
        sources = self.starred.pop(module, [])  # modules may import each other
        found = (
            self.member(source, name)
            for source in sources
            if source.stem
            or (
                [source.name] == [each.name for each in sources if not each.stem]
                and source.name in ("numpy", "pyopencl")
            )
        )
        value = next(filter(None, found), None)
        self.starred[module] = sources
        return value

    def variable(self, name: str) -> Place:
        scope = self.frames[-1].scope
        while scope and name not in scope.names:
            scope = scope.outer
        if scope is None:
            return self.global_place(self.module, name)
        return (Slot(f"{id(scope.node)}:{name}", name),) if name in scope.captured else ((scope.node, name),)

    @staticmethod
    def global_place(module: Module, name: str) -> Place:
        return (Slot(f"{module.path}:{name}", name, module.path),)

    def bind(self, name: str, value: Value) -> None:
        place = self.variable(name)
        if isinstance(place[0], Slot) and place[0].header:
            self.globals[self.module].add(name)
        self.flow.write(place, value)

    def mentions(self, word: str) -> bool:
        return any(word in module.lines.text for module in self.modules.read)

    def reported(self, span: Span, kernel: Value) -> Span:
        """Returns where something is told: what another module does with the host's kernel, at the host's call."""
        main, depth = self.modules.main.path, len(self.frames) - 1
        if span.path != main and not any(each.span.path == main for each in kernels_in(kernel)):
            return span
        while depth and (call := self.frames[depth].call) and not (span.path == main and self._holds(depth, span)):
            span, depth = span if span.path == main else call, depth - 1
        self.recorder.summaries.report_at(depth)
        return span

    def call_place(self, call: Call, kernel: Value) -> Span:
        """Likewise for a whole call. One that only hands its own `*arguments` on is told where it gets them."""
        span, depth, node = self.span(call.node.func), len(self.frames) - 1, call.node
        scope, outer = self.frames[depth].scope, self.frames[depth].call
        rest = scope.node.args.vararg.arg if scope and scope.node.args.vararg else None
        starred = (argument.value for argument in node.args if isinstance(argument, ast.Starred))
        is_forwarded = any(isinstance(value, ast.Name) and value.id == rest for value in starred)
        return self.reported(outer if outer and is_forwarded else span, kernel)

    def span(self, node: ast.expr | ast.stmt, module: Module | None = None) -> Span:
        module = module or self.module
        return span_of(node, module.path, module.lines)

    def _holds(self, depth: int, span: Span) -> bool:
        frame = self.frames[depth]
        return frame.scope is None or self.span(frame.scope.node, frame.module).contains(span)


Handler = Callable[[Walk, Call], Value]
