"""What a C, C++ or Python program does with OpenCL kernels. None stands for what is not certain."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from cl_lsp.analysis.model.kernel import BufferAccess, Kernel
from cl_lsp.analysis.model.layout import Layout
from cl_lsp.base.finding import Finding
from cl_lsp.base.span import Span
from cl_lsp.project.settings import Settings

HOLE = "\0"  # in a `Text`: a part that is only known at run time
FILE = "\1"  # in a `Text`: the contents of one of its `files`

Sizes = tuple[int | None, ...]
# By position: whether the parameter is sure to be the same in the host's build. None if not even their number is.
Stability = tuple[bool, ...] | None


def types_in(layout: Layout) -> Iterator[Layout]:
    """A type, and all that it holds or points to."""
    yield layout
    for inner in (*(member.layout for member in layout.fields), *([layout.element] if layout.element else [])):
        yield from types_in(inner)


class HostLanguage(StrEnum):
    C = "c"
    CPP = "cpp"
    PYTHON = "python"


@dataclass(frozen=True, slots=True)
class Text:
    """A string, as far as it is known."""

    value: str
    literals: tuple[Span, ...] = ()  # where its parts are written
    files: tuple[str, ...] = ()  # as the host names them, perhaps after a hole
    # Empty unless it has been through code that changes it. Then the words that were replaced; HOLE stands for any.
    rewritten: frozenset[str] = frozenset()

    @property
    def is_plain(self) -> bool:
        return HOLE not in self.value and not self.files and not self.rewritten

    def __add__(self, other: "Text") -> "Text":
        return Text(
            (self.value + other.value).replace(HOLE * 2, HOLE),
            self.literals + other.literals,
            self.files + other.files,
            self.rewritten | other.rewritten,
        )


UNKNOWN_TEXT = Text(HOLE)


@dataclass(frozen=True, slots=True)
class Build:
    source: Text = UNKNOWN_TEXT
    options: Text = UNKNOWN_TEXT


@dataclass(frozen=True, slots=True)
class KernelObject:
    """A kernel that the host creates."""

    name: str
    span: Span  # where the name is written
    build: Build = Build()
    presumed: bool = False  # it only looks like a kernel: its program was not seen
    siblings: frozenset[str] = frozenset()  # the names of the kernels that are made from the same program


class Passed(StrEnum):
    BUFFER = "a buffer"
    IMAGE = "an image"
    MEMORY = "a memory object"  # one or the other
    SAMPLER = "a sampler"
    NULL = "a null pointer"
    LOCAL = "a size of local memory"
    VALUE = "a value"
    HOST_POINTER = "a host pointer"
    BARE_HANDLE = "a handle in place of its address"
    PYTHON_NUMBER = "a Python number"
    DEVICE_ARRAY = "a PyOpenCL array in place of its .data"
    UNKNOWN = "something"


@dataclass(frozen=True, slots=True)
class HostValue:
    """What is given for one parameter."""

    kind: Passed = Passed.UNKNOWN
    size: int | None = None  # the bytes that the driver is told
    layout: Layout | None = None  # of the value, or of a buffer's elements
    whole: bool = True  # False for a pointer to what may be the first of several
    capacity: int | None = None  # a buffer's bytes
    access: BufferAccess = BufferAccess.READ_WRITE
    made: Span | None = None  # where a buffer is
    number: int | None = None  # an integer's value
    may_be_handle: bool = False  # of an unknown kind, but written as one: `array.data`, or an SVM pointer


class CallStyle(StrEnum):
    C = "clSetKernelArg"
    METHOD = "setArg"  # or PyOpenCL's set_arg
    LIST = "list"  # all arguments in one call


@dataclass(frozen=True, slots=True)
class Spelling:
    """The parts of a call that sets an argument, where no macro or helper hides them."""

    style: CallStyle
    call: Span
    kernel: Span
    value: Span
    index: Span | None = None
    size: Span | None = None
    declared_type: Span | None = None  # its entry among a functor's template arguments, or in set_scalar_arg_dtypes
    queue: Span | None = None


@dataclass(frozen=True, slots=True)
class ArgumentSet:
    kernel: KernelObject
    index: int | None
    value: HostValue
    span: Span
    spelling: Spelling | None = None
    count: int | None = None  # how many arguments the same call passes, if it passes them all


@dataclass(frozen=True, slots=True)
class ArgumentList:
    """A call that passes all of a kernel's arguments."""

    kernel: KernelObject
    span: Span
    count: int
    exact: bool = True  # False where later arguments may have been set beforehand


@dataclass(frozen=True, slots=True)
class HostLaunch:
    kernel: KernelObject | None
    span: Span
    global_size: Sizes | None = None
    local_size: Sizes | None = None
    local_size_span: Span | None = None
    has_offset: bool = False  # its global ids may start above 0
    fault: str = ""  # why the binding refuses these sizes, and the remedy
    arguments: tuple[ArgumentSet, ...] = ()  # all that may be in force
    complete: bool = False  # nothing else in this file can have set one
    perhaps_set: frozenset[int] = frozenset()  # but for these, in code that is behind an `#if` or broken
    partly_set: frozenset[int] = frozenset()  # set on some of the paths that lead here, and not on others

    @property
    def given(self) -> frozenset[int]:
        return frozenset(call.index for call in self.arguments if call.index is not None)


@dataclass(frozen=True, slots=True)
class Transfer:
    """Host data that is copied to the device."""

    span: Span
    layout: Layout


@dataclass(frozen=True, slots=True)
class Host:
    path: str
    language: HostLanguage
    builds: tuple[Build, ...] = ()
    kernels: tuple[KernelObject, ...] = ()
    sets: tuple[ArgumentSet, ...] = ()
    lists: tuple[ArgumentList, ...] = ()
    launches: tuple[HostLaunch, ...] = ()
    transfers: tuple[Transfer, ...] = ()
    untracked: frozenset[KernelObject] = frozenset()  # their arguments may also be set in ways that were not followed
    conditional: frozenset[Span] = frozenset()  # the sets, lists and launches under a condition of unknown value
    unknown_sets: tuple[Span, ...] = ()  # the calls that set an argument of a kernel that is not known
    users: Mapping[KernelObject, tuple[str, ...]] = field(default_factory=dict)  # the other files that may use each
    headers: Mapping[str, Span] = field(default_factory=dict)  # each with the host's include that leads to it
    companions: tuple[str, ...] = ()  # the other files that were read with it, and their headers
    pointer_bytes: int = struct.calcsize("P")
    gap: str = ""  # why it was not read, or only in part, and the remedy
    notes: tuple[Finding, ...] = ()  # on the lines that a syntax error or a missing declaration has kept from it

    @property
    def other_files(self) -> tuple[str, ...]:
        return (*self.headers, *self.companions)

    def is_written_in(self, path: str) -> bool:
        return path == self.path or path in self.headers

    def unset_arguments(self, launch: HostLaunch, kernel: Kernel) -> list[int]:
        """Returns the indices for which no call is seen. A call that must pass them all is judged by its count."""
        if any(call.exact and call.kernel == launch.kernel and call.span == launch.span for call in self.lists):
            return []
        given = launch.given | launch.perhaps_set
        return [index for index in range(len(kernel.arguments)) if index not in given]


@dataclass(frozen=True, slots=True)
class Link:
    """The kernel behind a kernel object."""

    kernel: Kernel
    stable: Stability
    required_size: Sizes | None = None  # its reqd_work_group_size, if that is sure to be the same in the host's build
    may_take_more: bool = False  # in another build, a macro after its last parameter may add some
    of_any_kind: frozenset[int] = (
        frozenset()
    )  # the parameters that are a pointer in only some of the files it may be in


@dataclass(frozen=True, slots=True)
class Linkage:
    """A host with its kernels."""

    host: Host
    links: Mapping[KernelObject, Link] = field(default_factory=dict)
    missing: Mapping[KernelObject, tuple[Kernel, ...]] = field(default_factory=dict)  # with those its program has
    files: frozenset[str] = frozenset()  # those that the links depend on
    settings: Settings = field(default_factory=Settings)  # the host's
