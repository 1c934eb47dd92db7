"""The values that a host's variables can be known to hold. None is an unknown value."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import Any, NamedTuple

from cl_lsp.analysis.hosts.texts import common_text, is_name, is_option, is_source, names_kernel_file
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Passed, Text
from cl_lsp.analysis.model.kernel import BufferAccess

Value = object
Place = tuple[Hashable, ...]  # a variable or an object, then fields, indexes and keys; None is an unknown index
Site = tuple[Hashable, ...]  # a call, after the calls that lead to it
Lineage = frozenset[str]  # the names of a class and of all its bases

LENGTH = ("length",)  # the part of a container that holds its size
MAX_ELEMENTS = 1024
_MAX_OPTIONS = 16  # a choice among kernels has no limit
_ACCESS_FLAGS = {0b010: BufferAccess.WRITE_ONLY, 0b100: BufferAccess.READ_ONLY}


class Blank(Enum):
    UNSET = "a variable that has not been given a value"
    NONE = "Python's None"


UNSET, NONE = Blank.UNSET, Blank.NONE


class Slot(str):
    """A global or a field. It is its key as a string, since places are hashed at every step."""

    __slots__ = ("header", "lineage", "name")
    name: str
    header: str  # the file that declares it; empty if no other file can name it
    lineage: Lineage  # of the object that it holds or points to

    def __new__(cls, key: str, name: str, header: str = "", lineage: Lineage = frozenset()) -> "Slot":
        slot = super().__new__(cls, key)
        slot.name, slot.header, slot.lineage = name, header, lineage
        return slot


class Object(NamedTuple):
    """What one site allocates; or, with `is_any`, whatever an unknown pointer leads to."""

    identity: Hashable
    lineage: Lineage
    is_any: bool = False


class Role(IntEnum):
    """What another file does with a name. Files are read in this order, until nothing is missing."""

    DEFINES = 1
    STORES = 2
    CALLS = 3


class Symbol(NamedTuple):
    role: Role
    name: str
    header: str


@dataclass(frozen=True, slots=True)
class Missing:
    """An unknown value, which another file of the program may supply."""

    symbols: frozenset[Symbol] = frozenset()
    is_unfilled: bool = False  # it was read from a global or a field that nothing stores to
    is_array_data: bool = False  # it is written `x.data`, as a PyOpenCL array's buffer is


class Handle:
    """A value that keeps its identity. Where a variable holds it or null, it is taken to hold it."""

    __slots__ = ()


@dataclass(frozen=True, slots=True, eq=False)
class ProgramHandle(Handle):
    site: Site


@dataclass(frozen=True, slots=True, eq=False)
class KernelHandle(Handle):
    site: Site
    name: str  # empty if it is not known
    span: Span
    presumed: bool = False  # only its name was seen, not its creation

    def is_twin(self, other: object) -> bool:
        """Whether the same code has made both under one name, when it was called from different places."""
        return isinstance(other, KernelHandle) and (self.name, self.site[-1]) == (other.name, other.site[-1])


@dataclass(frozen=True, slots=True)
class MemoryHandle(Handle):
    site: Site
    span: Span
    kind: Passed
    capacity: int | None = None
    access: BufferAccess = BufferAccess.READ_WRITE


@dataclass(frozen=True, slots=True)
class Address(Handle):
    place: Place
    type: Any = field(default=None, compare=False)  # of its target, once the pointer itself has lost that
    whole: bool = False  # it points to one variable, not into an array


@dataclass(frozen=True, slots=True)
class Choice:
    """One of several handles, names or numbers. None or `Missing` among them stands for any other value."""

    options: frozenset[Value]


@dataclass(frozen=True, slots=True)
class LocalSize:
    bytes: int | None


@dataclass(frozen=True, slots=True)
class Members:
    """The known parts of a struct, array, object or dictionary."""

    parts: Mapping[Hashable, Value]


@dataclass(frozen=True, slots=True)
class Items:
    """A sequence of known length."""

    values: tuple[Value, ...]
    mutable: bool = False
    spans: tuple[Span, ...] = field(default=(), compare=False)  # of its items, if they are written out


def is_null(value: Value) -> bool:
    return isinstance(value, Blank) or (type(value) is int and value == 0)


def is_unknown(value: Value) -> bool:
    return value is None or value is UNSET or type(value) is Missing


def joined(first: Value, second: Value) -> Value:
    """Returns what is known of a value that may be either. No kernel is dropped."""
    if first is second or second is UNSET or first == second:
        return first
    if first is UNSET:
        return second
    if isinstance(first, Members) and isinstance(second, Members):
        return _joined_members(first, second)
    if isinstance(first, Items) and isinstance(second, Items) and len(first.values) == len(second.values):
        return Items(tuple(map(joined, first.values, second.values)), first.mutable)
    if isinstance(first, Text) and isinstance(second, Text) and not (is_name(first) and is_name(second)):
        return common_text(first, second)
    if isinstance(first, Missing) and isinstance(second, Missing):
        is_unfilled, is_data = first.is_unfilled and second.is_unfilled, first.is_array_data and second.is_array_data
        return Missing(first.symbols | second.symbols, is_unfilled, is_data)
    if is_null(first) or is_null(second):
        other = second if is_null(first) else first
        is_kept = isinstance(other, Missing) or (isinstance(other, Text) and is_source(other))
        return other if is_kept else _choice(_options(other))
    return _choice(_options(first) | _options(second))


def any_of(values: Iterable[Value]) -> Value:
    result: Value = UNSET
    for value in values:
        result = joined(result, value)
    return result


def _joined_members(first: Members, second: Members) -> Members:
    parts = {}
    for key in first.parts.keys() | second.parts.keys():
        if key in first.parts and key in second.parts:
            parts[key] = joined(first.parts[key], second.parts[key])
        else:
            parts[key] = handles_only(first.parts.get(key, second.parts.get(key)))
    return Members(parts)


def _options(value: Value) -> set[Value]:
    if isinstance(value, Choice):
        return {None if type(option) is int else option for option in value.options}
    if isinstance(value, Handle | Missing) or (isinstance(value, Text) and is_name(value)):
        return {value}
    return {None, *kernels_in(value)}


def _choice(options: set[Value]) -> Value:
    kernels = {option for option in options if isinstance(option, KernelHandle)}
    if len(options) - len(kernels) > _MAX_OPTIONS and not all(isinstance(option, Text) for option in options):
        options = {None, *kernels}
    if len(options) == 1:
        return options.pop()
    return None if all(map(is_unknown, options)) else Choice(frozenset(options))


def options_of(value: Value) -> Iterable[Value]:
    return value.options if isinstance(value, Choice) else (value,)


def parts_of(value: Value) -> Iterator[Value]:
    """Yields the value and all that it holds."""
    yield value
    if isinstance(value, Choice):
        yield from value.options
    elif isinstance(value, Members | Items):
        for part in value.parts.values() if isinstance(value, Members) else value.values:
            yield from parts_of(part)


def kernels_in(value: Value) -> list[KernelHandle]:
    if type(value) is KernelHandle:
        return [value]
    return [part for part in parts_of(value) if isinstance(part, KernelHandle)]


def elements(container: Value) -> list[Value] | None:
    """Returns the elements of a container whose length is known."""
    length = container.parts.get(LENGTH) if isinstance(container, Members) else None
    if isinstance(container, Members) and type(length) is int and length <= MAX_ELEMENTS:
        return [container.parts.get(index) for index in range(length)]
    return None


def handles_only(value: Value) -> Value:
    """Returns what code that is out of sight will hardly change: handles, kernels' names and their source."""
    if isinstance(value, Members):
        return Members({key: handles_only(part) for key, part in value.parts.items()})
    if isinstance(value, Choice):
        return None if any(type(option) is int for option in value.options) else value
    if isinstance(value, Text):
        return value if is_name(value) or is_source(value) else None
    return value if isinstance(value, Handle | Missing) else None


def is_telling(value: Value) -> bool:
    """Whether a value may have to do with kernels."""
    if isinstance(value, Text):
        return is_source(value) or is_option(value) or names_kernel_file(value) or is_name(value)
    return type(value) is int or isinstance(value, Handle | Choice | Members)


def as_text(value: Value) -> Text:
    """Returns the value as it would be printed."""
    if isinstance(value, Text):
        return value
    return Text(str(value)) if type(value) is int else UNKNOWN_TEXT


def as_key(value: Value) -> Hashable:
    """Returns the step that an index or a key takes; None if it is not known."""
    if isinstance(value, Text):
        return value.value if value.is_plain else None
    return value if type(value) is int or (isinstance(value, KernelHandle) and value.presumed) else None


def buffer_access(flags: Value) -> BufferAccess:
    """Returns what `cl_mem_flags` let a kernel do; everything, if they are not known."""
    return _ACCESS_FLAGS.get(flags & 0b111 if type(flags) is int else 0, BufferAccess.READ_WRITE)


def positive(value: Value) -> int | None:
    return value if type(value) is int and value > 0 else None
