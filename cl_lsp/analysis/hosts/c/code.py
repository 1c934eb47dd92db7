"""A C or C++ file as plain data: all that matters of each function, and nothing of libclang.

It is kept for each file, and the files of a program are joined by their functions' and variables' keys.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from cl_lsp.analysis.hosts.values import Handle, Lineage, Slot, Value
from cl_lsp.analysis.model import Finding, Layout, Span


class Form(Enum):
    INTEGER = "integer"
    POINTER = "pointer"
    ARRAY = "array"
    CLASS = "class"
    NULL = "nullptr"
    OTHER = "other"


@dataclass(slots=True, eq=False)
class HostType:
    form: Form = Form.OTHER
    name: str = ""  # a class without its template arguments; `cl_mem` and the like; `char`; `void`
    size: int | None = None
    lineage: Lineage = frozenset()  # of a class of the project, or of the one that it points to
    target: "HostType | None" = None  # of a pointer or an array
    arguments: tuple["HostType", ...] = ()  # of a library's template
    count: int | None = None
    is_const: bool = False
    is_reference: bool = False
    layout: Layout | None = None  # only where it may reach a kernel, and no other build could change it


UNKNOWN_TYPE = HostType()
KERNEL_TYPES = ("cl_kernel", "cl::Kernel", "boost::compute::kernel")


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    type: HostType
    lineage: Lineage = frozenset()
    is_input: bool = False  # a parameter, or made from one


@dataclass(slots=True, eq=False)
class Constant:
    value: Value
    is_handle_size: bool = False


@dataclass(slots=True, eq=False)
class Name:
    root: Variable | Slot
    type: HostType


@dataclass(slots=True, eq=False)
class This:
    pass


@dataclass(slots=True, eq=False)
class Member:
    owner: "Expression"
    step: Hashable
    type: HostType = UNKNOWN_TYPE


@dataclass(slots=True, eq=False)
class Element:
    """`pointer[offset]`, and `*pointer`."""

    pointer: "Expression"
    offset: "Expression | None"
    type: HostType = UNKNOWN_TYPE


@dataclass(slots=True, eq=False)
class AddressOf:
    target: "Expression"
    whole: bool = False


@dataclass(slots=True, eq=False)
class Erasure:
    """A pointer that becomes a `void *`, with the type that it had."""

    pointer: "Expression"
    target: HostType


@dataclass(slots=True, eq=False)
class Operation:
    symbol: str
    left: "Expression"
    right: "Expression"


@dataclass(slots=True, eq=False)
class Assignment:
    target: "Expression"
    value: "Expression"
    symbol: str = ""  # of a compound assignment
    gives_old_value: bool = False
    is_character: bool = False


@dataclass(slots=True, eq=False)
class Selection:
    """`?:`, `&&` and `||`."""

    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(slots=True, eq=False)
class Aggregate:
    parts: list[tuple[Hashable, "Expression"]]


@dataclass(slots=True, eq=False)
class Callee:
    name: str  # for a constructor, its class
    scope: str  # its class or namespace, without template arguments
    key: str
    header: str  # where it is first declared; empty if no other file can call it
    owner: Lineage
    parameters: tuple[HostType, ...]
    is_library: bool
    is_constructor: bool = False
    is_const: bool = False
    never_returns: bool = False
    definition: "Function | None" = None  # if the same parse has it

    @property
    def classes(self) -> frozenset[str]:
        """Its class, as that is written before a method's name."""
        return frozenset({self.scope.rpartition("::")[2]} if self.owner else ())


@dataclass(frozen=True, slots=True)
class FunctionPointer(Handle):
    callee: Callee


@dataclass(slots=True, eq=False)
class Argument:
    value: "Expression"
    type: HostType
    is_input: bool = False  # it is made from a parameter of the function that it stands in
    is_written: bool = True  # no default


@dataclass(slots=True, eq=False)
class Call:
    name: str
    callee: Callee | None  # None after an error, in a template with no instance, and for a pointer
    arguments: list[Argument]
    type: HostType
    span: Span
    receiver: Argument | None = None  # the object of a method; the pointer or the function object that is called
    result: Variable | None = None  # for a constructor: where the object is, unless it initializes something
    is_virtual: bool = False
    is_only: bool = False  # its function has no other call of this name
    expected_error: str = ""  # the CL_INVALID_… that the host compares its status with
    handler: Any = UNKNOWN_TYPE  # what its entry in the tables of `apis` is, once that has been looked up


@dataclass(slots=True, eq=False)
class Allocation:
    lineage: Lineage
    initial: "Expression | None"


@dataclass(slots=True, eq=False)
class Lambda:
    function: "Function"


@dataclass(slots=True, eq=False)
class NextArgument:
    """`va_arg`"""

    arguments: "Expression"


@dataclass(slots=True, eq=False)
class Sequence:
    """Statements, and then a value."""

    statements: "Block"
    value: "Expression"


@dataclass(slots=True, eq=False)
class Opaque:
    """An expression that is not understood. Its parts still run."""

    parts: list["Expression"]


Expression = (
    Constant
    | Name
    | This
    | Member
    | Element
    | AddressOf
    | Erasure
    | Operation
    | Assignment
    | Selection
    | Aggregate
    | Call
    | Allocation
    | Lambda
    | NextArgument
    | Sequence
    | Opaque
)
UNKNOWN = Constant(None)


@dataclass(slots=True, eq=False)
class Initialization:
    """Of a variable, a member or a base class."""

    target: Expression
    type: HostType
    value: Expression | None


@dataclass(slots=True, eq=False)
class If:
    condition: Expression
    then: "Block"
    otherwise: "Block"


@dataclass(slots=True, eq=False)
class Loop:
    condition: Expression
    body: "Block"
    advance: "Block"
    assigned: list[Variable]
    has_calls: bool
    runs_once: bool = False  # `do`


@dataclass(slots=True, eq=False)
class ForEach:
    variable: Variable
    container: Expression
    count: int | None  # of an array
    body: "Block"
    assigned: list[Variable]


@dataclass(slots=True, eq=False)
class Label:
    """With no name, a case; with no value either, the default."""

    name: str = ""
    value: Constant | None = None
    is_loop: bool = False  # a later `goto` leads back to it


@dataclass(slots=True, eq=False)
class Switch:
    selector: Expression
    body: "Block"


@dataclass(slots=True, eq=False)
class Jump:
    target: str  # a label, or `break`, `continue`, `return` or `throw`
    value: Expression | None = None


@dataclass(slots=True, eq=False)
class Try:
    body: "Block"
    handlers: list["Block"]


@dataclass(slots=True, eq=False)
class Mention:
    """A variable in code that an `#if` or an error has kept out of the tree."""

    target: Expression
    sets_argument: int | None = None  # it stands where a kernel does that is given this argument
    may_set_arguments: bool = False


@dataclass(slots=True, eq=False)
class End:
    """Of a block's variables."""

    variables: list[Hashable]


Statement = End | Expression | Initialization | If | Loop | ForEach | Label | Switch | Jump | Try | Mention
Block = list[Statement]


@dataclass(slots=True, eq=False)
class Function:
    callee: Callee
    span: Span
    parameters: list[Variable] = field(default_factory=list)
    body: Block = field(default_factory=list)
    variables: list[Hashable] = field(default_factory=list)  # all that end with a call of it
    calls: list[Call] = field(default_factory=list)
    thresholds: list[int] = field(default_factory=list)  # the constants that it compares a parameter with
    returns_reference: bool = False
    is_template: bool = False
    is_variadic: bool = False
    is_lambda: bool = False


@dataclass(slots=True, eq=False)
class Global:
    type: HostType
    initializer: Function


@dataclass(slots=True, eq=False)
class File:
    """One parse."""

    path: str
    headers: Mapping[str, Span]  # the project's, each with the file's own include that leads to it
    pointer_bytes: int
    has_references: bool  # it is C++
    default_options: str  # what its C++ bindings build with, unless they are told
    functions: list[Function] = field(default_factory=list)  # the file's, those of host headers, and all that they call
    globals: dict[Slot, Global] = field(default_factory=dict)
    notes: list[Finding] = field(default_factory=list)
    gap: str = ""
