"""What fixes need to know of the syntax tree. It is extracted on request, not on every edit."""

from dataclasses import dataclass
from enum import StrEnum

from cl_lsp.analysis.model.layout import Layout
from cl_lsp.base.span import Span


class Access(StrEnum):
    READ = "read"
    WRITE = "write"
    LENT = "lent"  # to a const reference or a const method
    ADDRESS = "address"  # taken with `&`, by an array's decay, or by a reference that can write
    MEASURED = "measured"  # by sizeof or alignof
    CAPTURED = "captured"  # named in a lambda's capture list


@dataclass(frozen=True, slots=True)
class Use:
    """One mention of a variable or field. A macro that repeats its argument gives several with one `name`."""

    name: Span
    place: Span | None  # the longest expression that names part of the same object; None if a macro splits it
    layout: Layout  # of `place`
    access: Access
    type_matters: bool  # a narrower type here could choose another overload, or shorten integer arithmetic


@dataclass(frozen=True, slots=True)
class Signature:
    """Every place that must change along with a kernel's parameters."""

    declarations: tuple[tuple[Span, ...], ...]  # the parameters of the definition, then those of each prototype
    calls: tuple[tuple[Span, ...], ...]  # the arguments of each call


@dataclass(frozen=True, slots=True)
class RecordUses:
    """What depends on the order or the types of a record's fields."""

    initialisers: tuple[Span, ...]  # brace lists that give values to fields, other than `{0}`
    positional: bool  # some list or structured binding relies on their order
    designated: bool
    reinterpreted: bool  # a pointer to it is cast to or from a pointer to something else


@dataclass(frozen=True, slots=True)
class LambdaSite:
    in_template: bool
    # Where the lambda is written inside a call on a queue, in a statement that others can be put around:
    statement: Span | None = None
    queue: Span | None = None
    queue_is_pointer: bool = False
    outer_introducers: tuple[Span, ...] = ()  # of the lambdas between that statement and this lambda
    returns_event: bool = False  # the statement is a `return` of the launch's event


@dataclass(frozen=True, slots=True)
class MemberUse:
    """A data member that is named through `this`."""

    name: str
    span: Span  # with any `this->` before it
    layout: Layout
    access: Access
    device_copyable: bool | None
