"""The parts of a struct that a kernel uses, and the parameters that can carry them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cl_lsp.analysis.fixes.arguments.members import Step, is_address_taken, steps_after
from cl_lsp.analysis.fixes.arguments.parameters import type_name
from cl_lsp.analysis.fixes.arguments.prediction import pointer_to
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.scopes import names_in_reach
from cl_lsp.analysis.model import AddressSpace, Argument, Edit, Layout, Span, TypeKind
from cl_lsp.analysis.model.interface import MemberPath, NewArgument
from cl_lsp.analysis.model.uses import Access, Use
from cl_lsp.analysis.rules.arguments.argument_type import HOST_VISIBLE, fault_of
from cl_lsp.analysis.rules.arguments.pointer_in_struct import pointer_fields
from cl_lsp.base.lexer import IDENTIFIER


@dataclass(frozen=True, slots=True)
class Piece:
    name: str  # of the argument that will carry it
    path: MemberPath
    layout: Layout
    uses: tuple[tuple[Span, Use], ...]  # each with the text that names the piece

    @property
    def renames(self) -> list[Edit]:
        return [Edit(span, self.name) for span in dict.fromkeys(span for span, _ in self.uses)]


def used_pieces(argument: Argument, uses: Sequence[Use], context: FixContext) -> list[Piece] | None:
    """The smallest parts that cover every use, in the struct's order. None if some use needs all of it."""
    walks = [(steps_after(use.name, argument.layout, context.code(use.name.path)), use) for use in uses]
    named = {steps[-1].path for steps, _ in walks}
    if not named or () in named:
        return None
    found: dict[MemberPath, list[tuple[Step, Use]]] = {}
    for steps, use in walks:
        step = next(step for step in steps if step.path in named)
        # From a field's address, code can reach its neighbours.
        if step.layout.kind is not TypeKind.POINTER and is_address_taken(step.span, context.code(step.span.path)):
            return None
        found.setdefault(step.path, []).append((step, use))
    return [
        Piece(
            "_".join(str(part).strip("_") for part in (argument.name, *path)),
            path,
            group[0][0].layout,
            tuple((step.span, use) for step, use in group),
        )
        for path, group in sorted(found.items(), key=lambda item: item[1][0][0].offset)
    ]


def copyable_pieces(argument: Argument, uses: Sequence[Use], context: FixContext) -> list[Piece] | None:
    """The used pieces, if C++ can copy each. An array would decay to a host pointer, and a reference be lost."""
    pieces = used_pieces(argument, uses, context)
    return None if any(piece.layout.kind in (TypeKind.ARRAY, TypeKind.REFERENCE) for piece in pieces or ()) else pieces


def names_are_free(names: Sequence[str], scope: Span, context: FixContext) -> bool:
    in_reach = context.syntax(names_in_reach, scope)
    if in_reach is None or len(set(names)) != len(names):
        return False
    defined = {re.split(r"[=(]", define)[0] for define in context.part.program.settings.defines}
    written = set(IDENTIFIER.findall(re.sub(r"(?:\.|->)\s*\w+", "", context.code_at(scope))))  # skipped branches too
    return (in_reach | defined | written).isdisjoint(names)


def as_parameter(piece: Piece, context: FixContext) -> tuple[str, NewArgument] | None:
    """The declaration of an OpenCL parameter for the piece, if there can be one."""
    layout = piece.layout
    if layout.kind is TypeKind.POINTER:
        return _as_buffer(piece, context)
    value = layout.element if layout.kind is TypeKind.ARRAY and layout.element else layout
    name = type_name(value)
    parts = (value, *(field.layout for _, field in value.members()))
    if name is None or value.size is None or any(map(fault_of, parts)) or pointer_fields(layout):
        return None
    if value is layout:
        return f"{name} {piece.name}", NewArgument(piece.name, layout, piece.path)
    # An array cannot be a parameter, but one whose elements are only read can come in a buffer.
    if value.kind is TypeKind.POINTER or any(use.access is not Access.READ for _, use in piece.uses):
        return None
    pointer = pointer_to(value, AddressSpace.GLOBAL, context)
    return f"__global const {name} *{piece.name}", NewArgument(piece.name, pointer, piece.path, needs_buffer=True)


def _as_buffer(piece: Piece, context: FixContext) -> tuple[str, NewArgument] | None:
    target = piece.layout.element
    if target is None or target.kind in (TypeKind.POINTER, TypeKind.ARRAY) or "(" in piece.layout.spelling:
        return None
    if target.space in HOST_VISIBLE:
        spelling = re.sub(r"\*\s*const$", "*", piece.layout.spelling)
        return f"{spelling}{' ' * (not spelling.endswith('*'))}{piece.name}", NewArgument(
            piece.name, piece.layout, piece.path
        )
    # A pointer with no address space gets one, which changes its type: it may only be followed.
    name = type_name(target)
    if name is None or not all(_is_only_followed(span, context.code(span.path)) for span, _ in piece.uses):
        return None
    pointer = pointer_to(target, AddressSpace.GLOBAL, context, const=target.const)
    return f"__global {'const ' * target.const}{name} *{piece.name}", NewArgument(piece.name, pointer, piece.path)


def _is_only_followed(span: Span, code: str) -> bool:
    return bool(re.compile(r"\s*(?:\[|->)").match(code, span.end)) and not is_address_taken(span, code)
