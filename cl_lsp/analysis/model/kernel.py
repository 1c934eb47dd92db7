"""Kernels, their arguments and their launches."""

from dataclasses import dataclass
from enum import StrEnum

from cl_lsp.analysis.model.layout import Layout
from cl_lsp.base.span import Span
from cl_lsp.project.record import RecordedArgument


class Language(StrEnum):
    OPENCL = "opencl"
    SYCL = "sycl"


class Capture(StrEnum):
    COPY = "copy"
    REFERENCE = "reference"
    INIT = "init"  # [x = expression]
    THIS = "this"
    THIS_COPY = "*this"
    MEMBER = "member"  # a functor's field
    PARAMETER = "parameter"  # a free-function kernel's
    WRAPPER = "wrapper"  # added by a launch wrapper around the user's lambda


@dataclass(frozen=True, slots=True)
class Argument:
    """An OpenCL parameter, or a field of the object that is handed to SYCL."""

    name: str
    layout: Layout
    span: Span  # the parameter's or field's name; a capture's entry in the list, else its first use
    declaration: Span | None = None  # the whole parameter, field or captured variable
    capture: Capture | None = None
    offset: int | None = None  # within the SYCL object
    uses: tuple[Span, ...] = ()  # SYCL: where the body names it
    device_copyable: bool | None = None  # SYCL; None where it is not known
    unused_bytes: int = 0  # SYCL: what an optimising DPC++ may drop of it; worked out only for a kernel over a limit


class BufferAccess(StrEnum):
    """What the host lets kernels do with a buffer."""

    READ_WRITE = "read-write"
    READ_ONLY = "read-only"
    WRITE_ONLY = "write-only"


@dataclass(frozen=True, slots=True)
class BufferArgument:
    """The memory behind a pointer or an accessor."""

    name: str  # the argument's
    size: int | None = None  # in bytes
    access: BufferAccess = BufferAccess.READ_WRITE
    shape: tuple[int, ...] = ()  # an accessor's range
    span: Span | None = None  # where the host makes it


@dataclass(frozen=True, slots=True)
class Launch:
    """What the host says about one launch. None stands for a value that is not a known constant."""

    span: Span
    form: str = "nd_range"  # or range, single_task, work_group
    global_size: tuple[int | None, ...] | None = None
    local_size: tuple[int | None, ...] | None = None
    local_size_span: Span | None = None
    # By argument name: the bytes behind a __local or __constant pointer, or of a local_accessor.
    memory_bytes: tuple[tuple[str, int], ...] = ()
    argument_sites: tuple[tuple[str, Span], ...] = ()  # by argument name: where the host passes it
    scalars: tuple[tuple[str, int], ...] = ()  # by argument name: the integers whose value is known
    buffers: tuple[BufferArgument, ...] = ()
    global_offset: tuple[int | None, ...] = ()  # empty if there is none
    is_configured: bool = False  # it comes from a [[launch]] table
    may_be_of_other_build: bool = False  # its host may give the macros other values than those that are checked
    recorded: tuple[RecordedArgument, ...] | None = None  # what a recorded run passed, by position


@dataclass(frozen=True, slots=True)
class Closure:
    """The lambda or functor that is handed to SYCL."""

    size: int | None  # its sizeof
    written_at: Span  # where its type is written; differs from `Kernel.span` if it wraps the user's lambda
    unknown: str = ""  # why `size` is None, or only a lower bound
    at_least: bool = False
    passed_size: int | None = None  # the smaller sum that DPC++ may pass after splitting the object
    rounding_bytes: int = 0  # what DPC++'s range-rounding twin adds
    reduction_bytes: int = 0  # the least that the launch's reductions add
    handler_bytes: int = 0  # what a kernel_handler may add
    guard: str = ""  # for a kernel over a limit, a condition that keeps it from being launched
    introducer: Span | None = None  # the user's `[...]`; None for a functor
    default_capture: str = ""  # "=", "&" or none
    is_mutable: bool = False
    is_wrapped: bool = False  # the user's object is inside another
    instance: str = ""  # the template arguments that tell this instance from others
    implementation: str = "DPC++"  # whose accessor sizes were assumed
    compiler: str = "DPC++"  # which one builds the program

    @property
    def added_bytes(self) -> int:
        return self.rounding_bytes + self.reduction_bytes + self.handler_bytes


@dataclass(frozen=True, slots=True)
class Kernel:
    name: str
    language: Language
    span: Span  # where findings about the whole kernel stand: its name, the user's `[...]`, or else `called_at`
    extent: Span  # the whole definition
    body: Span | None  # with its braces
    function: str  # key of its summary in `Unit.functions`
    arguments: tuple[Argument, ...]
    work_group_size: tuple[int | None, ...] | None = None  # from reqd_work_group_size
    work_group_span: Span | None = None
    closure: Closure | None = None
    launches: tuple[Launch, ...] = ()  # SYCL; `Context.launches` adds those of OpenCL hosts
    sub_group_size: int | None = None  # the one that an attribute requires
    called_at: Span | None = None  # SYCL, if it is written in a header: the call that leads there from the checked file
    behind_pointer: tuple[Argument, ...] = ()  # SYCL: the user's captures, if a wrapper passes only their address
    parts: tuple["Kernel", ...] = ()  # SYCL: the same kernel as seen from its other lambdas, whose code is checked too

    @property
    def captures(self) -> tuple[Argument, ...]:
        """All that the kernel is given, directly or not."""
        return (*self.arguments, *self.behind_pointer)
