"""The two ways to move a SYCL kernel's data. Each raises ObstacleError where it could not be right.

Captures:      [=, p_device = p_copy.of(p, q)](auto i) { const auto &p = *p_device; ... }
Whole object:  cl_lsp::indirect{blur_copy.of(Blur{p, out}, q)}
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from cl_lsp.analysis.fixes.arguments.captures import (
    CaptureList,
    NewCapture,
    capture_list,
    recapture,
    with_captures,
    with_implicit_captures,
)
from cl_lsp.analysis.fixes.arguments.moving import as_first_statements, earlier_kernels, free_suffix, listed
from cl_lsp.analysis.fixes.arguments.offering import Rewrite
from cl_lsp.analysis.fixes.arguments.prediction import pointer_to
from cl_lsp.analysis.fixes.device_memory.helpers import NAMESPACE, definition_of
from cl_lsp.analysis.fixes.device_memory.obstacles import check_capture, check_object, check_program
from cl_lsp.analysis.fixes.device_memory.owners import Copy, address_around, address_of, joined, owning_edits, wrapped
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.handovers import lambda_handover, object_handovers
from cl_lsp.analysis.frontend.uses.scopes import declaration_around
from cl_lsp.analysis.model import AddressSpace, Argument, Capture, Edit, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.uses import Handover, ObstacleError

_ACCESSOR = Layout("sycl::accessor<char>", TypeKind.STRUCT, 32, 8, "sycl::accessor<char>")
_ROLES = ("copy", "device", "queue")
_UNKNOWN_SIZE = "its size after the move cannot be told"


def moved_captures(kernel: Kernel, arguments: Sequence[Argument], context: FixContext) -> Rewrite:
    """Leaves the body as it is, behind a reference to each copy that has the capture's name."""
    check_program(kernel, context)
    for argument in arguments:
        check_capture(kernel, argument, context)
    names = tuple(argument.name for argument in arguments)
    handover = context.syntax(lambda_handover, kernel, names)
    if handover is None or kernel.body is None:
        raise ObstacleError(_UNKNOWN_SIZE)
    _check_implementation(kernel, handover)
    captures = None if handover.library_copy else capture_list(kernel, context)
    suffix = _suffix(names, kernel.extent, earlier_kernels(kernel, names, context), context)
    queue = f"{names[0]}_queue{suffix}"
    copies, replacements = [], {}
    for argument in arguments:
        name = argument.name
        copies.append(Copy(f"{name}_copy{suffix}", _value(argument, captures, context)))
        address = address_of(copies[-1], handover, queue)
        replacements[name] = [
            NewCapture(f"{name}_device{suffix}", address, _pointer(argument.layout, handover, context))
        ]
    if captures:
        edits, after = recapture(kernel, captures, replacements) or ([], None)
        pointers = []
    else:
        edits, after = _unlisted(kernel, replacements, context)
        pointers = [f"const auto {new.name} = {new.value};" for (new,) in replacements.values()]
    if after is None:
        raise ObstacleError(_UNKNOWN_SIZE)
    references = [f"const auto &{name} = *{new.name};" for name, (new,) in replacements.items()]
    edits += [as_first_statements(references, kernel.body, context)]
    edits = [*owning_edits(copies, handover, queue, pointers, context), *edits]
    return Rewrite(f"Pass {listed(arguments)} in device memory", joined(edits), after)


def moved_object(kernel: Kernel, context: FixContext) -> Rewrite:
    """Edits the launches of all instances of a functor's template, since they share one finding."""
    check_program(kernel, context)
    check_object(kernel, context)
    instances = [other for other in context.unit.kernels if other.extent == kernel.extent]
    own = context.syntax(object_handovers, kernel) or ()
    handovers = {found.given: found for other in instances for found in context.syntax(object_handovers, other) or ()}
    is_lambda = kernel.closure is not None and kernel.closure.introducer is not None
    stem = "kernel" if is_lambda else context.code_at(kernel.span).lower()
    edits: list[Edit] = []
    taken: dict[Span | None, int] = {}  # by function
    for given, handover in sorted(handovers.items()):
        _check_implementation(kernel, handover)
        function = context.syntax(declaration_around, given)
        taken[function] = taken.get(function, earlier_kernels(kernel, (), context) - 1 if is_lambda else -1) + 1
        edits += _indirect(handover, stem, _suffix([stem], given, taken[function], context), context)
    if not own:
        raise ObstacleError(_UNKNOWN_SIZE)
    pointer = _pointer(Layout("", TypeKind.STRUCT, 1, 1), max(own, key=lambda found: found.is_handler), context)
    what = "the lambda" if is_lambda else f"`{context.code_at(kernel.span)}`"
    return Rewrite(f"Pass {what} in device memory", joined(_once_each(edits)), _holding_only(kernel, pointer))


def _indirect(handover: Handover, stem: str, suffix: str, context: FixContext) -> list[Edit]:
    copy, queue = Copy(f"{stem}_copy{suffix}", context.code_at(handover.given)), f"{stem}_queue{suffix}"
    if not handover.library_copy:
        before, after = address_around(copy.owner, handover, queue)
        edits = wrapped(handover.given, f"{NAMESPACE}::indirect{{{before}", f"{after}}}")
    elif copy.value.isidentifier():
        edits = [Edit(handover.given, f"{NAMESPACE}::indirect{{{address_of(copy, handover, queue)}}}")]
    else:
        raise ObstacleError("the library's class can copy only an object that has a name")
    return [
        *owning_edits([copy], handover, queue, (), context),
        *definition_of("indirect", handover.given, context),
        *edits,
    ]


def _once_each(edits: list[Edit]) -> list[Edit]:
    """Several launches ask for the same helper, and its first place serves them all."""
    first: dict[object, Edit] = {}
    for index, edit in enumerate(edits):
        first.setdefault((edit.span.path, edit.text) if "#endif" in edit.text else index, edit)
    return list(first.values())


def _unlisted(
    kernel: Kernel, replacements: dict[str, list[NewCapture]], context: FixContext
) -> tuple[list[Edit], Kernel | None]:
    """For new captures that are variables: a list that names the old ones names these instead."""
    captures = capture_list(kernel, context)
    if not captures or replacements.keys().isdisjoint(captures.entries):
        return [], with_implicit_captures(kernel, replacements)
    plain = {name: [replace(new, value="")] for name, (new,) in replacements.items()}
    return recapture(kernel, captures, plain) or ([], None)


def _value(argument: Argument, captures: CaptureList | None, context: FixContext) -> str:
    if argument.capture is not Capture.INIT:
        return argument.name
    if value := captures and captures.value_of(argument.name, context):
        return value
    raise ObstacleError("a macro hides the value that it captures")


def _pointer(target: Layout, handover: Handover, context: FixContext) -> Layout:
    return _ACCESSOR if handover.is_handler else pointer_to(target, AddressSpace.GENERIC, context)


def _holding_only(kernel: Kernel, pointer: Layout) -> Kernel:
    member = Argument("body", pointer, kernel.span, capture=Capture.MEMBER)
    if kernel.closure and not kernel.closure.is_wrapped:
        closure = replace(kernel.closure, size=pointer.size, passed_size=pointer.size)
        return replace(kernel, arguments=(member,), closure=closure)
    if after := with_captures(kernel, [member]):
        return after
    raise ObstacleError(_UNKNOWN_SIZE)


def _suffix(stems: Sequence[str], place: Span, skipped: int, context: FixContext) -> str:
    suffix = free_suffix([f"{stem}_{role}" for stem in stems for role in _ROLES], place, context, skipped)
    if suffix is None or not all(re.fullmatch(r"\w+", stem) for stem in stems):
        raise ObstacleError("no variable can be declared before its launch")
    return suffix


def _check_implementation(kernel: Kernel, handover: Handover) -> None:
    """Buffers are standard. Freeing USM behind a kernel takes host tasks and barriers, as DPC++ has them."""
    closure = kernel.closure
    if closure and closure.compiler != "DPC++" and not handover.is_handler:
        raise ObstacleError(f"outside a command group, {closure.compiler} cannot free it without a wait")
    if closure and closure.implementation != "DPC++":
        raise ObstacleError(_UNKNOWN_SIZE)
