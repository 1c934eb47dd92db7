"""Cursors as symbols."""

import re
from ctypes import c_longlong, c_uint

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, RECORDS, REFERENCE_TYPES, VECTOR_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.editing.index import CALLABLES, TAGS, Range, Role, Symbol, local_key, member_key, tag_key
from cl_lsp.analysis.model import Span

ROLES = {
    **dict.fromkeys((*RECORDS, Kind.CLASS_TEMPLATE), Role.RECORD),
    **dict.fromkeys((Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL, Kind.TEMPLATE_TYPE_PARAMETER), Role.TYPEDEF),
    **dict.fromkeys((Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE), Role.FUNCTION),
    **dict.fromkeys((Kind.PARM_DECL, Kind.TEMPLATE_NON_TYPE_PARAMETER), Role.PARAMETER),
    Kind.ENUM_DECL: Role.ENUM,
    Kind.ENUM_CONSTANT_DECL: Role.ENUMERATOR,
    Kind.FIELD_DECL: Role.FIELD,
    Kind.VAR_DECL: Role.VARIABLE,
    Kind.CXX_METHOD: Role.METHOD,
    Kind.NAMESPACE: Role.NAMESPACE,
    Kind.LABEL_STMT: Role.LABEL,
}
OWN_PARAMETERS = frozenset({Kind.PARM_DECL, Kind.TEMPLATE_TYPE_PARAMETER, Kind.TEMPLATE_NON_TYPE_PARAMETER})
_CLASSES = frozenset({*RECORDS, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION})
_CODE = frozenset({Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE, Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.DESTRUCTOR})
_KEYWORDS = {Kind.UNION_DECL: "union", Kind.CLASS_DECL: "class", Kind.ENUM_DECL: "enum", Kind.NAMESPACE: "namespace"}
_NAME_PLACE = re.compile(r"(?<=\([*&^])(?:const )?(?=\))|(?=\[)|$")
_CONSTANT_SPACE = 3

_is_anonymous_member = function("Cursor_isAnonymousRecordDecl", c_uint, Cursor)
_enumerator_value = function("getEnumConstantDeclValue", c_longlong, Cursor)


class Symbols:
    """Valid as long as the parse is."""

    def __init__(self, unit: TranslationUnit, *, is_cpp: bool) -> None:
        self._unit = unit
        self._is_cpp = is_cpp
        self._names: dict[int | None, tuple[str, str]] = {}
        self._types: dict[int | None, tuple[str, str, bool]] = {}

    def symbol(self, cursor: Cursor, span: Span, scope: Range | None) -> Symbol:
        name, key = self.name_and_key(cursor)
        role, extent = ROLES[cursor.kind], self._unit.extent(cursor)[1:]
        holder = cursor.parent if scope is None or role in (Role.FIELD, Role.ENUMERATOR) else None
        owner = self._record_key(holder) if holder and holder.kind in (*_CLASSES, Kind.ENUM_DECL) else ""
        if owner and role in (Role.FUNCTION, Role.VARIABLE):
            role = Role.METHOD if role is Role.FUNCTION else Role.FIELD
        plain = Symbol(name, role, key, span, extent, name, owner=owner, scope=scope)
        if role in CALLABLES:
            return self._callable(cursor, plain)
        if role in TAGS or role is Role.NAMESPACE:
            detail = f"{_KEYWORDS.get(cursor.kind, 'struct')} {name}"
            return plain._replace(detail=detail, type=key, owner="", is_definition=cursor.is_definition)
        if role is Role.ENUMERATOR:
            return plain._replace(detail=f"{name} = {_enumerator_value(cursor)}", is_constant=True)
        if role is Role.LABEL or cursor.kind == Kind.TEMPLATE_TYPE_PARAMETER:
            return plain._replace(detail=f"{name}:" if role is Role.LABEL else f"typename {name}")
        spelling, held, is_constant = self._type(cursor.underlying_type if role is Role.TYPEDEF else cursor.type)
        if role is Role.TYPEDEF:
            spelling = f"typedef {self._anonymous(cursor) if spelling.split()[-1] == name else spelling}"
        is_definition = role is not Role.VARIABLE or scope is not None or cursor.is_definition
        return plain._replace(
            detail=_declaration(spelling, name), type=held, is_constant=is_constant, is_definition=is_definition
        )

    def name_and_key(self, cursor: Cursor) -> tuple[str, str]:
        if cursor.kind == Kind.LABEL_STMT:
            return cursor.name, self._local_key(cursor)
        if cursor.declared not in self._names:
            pattern = (cursor.template if self._is_cpp else None) or cursor
            if pattern is cursor:
                name = cursor.name
                self._names[cursor.declared] = name, self._key(cursor, name)
            else:
                self._names[cursor.declared] = self.name_and_key(pattern)
        return self._names[cursor.declared]

    def _key(self, cursor: Cursor, name: str) -> str:
        kind, holder = cursor.kind, cursor.parent
        if kind in OWN_PARAMETERS or holder is None:
            return self._local_key(cursor)
        if kind in _CLASSES or kind == Kind.ENUM_DECL:
            is_local = not name.isidentifier() or holder.kind in _CODE
            return self._local_key(cursor) if is_local else tag_key(cursor.qualified_name if self._is_cpp else name)
        if kind in _CODE:
            usr = cursor.key
            return usr if "#" in usr or holder.kind in _CLASSES else name  # an overload's has its parameters after #
        if holder.kind in _CLASSES:
            return member_key(self._record_key(holder), name)
        around = holder.parent if holder.kind == Kind.ENUM_DECL else holder
        if around and around.kind in _CODE:
            return self._local_key(cursor)
        return cursor.qualified_name if self._is_cpp else name

    def _local_key(self, cursor: Cursor) -> str:
        """By where the name is written, so that all the variables that one macro declares are one."""
        unit, location = self._unit, cursor.location
        path, start = unit.spelling_place(location) if unit.is_from_macro(location) else ("", 0)
        path, start = (path, start) if path else unit.place(location)
        return local_key(Span(path, start, start))

    def _record_key(self, record: Cursor) -> str:
        """The members of an anonymous struct or union belong to the record around it."""
        while _is_anonymous_member(record) and (holder := record.parent):
            record = holder
        return self.name_and_key(record)[1]

    def _callable(self, cursor: Cursor, plain: Symbol) -> Symbol:
        declared = cursor.arguments() or [child for child in cursor.children() if child.kind == Kind.PARM_DECL]
        parameters = tuple(_declaration(self._type(child.type)[0], child.name) for child in declared)
        spelling, held, _ = self._type(cursor.result_type)
        detail = _declaration(spelling, f"{plain.name}({', '.join(parameters)})")
        is_kernel = spelling == "void" and "device_kernel" in cursor.type.spelling
        return plain._replace(
            role=Role.KERNEL if is_kernel else plain.role,
            detail=f"__kernel {detail}" if is_kernel else detail,
            type=held,
            parameters=parameters,
            is_definition=cursor.is_definition,
        )

    def _type(self, written: Type) -> tuple[str, str, bool]:
        """Its spelling, what it holds, and whether it is read-only."""
        if written.identity not in self._types:
            held = own = written.canonical
            while held.kind in ARRAY_TYPES or held.kind in REFERENCE_TYPES or held.kind == TypeId.POINTER:
                held = (held.element if held.kind in ARRAY_TYPES else held.pointee).canonical
            record = held.declaration if held.kind in (TypeId.RECORD, TypeId.UNEXPOSED) else None
            name = readable(held.unqualified.spelling) if held.kind in VECTOR_TYPES else ""
            self._types[written.identity] = (
                readable(written.spelling) or "auto",
                self._record_key(record) if record else name,
                own.is_const or own.address_space == _CONSTANT_SPACE,
            )
        return self._types[written.identity]

    def _anonymous(self, typedef: Cursor) -> str:
        """Clang calls a record that has no tag by its typedef's name."""
        record = typedef.underlying_type.canonical.declaration
        if record is None:
            return typedef.name
        path, start = self._unit.place(record.location)
        has_tag = self._unit.text(path).startswith(typedef.name, start)
        return f"{_KEYWORDS.get(record.kind, 'struct')} {typedef.name if has_tag else '{…}'}"


def _declaration(spelling: str, name: str) -> str:
    at = match.end() if (match := _NAME_PLACE.search(spelling)) else len(spelling)
    before = spelling[:at].rstrip()
    return f"{before}{'' if before.endswith(('*', '&', '^')) or not name else ' '}{name}{spelling[at:]}"
