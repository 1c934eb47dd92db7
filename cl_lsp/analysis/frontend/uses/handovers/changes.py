"""Whether the host's code leaves some variables, or a library's queue, as they are."""

import re
from collections.abc import Collection, Iterable

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.uses.access import access_of, is_write, place_of
from cl_lsp.analysis.frontend.uses.calls import operands
from cl_lsp.analysis.frontend.uses.handovers.libraries import Library
from cl_lsp.analysis.model.uses import Access


def leaves_unchanged(unit: TranslationUnit, loop: Node, kernel: Node, names: Collection[str], library: str) -> bool:
    """`names` are variables that the kernel's lambda captures. Functions of the namespace `library` change none."""
    *_, function = loop.ancestors()
    in_kernel, in_loop = set(kernel.walk()), set(loop.walk())
    variables = {found.declared: found for node in in_kernel if (found := _variable(node)) and found.name in names}
    is_exposed = False
    for variable in variables.values():
        if unit.extent(loop.cursor).contains(unit.name_span(variable)):
            return False
        is_exposed |= variable.type.canonical.kind in REFERENCE_TYPES
    for node in function.walk():
        if node not in in_kernel and (found := _variable(node)) and found.declared in variables:
            access = access_of(place_of(node))
            if node in in_loop and access in (Access.WRITE, Access.ADDRESS):
                return False
            is_exposed |= access is Access.ADDRESS
    return not (is_exposed and any(_may_write_elsewhere(node, library) for node in in_loop - in_kernel))


def may_switch_queues(statements: Iterable[Node], library: Library) -> bool:
    """Follows the calls into the project's functions. One that is defined in another file may do anything."""
    pending = [statement.cursor for statement in statements]
    seen: set[int | None] = set()
    for code in pending:
        for call in (code, *code.descendants({Kind.CALL_EXPR})):
            callee = call.referenced if call.kind == Kind.CALL_EXPR else None
            if callee is None or callee.declared in seen:
                continue
            seen.add(callee.declared)
            if callee.qualified_name.startswith(f"{library.namespace}::"):
                if re.fullmatch(library.switches, callee.qualified_name):
                    return True
            elif not (callee.location.in_system_header or callee.is_defaulted):
                if callee.definition is None:
                    return True
                pending.append(callee.definition)
    return False


def _variable(node: Node) -> Cursor | None:
    return node.cursor.referenced if node.kind == Kind.DECL_REF_EXPR else None


def _may_write_elsewhere(node: Node, library: str) -> bool:
    """Whether it may change more than a local variable."""
    callee = node.cursor.referenced if node.kind == Kind.CALL_EXPR else None
    if is_write(node) or (callee and callee.name.startswith("operator") and callee.name.endswith("=")):
        variable = _variable(operands(node)[0].bare())
        return not variable or variable.has_global_storage or variable.type.canonical.kind in REFERENCE_TYPES
    if node.kind != Kind.CALL_EXPR or (callee and callee.qualified_name.startswith(f"{library}::")):
        return False
    if callee is None or not callee.location.in_system_header:
        return True
    return any(parameter.type.canonical.kind in (TypeId.POINTER, *REFERENCE_TYPES) for parameter in callee.arguments())
