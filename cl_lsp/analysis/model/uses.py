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
class Slot:
    """A statement before which a variable can be declared."""

    statement: Span  # with its `;`
    needs_braces: bool = False  # it is the whole body of a branch or a loop, or a jump may cross it


@dataclass(frozen=True, slots=True)
class LambdaSite:
    in_template: bool
    in_macro: bool  # a macro supplies its capture list, or takes it as an argument
    outer_introducers: tuple[Span, ...]  # of the lambdas around it
    slot: Slot | None  # its statement, if the captures have their values when that starts


QUEUE_MARK = "\0"  # stands for `Handover.once`


@dataclass(frozen=True, slots=True)
class Handover:
    """A place where the user's code gives a kernel's object to SYCL, or to a function that launches it."""

    given: Span  # the lambda, or the argument that is the object
    slot: Slot | None  # its statement, if the object has its value when that starts
    keeper: Slot  # where something can be declared that outlives the launch, outside as many loops as may be
    target: str = ""  # an expression for the queue or the handler
    once: Span | None = None  # the part of `target` that must not be evaluated twice
    is_handler: bool = False
    is_per_thread: bool = False  # nothing that is declared in sight outlives the command group
    event: Span | None = None  # the call, if it returns the kernel's event
    library_copy: str = ""  # the library's own class for a copy in device memory, which then needs no `target`
    ends_early: bool = False  # that copy must be cleared after `keeper`, since the library's queue may then change


class ObstacleError(Exception):
    """Why a fix cannot be right, as a clause for the user."""


@dataclass(frozen=True, slots=True)
class MemberUse:
    """A data member that is named through `this`."""

    name: str
    span: Span  # with any `this->` before it
    layout: Layout
    access: Access
    device_copyable: bool | None


@dataclass(frozen=True, slots=True)
class FunctorMember:
    uses: tuple[Use, ...]  # in the whole program, except where it is given a value
    has_default_value: bool  # its type can be made from nothing
