"""The expressions of the IR. Integers, addresses and control are exact; all other arithmetic is a `Builtin`."""

from enum import IntEnum, IntFlag, StrEnum
from typing import NamedTuple, TypeAlias

from cl_lsp.analysis.ir.types import INT, AddressSpace, Type
from cl_lsp.base.span import Span

LINEAR = -1  # the dimension of a linear id, or of a whole size
RESULT = -1  # the position of a call's result


class Scope(IntEnum):
    """A set of work-items: the widest that agrees on a value, or the one that a group function is for."""

    LAUNCH = 0
    GROUP = 1
    SUB_GROUP = 2
    ITEM = 3


class WorkItemFunction(StrEnum):
    GLOBAL_ID = "global id"
    LOCAL_ID = "local id"
    GROUP_ID = "group id"
    GLOBAL_SIZE = "global size"
    LOCAL_SIZE = "local size"
    GROUP_COUNT = "number of groups"
    GLOBAL_OFFSET = "global offset"
    SUB_GROUP_ID = "sub-group id"
    SUB_GROUP_SIZE = "sub-group size"
    SUB_GROUP_COUNT = "number of sub-groups"
    LANE = "id in the sub-group"


class FenceFlags(IntFlag):
    """The values of CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE."""

    LOCAL = 1
    GLOBAL = 2


class Constant(NamedTuple):
    value: int


class Builtin(NamedTuple):
    """A function of its operands that has no effect: float arithmetic, `sqrt`, `read_imagef`, a literal."""

    name: str
    operands: tuple["Expression", ...]
    type: Type


SOME_LANES = Builtin("lanes", (), INT)  # the subscript of a swizzle whose lanes are not known


class Variable(NamedTuple):
    """An object that the program declares. As an expression, it is the object's address."""

    key: str  # a function shares it with the lambdas that capture the variable
    name: str
    type: Type
    space: AddressSpace = AddressSpace.PRIVATE
    span: Span | None = None  # left out for private scalars
    initial: "Expression | None" = None  # what it holds if the launch gives it its value


class Buffer(NamedTuple):
    """The address of an allocation that the host has made, apart from all others; or a `sycl::stream`."""

    name: str
    span: Span
    space: AddressSpace = AddressSpace.GLOBAL
    stream_sizes: tuple[int | None, int | None] | None = None  # in all, and for one work-item


class UnionMember(NamedTuple):
    name: str
    size: int  # without the padding of a vector of three
    span: Span


Key: TypeAlias = str | int | UnionMember | None  # None stands for several lanes of a vector


class Member(NamedTuple):
    """The address of a field, of a vector's lane, or of an array's first element."""

    base: "Expression"
    key: Key
    offset: int
    initial: "Expression | None" = None  # what it holds if `base` is the object that was launched


class Index(NamedTuple):
    """An address, `subscript` times `stride` bytes further on."""

    base: "Expression"
    subscript: "Expression"
    stride: int
    length: int = 0  # of the array, if that is a member of a struct; of the vector, for `SOME_LANES`
    inner: int = 0  # the stride is also multiplied by this many of an accessor's last extents


class Extent(NamedTuple):
    """The size of an accessor in one dimension, or in all."""

    base: "Expression"
    dimension: int


class Temporary(NamedTuple):
    """Gives the variable the value, and is its address."""

    variable: Variable
    value: "Expression"


class Load(NamedTuple):
    address: "Expression"
    type: Type
    span: Span | None = None  # left out for private variables and their fields


class Store(NamedTuple):
    address: "Expression"
    value: "Expression"
    type: Type
    span: Span | None = None


class AtomicOperation(StrEnum):
    LOAD = "load"
    STORE = "store"
    ADD = "add"
    SUBTRACT = "subtract"
    EXCHANGE = "exchange"
    COMPARE_EXCHANGE = "compare-exchange"
    COMBINE = "combine"  # min, max, and, or, xor


class Atomic(NamedTuple):
    operation: AtomicOperation
    address: "Expression"
    operands: tuple["Expression", ...]
    type: Type
    span: Span


class Binary(NamedTuple):
    """C's operators, `min` and `max`: on integers, vectors of integers, or two addresses, which differ by elements."""

    operator: str
    left: "Expression"
    right: "Expression"
    type: Type  # of the operands
    span: Span | None = None  # where it may overflow, or the operands may be addresses


class Cast(NamedTuple):
    """To an integer type that cannot hold every value of the operand's."""

    operand: "Expression"
    type: Type
    span: Span | None = None  # where it narrows


class Logical(NamedTuple):
    """`&&` or `||`: the right operand runs only where the left one does not decide."""

    operator: str
    left: "Expression"
    right: "Expression"
    span: Span | None = None  # the left operand's, if the right one has an effect


class Select(NamedTuple):
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"
    span: Span


class Sequence(NamedTuple):
    """Runs each expression, and has the value of the last."""

    expressions: tuple["Expression", ...]


class Item(NamedTuple):
    key: str | int | UnionMember
    offset: int
    size: int
    value: "Expression"


class Aggregate(NamedTuple):
    """A struct, an array or a vector. What is not listed is zero."""

    items: tuple[Item, ...]


class WorkItem(NamedTuple):
    function: WorkItemFunction
    dimension: "Expression"
    rank: int  # of the SYCL launch, whose last dimension is the one that OpenCL puts first; 0 in OpenCL
    span: Span


class CollectiveOperation(StrEnum):
    BARRIER = "barrier"  # its first operand is the fence flags
    COPY = "copy"  # its operands: destination, source, count, perhaps a stride, and in OpenCL an event
    STRIDED_COPY = "strided copy"
    WAIT = "wait"
    EXCHANGE = "exchange"  # broadcasts, votes, reductions, scans and shuffles


class Collective(NamedTuple):
    """A barrier or a group function, which all work-items of `scope` must reach."""

    name: str
    operation: CollectiveOperation
    scope: Scope
    result: Scope
    operands: tuple["Expression", ...]
    span: Span
    uniform: tuple[tuple[int, Span], ...] = ()  # the operands on which they must agree, by position
    element_size: int = 0  # of a copy


class Fence(NamedTuple):
    """Orders one work-item's own accesses, and waits for no other."""

    flags: "Expression"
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


class Call(NamedTuple):
    """One that is not followed may change what its arguments point to."""

    callee: str  # the key of a project's function, else empty
    name: str
    arguments: tuple["Expression", ...]
    span: Span | None = None
    read_only: tuple[int, ...] = ()  # the positions of the arguments that point to something constant
    aggregates: tuple[int, ...] = ()  # of those that point to several values; with RESULT if it returns several
    may_synchronise: bool = False  # its code is not at hand, and could hold a barrier


Expression: TypeAlias = (
    Constant | Builtin | Variable | Buffer | Member | Index | Extent | Temporary | Load | Store | Atomic | Binary | Cast
    | Logical | Select | Sequence | Aggregate | WorkItem | Collective | Fence | Print | Call
)  # fmt: skip
