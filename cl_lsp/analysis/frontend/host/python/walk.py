"""What the parts of the Python reader share while they follow one host."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.frontend.host.flow import Flow, State
from cl_lsp.analysis.frontend.host.recorder import Recorder
from cl_lsp.analysis.frontend.host.values import Handle, Place, Slot, Value
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.text.lines import LineIndex

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True, slots=True)
class Imported(Handle):
    """A module, a built-in, or something in one: `numpy.random.rand`."""

    name: str


@dataclass(frozen=True, slots=True)
class Scope:
    node: FunctionNode
    names: frozenset[str]
    outer: "Scope | None"


@dataclass(frozen=True, slots=True)
class Class:
    node: ast.ClassDef
    outer: Scope | None
    bases: tuple["Class", ...]  # those in this file

    @property
    def family(self) -> str:
        """Attributes are shared with the classes that it derives from."""
        return self.bases[0].family if self.bases else self.node.name

    def method(self, name: str) -> FunctionNode | None:
        own = [node for node in self.node.body if isinstance(node, FunctionNode) and node.name == name]
        return own[-1] if own else next(filter(None, (base.method(name) for base in self.bases)), None)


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
    def is_open(self) -> bool:
        """Whether it may have arguments that are not seen."""
        return not self.complete or "**" in self.keywords


@dataclass(slots=True)
class Frame:
    scope: Scope | None
    returns: list[State] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    breaks: list[list[State]] = field(default_factory=list)
    continues: list[list[State]] = field(default_factory=list)


@dataclass(slots=True)
class Walk:
    path: str
    lines: LineIndex
    recorder: Recorder
    run: Callable[["Walk", Function, Call | None], Value]
    frames: list[Frame] = field(default_factory=list)
    defined: dict[FunctionNode, Function] = field(default_factory=dict)
    followed: set[FunctionNode] = field(default_factory=set)
    starred: list[str] = field(default_factory=list)  # modules imported with `*`
    probing: bool = False  # in a `try` that is ready for a missing kernel

    @property
    def flow(self) -> Flow:
        return self.recorder.flow

    def span(self, node: ast.expr) -> Span:
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return Span(self.path, self._offset(node.lineno, node.col_offset), end)

    def variable(self, name: str) -> Place:
        scope = self.frames[-1].scope
        while scope and name not in scope.names:
            scope = scope.outer
        return ((scope.node, name),) if scope else (Slot(name, name),)

    def _offset(self, line: int, byte_column: int) -> int:
        start = self.lines.starts[min(line, len(self.lines.starts)) - 1]
        head = self.lines.text[start : start + byte_column]
        if head.isascii():
            return start + byte_column
        return start + len(head.encode(errors="replace")[:byte_column].decode(errors="ignore"))
