"""What the parts of the C and C++ reader share while they follow one program."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.hosts.c.code import Argument, Block, Call, Expression, Function, HostType
from cl_lsp.analysis.hosts.c.program import Program
from cl_lsp.analysis.hosts.flow import Flow
from cl_lsp.analysis.hosts.recorder import Recorder
from cl_lsp.analysis.hosts.state import State
from cl_lsp.analysis.hosts.values import Address, Choice, Handle, KernelHandle, Object, Place, Slot, Value
from cl_lsp.analysis.model import Span
from cl_lsp.base.sources import Sources

BASE = Slot("base", "")  # the part of an object that it inherits from a library's class


class Operand(NamedTuple):
    value: Value  # of an object of the project's, only what this path has put there
    place: Place | None  # if it is a variable, or part of one
    argument: Argument

    @property
    def type(self) -> HostType:
        return self.argument.type


class Invocation(NamedTuple):
    """A call, with the values of its operands."""

    node: Call
    arguments: list[Operand]
    receiver: Operand | None = None

    @property
    def operands(self) -> list[Operand]:
        return [self.receiver, *self.arguments] if self.receiver else self.arguments

    @property
    def written(self) -> list[Operand]:
        return [given for given in self.arguments if given.argument.is_written]

    @property
    def own_value(self) -> Value:
        return self.receiver.value if self.receiver else None

    def value(self, position: int) -> Value:
        return self.arguments[position].value if position < len(self.arguments) else None


class Reference(NamedTuple):
    """The result of a call that gives an object, not a value."""

    place: Place


@dataclass(frozen=True, slots=True)
class Closure(Handle):
    function: Function
    this: Place


@dataclass(slots=True)
class Frame:
    function: Function
    this: Place
    call: Invocation | None = None
    temporaries: list[Hashable] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    jumps: dict[str, list[State]] = field(default_factory=dict)  # the paths that wait for a label, or a loop's end
    switch: tuple[list[State], object] | None = None  # the path that enters it, and the case if that is known
    closures: dict[Closure, State] = field(default_factory=dict)  # each with what it has captured
    prepared: set[Value] = field(default_factory=set)  # the kernels whose arguments are told to be set here


@dataclass(slots=True)
class Repeats:
    """What the calls of one function have done, of those that were given the same kernels."""

    waste: int = 0  # the steps since one has told something new
    futile: int = 0  # the calls since then
    passes: dict[Hashable, int] = field(default_factory=dict)  # by chain of calls: the last pass that followed it
    roots: set[Hashable] = field(default_factory=set)  # the globals and objects that they have changed
    kernels: set[KernelHandle] = field(default_factory=set)  # whose arguments they have set
    fills_outputs: bool = False  # they put kernels into their callers' variables


@dataclass(slots=True)
class Walk:
    program: Program
    recorder: Recorder
    flow: Flow
    sources: Sources
    # Statements, expressions and calls hold one another.
    evaluate: Callable[["Walk", Expression], Value]
    execute: Callable[["Walk", Block], None]
    invoke: Callable[["Walk", Value, Invocation], Value]  # a function pointer or a closure
    frames: list[Frame] = field(default_factory=list)
    initialized: set[Slot] = field(default_factory=set)
    followed: set[Span] = field(default_factory=set)  # the functions that have run
    callbacks: set[Span] = field(default_factory=set)  # those that may also run at an unknown time
    null_tests: set[tuple[Expression, KernelHandle]] = field(default_factory=set)
    costs: dict[Function, int] = field(default_factory=dict)
    repeats: dict[Hashable, Repeats] = field(default_factory=dict)
    forwarders: dict[str, str] = field(default_factory=dict)  # see `Neighbours.users`
    spellings: dict[Call, tuple[Span, list[Span]] | None] = field(default_factory=dict)
    functor_types: dict[Value, list[Span]] = field(default_factory=dict)


Handler = Callable[[Walk, Invocation], Value]


def target_of(pointer: Value, place: Place | None, node: Hashable, type_: HostType) -> Place:
    """Returns where a pointer leads. One that is not known stands for an object of its own."""
    if type(pointer) is Address:
        return pointer.place
    if isinstance(pointer, Choice) and any(isinstance(option, Address) for option in pointer.options):
        return (pointer,)
    if isinstance(pointer, KernelHandle):
        return (pointer,)
    return (*place, 0) if place else (Object(node, type_.lineage, is_any=True), 0)


def moved(place: Place, offset: Hashable) -> Place:
    if type(offset) is int and offset == 0:
        return place
    last = place[-1]
    if len(place) == 1 or type(last) is Slot:
        return (*place, None)
    if type(last) is int and last == 0:
        return (*place[:-1], offset)
    return (*place[:-1], last + offset if type(last) is int and type(offset) is int else None)


def whole_of(place: Place) -> Place:
    """Returns the array whose first element is at a place, or the place itself."""
    return place[:-1] if len(place) > 1 and place[-1] == 0 else place
