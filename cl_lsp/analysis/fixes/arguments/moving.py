"""What moving an argument to device memory takes in either language."""

import re
from collections.abc import Collection, Sequence
from itertools import chain, count, islice

from cl_lsp.analysis.budgets.argument_bytes import overflow
from cl_lsp.analysis.fixes.arguments.pieces import names_are_free
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.scopes import declaration_around
from cl_lsp.analysis.model import Argument, Edit, Kernel, Span
from cl_lsp.analysis.model.uses import Slot, Use
from cl_lsp.base.lines import indent_at, line_start, newline_of

_DOT = re.compile(r"\s*(\.)(?![.*])")
_NEXT_LINE = re.compile(r"[ \t]*[\r\n]\s*")


def listed(arguments: Sequence[Argument]) -> str:
    return ", ".join(f"`{argument.name}`" for argument in arguments)


def unused_name(stem: str, kernel: Kernel, context: FixContext) -> str | None:
    suffix = free_suffix([stem], kernel.extent, context)
    return None if suffix is None else stem + suffix


def free_suffix(stems: Sequence[str], place: Span, context: FixContext, skipped: int = 0) -> str | None:
    """Returns an ending, empty or numbered, that makes these names new in the function. It skips so many that do."""
    function = context.syntax(declaration_around, place)
    if function is None or len(set(stems)) < len(stems):
        return None
    suffixes = chain([""], (f"_{number}" for number in count(2)))
    free = (suffix for suffix in suffixes if names_are_free([stem + suffix for stem in stems], function, context))
    return next(islice(free, skipped, None))


def earlier_kernels(kernel: Kernel, names: Collection[str], context: FixContext) -> int:
    """Counts the oversized kernels before this one in its function that capture one of the names, or any if none.

    Their fixes may be applied together with this one's, and so must get other names.
    """
    function = context.syntax(declaration_around, kernel.extent)
    earlier = {
        other.extent
        for other in context.once(_oversized, lambda: _oversized(context))
        if function and function.contains(other.extent) and other.extent < kernel.extent
        if not names or any(argument.name in names for argument in other.arguments)
    }
    return len(earlier)


def _oversized(context: FixContext) -> list[Kernel]:
    devices = context.analysis.request.settings.devices
    return [kernel for kernel in context.unit.kernels if any(overflow(kernel, device) for device in devices)]


def declared_before(slot: Slot, declarations: Sequence[str], context: FixContext) -> list[Edit]:
    path, start, end = slot.statement
    gap = _gap(slot, context)
    inserted = "".join(declaration + gap for declaration in declarations)
    if slot.needs_braces:
        return [Edit(Span(path, start, start), "{ " + inserted), Edit(Span(path, end, end), " }")]
    return [Edit(Span(path, start, start), inserted)]


def statements_after(slot: Slot, statements: Sequence[str], context: FixContext) -> Edit:
    gap, end = _gap(slot, context), slot.statement._replace(start=slot.statement.end)
    return Edit(end, "".join(gap + statement for statement in statements))


def _gap(slot: Slot, context: FixContext) -> str:
    """Returns what parts new statements from the slot's: a line break, if that starts its line."""
    text, start = context.text(slot.statement.path), slot.statement.start
    is_alone = not slot.needs_braces and not text[line_start(text, start) : start].strip()
    return newline_of(text) + indent_at(text, start) if is_alone else " "


def as_first_statements(statements: Sequence[str], body: Span, context: FixContext) -> Edit:
    text, start = context.text(body.path), body.start + 1
    next_line = None if context.embedded else _NEXT_LINE.match(text, start)
    gap = newline_of(text) + indent_at(text, next_line.end()) if next_line else " "
    return Edit(Span(body.path, start, start), "".join(gap + statement for statement in statements))


def dereferences(uses: Sequence[Use], context: FixContext) -> list[Edit]:
    edits = []
    for name in dict.fromkeys(use.name for use in uses):
        if dot := _DOT.match(context.code(name.path), name.end):
            edits.append(Edit(Span(name.path, *dot.span(1)), "->"))
        else:
            edits.append(Edit(name, f"(*{context.code_at(name)})"))
    return edits
