"""What rules need to know of one function body."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from typing import NamedTuple

from cl_lsp.analysis.ir import AddressSpace, Function
from cl_lsp.analysis.model.layout import Layout, TypeKind
from cl_lsp.base.finding import Edit, Finding, not_checked
from cl_lsp.base.span import Span


class Variable(NamedTuple):
    name: str
    layout: Layout
    span: Span  # its name, where it is declared
    space: AddressSpace  # never generic: a static in C++ is constant or global


class ProgramSampler(NamedTuple):
    span: Span  # its value, where it is declared


class Assembly(NamedTuple):
    span: Span


def vendors_code(span: Span) -> Finding:
    message = (
        "inline assembly and vendors' intrinsics are not checked, since only that vendor's compiler knows them. "
        "Put them behind an #if for that vendor, or use `check --compile`."
    )
    return not_checked(span, "vendor's code", message)


class Call(NamedTuple):
    callee: str  # its key
    name: str
    span: Span


class Trait(Flag):
    """Why a caller has to be followed into a function."""

    NONE = 0
    SYNCHRONISES = auto()
    PRINTS = auto()
    COMPARES_POINTERS = auto()
    SHARES_UNIONS = auto()  # it uses a union with members of different sizes, which a caller may see
    GIVES_IDS = auto()  # what it hands back may depend on which work-item asks


class DoubleKind(StrEnum):
    TYPE = "type"  # a declaration or a cast
    LITERAL = "literal"  # literals that make an expression double at run time
    CONSTANT = "constant"  # a named constant that does so
    CALL = "call"  # a library function that does so


class DoubleUse(NamedTuple):
    kind: DoubleKind
    span: Span
    subject: str  # the name, or the literal as it is spelled
    type: str = ""
    origin: Span | None = None  # the typedef, member or constant that brings the `double` in
    expression: Span | None = None
    edits: tuple[Edit, ...] = ()  # those that make the expression float, if there are any


class BracedUnion(NamedTuple):
    """A local union with an initializer list. The rest is filled in where assignments could take the list's place."""

    name: str
    span: Span
    statement: Span | None = None  # with its semicolon
    braces: Span | None = None
    assignments: tuple[tuple[str, Span], ...] = ()  # such as `.parts[0]`, and its value
    is_const: bool = False
    fills_union: bool = False


@dataclass(frozen=True, slots=True)
class FunctionSummary:
    key: str  # `Cursor.key` of the function
    name: str
    span: Span  # its name
    extent: Span
    callees: frozenset[str] = frozenset()  # keys of the project's functions that it calls
    # All that a caller's summary may depend on. While this stays equal, an edit leaves callers' summaries valid.
    traits: Trait = Trait.NONE
    variables: tuple[Variable, ...] = ()  # those with storage that the body declares; parameters apart
    globals: tuple[Variable, ...] = ()  # the program-scope variables that it names
    calls: tuple[Call, ...] = ()  # the first call to each of `callees`, and all to itself, in source order
    facts: tuple[object, ...] = ()  # further frozen data from `frontend.summaries.extractors`, picked out by type
    doubles: tuple[DoubleUse, ...] = ()
    code: Function | None = None  # only where a quick rule has something to follow, and only up to that place
    has_unions: bool = False  # it uses or hands on a union with members of different sizes
    size: int = 0  # the nodes of its syntax tree

    @property
    def has_arrays(self) -> bool:
        """Whether it declares or names an array, or a struct that holds one."""
        layouts = [variable.layout for variable in (*self.variables, *self.globals)]
        layouts += [field.layout for layout in layouts for _, field in layout.members()]
        return any(layout.kind is TypeKind.ARRAY for layout in layouts)
