"""Where a fix can declare a variable for an expression of the host's: before its statement, or before its loops."""

import re
from collections.abc import Callable, Iterator

from cl_lsp.analysis.clang.kinds import EXPRESSIONS, REFERENCE_TYPES, Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.uses.access import is_write
from cl_lsp.analysis.frontend.uses.scopes import code
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import Slot
from cl_lsp.base.lexer import branches_at

_LOOPS = (Kind.FOR_STMT, Kind.WHILE_STMT, Kind.DO_STMT, Kind.CXX_FOR_RANGE_STMT)
_LABELS = (Kind.CASE_STMT, Kind.DEFAULT_STMT, Kind.LABEL_STMT)
_PRAGMA = re.compile(r"#\s*pragma\b|\b_Pragma\b")
_ENDS_IN_PRAGMA = re.compile(r"(?:#\s*pragma\b(?:.*\\\r?\n)*.*|\b_Pragma\s*\([^()]*\))(?:\s*#.*)*\s*\Z")
_SEMICOLON = re.compile(r"[\s)]*;")
_LOOK_BACK = 400


def slot_before(unit: TranslationUnit, expression: Node) -> Slot | None:
    """Returns the expression's statement, if that always evaluates it, and can change no variable before it does."""
    node = expression
    while node.parent and (node.parent.kind in EXPRESSIONS or node.parent.kind in (Kind.VAR_DECL, Kind.DECL_STMT)):
        holder = node.parent
        earlier = holder.children[: holder.children.index(node)]
        is_sequenced = holder.kind in (Kind.CONDITIONAL_OPERATOR, Kind.DECL_STMT) or (
            holder.kind == Kind.BINARY_OPERATOR and holder.cursor.operator in (",", "&&", "||")
        )
        if holder.kind == Kind.LAMBDA_EXPR or (earlier and is_sequenced) or any(map(_has_effect, earlier)):
            return None
        node = holder
    return slot_of(unit, node.parent if node.parent and node.parent.kind == Kind.RETURN_STMT else node)


def outermost_slot(
    unit: TranslationUnit, expression: Node, may_leave: Callable[[Node], bool] = lambda loop: True
) -> Slot | None:
    """Returns the outermost loop around the expression in its function, or else the closest statement."""
    found = None
    for node in _within_function(expression):
        is_loop = node.kind in _LOOPS
        if found and is_loop and (_may_be_threaded(unit, node, found) or not may_leave(node)):
            break
        if not found or is_loop:
            found = slot_of(unit, node) or found
    return found


def slot_of(unit: TranslationUnit, statement: Node) -> Slot | None:
    holder = statement.parent
    if holder is None or not (holder.kind == Kind.COMPOUND_STMT or _is_body(statement, holder)):
        return None
    path, start, end = unit.extent(statement.cursor)
    text, opening = code(unit, path), statement.cursor.extent.start
    if unit.is_from_macro(opening):
        start = unit.expansion_place(opening)[1]
    if _ENDS_IN_PRAGMA.search(text, max(0, start - _LOOK_BACK), start):
        return None
    if unit.is_from_macro(holder.cursor.extent.start) and unit.expansion_place(holder.cursor.extent.start)[1] == start:
        return slot_of(unit, holder)  # a macro has made the block around it
    if semicolon := _SEMICOLON.match(text, end) if _lacks_its_semicolon(statement) else None:
        end = semicolon.end()
    block = text[slice(*unit.extent(holder.cursor)[1:])]
    may_be_crossed = any(sibling.kind in _LABELS for sibling in holder.children) or re.search(r"\bgoto\b", block)
    needs_braces = holder.kind != Kind.COMPOUND_STMT or bool(may_be_crossed)
    is_whole = text[end - 1] in ";}" and branches_at(text, start) == branches_at(text, end)
    if needs_braces and (statement.kind == Kind.DECL_STMT or not is_whole):
        return None
    return Slot(Span(path, start, end), needs_braces)


def _within_function(node: Node) -> Iterator[Node]:
    yield node
    for outer in node.ancestors():
        if outer.kind == Kind.LAMBDA_EXPR or (outer.kind < Kind.UNEXPOSED_EXPR and outer.kind != Kind.VAR_DECL):
            return
        yield outer


def _may_be_threaded(unit: TranslationUnit, loop: Node, inner: Slot) -> bool:
    """With OpenMP, several threads would share what stands before the loop."""
    path, start, _ = unit.extent(loop.cursor)
    text = code(unit, path)
    before = _ENDS_IN_PRAGMA.search(text, max(0, start - _LOOK_BACK), start)
    return bool(before or _PRAGMA.search(text, start, inner.statement.start))


def _is_body(statement: Node, holder: Node) -> bool:
    if holder.kind == Kind.DO_STMT:
        return statement is holder.children[0]
    if holder.kind == Kind.IF_STMT:
        others = [child for child in holder.children if child.kind not in (Kind.DECL_STMT, Kind.VAR_DECL)]
        return statement in others[1:]
    return holder.kind in (*_LOOPS, *_LABELS) and statement is holder.children[-1]


def _lacks_its_semicolon(statement: Node) -> bool:
    while statement.kind in (Kind.FOR_STMT, Kind.WHILE_STMT, Kind.CXX_FOR_RANGE_STMT, Kind.IF_STMT):
        statement = statement.children[-1]
    return statement.kind not in (Kind.COMPOUND_STMT, Kind.DECL_STMT)


def _has_effect(expression: Node) -> bool:
    """Whether it writes, or lends a variable to a function that may write it."""
    pending = [expression]
    for node in pending:
        callee = node.cursor.referenced if node.kind == Kind.CALL_EXPR else None
        parameters = callee.arguments() if callee and not callee.location.in_system_header else []
        types = (parameter.type.canonical for parameter in parameters)
        if is_write(node) or any(type_.kind in REFERENCE_TYPES and not type_.pointee.is_const for type_ in types):
            return True
        pending += node.children if node.kind != Kind.LAMBDA_EXPR else []
    return False
