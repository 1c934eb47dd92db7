"""Makes a lambda capture the fields that it uses in place of their struct.

They become init-captures, as in `[=, clip_ceiling = clip.ceiling]`, or variables where a macro hides the list.
"""

from collections.abc import Sequence
from dataclasses import replace

from cl_lsp.analysis.fixes.arguments.captures import (
    UNCHANGING,
    NewCapture,
    capture_list,
    copy_uses,
    is_conditional,
    member_copies,
    recapture,
    recapture_by_variables,
    sees_every_instance,
)
from cl_lsp.analysis.fixes.arguments.members import plain_value, written_path
from cl_lsp.analysis.fixes.arguments.moving import earlier_kernels, free_suffix
from cl_lsp.analysis.fixes.arguments.offering import Rewrite
from cl_lsp.analysis.fixes.arguments.pieces import Piece, copyable_pieces, names_are_free
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.copies import only_values_are_used
from cl_lsp.analysis.frontend.uses.lambdas import lambda_site, macro_without_this
from cl_lsp.analysis.frontend.uses.members import member_uses
from cl_lsp.analysis.model import Argument, Capture, Edit, Kernel, TypeKind
from cl_lsp.analysis.model.uses import MemberUse, Use

_THIS_TITLE = "Capture only the used members of `*this`"


def split_capture(kernel: Kernel, argument: Argument, context: FixContext) -> Rewrite | None:
    site = context.syntax(lambda_site, kernel.extent)
    uses = site and copy_uses(kernel, argument, context)
    if not site or not uses or any(use.access not in UNCHANGING for use in uses):
        return None  # only a `mutable` field can change, and its copy could not
    pieces = copyable_pieces(argument, uses, context)
    if not pieces or not names_are_free([piece.name for piece in pieces], kernel.extent, context):
        return None
    captures = capture_list(kernel, context)
    whole: str | None = argument.name
    if argument.capture is Capture.INIT:
        value = captures.value_of(argument.name, context) if captures else None
        whole = value and (plain_value(value) or (f"({value})" if len(pieces) == 1 else None))
    if not whole:
        return None
    if not captures:
        pieces = _numbered(pieces, kernel, argument, context)
    replacements = {argument.name: [_capture(piece, whole) for piece in pieces]}
    recaptured = (
        recapture(kernel, captures, replacements)
        if captures
        else recapture_by_variables(kernel, site.slot, replacements, context)
    )
    if recaptured is None:
        return None
    edits = (*recaptured[0], *_renames(pieces))
    safe = (
        argument.capture is Capture.COPY
        and sees_every_instance(kernel, site, context)
        and context.syntax(only_values_are_used, argument.name, kernel.body)
    )
    return Rewrite(f"Capture only the used fields of `{argument.name}`", edits, recaptured[1], safe=bool(safe))


def split_this(kernel: Kernel, argument: Argument, context: FixContext) -> Rewrite | None:
    """Members that are structs or arrays are split too, where they can be."""
    uses = context.syntax(member_uses, kernel.body) if not is_conditional(kernel, context) else None
    if not uses or not all(use.access in UNCHANGING for use in uses):
        return None
    members: dict[str, list[MemberUse]] = {}
    for use in uses:
        members.setdefault(use.name, []).append(use)
    split = {name: pieces for name, its in members.items() if (pieces := _member_pieces(its, kernel, context))}
    if captures := capture_list(kernel, context):
        copies = member_copies(kernel, context, leaving=split.keys())
        parts = [_capture(piece, f"this->{name}") for name, pieces in split.items() for piece in pieces]
        recaptured = copies and recapture(kernel, captures, {"this": [*copies[0], *parts]})
        if not copies or not recaptured:
            return None
        renames = _renames([piece for pieces in split.values() for piece in pieces])
        return Rewrite(_THIS_TITLE, (*recaptured[0], *copies[1], *renames), recaptured[1])
    whole = [its[0] for name, its in members.items() if name not in split]
    if not all(use.device_copyable and use.layout.kind is not TypeKind.ARRAY for use in whole):
        return None
    split |= {use.name: [_whole_member(members[use.name])] for use in whole}
    return _split_this_in_macro(kernel, argument, split, context)


def _split_this_in_macro(
    kernel: Kernel, argument: Argument, members: dict[str, list[Piece]], context: FixContext
) -> Rewrite | None:
    """The macro gives way to its twin that captures no `*this`, as KOKKOS_CLASS_LAMBDA to KOKKOS_LAMBDA."""
    site, twin = context.syntax(lambda_site, kernel.extent), context.syntax(macro_without_this, kernel.extent)
    if not site or not twin:
        return None
    owners = [name for name, pieces in members.items() for _ in pieces]
    pieces = _numbered([piece for pieces in members.values() for piece in pieces], kernel, argument, context)
    new = [_capture(piece, f"this->{name}") for name, piece in zip(owners, pieces, strict=True)]
    recaptured = recapture_by_variables(kernel, site.slot, {argument.name: new}, context)
    if recaptured is None or not names_are_free([piece.name for piece in pieces], kernel.extent, context):
        return None
    return Rewrite(_THIS_TITLE, (*recaptured[0], twin, *_renames(pieces)), recaptured[1])


def _member_pieces(uses: list[MemberUse], kernel: Kernel, context: FixContext) -> list[Piece] | None:
    first = uses[0]
    if not (first.layout.is_aggregate and first.device_copyable):
        return None
    pieces = copyable_pieces(Argument(first.name, first.layout, first.span), list(map(_as_use, uses)), context)
    return pieces if pieces and names_are_free([piece.name for piece in pieces], kernel.extent, context) else None


def _whole_member(uses: list[MemberUse]) -> Piece:
    """Under its own name, the variable would hide the member from the code after the launch."""
    first = uses[0]
    return Piece(f"this_{first.name.strip('_')}", (), first.layout, tuple((use.span, _as_use(use)) for use in uses))


def _as_use(use: MemberUse) -> Use:
    return Use(use.span, None, use.layout, use.access, type_matters=True)


def _numbered(pieces: Sequence[Piece], kernel: Kernel, argument: Argument, context: FixContext) -> list[Piece]:
    """Gives them names that are new in the whole function, where they will be variables."""
    skipped = earlier_kernels(kernel, [argument.name], context)
    suffix = free_suffix([piece.name for piece in pieces], kernel.extent, context, skipped) or ""
    return [replace(piece, name=piece.name + suffix) for piece in pieces]


def _capture(piece: Piece, whole: str) -> NewCapture:
    return NewCapture(piece.name, whole + written_path(piece.path), piece.layout, piece.uses[0][0])


def _renames(pieces: Sequence[Piece]) -> list[Edit]:
    return [edit for piece in pieces for edit in piece.renames]
