"""What the parts of the C and C++ reader share while they follow one host."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.syntax import Syntax
from cl_lsp.analysis.hosts.c.units import Units
from cl_lsp.analysis.hosts.flow import Flow, State
from cl_lsp.analysis.hosts.recorder import Recorder
from cl_lsp.analysis.hosts.values import Address, Place, Value
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Holder

_CASTS = frozenset(
    {Kind.CSTYLE_CAST_EXPR, Kind.CXX_STATIC_CAST_EXPR, Kind.CXX_REINTERPRET_CAST_EXPR, Kind.CXX_CONST_CAST_EXPR}
    | {Kind.CXX_FUNCTIONAL_CAST_EXPR}
)
_TEMPLATE_ARGUMENTS = re.compile(r"<.*")


class Operand(NamedTuple):
    node: Node
    value: Value
    place: Place | None = None  # if it is a variable, or part of one


class Call(NamedTuple):
    node: Node
    name: str  # the function's; for a constructor, its class's with its namespace
    arguments: list[Operand]
    receiver: Operand | None = None
    callee: Cursor | None = None

    def value(self, position: int) -> Value:
        return self.arguments[position].value if position < len(self.arguments) else None


@dataclass(slots=True)
class Frame:
    function: Cursor
    this: Place
    arguments: list[Operand] = field(default_factory=list)
    variables: list[tuple[str, Place]] = field(default_factory=list)
    returns: list[State] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    labels: dict[str, list[State]] = field(default_factory=dict)
    breaks: list[list[State]] = field(default_factory=list)
    continues: list[list[State]] = field(default_factory=list)
    switches: list[tuple[list[State], Node | None]] = field(default_factory=list)  # with the case, if it is known


@dataclass(slots=True)
class Walk:
    units: Units
    recorder: Recorder
    # Statements, expressions and calls hold one another.
    operand: Callable[["Walk", Node], Operand]
    execute: Callable[["Walk", Node], None]
    run: Callable[["Walk", Frame], Value]  # a function's body
    holders: dict[str, Holder]  # by variable
    frames: list[Frame] = field(default_factory=list)
    references: dict[Hashable, Place] = field(default_factory=dict)  # what each C++ reference is bound to
    names: dict[str, set[Place]] = field(default_factory=dict)  # the variables met so far
    locals: dict[Hashable, Place] = field(default_factory=dict)
    constants: set[Hashable] = field(default_factory=set)
    initializing: set[Hashable] = field(default_factory=set)
    followed: set[int | None] = field(default_factory=set)
    callbacks: set[int | None] = field(default_factory=set)  # functions whose address is taken
    lambdas: dict[Node, dict[Hashable, Value]] = field(default_factory=dict)  # with the handles that each can capture
    lambdas_called: set[Span] = field(default_factory=set)
    functor_types: dict[Value, list[Span]] = field(default_factory=dict)

    @property
    def flow(self) -> Flow:
        return self.recorder.flow

    @property
    def syntax(self) -> Syntax:
        """Of the file that is being followed."""
        return self.units.of(self.frames[-1].function) if self.frames else self.units.main

    @property
    def unit(self) -> TranslationUnit:
        return self.syntax.unit

    def span(self, node: Node) -> Span:
        return self.units.of(node.cursor).unit.extent(node.cursor)

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        self.frames.append(frame)
        outer = self.recorder.in_companion, self.flow.path
        self.recorder.in_companion, self.flow.path = (
            self.syntax is not self.units.main,
            self.unit.extent(frame.function).path,
        )
        yield
        self.recorder.in_companion, self.flow.path = outer
        for name, place in self.frames.pop().variables:
            self.names[name].discard(place)

    def meet(self, name: str, place: Place, *, is_local: bool = False) -> None:
        self.names.setdefault(name, set()).add(place)
        if is_local:
            self.frames[-1].variables.append((name, place))

    def reported(self, node: Node, *forwarded: Node) -> Span:
        """Where the user wrote a call: for a wrapper that is handed `forwarded`, where they called that."""
        span = self.span(node)
        wraps = any(_is_parameter(part) for one in forwarded for part in one.walk())
        for call, frame, caller in zip(self.flow.calls[::-1], self.frames[::-1], self.frames[-2::-1], strict=False):
            syntax = self.units.of(frame.function)
            if span.path not in (syntax.unit.path, self.units.main.unit.path):  # in a header
                is_wrapper = True
            elif syntax is not self.units.main:
                is_wrapper = syntax.is_thin(frame.function)
            elif self.units.of(caller.function) is not syntax:
                is_wrapper = wraps and syntax.is_thin(frame.function)
            else:
                is_wrapper = wraps
            if not is_wrapper and not _is_variadic_instance(frame.function):
                break
            span, wraps = call, False
        return span


def uncast(node: Node) -> Node:
    """Without parentheses and casts of any kind."""
    while True:
        if node.kind in _CASTS and node.children:
            node = node.children[-1]
        elif node.kind in (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR) and len(node.children) == 1:
            node = node.children[0]
        else:
            return node


def owner(walk: Walk, base: Operand) -> Place:
    """The object to the left of `.` or `->`."""
    if base.place and uncast(base.node).cursor.name == "operator->":
        return base.place
    if base.node.cursor.type.canonical.kind == TypeId.POINTER:
        return target_of(base)
    if base.place is None:
        walk.flow.write((base.node,), base.value)
    return base.place or (base.node,)


def target_of(pointer: Operand) -> Place:
    return pointer.value.place if isinstance(pointer.value, Address) else (*(pointer.place or (pointer.node,)), 0)


def class_name(cursor: Cursor) -> str:
    """The class of an expression or variable, without template arguments; empty for other types."""
    canonical = cursor.type.canonical
    if canonical.kind != TypeId.RECORD:
        return ""
    return _TEMPLATE_ARGUMENTS.sub("", canonical.unqualified.spelling)


def _is_parameter(node: Node) -> bool:
    target = node.cursor.referenced if node.kind == Kind.DECL_REF_EXPR else None
    return target is not None and target.kind == Kind.PARM_DECL


def _is_variadic_instance(function: Cursor) -> bool:
    template = function.template
    return template is not None and "..." in template.display_name
