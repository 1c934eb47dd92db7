"""What the SYCL rules need beyond a kernel's captures."""

from dataclasses import dataclass
from enum import Enum, auto

from cl_lsp.analysis.model.summary import Variable
from cl_lsp.base.span import Span

OTHER_INCLUDERS = "other includers"  # the cause of a header's note, whose related places are the sources left out


@dataclass(frozen=True, slots=True)
class BannedUse:
    """Something in a function's body that device code may not do."""

    span: Span
    action: str  # completes "device code may not ..."
    remedy: str


@dataclass(frozen=True, slots=True)
class BrokenCode:
    """The first place in a function's body that does not compile."""

    span: Span
    reason: str
    remedy: str


@dataclass(frozen=True, slots=True)
class CaptureMismatch:
    """A lambda's captures in their order, each with its size, where the two compilations differ."""

    kernel: Span
    name: str
    host: tuple[tuple[str, int], ...]
    device: tuple[tuple[str, int], ...]


@dataclass(frozen=True, slots=True)
class LayoutMismatch:
    """A part of a kernel's data that the two compilations lay out differently."""

    kernel: Span
    name: str
    part: str  # such as `grid.cells[].x`
    declared_at: Span | None
    measure: str  # "offset" or "size"
    host: int
    device: int
    is_pointed_to: bool = False


@dataclass(frozen=True, slots=True)
class GroupVariable:
    """Local memory that a function's body declares or allocates."""

    variable: Variable


class Misuse(Enum):
    ON_HOST = auto()
    READ_EARLY = auto()
    WRITTEN_EARLY = auto()
    FREED_EARLY = auto()
    ENDS_EARLY = auto()
    AFTER_FREE = auto()
    FREED_TWICE = auto()
    WRONG_FREE = auto()
    NOT_USM = auto()


@dataclass(frozen=True, slots=True)
class UsmFault:
    """Memory that the host's code uses on the wrong side, or at the wrong time."""

    misuse: Misuse
    span: Span
    name: str
    other: Span | None  # the allocation, the command or the free that makes it wrong
    detail: str  # a word for the message
    called_at: Span  # the outermost call that leads to `span`, or that itself


@dataclass(frozen=True, slots=True)
class HostPointer:
    """A captured pointer to ordinary host memory, which the kernel follows."""

    kernel: Span
    name: str
    use: Span
    origin: Span
    source: str  # completes "it points to ..."


@dataclass(frozen=True, slots=True)
class AttributeRead:
    """A read of one of `dpct::kernel_function_info`'s placeholder members."""

    member: str
    name: Span  # the member's
    expression: Span | None  # the object and the member; None if a macro hides it
    kernel_name: str  # the function or string that the handle was made from; empty if it names none
    kernel_key: str  # that function's key, which tells a template's instances apart
