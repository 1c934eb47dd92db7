"""Moves a large argument to device memory, and passes its address.

Before:  __kernel void paint(Palette palette) { ... palette.colour[i] ... }
After:   __kernel void paint(__global const Palette *palette) { ... palette->colour[i] ... }

For SYCL, see `device_memory/`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from cl_lsp.analysis.budgets.argument_bytes import overflow
from cl_lsp.analysis.fixes.arguments.moving import as_first_statements, dereferences, listed, unused_name
from cl_lsp.analysis.fixes.arguments.offering import Rewrite, kernel_fixer
from cl_lsp.analysis.fixes.arguments.parameters import parameter_uses, plain_signature, type_name
from cl_lsp.analysis.fixes.arguments.prediction import pointer_to
from cl_lsp.analysis.fixes.device_memory.rewrites import moved_captures, moved_object
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import AddressSpace, Argument, Capture, Edit, Finding, Kernel
from cl_lsp.analysis.model.interface import ArgumentChange, InterfaceChange, NewArgument
from cl_lsp.analysis.model.uses import Access, ObstacleError
from cl_lsp.analysis.rules.arguments.argument_count import is_constant_pointer
from cl_lsp.analysis.rules.arguments.pointer_in_struct import pointer_fields
from cl_lsp.base.finding import Advice

_WIDEST_POINTER = 8
_SPACES = ((AddressSpace.GLOBAL, "__global const", "device"), (AddressSpace.CONSTANT, "__constant", "constant"))


def pass_by_pointer(kernel: Kernel, chosen: tuple[Argument, ...], context: FixContext) -> Iterator[Rewrite]:
    """Each argument on its own. Where none of those is enough, first the fewest that are, or SYCL's whole object."""

    def move(arguments: Sequence[Argument]) -> list[Rewrite]:
        with suppress(ObstacleError):
            return (
                [moved_captures(kernel, arguments, context)]
                if kernel.closure
                else list(_in_buffers(kernel, arguments, context))
            )
        return []

    def is_over(candidate: Kernel) -> bool:
        return any(overflow(candidate, device) for device in context.part.context.devices)

    def fits(rewrite: Rewrite) -> bool:
        return not is_over(rewrite.after)

    large = [argument for argument in chosen if _is_large(argument)]
    singles = [(argument, move([argument])) for argument in large]
    movable = [argument for argument, rewrites in singles if rewrites]
    if not any(fits(rewrite) for _, rewrites in singles for rewrite in rewrites):
        groups = (move(movable[:count]) for count in range(2, len(movable) + 1))
        together = next((rewrites for rewrites in groups if any(map(fits, rewrites))), [])
        yield from together
        if kernel.closure and not together and (large or is_over(kernel)):
            with suppress(ObstacleError):
                yield moved_object(kernel, context)
    yield from (rewrite for _, rewrites in singles for rewrite in rewrites)


def advice(finding: Finding, context: FixContext) -> Iterator[Advice]:
    """Says why a SYCL kernel's largest capture cannot be moved, and how to do it by hand."""
    kernel = next((kernel for kernel in context.unit.kernels if kernel.span == (finding.origin or finding.span)), None)
    if kernel is None or kernel.closure is None or not kernel.arguments:
        return
    if kernel.span == kernel.called_at:
        yield Advice(finding.span, "No fix can move what a library puts in its own kernel. Split the expression up.")
        return
    largest = max(kernel.arguments, key=lambda argument: argument.layout.size or 0)
    reason = "one edit would not serve all its instances and devices"
    try:
        if largest.capture in (Capture.COPY, Capture.INIT) and _is_large(largest):
            moved_captures(kernel, [largest], context)
        moved_object(kernel, context)
    except ObstacleError as obstacle:
        reason = str(obstacle)
    yield Advice(
        finding.span,
        f"No fix can move this kernel's data to device memory, since {reason}. By hand: copy '{largest.name}' to "
        "memory from sycl::malloc_device, give the kernel that pointer, and free it after the kernel's last run.",
    )


def _is_large(argument: Argument) -> bool:
    return argument.layout.is_aggregate and (argument.layout.size or 0) > _WIDEST_POINTER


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
        name, edits = free, [as_first_statements([declaration], kernel.body, context)]
    else:
        return None
    index = kernel.arguments.index(argument)
    return name, [*(Edit(spans[index], f"{qualifier} {written} *{name}") for spans in signature.declarations), *edits]


def _fit_constant_memory(kernel: Kernel, arguments: Sequence[Argument], context: FixContext) -> bool:
    count = len(arguments) + sum(is_constant_pointer(one.layout) for one in kernel.arguments)
    size = max(one.layout.size or 0 for one in arguments)
    return all(
        limit is None or needed <= limit
        for device in context.analysis.request.settings.devices
        for needed, limit in ((count, device.max_constant_args), (size, device.max_constant_buffer_size))
    )


FIXER = replace(kernel_fixer("pass-by-pointer", pass_by_pointer, order=30), advice=advice)
