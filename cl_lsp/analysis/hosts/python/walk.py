"""What the parts of the Python reader share while they follow one host."""

import ast
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.hosts.flow import Flow, State
from cl_lsp.analysis.hosts.python.modules import Module, Modules
from cl_lsp.analysis.hosts.recorder import Recorder
from cl_lsp.analysis.hosts.values import Handle, Place, Slot, Value
from cl_lsp.analysis.model import Span
from cl_lsp.base.lines import LineIndex

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True, slots=True)
class Imported(Handle):
    """A module, a built-in, or something in one: `numpy.random.rand`."""

    name: str
    stem: str | None = None  # of a module or package of the project


@dataclass(frozen=True, slots=True)
class Scope:
    node: FunctionNode
    names: frozenset[str]
    outer: "Scope | None"


@dataclass(frozen=True, slots=True)
class Class:
    node: ast.ClassDef
    outer: Scope | None
    module: Module
    bases: tuple["Class", ...]  # those that were read

    @property
    def family(self) -> str:
        """Attributes are shared with the classes that it derives from."""
        return self.bases[0].family if self.bases else self.node.name

    def after(self, method: FunctionNode) -> "Class | None":
        """What `super()` stands for in a method of this class or of a base."""
        if method in self.node.body:
            return self.bases[0] if len(self.node.bases) == len(self.bases) == 1 else None
        return next(filter(None, (base.after(method) for base in self.bases)), None)

    def method(self, name: str, instance: "Instance") -> "Function | None":
        if own := [node for node in self.node.body if isinstance(node, FunctionNode) and node.name == name]:
            return Function(own[-1], self.outer, self.module, instance)
        return next(filter(None, (base.method(name, instance) for base in self.bases)), None)


@dataclass(frozen=True, slots=True)
class Instance(Handle):
    place: Place
    class_: Class

    def attribute(self, name: str) -> Place:
        return (*self.place, Slot(f"{self.class_.family}.{name}", name))


@dataclass(frozen=True, slots=True)
class Function:
    node: FunctionNode
    outer: Scope | None
    module: Module
    instance: Instance | None = None


@dataclass(frozen=True, slots=True)
class Number:
    """A Python int or float whose value is not followed."""

    is_float: bool


class Operand(NamedTuple):
    node: ast.expr
    value: Value
    span: Span


class Call(NamedTuple):
    node: ast.Call
    arguments: list[Operand]
    keywords: dict[str, Operand]
    complete: bool  # False if a `*` argument of unknown length follows `arguments`

    def given(self, position: int | None, keyword: str = "") -> Operand | None:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return self.keywords.get(keyword)

    def value(self, position: int | None, keyword: str = "") -> Value:
        given = self.given(position, keyword)
        return given.value if given else None

    @property
    def values(self) -> list[Value]:
        return [given.value for given in (*self.arguments, *self.keywords.values())]

    @property
    def is_open(self) -> bool:
        """Whether it may have arguments that are not seen."""
        return not self.complete or "**" in self.keywords


@dataclass(slots=True)
class Frame:
    scope: Scope | None
    module: Module
    instance: Instance | None = None
    returns: list[State] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    breaks: list[list[State]] = field(default_factory=list)
    continues: list[list[State]] = field(default_factory=list)


@dataclass(slots=True)
class Walk:
    modules: Modules
    recorder: Recorder
    run: Callable[["Walk", Function, Call | None], Value]
    frames: list[Frame] = field(default_factory=list)
    defined: dict[FunctionNode, Function] = field(default_factory=dict)
    followed: set[FunctionNode] = field(default_factory=set)
    families: set[str] = field(default_factory=set)  # of the classes that the host makes objects of, or derives from
    starred: list[str] = field(default_factory=list)  # modules imported with `*`
    probing: bool = False  # in a `try` that is ready for a missing kernel

    @property
    def flow(self) -> Flow:
        return self.recorder.flow

    @property
    def module(self) -> Module:
        """The one that is being followed."""
        return self.frames[-1].module

    @property
    def lines(self) -> LineIndex:
        return self.module.lines

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        self.frames.append(frame)
        outer, self.recorder.in_companion = self.recorder.in_companion, frame.module is not self.modules.main
        yield
        self.recorder.in_companion = outer
        self.frames.pop()

    def mentions(self, word: str) -> bool:
        return any(word in module.lines.text for module in self.modules.by_stem.values())

    def reported(self, span: Span) -> Span:
        """What happens in another module is told at the host's call that leads there."""
        return next((one for one in (span, *self.flow.calls[::-1]) if one.path == self.modules.main.path), span)

    def member(self, holder: Imported, name: str) -> Value:
        if (place := self.place_in(holder, name)) and (
            place in self.flow.slots.stored or place[0] in self.flow.state.values
        ):
            return self.flow.read(place)
        return Imported(f"{holder.name}.{name}", holder.stem and os.path.join(holder.stem, name))

    def place_in(self, holder: Imported, name: str) -> Place | None:
        module = self.modules.by_stem.get(holder.stem or "")
        return self._global(module, name) if module else None

    def globals_of(self, module: Module) -> list[str]:
        slots = (place[0] for place in self.flow.slots.stored if isinstance(place[0], Slot))
        return [slot.name for slot in slots if (slot,) == self._global(module, slot.name)]

    def span(self, node: ast.expr) -> Span:
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return Span(self.module.path, self._offset(node.lineno, node.col_offset), end)

    def variable(self, name: str) -> Place:
        scope = self.frames[-1].scope
        while scope and name not in scope.names:
            scope = scope.outer
        return ((scope.node, name),) if scope else self._global(self.module, name)

    def _global(self, module: Module, name: str) -> Place:
        return (Slot(name if module is self.modules.main else f"{module.path}:{name}", name),)

    def _offset(self, line: int, byte_column: int) -> int:
        start = self.lines.starts[min(line, len(self.lines.starts)) - 1]
        head = self.lines.text[start : start + byte_column]
        if head.isascii():
            return start + byte_column
        return start + len(head.encode(errors="replace")[:byte_column].decode(errors="ignore"))
