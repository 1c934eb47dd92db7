"""What is known of the host's variables and memory at one point. None is an unknown value."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from cl_lsp.analysis.model import Span

Place = tuple[Hashable, ...]  # a variable, a temporary, or a Memory and an index; and then fields


class Home(Enum):
    DEVICE = "device"
    SHARED = "shared"  # USM that the host can reach
    PLAIN = "plain"  # ordinary host memory
    UNKNOWN = "unknown"


@dataclass(eq=False, slots=True)
class Memory:
    """One allocation, or whatever one unknown pointer leads to."""

    home: Home
    origin: Span | None = None
    source: str = ""  # completes "it points to ..."
    name: str = ""  # of the first variable that points to it


class Pointer(NamedTuple):
    """Also stands for a span or an iterator."""

    memory: Memory | None  # None for a null pointer
    is_start: bool = True


class Object(NamedTuple):
    """What an lvalue names, and the value of a reference."""

    place: Place | None = None
    within: Pointer | None = None  # the memory that it is a part of


class Address(NamedTuple):
    target: Object
    on_stack: Memory | None = None  # what a kernel would see, if it is sure to be a local variable's


class Event(NamedTuple):
    number: int  # of the last command that it may stand for


Record = dict[Hashable, "Value"]  # by field or capture; never changed once it is stored
Value = Pointer | Object | Address | Event | Record | None
NULL = Pointer(None)


class Use(NamedTuple):
    """What a command that nothing has waited for does with some memory."""

    number: int
    span: Span
    command: str  # "kernel", "memcpy" and so on
    reads: bool = False
    writes: bool = False


@dataclass(slots=True)
class State:
    values: dict[Hashable, Value] = field(default_factory=dict)
    pending: dict[Memory | Place, tuple[Use, ...]] = field(default_factory=dict)
    freed: dict[Memory, Span] = field(default_factory=dict)

    def copy(self) -> "State":
        return State(dict(self.values), dict(self.pending), dict(self.freed))

    def get(self, place: Place) -> Value:
        value: Value = self.values
        for key in place:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def put(self, place: Place, value: Value) -> None:
        if len(place) > 1:
            outer = self.get(place[:-1])
            if isinstance(outer, dict) or value is not None:
                self.put(place[:-1], {**(outer if isinstance(outer, dict) else {}), place[-1]: value})
        elif value is None:
            self.values.pop(place[0], None)
        else:
            self.values[place[0]] = value

    def knows_usm(self) -> bool:
        homes = (pointer.memory.home for pointer in pointers_in(self.values) if pointer.memory)
        return bool(self.pending) or any(home in (Home.DEVICE, Home.SHARED) for home in homes)

    def wait(self, event: Value = None) -> None:
        """A command may depend on any earlier one, so an event ends them all. An unknown one ends every command."""
        if not isinstance(event, Event):
            self.pending = {}
            return
        left = {key: tuple(use for use in uses if use.number > event.number) for key, uses in self.pending.items()}
        self.pending = {key: uses for key, uses in left.items() if uses}


def join(first: State | None, second: State | None) -> State | None:
    """Returns what holds in both. None is a point that is never reached."""
    if first is None or second is None:
        return first or second
    pending = {key: uses for key, uses in first.pending.items() if key in second.pending}
    return State(
        _join_records(first.values, second.values),
        {
            key: tuple(use for use in uses if use in second.pending[key]) or _alike(uses, second.pending[key])
            for key, uses in pending.items()
        },
        {memory: span for memory, span in first.freed.items() if memory in second.freed},
    )


def join_values(first: Value, second: Value) -> Value:
    if first is second or (type(first) is type(second) and first == second):
        return first
    if isinstance(first, dict) and isinstance(second, dict):
        return _join_records(first, second)
    if isinstance(first, Pointer) and isinstance(second, Pointer) and first.memory is second.memory:
        return Pointer(first.memory, is_start=False)
    return None


def pointers_in(value: Value) -> list[Pointer]:
    if isinstance(value, dict):
        return [pointer for part in value.values() for pointer in pointers_in(part)]
    return [value] if isinstance(value, Pointer) and value.memory else []


def _join_records(first: Record, second: Record) -> Record:
    joined = ((key, join_values(value, second[key])) for key, value in first.items() if key in second)
    return {key: value for key, value in joined if value is not None}


def _alike(first: tuple[Use, ...], second: tuple[Use, ...]) -> tuple[Use, ...]:
    """Where each branch launches its own command, returns what those have in common."""
    if not first or not second:
        return ()
    mine, theirs = first[-1], second[-1]
    reads, writes = mine.reads and theirs.reads, mine.writes and theirs.writes
    return (mine._replace(number=min(mine.number, theirs.number), reads=reads, writes=writes),)
