"""Moves a large argument to device memory, and passes its address.

Before:  __kernel void paint(Palette palette) { ... palette.colour[i] ... }
After:   __kernel void paint(__global const Palette *palette) { ... palette->colour[i] ... }

In SYCL the value is copied to a USM allocation before the launch, which is freed once the queue has finished.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cl_lsp.analysis.budgets.argument_bytes import overflow
from cl_lsp.analysis.fixes.arguments.moving import dereferences, listed, unused_name
from cl_lsp.analysis.fixes.arguments.offering import Rewrite, kernel_fixer
from cl_lsp.analysis.fixes.arguments.parameters import parameter_uses, plain_signature, type_name
from cl_lsp.analysis.fixes.arguments.prediction import pointer_to
from cl_lsp.analysis.fixes.arguments.usm import in_usm
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import AddressSpace, Argument, Edit, Kernel, Span
from cl_lsp.analysis.model.interface import ArgumentChange, InterfaceChange, NewArgument
from cl_lsp.analysis.model.uses import Access
from cl_lsp.analysis.rules.arguments.argument_count import is_constant_pointer
from cl_lsp.analysis.rules.arguments.pointer_in_struct import pointer_fields
from cl_lsp.base.lines import indent_at, newline_of

_WIDEST_POINTER = 8
_SPACES = ((AddressSpace.GLOBAL, "__global const", "device"), (AddressSpace.CONSTANT, "__constant", "constant"))


def pass_by_pointer(kernel: Kernel, chosen: tuple[Argument, ...], context: FixContext) -> Iterator[Rewrite]:
    """Each argument on its own. Where none of those is enough, first the fewest that are, the largest first."""
    move = in_usm if kernel.closure else _in_buffers

    def fits(rewrite: Rewrite) -> bool:
        return not any(overflow(rewrite.after, device) for device in context.part.context.devices)

    large = [one for one in chosen if one.layout.is_aggregate and (one.layout.size or 0) > _WIDEST_POINTER]
    singles = [(one, list(move(kernel, [one], context))) for one in large]
    movable = [one for one, rewrites in singles if rewrites]
    if not any(fits(rewrite) for _, rewrites in singles for rewrite in rewrites):
        groups = (list(move(kernel, movable[:count], context)) for count in range(2, len(movable) + 1))
        yield from next((rewrites for rewrites in groups if any(map(fits, rewrites))), ())
    yield from (rewrite for _, rewrites in singles for rewrite in rewrites)


def _in_buffers(kernel: Kernel, arguments: Sequence[Argument], context: FixContext) -> Iterator[Rewrite]:
    for space, qualifier, memory in _SPACES[: 1 + _fit_constant_memory(kernel, arguments, context)]:
        moves = [move for one in arguments if (move := _in_buffer(kernel, one, qualifier, context))]
        if len(moves) < len(arguments):
            return
        after, changes = list(kernel.arguments), []
        for argument, (name, _) in zip(arguments, moves, strict=True):
            index, pointer = kernel.arguments.index(argument), pointer_to(argument.layout, space, context)
            after[index] = replace(argument, layout=pointer)
            changes.append(ArgumentChange(index, (NewArgument(name, pointer, needs_buffer=True),)))
        is_copied = any(name != one.name for one, (name, _) in zip(arguments, moves, strict=True))
        yield Rewrite(
            f"Pass {listed(arguments)} in {memory} memory{', with a private copy' * is_copied}",
            tuple(edit for _, edits in moves for edit in edits),
            replace(kernel, arguments=tuple(after)),
            (InterfaceChange(kernel, tuple(sorted(changes, key=lambda change: change.index))),),
        )


def _in_buffer(
    kernel: Kernel, argument: Argument, qualifier: str, context: FixContext
) -> tuple[str, list[Edit]] | None:
    """The new parameter's name, and the edits."""
    written = type_name(argument.layout)
    signature = plain_signature(kernel, argument, context) if written and not pointer_fields(argument.layout) else None
    # A calling kernel has the value in private memory, which it could not point to.
    if signature is None or signature.calls or kernel.body is None:
        return None
    uses = parameter_uses(kernel, argument, context)
    if uses is not None and all(use.access in (Access.READ, Access.MEASURED) for use in uses):
        name, edits = argument.name, dereferences(uses, context)
    elif context.code_at(kernel.body).startswith("{") and (free := unused_name(f"{argument.name}_in", kernel, context)):
        declaration = f"{'const ' * argument.layout.const}{written} {argument.name} = *{free};"
        name, edits = free, [_as_first_statement(declaration, kernel.body, context)]
    else:
        return None
    index = kernel.arguments.index(argument)
    return name, [*(Edit(spans[index], f"{qualifier} {written} *{name}") for spans in signature.declarations), *edits]


def _as_first_statement(statement: str, body: Span, context: FixContext) -> Edit:
    text, start = context.text(body.path), body.start + 1
    next_line = None if context.embedded else re.compile(r"[ \t]*[\r\n]\s*").match(text, start)
    gap = newline_of(text) + indent_at(text, next_line.end()) if next_line else " "
    return Edit(Span(body.path, start, start), gap + statement)


def _fit_constant_memory(kernel: Kernel, arguments: Sequence[Argument], context: FixContext) -> bool:
    count = len(arguments) + sum(is_constant_pointer(one.layout) for one in kernel.arguments)
    size = max(one.layout.size or 0 for one in arguments)
    return all(
        limit is None or needed <= limit
        for device in context.analysis.request.settings.devices
        for needed, limit in ((count, device.max_constant_args), (size, device.max_constant_buffer_size))
    )


FIXER = kernel_fixer("pass-by-pointer", pass_by_pointer, order=30)
