"""Passes the fields that a kernel uses in place of their struct.

Before:  __kernel void limit(Clip clip) { clip.samples[0] = clip.ceiling; }
After:   __kernel void limit(__global float *clip_samples, float clip_ceiling) { clip_samples[0] = clip_ceiling; }

A struct in a buffer stays there, and only its pointers move out. For SYCL, see `splitting/`.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from cl_lsp.analysis.fixes.arguments.members import plain_value, written_path
from cl_lsp.analysis.fixes.arguments.offering import Rewrite, kernel_fixer
from cl_lsp.analysis.fixes.arguments.parameters import parameter_uses, plain_signature, separator
from cl_lsp.analysis.fixes.arguments.pieces import Piece, as_parameter, names_are_free, used_pieces
from cl_lsp.analysis.fixes.arguments.sharing import appears_elsewhere, changeable_record, record_changes
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.fixes.splitting.functors import split_member
from cl_lsp.analysis.fixes.splitting.lambdas import split_capture, split_this
from cl_lsp.analysis.frontend.uses.names import field_uses
from cl_lsp.analysis.model import Argument, Capture, Edit, Field, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.interface import ArgumentChange, InterfaceChange, NewArgument
from cl_lsp.analysis.model.uses import Access
from cl_lsp.analysis.rules.arguments.pointer_in_struct import host_record, pointer_fields
from cl_lsp.base.lines import line_end, line_start

_SYCL_SPLITTERS: dict[Capture | None, Callable[[Kernel, Argument, FixContext], Rewrite | None]] = {
    Capture.COPY: split_capture,
    Capture.INIT: split_capture,
    Capture.THIS_COPY: split_this,
    Capture.MEMBER: split_member,
}


def split(kernel: Kernel, chosen: tuple[Argument, ...], context: FixContext) -> Iterator[Rewrite]:
    for argument in chosen:
        rewrite = None
        if argument.layout.kind is TypeKind.STRUCT and not argument.layout.system:
            rewrite = (_split_in_sycl if kernel.closure else _split_parameter)(kernel, argument, context)
        elif not kernel.closure and (record := host_record(argument.layout)) and pointer_fields(record):
            rewrite = _move_pointers_out(kernel, argument, record, context)
        if rewrite:
            yield rewrite


def _split_in_sycl(kernel: Kernel, argument: Argument, context: FixContext) -> Rewrite | None:
    splitter = _SYCL_SPLITTERS.get(argument.capture)
    return splitter(kernel, argument, context) if splitter else None


def _split_parameter(kernel: Kernel, argument: Argument, context: FixContext) -> Rewrite | None:
    signature = plain_signature(kernel, argument, context)
    uses = signature and parameter_uses(kernel, argument, context)
    pieces = uses and used_pieces(argument, uses, context)
    parameters = pieces and _parameters(kernel, pieces, context)
    if not signature or not pieces or not parameters:
        return None
    index, new = kernel.arguments.index(argument), tuple(parameters.values())
    edits = [edit for piece in pieces for edit in piece.renames]
    edits += [Edit(spans[index], separator(spans[index], context).join(parameters)) for spans in signature.declarations]
    keeps_types = all(one.layout is piece.layout for one, piece in zip(new, pieces, strict=True))
    for spans in signature.calls:
        whole = plain_value(context.code_at(spans[index]))
        if whole is None or not keeps_types:
            return None
        edits.append(Edit(spans[index], ", ".join(whole + written_path(piece.path) for piece in pieces)))
    action = f"Split `{argument.name}` into the fields that are used"
    if buffers := [f"`{written_path(one.path)[1:]}`" for one in new if one.needs_buffer]:
        action += f", with {', '.join(buffers)} in device memory"
    change = InterfaceChange(kernel, (ArgumentChange(index, new),))
    return Rewrite(action, tuple(edits), _with_parameters(kernel, index, new), (change,))


def _move_pointers_out(kernel: Kernel, argument: Argument, record: Layout, context: FixContext) -> Rewrite | None:
    signature = plain_signature(kernel, argument, context)
    uses = signature and not signature.calls and parameter_uses(kernel, argument, context)
    pieces = [
        piece
        for piece in (uses and used_pieces(argument, uses, context)) or ()
        if piece.layout.kind is TypeKind.POINTER
    ]
    parameters = pieces and _parameters(kernel, pieces, context)
    fields = [field for _, field in pointer_fields(record)]
    if not signature or not parameters or not _can_leave(record, fields, pieces, context):
        return None
    removals = [_removal(field, record, context) for field in fields]
    gone = {field.span for field in fields}
    changes = record_changes(
        lambda one: (
            tuple(field for field in one.fields if field.span not in gone) if one.span == record.span else one.fields
        ),
        context,
    )
    if None in removals or changes is None:
        return None
    index = kernel.arguments.index(argument)
    new = (NewArgument(argument.name, argument.layout), *parameters.values())
    edits = [edit for piece in pieces for edit in piece.renames] + [Edit(span, "") for span in removals if span]
    for parameter in (spans[index] for spans in signature.declarations):
        added = "".join(separator(parameter, context) + declaration for declaration in parameters)
        edits.append(Edit(parameter._replace(start=parameter.end), added))
    moved = (ArgumentChange(index, new),)
    interface = tuple(replace(one, arguments=moved) if one.kernel.span == kernel.span else one for one in changes)
    action = f"Give each buffer in `{argument.name}` its own argument"
    return Rewrite(action, tuple(edits), _with_parameters(kernel, index, new), interface)


def _can_leave(record: Layout, fields: list[Field], pieces: list[Piece], context: FixContext) -> bool:
    """Whether the pointers are the record's own, not all that it has, and read only through this argument."""
    uses = changeable_record(record, context)
    if uses is None or uses.initialisers or record.kind is not TypeKind.STRUCT or len(fields) == len(record.fields):
        return False
    ours = [span for piece in pieces for span, _ in piece.uses]
    for field in fields:
        found = context.syntax(field_uses, field.name, field.span) if field in record.fields and field.span else None
        if (
            found is None
            or not field.span
            or appears_elsewhere(rf"(?:\.|->)\s*{field.name}\b", field.span.path, context)
        ):
            return False
        if not all(use.access is Access.READ and any(span.contains(use.name) for span in ours) for use in found):
            return False
    return True


def _removal(field: Field, record: Layout, context: FixContext) -> Span | None:
    """A field's declaration with its `;`, and with its line if nothing else is there."""
    if (
        field.declaration is None
        or sum(bool(one.declaration and one.declaration[:2] == field.declaration[:2]) for one in record.fields) > 1
    ):
        return None
    path, start, end = field.declaration
    text = context.text(path)
    semicolon = re.compile(r"[ \t]*;[ \t]*").match(text, end)
    if semicolon is None:
        return None
    first, last = line_start(text, start), line_end(text, end)
    if context.embedded or text[first:start].strip() or semicolon.end() != last:
        return Span(path, start, text.index(";", end) + 1 if context.embedded else semicolon.end())
    return Span(path, first, last + (2 if text.startswith("\r\n", last) else 1))


def _parameters(kernel: Kernel, pieces: list[Piece], context: FixContext) -> dict[str, NewArgument] | None:
    """By their declarations."""
    parameters = [as_parameter(piece, context) for piece in pieces]
    if None in parameters or not names_are_free([piece.name for piece in pieces], kernel.extent, context):
        return None
    return dict(filter(None, parameters))


def _with_parameters(kernel: Kernel, index: int, new: tuple[NewArgument, ...]) -> Kernel:
    added = [Argument(one.name, one.layout, kernel.arguments[index].span) for one in new]
    return replace(kernel, arguments=(*kernel.arguments[:index], *added, *kernel.arguments[index + 1 :]))


FIXER = kernel_fixer("split-struct", split, order=10, also_for=("pointer-in-struct",))
