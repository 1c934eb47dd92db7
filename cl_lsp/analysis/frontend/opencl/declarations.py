"""The functions, kernels and records that a parse declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from cl_lsp.analysis.clang.constants import attribute_values, work_group_size
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.model import Argument, Kernel, Language, Layout, Span

_SCOPES = (Kind.NAMESPACE, Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL)
_TYPES = RECORDS | {Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL}
_KERNEL_KEYWORD = re.compile(r"(?:__)?kernel\b")


@dataclass(slots=True)
class FileDeclarations:
    functions: list[Cursor] = field(default_factory=list)  # defined in the file itself
    header_functions: list[Cursor] = field(default_factory=list)
    types: list[Cursor] = field(default_factory=list)


def declarations(unit: TranslationUnit) -> FileDeclarations:
    found = FileDeclarations()
    for cursor in _members(unit.cursor):
        is_function = cursor.kind in FUNCTIONS
        if not is_function and cursor.kind not in _TYPES:
            continue
        location = cursor.location
        if location.in_system_header or (is_function and not cursor.is_definition):
            continue
        if unit.place(location)[0] == unit.path:
            (found.functions if is_function else found.types).append(cursor)
        elif is_function:
            found.header_functions.append(cursor)
    return found


def is_kernel(function: Cursor) -> bool:
    return "device_kernel" in function.type.spelling


def body_of(function: Cursor) -> Cursor | None:
    return next((child for child in reversed(function.children()) if child.kind == Kind.COMPOUND_STMT), None)


def kernel(unit: TranslationUnit, function: Cursor, body: Span | None) -> Kernel:
    convert = layouts(unit)
    arguments = tuple(
        Argument(parameter.name, convert.of_declaration(parameter), unit.name_span(parameter), unit.extent(parameter))
        for parameter in function.arguments()
    )
    size, size_span = _required_size(unit, function)
    name, extent = unit.name_span(function), unit.extent(function)
    kernel = Kernel(function.name, Language.OPENCL, name, extent, body, function.key, arguments, size, size_span)
    return replace(kernel, sub_group_size=_required_sub_group_size(unit, function))


def records(unit: TranslationUnit, types: list[Cursor]) -> tuple[tuple[Span, Layout], ...]:
    declared = ((cursor, layouts(unit).of(cursor.type)) for cursor in types if cursor.is_definition)
    return tuple((unit.name_span(cursor), layout) for cursor, layout in declared if layout.is_record)


def _members(scope: Cursor) -> Iterator[Cursor]:
    for child in scope.children():
        if child.kind in _SCOPES:
            yield from _members(child)
        else:
            yield child


def _required_size(unit: TranslationUnit, function: Cursor) -> tuple[tuple[int | None, ...] | None, Span | None]:
    attributes = function.attributes()
    if len(attributes) < 2:  # `kernel` itself is one
        return None, None
    size = work_group_size(function.pretty(), lambda name: _constant_named(unit, name))
    if size is None:
        return None, None
    spans = [unit.extent(attribute) for attribute in attributes]
    written = [(span, unit.text(span.path)[span.start : span.end]) for span in spans]
    named = [span for span, text in written if "reqd_work_group_size" in text]
    from_macros = [span for span, text in written if not _KERNEL_KEYWORD.match(text)]
    return size, (*named, *from_macros, unit.name_span(function))[0]


def _required_sub_group_size(unit: TranslationUnit, function: Cursor) -> int | None:
    if len(function.attributes()) < 2:
        return None
    values = attribute_values(function.pretty(), "intel_reqd_sub_group_size", lambda name: _constant_named(unit, name))
    return values[0] if values else None


def _constant_named(unit: TranslationUnit, name: str) -> int | None:
    """An enumerator's or a program-scope constant's value."""
    for cursor in _members(unit.cursor):
        if cursor.kind == Kind.VAR_DECL and cursor.name == name:
            value = cursor.evaluate()
            return value if isinstance(value, int) else None
        if cursor.kind == Kind.ENUM_DECL:
            for enumerator in cursor.children():
                if enumerator.name == name:
                    return enumerator.enumerator_value
    return None
