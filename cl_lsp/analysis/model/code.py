"""A function body in a small language of its own, the same for OpenCL and SYCL. `analysis.flow` runs it.

Only integers, addresses and control are exact; whatever else is computed is `Opaque`. A slot names one variable.
"""

from enum import IntEnum, StrEnum
from typing import NamedTuple, TypeAlias

from cl_lsp.base.span import Span

LINEAR = -1  # the dimension of a linear id
RESULT = -1  # the position of a call's result


class Scope(IntEnum):
    """The widest set of work-items that agree on a value."""

    LAUNCH = 0
    GROUP = 1
    SUB_GROUP = 2
    ITEM = 3


class Query(StrEnum):
    GLOBAL_ID = "global id"
    LOCAL_ID = "local id"
    GROUP_ID = "group id"
    GLOBAL_SIZE = "global size"
    LOCAL_SIZE = "local size"
    SUB_GROUP_ID = "sub-group id"
    SUB_GROUP_SIZE = "sub-group size"
    LANE = "id in the sub-group"
    TICKET = "result of an atomic operation"


class Constant(NamedTuple):
    value: int


class Opaque(NamedTuple):
    """Some function of its operands."""

    operands: tuple["Expression", ...] = ()


class Read(NamedTuple):
    slot: str


class Slot(NamedTuple):
    """A variable's address."""

    slot: str


class Buffer(NamedTuple):
    """The address of an allocation that is known to be apart from all others, or a `sycl::stream`."""

    name: str
    span: Span
    stream_sizes: tuple[int | None, int | None] | None = None  # in all, and for one work-item


class UnionMember(NamedTuple):
    name: str
    size: int
    span: Span


class Part(NamedTuple):
    """The address of a field, or of an element."""

    whole: "Expression"
    key: str | int | UnionMember


class Temporary(NamedTuple):
    """The address of a value."""

    slot: str
    value: "Expression"


class Load(NamedTuple):
    address: "Expression"


class Store(NamedTuple):
    address: "Expression"
    value: "Expression"


class Binary(NamedTuple):
    operator: str
    left: "Expression"
    right: "Expression"
    span: Span | None = None  # only where the operands may be addresses


class Choice(NamedTuple):
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"
    span: Span


class Aggregate(NamedTuple):
    parts: tuple[tuple[str | int | UnionMember, "Expression"], ...]


class WorkItem(NamedTuple):
    query: Query
    dimension: "Expression"
    rank: int  # of the SYCL launch, whose last dimension is the one that OpenCL puts first; 0 in OpenCL
    span: Span


class Collective(NamedTuple):
    """A barrier or group function, which all work-items of `scope` must reach."""

    name: str
    scope: Scope
    result: Scope
    operands: tuple["Expression", ...]
    span: Span


class Printed(NamedTuple):
    """One argument of a print."""

    element_bytes: int
    elements: int = 1
    text: int | None = None  # a string literal's length


class Print(NamedTuple):
    span: Span
    arguments: tuple[Printed, ...]
    characters: int  # the least that it writes
    operands: tuple["Expression", ...]
    stream: "Expression | None" = None  # None for printf
    flushes: bool = False
    statement: Span | None = None  # less its semicolon, if the print is a statement that does nothing else
    in_block: bool = False  # that statement stands directly between braces


class Invoke(NamedTuple):
    """A call. One that is not followed may change what its arguments point to."""

    callee: str  # the key of a project's function, else empty
    name: str
    arguments: tuple["Expression", ...]
    span: Span | None = None
    read_only: tuple[int, ...] = ()  # the positions of the arguments that point to something constant
    aggregates: tuple[int, ...] = ()  # of those that point to several values; with RESULT if it returns several


Expression: TypeAlias = (
    Constant | Opaque | Read | Slot | Buffer | Part | Temporary | Load | Store | Binary | Choice | Aggregate
    | WorkItem | Collective | Print | Invoke
)  # fmt: skip


class Declare(NamedTuple):
    slot: str
    value: Expression | None


class If(NamedTuple):
    condition: Expression
    then: tuple["Statement", ...]
    otherwise: tuple["Statement", ...]
    span: Span  # the condition


class Loop(NamedTuple):
    condition: Expression
    body: tuple["Statement", ...]
    step: tuple["Statement", ...]
    span: Span  # the condition, else the keyword
    tests_first: bool = True


class Case(NamedTuple):
    label: Expression | None  # None for the default
    body: tuple["Statement", ...]


class Switch(NamedTuple):
    selector: Expression
    cases: tuple[Case, ...]
    span: Span


class Jump(NamedTuple):
    keyword: str  # return, break, continue, or a goto that leads forwards
    span: Span
    value: Expression | None = None
    label: str = ""


class Label(NamedTuple):
    name: str


Statement: TypeAlias = Expression | Declare | If | Loop | Switch | Jump | Label


class Parameter(NamedTuple):
    slot: str
    at_launch: Expression | None = None  # its value if the function is a kernel


class Code(NamedTuple):
    parameters: tuple[Parameter, ...]  # a method's start with `this`
    body: tuple[Statement, ...]  # it may end early, where the rest can matter to no rule
    first_item: str = ""  # SYCL: a condition in this function's terms that holds for one work-item only
