"""The code that depends on how a record is laid out."""

import re
from typing import cast

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.uses.access import EXPLICIT_CASTS
from cl_lsp.analysis.frontend.uses.scopes import code, declarations, is_out_of_headers_sight, own_declarations
from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.uses import RecordUses

_LISTS = (Kind.INIT_LIST_EXPR, Kind.CXX_PAREN_LIST_INIT_EXPR)
_ALL_ZERO = re.compile(r"[{\s]*0?[}\s]*")


def record_uses(unit: TranslationUnit, record: Span) -> RecordUses:
    """`record` is the `span` of its layout."""
    initialisers: list[Span] = []
    styles: set[str] = set()
    for cursor, layout in _candidates(unit, without_headers=is_out_of_headers_sight(unit, record)):
        if cursor.kind in _LISTS:
            if _holds(layout, record) and (found := _styles(unit, cursor, is_own=layout.span == record)):
                initialisers.append(unit.extent(cursor))
                styles.update(found)
        elif cursor.kind == Kind.UNEXPOSED_DECL and layout.span == record:
            styles.add("positional")  # a structured binding
        elif cursor.kind in EXPLICIT_CASTS and _reinterprets(unit, cursor, record):
            styles.add("reinterpreted")
    return RecordUses(tuple(initialisers), "positional" in styles, "designated" in styles, "reinterpreted" in styles)


def _candidates(unit: TranslationUnit, *, without_headers: bool) -> list[tuple[Cursor, Layout]]:
    """Returns the lists, bindings and pointer casts, each with its type. One walk serves all records."""
    if (key := (_candidates, without_headers)) in unit.memo:
        return cast(list[tuple[Cursor, Layout]], unit.memo[key])
    found: list[tuple[Cursor, Layout]] = []

    def inspect(cursor: Cursor, parent: Cursor) -> bool:
        if cursor.kind in _LISTS:
            # In a template a list has no type yet, but what it initialises may.
            layout = layouts(unit).of((parent if cursor.type.kind == TypeId.VOID else cursor).type)
            found.append((cursor, layout))
            return layout.element is None or layout.element.is_aggregate  # skips tables of numbers
        is_pointer_cast = cursor.kind in EXPLICIT_CASTS and cursor.type.canonical.kind == TypeId.POINTER
        if is_pointer_cast or cursor.kind == Kind.UNEXPOSED_DECL:
            found.append((cursor, layouts(unit).of(_referent(cursor.type))))
        return True

    for declaration, _ in own_declarations(unit) if without_headers else declarations(unit):
        declaration.visit(inspect)
    unit.memo[key] = found
    return found


def _holds(layout: Layout, record: Span) -> bool:
    if layout.span == record:
        return True
    parts = [layout.element] if layout.element else [field.layout for field in layout.fields]
    return layout.is_aggregate and any(_holds(part, record) for part in parts)


def _styles(unit: TranslationUnit, values: Cursor, *, is_own: bool) -> set[str]:
    """A list for something that holds the record counts only if it may leave out the record's own braces."""
    path, start, end = unit.extent(values)
    if _ALL_ZERO.fullmatch(code(unit, path), start, end):
        return set()
    styles = set()
    for value in values.children():
        path, start, _ = unit.extent(value)
        is_whole = value.kind in _LISTS or value.type.canonical.kind == TypeId.RECORD
        if value.type.kind == TypeId.VOID and code(unit, path).startswith((".", "["), start):
            styles.add("designated")
        elif is_own or not is_whole:
            styles.add("positional")
    return styles


def _reinterprets(unit: TranslationUnit, conversion: Cursor, record: Span) -> bool:
    """Casts to and from bytes or `void` are how any data is copied, and do not count."""
    operands = conversion.children()
    if not operands:
        return False
    targets = [layouts(unit).of(side.type).element for side in (conversion, operands[-1])]
    typed = [target for target in targets if target and (target.size or 0) > 1]
    return len(typed) == 2 and _holds(typed[0], record) != _holds(typed[1], record)


def _referent(type_: Type) -> Type:
    canonical = type_.canonical
    return canonical.pointee if canonical.kind in (TypeId.LVALUEREFERENCE, TypeId.RVALUEREFERENCE) else canonical
