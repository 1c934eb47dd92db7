"""A kernel's prototypes, and the calls that other kernels make to it."""

import re

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.uses.scopes import mentions, trees_naming
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import Signature


def signature(unit: TranslationUnit, name: str) -> Signature | None:
    declarations: list[tuple[Span, ...]] = []
    calls: list[tuple[Span, ...]] = []
    seen = set()
    for root in trees_naming(unit, name):
        for node in root.walk():
            if node.kind not in (Kind.FUNCTION_DECL, Kind.CALL_EXPR) or node.cursor.name != name:
                continue
            parts = node.cursor.arguments()
            if unit.is_from_macro(node.cursor.location) or not _are_apart(unit, parts):
                return None
            seen.add(unit.place(node.cursor.location))
            spans = tuple(unit.extent(part) for part in parts)
            if node.kind == Kind.CALL_EXPR:
                calls.append(spans)
            else:
                declarations.insert(0 if node.cursor.is_definition else len(declarations), spans)
    if len({len(spans) for spans in (*declarations, *calls)}) != 1:
        return None
    complete = mentions(unit, rf"\b({re.escape(name)})\s*\(") <= seen
    return Signature(tuple(declarations), tuple(calls)) if complete else None


def _are_apart(unit: TranslationUnit, parts: list[Cursor]) -> bool:
    """One macro can supply several parameters or arguments."""
    starts = [unit.expansion_place(part.extent.start) for part in parts]
    return len(set(starts)) == len(starts)
