"""The variables and members whose values a function needs, itself or through the functions that it calls."""

from cl_lsp.analysis.clang.branches import dead_code, identity
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.model import Span

_PASSES_ON = (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR)


def used_names(unit: TranslationUnit, function: Cursor) -> set[Span] | None:
    """Returns the extents of their declarations. None if that is not known: it recurses, or hands on all of `*this`."""
    key = (used_names, function.declared)
    if key not in unit.memo:
        unit.memo[key] = None
        unit.memo[key] = _used_names(unit, function)
    found: set[Span] | None = unit.memo[key]
    return found


def _used_names(unit: TranslationUnit, function: Cursor) -> set[Span] | None:
    used: set[Span] = set()
    dead = dead_code(function)
    for node in tree(function).walk():
        if identity(node.cursor) in dead:
            continue
        if node.kind == Kind.CXX_THIS_EXPR and _holder(node)[1].kind != Kind.MEMBER_REF_EXPR:
            return None
        if node.kind == Kind.CALL_EXPR and (callee := _definition(node)):
            if (inner := used_names(unit, callee)) is None:
                return None
            used |= inner
        target = node.cursor.referenced if node.kind in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR) else None
        if target and _is_needed(unit, node):
            used.add(unit.extent(target))
    return used


def _is_needed(unit: TranslationUnit, name: Node) -> bool:
    value, holder = _holder(name)
    if holder.kind in (Kind.CXX_UNARY_EXPR, Kind.LAMBDA_EXPR):  # under `sizeof`, or in a capture list
        return False
    if holder.kind in (Kind.CSTYLE_CAST_EXPR, Kind.CXX_STATIC_CAST_EXPR):
        return holder.cursor.type.kind != TypeId.VOID
    callee = _definition(holder) if holder.kind == Kind.CALL_EXPR else None
    used = used_names(unit, callee) if callee else None
    if callee is None or used is None:
        return True
    pairs = zip(reversed(holder.cursor.arguments()), reversed(callee.arguments()), strict=False)
    parameters = [parameter for given, parameter in pairs if given.statement == value.cursor.statement]
    return not parameters or unit.extent(parameters[0]) in used


def _holder(node: Node) -> tuple[Node, Node]:
    """Returns the node with its casts and copies, and what holds that."""
    while node.parent and node.parent.parent and (node.parent.kind in _PASSES_ON or _is_plain_copy(node.parent)):
        node = node.parent
    return node, node.parent or node


def _is_plain_copy(node: Node) -> bool:
    if node.kind != Kind.CALL_EXPR or len(node.children) != 1:
        return False
    made, given = (part.cursor.type.canonical.unqualified.identity for part in (node, node.children[0]))
    return made == given


def _definition(call: Node) -> Cursor | None:
    """Returns the project's function that is called, unless the compiler has written it."""
    callee = call.cursor.referenced
    definition = callee.definition if callee and callee.kind in FUNCTIONS else None
    is_written = definition and not definition.location.in_system_header and not _is_plain_copy(call)
    return definition if is_written else None
