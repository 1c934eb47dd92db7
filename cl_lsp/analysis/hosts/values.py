"""The values that a host's variables can be known to hold. None is an unknown value."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import FILE, HOLE, UNKNOWN_TEXT, Passed, Text
from cl_lsp.analysis.model.kernel import BufferAccess
from cl_lsp.base.edits import difference
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, suffix

Value = object
Place = tuple[Hashable, ...]  # a variable, then fields and indexes; None is an unknown index
Site = tuple[Span, ...]  # a call, after the calls that lead to it

LENGTH = "length"  # the part of a C++ container that holds its size
MADE_UP = range(0x5A5A0000, 0x5A5B0000)  # the values of the API's constants that the shipped header leaves out
_ACCESS_FLAGS = {0b010: BufferAccess.WRITE_ONLY, 0b100: BufferAccess.READ_ONLY}
_MAX_CHOICES = 16
_MAX_ELEMENTS = 32


class Slot(NamedTuple):
    """A global or a field: a place that other functions can reach."""

    key: str
    name: str
    private: bool = False  # no other file can
    header: str = ""  # that another file must include to reach it


class Handle:
    """A value that keeps its identity, so that where a variable holds it or nothing, it can be taken to hold it."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class ProgramHandle(Handle):
    site: Site
    source: Text


@dataclass(frozen=True, slots=True)
class KernelHandle(Handle):
    site: Site
    name: str
    span: Span
    program: ProgramHandle | None
    presumed: bool = False

    def is_twin(self, other: object) -> bool:
        """Whether the same code has made both from the same source, when it was called from different places."""
        if not isinstance(other, KernelHandle) or (self.name, self.site[-1]) != (other.name, other.site[-1]):
            return False
        return (self.program and self.program.source) == (other.program and other.program.source)


@dataclass(frozen=True, slots=True)
class MemoryHandle(Handle):
    site: Site
    kind: Passed
    capacity: int | None = None
    access: BufferAccess = BufferAccess.READ_WRITE


@dataclass(frozen=True, slots=True)
class KernelChoice(Handle):
    """One of these, and no other."""

    kernels: frozenset[KernelHandle]


@dataclass(frozen=True, slots=True)
class SomeKernel:
    """One of these, or something unknown. They are only lost track of if it is used."""

    kernels: frozenset[KernelHandle]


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


@dataclass(frozen=True, slots=True)
class Address:
    place: Place
    origin: Any = field(default=None, compare=False)  # the expression that gives the type of what it points to
    whole: bool = False  # it points to one variable, not into an array


@dataclass(frozen=True, slots=True)
class Empty:
    """Python's None, or a variable that has not been given a value."""


EMPTY = Empty()


def is_empty(value: Value) -> bool:
    return value is EMPTY or value == 0


def joined(first: Value, second: Value) -> Value:
    """What is known of a value that may be either."""
    if first is second or first == second:
        return first
    for one, other in ((first, second), (second, first)):
        if is_empty(other) and isinstance(one, Handle):
            return one
        if is_empty(other) and isinstance(one, Text):
            return one if one.files else Text(HOLE, choices=names) if (names := _names(one)) else None
    if isinstance(first, KernelHandle | KernelChoice) and isinstance(second, KernelHandle | KernelChoice):
        kernels = frozenset(kernels_in(first) + kernels_in(second))
        return KernelChoice(kernels) if len(kernels) <= _MAX_CHOICES else None
    if isinstance(first, Text) and isinstance(second, Text):
        common, names = _common_text(first, second), tuple(dict.fromkeys(_names(first) + _names(second)))
        is_choice = not common.is_plain and _names(first) and _names(second) and len(names) <= _MAX_CHOICES
        return replace(common, choices=names) if is_choice else common
    if isinstance(first, Members) and isinstance(second, Members):
        both = first.parts.keys() & second.parts.keys()
        return Members({key: joined(first.parts[key], second.parts[key]) for key in both})
    return None


def _names(text: Text) -> tuple[Text, ...]:
    return text.choices or ((text,) if text.is_plain and text.value.isidentifier() else ())


def _common_text(first: Text, second: Text) -> Text:
    if first.value == second.value and first.files == second.files:
        literals = tuple(dict.fromkeys(first.literals + second.literals))
        return Text(first.value, literals, first.files, first.rewritten or second.rewritten)
    start = first.value[: difference(first.value, second.value).start]
    files = first.files[: start.count(FILE)]
    if files != second.files[: len(files)]:
        return UNKNOWN_TEXT
    ends_a_word = not (first.value[len(start) : len(start) + 1] + second.value[len(start) : len(start) + 1]).strip()
    literals = tuple(span for span in first.literals if span in second.literals)
    return Text(start + " " * ends_a_word, literals, files, first.rewritten or second.rewritten) + UNKNOWN_TEXT


def parts_of(value: Value) -> Iterator[Value]:
    """The value and all that it holds."""
    yield value
    if isinstance(value, SomeKernel | KernelChoice):
        yield from value.kernels
    if isinstance(value, Members | Items):
        for part in value.parts.values() if isinstance(value, Members) else value.values:
            yield from parts_of(part)


def elements(container: Value) -> list[Value] | None:
    """Of a vector whose length is known."""
    length = container.parts.get(LENGTH) if isinstance(container, Members) else None
    if isinstance(container, Members) and type(length) is int and length <= _MAX_ELEMENTS:
        return [container.parts.get(index) for index in range(length)]
    return None


def kernels_in(value: Value) -> list[KernelHandle]:
    return [part for part in parts_of(value) if isinstance(part, KernelHandle)]


def handles_only(value: Value) -> Value:
    if isinstance(value, Members):
        return Members({key: handles_only(part) for key, part in value.parts.items()})
    return value if isinstance(value, Handle | Address) or (isinstance(value, Text) and value.files) else None


def as_text(value: Value) -> Text:
    """As it would be printed."""
    if isinstance(value, Text):
        return value
    return Text(str(value)) if type(value) is int else UNKNOWN_TEXT


def literal(value: str, span: Span) -> Text:
    return Text(value.replace(HOLE, " ").replace(FILE, " "), (span,))


def names_kernel_file(text: Text) -> bool:
    return not text.files and suffix(text.value.replace(HOLE, "_")) in OPENCL_SUFFIXES and "\n" not in text.value


def contents_of(path: Text, *, exactly: bool = True) -> Text:
    """The text of a file. A function that was not followed may have added to it."""
    contents = Text(FILE, files=(path.value,))
    return contents if exactly else contents + UNKNOWN_TEXT


def rewritten(text: Text) -> Text:
    return Text(text.value, text.literals, text.files, rewritten=True)


def buffer_access(flags: Value) -> BufferAccess:
    """Returns what `cl_mem_flags` let a kernel do; everything, if they are not known."""
    return _ACCESS_FLAGS.get(flags & 0b111 if type(flags) is int else 0, BufferAccess.READ_WRITE)


def positive(value: Value) -> int | None:
    return value if type(value) is int and value > 0 else None
