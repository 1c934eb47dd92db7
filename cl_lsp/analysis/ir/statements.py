"""The statements of the IR. Control is structured, and every jump leads forwards."""

from typing import NamedTuple, TypeAlias

from cl_lsp.analysis.ir.expressions import Expression, Variable
from cl_lsp.base.span import Span

HAS_ERRORS = "has an error"  # as a function's gap


class Declare(NamedTuple):
    variable: Variable
    value: Expression | None


class Branch(NamedTuple):
    condition: Expression
    body: "Block"
    span: Span  # the condition


class If(NamedTuple):
    """With all its `else if`s, so that a long chain does not nest."""

    branches: tuple[Branch, ...]
    otherwise: "Block"


class Loop(NamedTuple):
    condition: Expression
    body: "Block"
    step: "Block"
    span: Span  # the condition, else the keyword
    tests_first: bool = True
    from_goto: bool = False  # it stands for a backward `goto`, so `break` and `continue` do not mean it


class Case(NamedTuple):
    label: Expression | None  # None for the default
    body: "Block"


class Switch(NamedTuple):
    selector: Expression
    cases: tuple[Case, ...]
    span: Span


class Jump(NamedTuple):
    keyword: str  # return, break, continue, or a goto to a later label in a block around it
    span: Span
    value: Expression | None = None
    label: str = ""


class Label(NamedTuple):
    name: str


Statement: TypeAlias = Expression | Declare | If | Loop | Switch | Jump | Label
Block: TypeAlias = tuple[Statement, ...]


class Function(NamedTuple):
    name: str
    parameters: tuple[Variable, ...]  # a method's start with `this`
    body: Block
    first_item: str = ""  # SYCL: a condition in this function's terms that holds for one work-item only
    gap: str = ""  # why the body is missing; completes "the function ..."
