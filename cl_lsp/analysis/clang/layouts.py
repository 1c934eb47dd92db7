"""Clang's types as the model's layouts. A size that an error has touched is unknown, never clang's stand-in."""

import re
from dataclasses import replace

from cl_lsp.analysis.clang import kinds
from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.model import AddressSpace, Field, Layout, TypeKind
from cl_lsp.base.lexer import without_comments

_SPACES = {1: AddressSpace.GLOBAL, 2: AddressSpace.LOCAL, 3: AddressSpace.CONSTANT, 4: AddressSpace.PRIVATE}
_KINDS = {
    TypeId.VOID: TypeKind.VOID,
    TypeId.BOOL: TypeKind.BOOL,
    TypeId.ENUM: TypeKind.ENUM,
    TypeId.POINTER: TypeKind.POINTER,
    TypeId.RECORD: TypeKind.STRUCT,
    TypeId.SAMPLER: TypeKind.SAMPLER,
    **dict.fromkeys(kinds.INTEGER_TYPES, TypeKind.INTEGER),
    **dict.fromkeys(kinds.FLOAT_TYPES, TypeKind.FLOAT),
    **dict.fromkeys(kinds.VECTOR_TYPES, TypeKind.VECTOR),
    **dict.fromkeys(kinds.ARRAY_TYPES, TypeKind.ARRAY),
    **dict.fromkeys(kinds.REFERENCE_TYPES, TypeKind.REFERENCE),
    **dict.fromkeys(kinds.IMAGE_TYPES, TypeKind.IMAGE),
    **dict.fromkeys((TypeId.EVENT, TypeId.QUEUE, TypeId.RESERVE_ID, TypeId.PIPE), TypeKind.HANDLE),
}
_WRITTEN_SPACE = re.compile(r"\b(?:__)?(global|local|constant)\b")
_ALIASES = (Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)


def layouts(unit: TranslationUnit) -> "Layouts":
    """The converter for the unit's current parse."""
    if Layouts not in unit.memo:
        unit.memo[Layouts] = Layouts(unit)
    found: Layouts = unit.memo[Layouts]
    return found


class Layouts:
    def __init__(self, unit: TranslationUnit) -> None:
        self._unit = unit
        self._known: dict[tuple[int | None, bool, bool], Layout] = {}
        self._fields: dict[int | None, tuple[Field, ...]] = {}

    def of_declaration(self, cursor: Cursor, *, nested: bool = False) -> Layout:
        """A variable's, parameter's or field's type. Clang makes a broken one an `int`, or drops its array part."""
        layout = self.of(cursor.type, nested=nested)
        if cursor.kind == Kind.PARM_DECL and layout.kind is TypeKind.ARRAY and layout.element:
            layout = self._decayed(layout, layout.element)
        if layout.size is None or not cursor.is_invalid or layout.name == "half":
            return layout
        extent, name = self._unit.extent(cursor), self._unit.name_span(cursor)
        text = self._unit.text(extent.path)
        written = " ".join(without_comments(text[extent.start : name.start]).split()) or "?"
        what = f"'{cursor.name}'" if cursor.name else f"'{written}'"
        broken = Layout(written, TypeKind.OTHER, None, None, unknown=f"the declaration of {what} has an error")
        if "*" not in written and (space := _WRITTEN_SPACE.search(written)):
            broken = replace(broken, space=AddressSpace(space[1]))
        if layout.element and cursor.kind == Kind.PARM_DECL and written.count("*") == 1 and "(" not in written:
            # A pointer's size does not depend on its target.
            target = replace(broken, spelling=written.partition("*")[0].strip(), space=layout.element.space)
            return replace(layout, spelling=written, name=written, element=target)
        return broken

    def of(self, type_: Type, *, nested: bool = False, shallow: bool = False) -> Layout:
        """`nested` is for a member's type, whose pointees are `shallow`: without fields, since they may be cyclic."""
        key = (type_.identity, nested, shallow)
        if key not in self._known:
            self._known[key] = self._convert(type_, nested, shallow)
        return self._known[key]

    def _decayed(self, array: Layout, element: Layout) -> Layout:
        """libclang gives a parameter's type as it is written, but an array there is a pointer."""
        width, target = self._unit.pointer_bytes, replace(element, space=array.space, const=array.const)
        return Layout(array.spelling, TypeKind.POINTER, width, width, f"{element.name} *", element=target)

    def _convert(self, type_: Type, nested: bool, shallow: bool) -> Layout:
        canonical = type_.canonical
        kind = _KINDS.get(canonical.kind, TypeKind.OTHER)
        aliases, plain, broken_alias = _strip_aliases(type_)
        spelling = readable(type_.spelling)
        if broken_alias:
            return Layout(spelling, TypeKind.OTHER, None, None, unknown=f"the typedef '{broken_alias}' has an error")
        size = type_.size
        layout = Layout(
            spelling,
            kind,
            size,
            type_.align,
            name=readable(canonical.unqualified.spelling),
            aliases=aliases,
            space=_SPACES.get(canonical.address_space, AddressSpace.GENERIC),
            const=canonical.is_const,
            unknown="" if size is not None else f"'{spelling}' has no fixed size",
        )
        written = plain if plain.kind == canonical.kind else canonical
        if kind in (TypeKind.POINTER, TypeKind.REFERENCE):
            target = self.of(written.pointee, nested=nested, shallow=nested or shallow)
            layout = replace(layout, element=target, name=target.name + (" *" if kind is TypeKind.POINTER else " &"))
            width = self._unit.pointer_bytes
            return replace(layout, size=width, align=width, unknown="") if kind is TypeKind.REFERENCE else layout
        if kind in (TypeKind.ARRAY, TypeKind.VECTOR):
            element = self.of(written.element, nested=nested, shallow=shallow)
            layout = replace(layout, element=element, count=canonical.count)
            if kind is TypeKind.ARRAY:
                inner, bracket, dimensions = element.name.partition("[")
                layout = replace(layout, name=f"{inner}[{layout.count or ''}]{bracket}{dimensions}")
            return layout if element.size is not None else _unknown(layout, element.unknown)
        if kind is TypeKind.STRUCT and (declaration := canonical.declaration):
            return self._record(layout, canonical, declaration, shallow)
        if kind is TypeKind.ENUM and (declaration := canonical.declaration) and declaration.is_invalid:
            return _unknown(layout, f"the definition of '{spelling}' has an error")
        return layout

    def _record(self, layout: Layout, canonical: Type, declaration: Cursor, shallow: bool) -> Layout:
        system = declaration.location.in_system_header
        # The insides of SYCL's own classes are the implementation's business.
        opaque = system and layout.name.startswith(("sycl::", "hipsycl::"))
        layout = replace(
            layout,
            kind=TypeKind.UNION if declaration.kind == Kind.UNION_DECL else TypeKind.STRUCT,
            fields=() if shallow or opaque else self._members(canonical, declaration),
            span=self._unit.name_span(declaration),
            declaration=self._unit.extent(declaration),
            system=system,
        )
        name = layout.aliases[0] if layout.aliases else layout.name
        if broken := next((field for field in layout.fields if field.layout.size is None), None):
            flexible = broken.layout.kind is TypeKind.ARRAY and broken.layout.count is None
            if declaration.is_invalid or not flexible:
                return _unknown(layout, f"in '{name}', {broken.layout.unknown}")
        if declaration.is_invalid:
            return _unknown(layout, f"the definition of '{name}' has an error")
        return layout if layout.size is not None else _unknown(layout, f"'{name}' is declared but not defined")

    def _members(self, record: Type, declaration: Cursor) -> tuple[Field, ...]:
        if declaration.declared not in self._fields:
            self._fields[declaration.declared] = ()  # a struct that holds itself ends here
            sound = not declaration.is_invalid and record.size is not None
            bases = [
                Field(
                    "", self.of(base.type, nested=True), declaration.base_offset(base) if sound else None, is_base=True
                )
                for base in record.bases()
            ]
            # libclang lists no fields for a broken record, but still has them as children.
            fields = record.fields() or [child for child in declaration.children() if child.kind == Kind.FIELD_DECL]
            self._fields[declaration.declared] = (*bases, *(self._field(field, sound) for field in fields))
        return self._fields[declaration.declared]

    def _field(self, field: Cursor, sound: bool) -> Field:
        name = field.name
        return Field(
            name if name.isidentifier() else "",
            self.of_declaration(field, nested=True),
            field.field_offset if sound else None,
            self._unit.name_span(field),
            self._unit.extent(field),
            field.bit_width,
        )


def _unknown(layout: Layout, reason: str) -> Layout:
    fields = tuple(replace(field, offset=None) for field in layout.fields)
    return replace(layout, size=None, align=None, fields=fields, unknown=reason)


def _strip_aliases(type_: Type) -> tuple[tuple[str, ...], Type, str]:
    """The typedef names, the type behind them, and the name of one that is broken."""
    names: list[str] = []
    plain = type_.named
    while (declaration := plain.declaration) and declaration.kind in _ALIASES:
        names.append(declaration.name)
        if declaration.is_invalid:
            return tuple(names), plain, names[-1]
        plain = declaration.underlying_type.named
    return tuple(names), plain, ""
