"""Narrower types, and the edits that keep the code around a narrowed value compiling."""

import re
from collections.abc import Iterable
from dataclasses import replace

from cl_lsp.analysis.fixes.arguments.prediction import array_of
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import Edit, Language, Layout, Span, TypeKind
from cl_lsp.analysis.model.uses import Access, Use

_NARROWER = {
    "double": "float",
    "long": "int",
    "long long": "int",
    "unsigned long": "unsigned int",
    "unsigned long long": "unsigned int",
}
_HOLDS_ADDRESS = {"size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t"}
_TYPEDEFS = {"ulong": "uint", "int64_t": "int32_t", "uint64_t": "uint32_t"}
_KEYWORDS = {"double", "long", "int", "signed", "unsigned"}
_QUALIFIED = re.compile(
    r"(?:(?:const|volatile|mutable|static|__private|private)\s+)*(.*?)(?:\s+(?:const|volatile))*\s*", re.DOTALL
)
_SYCL_VECTOR = re.compile(r"sycl::vec<([\w ]+), (\d+)>")


def narrowed(layout: Layout) -> Layout | None:
    """The type with `float` for `double` and `int` for `long`, also as the element of a vector or an array."""
    if layout.size is None or _HOLDS_ADDRESS.intersection(layout.aliases):
        return None
    if layout.kind in (TypeKind.FLOAT, TypeKind.INTEGER) and layout.size == 8 and layout.name in _NARROWER:
        name = _NARROWER[layout.name]
        return Layout(name, layout.kind, 4, 4, name, space=layout.space, const=layout.const)
    if (vector := _SYCL_VECTOR.fullmatch(layout.name)) and vector[1] in _NARROWER:
        name = f"sycl::vec<{_NARROWER[vector[1]]}, {vector[2]}>"
        return replace(layout, spelling=name, name=name, aliases=(), size=layout.size // 2, align=layout.size // 2)
    element = layout.element and layout.kind in (TypeKind.ARRAY, TypeKind.VECTOR) and narrowed(layout.element)
    if not element:
        return None
    if layout.kind is TypeKind.ARRAY:
        name = element.name.partition("[")[0] + layout.name[layout.name.index("[") :]
        return replace(array_of(element, layout), spelling=name, name=name)
    name = f"{element.name.replace('unsigned ', 'u')}{layout.count}"
    return replace(
        layout, spelling=name, name=name, aliases=(), element=element, size=layout.size // 2, align=layout.size // 2
    )


def innermost(layout: Layout) -> Layout:
    return innermost(layout.element) if layout.kind is TypeKind.ARRAY and layout.element else layout


def vector_element(layout: Layout) -> str | None:
    """That of a `sycl::vec`."""
    vector = _SYCL_VECTOR.fullmatch(layout.name)
    return vector[1] if vector else None


def retype(written: Span, layout: Layout, context: FixContext) -> Edit | None:
    """Narrows the type in `written`, which runs from the start of a declaration to its name.

    None where a macro, a template parameter or the typedef of an array supplies the type.
    """
    value = innermost(layout)
    match, new = _QUALIFIED.fullmatch(context.code(written.path), written.start, written.end), narrowed(value)
    if match is None or new is None or vector_element(value) or (value is not layout and layout.aliases):
        return None
    scope, _, old = match[1].rpartition("::")
    if old not in value.aliases and not (old and set(old.split()) <= _KEYWORDS):
        return None
    name = f"{scope}{'::' * bool(scope)}{_TYPEDEFS[old]}" if old in _TYPEDEFS and scope in ("", "std") else new.name
    if name == "uint" and context.unit.language is Language.SYCL:
        name = new.name
    return Edit(Span(written.path, *match.span(1)), name)


def widenings(uses: Iterable[Use], context: FixContext) -> list[Edit] | None:
    """Converts the value back wherever its type matters. None if some use needs the wide object itself."""
    wrapped: dict[Span, Layout] = {}
    written = set()
    for use in uses:
        is_vector = use.layout.kind is TypeKind.VECTOR or vector_element(use.layout) is not None
        if use.access is Access.WRITE and not is_vector:
            written.add(use.place)
        elif use.access not in (Access.READ, Access.LENT) or use.layout.kind is TypeKind.ARRAY:
            return None
        elif is_vector or use.type_matters:
            if use.place is None or narrowed(use.layout) is None:
                return None
            wrapped[use.place] = use.layout
    if written.intersection(wrapped):  # one argument of a macro, both read and assigned
        return None
    # Of two insertions at one place, the outer expression's opens first and closes last.
    outer_first = sorted(wrapped, key=lambda place: (place.start, -place.end))
    opening = [Edit(place._replace(end=place.start), _conversion(wrapped[place], context)[0]) for place in outer_first]
    closing = [Edit(place._replace(start=place.end), _conversion(wrapped[place], context)[1]) for place in outer_first]
    return [edit for edit in (*closing[::-1], *opening) if edit.text]


def _conversion(wide: Layout, context: FixContext) -> tuple[str, str]:
    if element := vector_element(wide):
        return "", f".convert<{element}>()"
    if wide.kind is TypeKind.VECTOR:
        return f"convert_{wide.name}(", ")"
    if context.unit.language is Language.SYCL:
        return f"static_cast<{wide.name}>(", ")"
    return f"({wide.name.replace('unsigned ', 'u')})", ""
