"""What the functions, variables and members that bodies name are. Each is looked up once."""

import re
from collections.abc import Container
from ctypes import c_uint
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.summaries.builtins import PrintRole, Role, opencl_role, sycl_role
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.model import AddressSpace, Language, Layout, Span, TypeKind
from cl_lsp.analysis.model.summary import Variable

_SYCL_NAME = re.compile(r"(?:cl::|hipsycl::)?sycl::(?:\w+::)*(\w+)(?:<(\d)\b)?")
_VECTOR_OF_THREE = re.compile(r"(?:\w+::)?sycl::vec<.*, 3>")

is_defaulted = function("CXXMethod_isDefaulted", c_uint, Cursor)
is_static_method = function("CXXMethod_isStatic", c_uint, Cursor)
is_const_method = function("CXXMethod_isConst", c_uint, Cursor)
_is_anonymous_record = function("Cursor_isAnonymousRecordDecl", c_uint, Cursor)


class Callee(NamedTuple):
    cursor: Cursor
    name: str
    key: str = ""  # empty unless it is the project's
    definition: Cursor | None = None  # if it is the project's, and not known
    role: Role | None = None


class Step(NamedTuple):
    """From a record to one of its members."""

    name: str
    offset: int
    size_in_union: int | None = None
    is_uneven: bool = False  # it is in a union whose members differ in size


class Declarations:
    def __init__(self, unit: TranslationUnit, known: Container[str], language: Language) -> None:
        self.unit, self.language, self.layouts = unit, language, layouts(unit)
        self.has_classes = language is Language.SYCL or any("clc++" in flag.lower() for flag in unit.arguments)
        self.tables: dict[str, Cursor] = {}  # the constants that lowered code names, by their slots
        self.definitions: dict[str, Cursor] = {}  # the project's functions that have been named, by their keys
        self._known = known
        self._callees: dict[int | None, Callee] = {}
        self._built_in: dict[str, Role | None] = {}
        self._steps: dict[int | None, tuple[Step, ...]] = {}
        self._globals: dict[int | None, Variable | None] = {}
        self._slots: dict[object, str] = {}
        self._slot_counts: dict[str, int] = {}

    def callee(self, call: Cursor) -> Callee | None:
        target = call.referenced
        if target is None or target.kind not in FUNCTIONS:
            return None
        if (found := self._callees.get(target.declared)) is None:
            found = self._callees[target.declared] = self.function(target)
        return found

    def function(self, target: Cursor) -> Callee:
        name, definition = target.name, target.definition
        if definition is None and name in self._built_in:  # OpenCL's are declared anew at each call
            return Callee(target, name, role=self._built_in[name])
        if target.kind != Kind.FUNCTION_DECL and is_defaulted(target):
            return Callee(target, name)
        if not (definition or target).location.in_system_header:
            if (key := function_key(self.unit, target)) in self._known:
                return Callee(target, name, key)
            if definition:
                self.definitions[key] = definition
                return Callee(target, name, key, definition)
        if self.language is Language.SYCL:
            return Callee(target, name, role=_sycl_role(target, name))
        role = opencl_role(name) if target.kind == Kind.FUNCTION_DECL else None
        if role or name.startswith(("convert_", "as_", "read_image", "write_image")):
            self._built_in[name] = role
        return Callee(target, name, role=role)

    def variable(self, cursor: Cursor) -> Variable:
        layout, name = self.layouts.of_declaration(cursor), cursor.name
        space = layout.space
        if space is AddressSpace.GENERIC and cursor.has_global_storage:
            space = AddressSpace.CONSTANT if layout.const else AddressSpace.GLOBAL
        elif space is AddressSpace.GENERIC:
            space = AddressSpace.PRIVATE
        location = cursor.location
        if self.unit.is_from_macro(location):
            return Variable(name, layout, self.unit.token_span(location), space)
        path, start = self.unit.place(location)
        return Variable(name, layout, Span(path, start, start + len(name)), space)

    def global_variable(self, target: Cursor) -> Variable | None:
        if target.declared not in self._globals:
            is_global = target.kind == Kind.VAR_DECL and target.has_global_storage
            self._globals[target.declared] = self.variable(target.definition or target) if is_global else None
        return self._globals[target.declared]

    def steps(self, field: Cursor) -> tuple[Step, ...]:
        """The way to a field from the record that names it, through any anonymous structs and unions."""
        if field.declared not in self._steps:
            steps, member, name = [], field, field.name
            while record := member.parent:
                steps.append(self._step(record, member, name))
                if not _is_anonymous_record(record):
                    break
                member, name = record, f"{record.type.fields()[0].name if record.type.fields() else ''}…"
            self._steps[field.declared] = tuple(reversed(steps))
        return self._steps[field.declared]

    def slot(self, identity: object, owner: str) -> str:
        """A variable's name in lowered code, which a function shares with its lambdas."""
        if identity not in self._slots:
            self._slot_counts[owner] = self._slot_counts.get(owner, 0) + 1
            self._slots[identity] = f"{owner} {self._slot_counts[owner]}"
        return self._slots[identity]

    def _step(self, record: Cursor, member: Cursor, name: str) -> Step:
        field = member
        if member.kind in RECORDS:  # an anonymous one, which a nameless field holds
            fields = (field for field in record.type.fields() if field.type.canonical.identity == member.type.identity)
            field = next(fields, member)
        offset = (field.field_offset if field.kind == Kind.FIELD_DECL else None) or 0
        if record.kind != Kind.UNION_DECL:
            return Step(name, offset)
        layouts = [field.layout for field in self.layouts.of(record.type).fields]
        is_uneven = len(set(map(used_size, layouts))) > 1 and all(layout.size is not None for layout in layouts)
        return Step(name, offset, used_size(self.layouts.of(member.type)), is_uneven)


def used_size(layout: Layout) -> int:
    """A type's bytes, without the fourth lane that pads a vector of three."""
    is_three = layout.count == 3 if layout.kind is TypeKind.VECTOR else _VECTOR_OF_THREE.fullmatch(layout.name)
    return (layout.size or 0) * (3 if is_three else 4) // 4


def sycl_class(layout: Layout) -> tuple[str, int]:
    """The name of a SYCL class without its namespaces, and its number of dimensions; else an empty name."""
    return split_sycl_name(layout.name) if layout.is_record or not layout.element else ("", 0)


def split_sycl_name(name: str) -> tuple[str, int]:
    """`sycl_class`, from the name alone."""
    match = _SYCL_NAME.match(name)
    return (match[1], int(match[2] or 1)) if match else ("", 0)


def _sycl_role(target: Cursor, name: str) -> Role | None:
    if name == "printf":
        return PrintRole()
    if not _SYCL_NAME.match(target.qualified_name):
        return None
    if name == "operator<<":
        return PrintRole(to_stream=True) if "stream" in target.result_type.spelling else None
    owner = target.parent
    return sycl_role(owner.name if owner and owner.kind in RECORDS else "", name)
