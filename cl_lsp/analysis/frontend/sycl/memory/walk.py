"""One run through the host's code: its frames, its state, and what each access to memory means there."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, REFERENCE_TYPES, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObjects
from cl_lsp.analysis.frontend.sycl.memory.values import Home, Memory, Object, Place, Pointer, State, Use, Value
from cl_lsp.analysis.frontend.sycl.parsing.top_level import top_level
from cl_lsp.analysis.frontend.uses.scopes import code
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.sycl import HostPointer, Misuse, UsmFault

Fault = UsmFault | HostPointer
_NAME = re.compile(r"[^\w]*(?:this\s*->\s*)?(\w+)")
_HELD_POINTER = re.compile(r"(\w+(?:->\w+|\[\w+\])+)\[")  # one that is itself in memory: `rows[0]`, `grid->cells`


class Steps(NamedTuple):
    """The parts of the walk, which call one another."""

    evaluate: Callable[["Walk", Node], Value]
    execute: Callable[["Walk", Node], None]
    call: Callable[["Walk", Node], Value]
    destroy: Callable[["Walk", Cursor, Node], None]


class Exit(NamedTuple):
    kind: int  # of the statement: a return, a break or a continue
    state: State | None
    value: Value = None


@dataclass(slots=True)
class Frame:
    number: int
    function: Cursor
    call: Node | None
    this: Object | None
    closure: Place | None  # in a lambda, where its captures are
    exits: list[Exit] = field(default_factory=list)
    returned: set[int | None] = field(default_factory=set)  # the variables that a `return` has moved out
    doubt: int = 0  # how many unknown conditions decide whether this point is reached


class Command(NamedTuple):
    """The kernel whose code is being run."""

    span: Span
    depth: int  # of the frame of its call operator
    uses: dict[Memory, Use]


class Walk:
    def __init__(self, unit: TranslationUnit, path: str, steps: Steps, errors: list[Span]) -> None:
        self.unit, self.path, self.steps, self.errors = unit, path, steps, errors
        self.objects = FunctionObjects(top_level(unit), [])
        self.faults: dict[Span, Fault] = {}
        self.frames: list[Frame] = []
        self.state: State | None = None
        self.kernel: Command | None = None
        self.is_polling = False  # in a loop's condition, where the host may watch what a kernel writes
        self.visited = 0  # expressions, since the start
        self.is_too_deep = False  # a call since the start was left out for its depth
        self.lost_at: list[Span] = []  # where a C++ error has cost what was known
        self._numbers = count(1)
        self._causes: set[Hashable] = set()
        self._trees: dict[int | None, Node] = {}

    def start(self) -> None:
        self.state, self.visited, self.is_too_deep, self._causes = State(), 0, False, set()

    def number(self) -> int:
        return next(self._numbers)

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def live(self) -> State:
        """The state, or one to throw away where the code is never reached."""
        return self.state or State()

    def tree_of(self, function: Cursor) -> Node:
        if function.declared not in self._trees:
            self._trees[function.declared] = tree(function)
        return self._trees[function.declared]

    @contextmanager
    def in_doubt(self) -> Iterator[None]:
        frame = self.frame
        frame.doubt += 1
        yield
        frame.doubt -= 1

    def evaluate(self, node: Node) -> Value:
        self.visited += 1
        return self.steps.evaluate(self, node)

    def value_of(self, node: Node) -> Value:
        return self.load(self.evaluate(node), node)

    def bound(self, type_: Type, node: Node) -> Value:
        """Returns what a variable of this type holds once the expression has initialised it."""
        result = self.evaluate(node)
        return self.as_object(result) if type_.canonical.kind in REFERENCE_TYPES else self.load(result, node)

    def on_stack(self, variable: Cursor) -> Memory:
        return Memory(Home.PLAIN, self.unit.name_span(variable), f"'{variable.name}' on the host's stack")

    def as_object(self, result: Value) -> Object:
        if isinstance(result, Object):
            return result
        temporary = (("temporary", self.number()),)
        self.live.put(temporary, result)
        return Object(temporary)

    def peek(self, result: Value) -> Value:
        """Returns the value without counting that as a read."""
        if isinstance(result, Object):
            return self.live.get(result.place) if result.place else None
        return result

    def load(self, result: Value, node: Node) -> Value:
        if not isinstance(result, Object):
            return result
        kind, value = node.bare().cursor.type.canonical.kind, self.peek(result)
        if kind in ARRAY_TYPES and not isinstance(value, Pointer):
            return result.within._replace(is_start=False) if result.within else None
        if kind not in ARRAY_TYPES:
            self.access(result, node, writes=False)
        if value is None and kind == TypeId.POINTER and result.place:
            value = Pointer(Memory(Home.UNKNOWN, name=self._name_in(self.unit.extent(node.cursor))))
            self.live.put(result.place, value)
        return value

    def store(self, target: Value, value: Value, node: Node) -> None:
        if isinstance(target, Object):
            self.access(target, node, writes=True)
            self.assign(target, value, node.bare().cursor.name)

    def assign(self, target: Object, value: Value, name: str = "") -> None:
        if isinstance(value, Pointer) and value.memory and not value.memory.name:
            value.memory.name = name
        if target.place:
            self.live.put(target.place, value)
        elif target.within and target.within.memory:
            self.live.put((target.within.memory,), None)

    def access(self, target: Object, node: Node, *, writes: bool) -> None:
        memory = target.within.memory if target.within else None
        if self.kernel:
            if target.within and memory:
                self.use_in_kernel(target.within, node, reads=not writes, writes=writes)
        elif memory and memory in self.live.freed:
            self.report(Misuse.AFTER_FREE, node, memory.name, self.live.freed[memory], "the host")
        elif memory and memory.home is Home.DEVICE:
            self.report(Misuse.ON_HOST, node, memory.name, memory.origin, "writes" if writes else "reads")
        elif not self.is_polling and (key := memory or target.place) and (not target.within or target.within.is_start):
            # A copy from ordinary memory is often made at once, and programs from CUDA count on that.
            minds_readers = writes and memory is not None and memory.home is not Home.PLAIN
            for use in self.live.pending.get(key, ()):
                if use.writes or (use.reads and minds_readers and use.command == "kernel"):
                    misuse = Misuse.WRITTEN_EARLY if writes else Misuse.READ_EARLY
                    self.report(misuse, node, memory.name if memory else "", use.span, use.command)

    def use_in_kernel(self, pointer: Pointer, node: Node, *, reads: bool = False, writes: bool = False) -> None:
        """With neither `reads` nor `writes`, the kernel hands the pointer to code that is not followed."""
        kernel, memory = self.kernel, pointer.memory
        if kernel is None or memory is None:
            return
        if memory.home is Home.PLAIN and memory.origin and (reads or writes) and self._is_certain():
            place = self._place_in_kernel(node, kernel)
            held = _HELD_POINTER.match(self.text(place))
            name = held[1] if held else self._name_in(place)
            start = place.start + self.text(place).find(name)
            use = Span(place.path, start, start + len(name))
            self._note(HostPointer(kernel.span, name, use, memory.origin, memory.source), (kernel.span, memory), use)
        before = kernel.uses.get(memory) or Use(0, kernel.span, "kernel")
        is_whole = pointer.is_start  # another part may be the host's
        kernel.uses[memory] = before._replace(
            reads=before.reads or (reads and is_whole), writes=before.writes or (writes and is_whole)
        )

    def report(self, misuse: Misuse, node: Node, name: str, other: Span | None, detail: str) -> None:
        """Reports at the last place in the checked file on the way to the node."""
        if self.state is None or not self._is_certain():
            return
        nodes = (node, *(frame.call for frame in reversed(self.frames)))
        places = [self.unit.extent(found.cursor) for found in nodes if found]
        own = [place for place in places if place.path == self.path]
        if own:
            fault = UsmFault(misuse, own[0], name or self._name_in(places[0]), other, detail, own[-1])
            self._note(fault, (misuse, other, fault.name), own[0])

    def _note(self, fault: Fault, cause: Hashable, place: Span) -> None:
        """Keeps one fault for each cause in a function, and one for each place."""
        if cause not in self._causes:
            self._causes.add(cause)
            self.faults.setdefault(place, fault)

    def _place_in_kernel(self, node: Node, kernel: Command) -> Span:
        """Returns what leads to the node in the innermost lambda of the checked file, or else in the kernel itself."""
        frames = self.frames[kernel.depth :]
        steps = [self.unit.extent((step or node).cursor) for step in (*(frame.call for frame in frames[1:]), node)]
        own = [step for frame, step in zip(frames, steps, strict=False) if frame.closure and step.path == self.path]
        return own[-1] if own else steps[0]

    def _is_certain(self) -> bool:
        """A caller may know that its callee's condition is false. A function's own conditions may all come true."""
        frames = self.frames[1 : self.kernel.depth] if self.kernel else self.frames[1:]
        return not any(frame.doubt for frame in frames)

    def _name_in(self, span: Span) -> str:
        match = _NAME.match(self.text(span))
        return match[1] if match else ""

    def text(self, span: Span) -> str:
        return code(self.unit, span.path)[span.start : span.end]
