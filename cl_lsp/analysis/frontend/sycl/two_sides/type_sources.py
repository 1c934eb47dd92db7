"""The project's text that decides how a kernel's data is laid out."""

from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, FUNCTIONS, RECORDS, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.captures import fields_of
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.uses.scopes import code
from cl_lsp.analysis.model import Span
from cl_lsp.base.brackets import closing_bracket

_NAMES = frozenset({Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.DECL_REF_EXPR})
_CLASSES = (*RECORDS, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
_METHODS = (*FUNCTIONS, Kind.FUNCTION_TEMPLATE)


class TypeSources:
    """Goes from each capture to its type's declaration, and on to the types and constants that this names."""

    def __init__(self, unit: TranslationUnit) -> None:
        self._unit = unit
        self._seen: set[int | None] = set()

    def added_by(self, site: KernelSite) -> Iterator[Span]:
        """Yields each stretch of text once, for the first kernel that depends on it."""
        pending = [] if site.user.expression else [site.user.record]
        for field, _, variable in fields_of(self._unit, site.user):
            pending += [*_records_in(field.type), *([variable] if variable else [])]
        for declaration in pending:
            if declaration.declared in self._seen:
                continue
            self._seen.add(declaration.declared)
            if declaration.kind in RECORDS:  # also the standard library's, which may hold the project's
                type_ = declaration.type.canonical
                pending += [record for part in (*type_.bases(), *type_.fields()) for record in _records_in(part.type)]
                pending += [record for given in type_.template_arguments() for record in _records_in(given)]
                pending += filter(None, [declaration.template])
            if not declaration.location.in_system_header:
                pending += _named_by(declaration)
                yield from self._text_of(declaration)

    def _text_of(self, declaration: Cursor) -> Iterator[Span]:
        """Leaves out the braces within a class's own, and the body of a function that runs only with the program."""
        path, start, end = self._unit.extent(declaration)
        text = code(self._unit, path)
        opening = text.find("{", start, end)
        if opening >= 0 and declaration.kind in _METHODS and not _is_constexpr(declaration):
            end = opening
        while opening >= 0 and declaration.kind in _CLASSES and (opening := text.find("{", opening + 1, end)) >= 0:
            yield Span(path, start, opening)
            start = opening = closing_bracket(text, opening) or end
        yield Span(path, start, max(start, end))


def _records_in(type_: Type) -> list[Cursor]:
    type_ = type_.canonical
    while type_.kind in ARRAY_TYPES or type_.kind == TypeId.POINTER:
        type_ = (type_.pointee if type_.kind == TypeId.POINTER else type_.element).canonical
    declaration = type_.declaration if type_.kind in (TypeId.RECORD, TypeId.ENUM) else None
    return [declaration.definition or declaration] if declaration else []


def _named_by(declaration: Cursor) -> list[Cursor]:
    parts = declaration.children()
    if declaration.kind in _CLASSES:
        parts = [part for part in parts if part.kind in (Kind.FIELD_DECL, Kind.CXX_BASE_SPECIFIER)]
    elif declaration.kind in _METHODS and not _is_constexpr(declaration):
        parts = [part for part in parts if part.kind in _NAMES]  # its result's type
    names = (name for part in parts for name in (part, *part.descendants(_NAMES)) if name.kind in _NAMES)
    return [target.definition or target for name in names if (target := name.referenced)]


def _is_constexpr(function: Cursor) -> bool:
    return function.kind in _METHODS and "constexpr" in function.pretty()
