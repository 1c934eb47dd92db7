"""The functions of a C++ file whose bodies the compiler needs for nothing but themselves."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.outline import Function, FunctionText
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in

# A caller can depend on such a body, or call the function without naming it.
_NOT_PLAIN = re.compile(r"\b(?:auto|decltype|constexpr|consteval|template|operator)\b|#")


class PlainFunctions(NamedTuple):
    functions: list[Function]  # in source order
    taking_pointers: frozenset[str]  # by name


def plain_functions(unit: TranslationUnit) -> PlainFunctions:
    text, functions, taking_pointers = unit.text(unit.path), [], set()
    for cursor in _definitions(unit, unit.cursor):
        body = cursor.children()[-1:]
        if not body or body[0].kind != Kind.COMPOUND_STMT or unit.is_from_macro(body[0].location):
            continue
        extent, braces = unit.extent(cursor), unit.extent(body[0])
        head, written = text[extent.start : braces.start], text[braces.start : braces.end]
        if extent.contains(braces) and re.search(rf"\b{cursor.name}\s*\(", head) and not _NOT_PLAIN.search(head):
            functions.append(Function(FunctionText(cursor.key, cursor.name, False, head, written), extent.start))
            if any(one.type.canonical.kind in (TypeId.POINTER, *ARRAY_TYPES) for one in cursor.arguments()):
                taking_pointers.add(cursor.name)
    return PlainFunctions(sorted(functions, key=lambda function: function.start), frozenset(taking_pointers))


def _definitions(unit: TranslationUnit, scope: Cursor) -> Iterator[Cursor]:
    wanted = [one for one in scope.children() if one.kind in (Kind.FUNCTION_DECL, Kind.NAMESPACE)]
    for cursor in declared_in(unit, wanted, {unit.path}):
        if cursor.kind == Kind.NAMESPACE:
            yield from _definitions(unit, cursor)
        elif cursor.is_definition and not cursor.template and cursor.name.isidentifier():
            yield cursor
