"""Cursors and types, with guards on the calls that would kill the process."""

from collections.abc import Callable, Container
from ctypes import CFUNCTYPE, Structure, c_char_p, c_double, c_int, c_longlong, c_uint, c_ulonglong, c_void_p, py_object
from typing import Any

from cl_lsp.analysis.clang.kinds import (
    ARRAY_TYPES,
    BINARY_OPERATORS,
    FLOAT_TYPES,
    IMAGE_TYPES,
    REFERENCE_TYPES,
    UNARY_OPERATORS,
    VECTOR_TYPES,
    Kind,
    TypeId,
)
from cl_lsp.analysis.clang.library import String, function, take_text

CONTINUE, RECURSE = 1, 2
_NULL_KINDS = range(70, 74)
_SIZED = frozenset(
    {*range(TypeId.BOOL, TypeId.NULLPTR + 1), *FLOAT_TYPES, *VECTOR_TYPES, *IMAGE_TYPES}
    | {TypeId.COMPLEX, TypeId.POINTER, TypeId.RECORD, TypeId.ENUM, TypeId.MEMBERPOINTER, TypeId.ATOMIC, TypeId.PIPE}
    | {TypeId.SAMPLER, TypeId.EVENT, TypeId.QUEUE, TypeId.RESERVE_ID}
)


class Location(Structure):
    _fields_ = (("manager", c_void_p), ("options", c_void_p), ("raw", c_uint))
    raw: int

    @property
    def in_system_header(self) -> bool:
        return bool(_in_system_header(self))

    @property
    def is_precompiled(self) -> bool:
        """Clang numbers a preamble's locations down from 2**31, and the others up from 0."""
        return bool(self.raw & 1 << 30)


class Range(Structure):
    _fields_ = (("manager", c_void_p), ("options", c_void_p), ("raw_start", c_uint), ("raw_end", c_uint))
    raw_start: int
    raw_end: int

    @property
    def start(self) -> Location:
        return Location(self.manager, self.options, self.raw_start)

    @property
    def end(self) -> Location:
        return Location(self.manager, self.options, self.raw_end)


class Type(Structure):
    _fields_ = (("kind", c_int), ("identity", c_void_p), ("unit", c_void_p))
    kind: int
    identity: int | None  # equal for the same type with the same sugar and qualifiers, within one parse

    @property
    def spelling(self) -> str:
        return take_text(_type_spelling(self))

    @property
    def canonical(self) -> "Type":
        return _canonical_type(self) if self.kind else self

    @property
    def unqualified(self) -> "Type":
        return _unqualified(self) if self.kind else self

    @property
    def size(self) -> int | None:
        """Clang's answer, which is 1 for a broken struct. `Layouts` knows better."""
        return _known(_size_of(self)) if self._can_be_measured else None

    @property
    def align(self) -> int | None:
        return _known(_align_of(self)) if self._can_be_measured else None

    @property
    def _can_be_measured(self) -> bool:
        """libclang crashes on other types, also behind a reference or as an array's element: `auto row[4]`."""
        type_ = self.canonical
        while type_.kind in REFERENCE_TYPES or type_.kind in ARRAY_TYPES:
            type_ = (type_.pointee if type_.kind in REFERENCE_TYPES else type_.element).canonical
        return type_.kind in _SIZED

    @property
    def address_space(self) -> int:
        """0 none, 1 global, 2 local, 3 constant, 4 private, 5 generic."""
        return int(_address_space(self)) if self.kind else 0

    @property
    def is_const(self) -> bool:
        return bool(_is_const(self))

    @property
    def is_plain_data(self) -> bool:
        return bool(_is_plain_data(self))

    @property
    def pointee(self) -> "Type":
        return _pointee(self)

    @property
    def element(self) -> "Type":
        return _element(self)

    @property
    def count(self) -> int | None:
        return _known(_element_count(self))

    @property
    def named(self) -> "Type":
        return _named_type(self) if self.kind == TypeId.ELABORATED else self

    @property
    def declaration(self) -> "Cursor | None":
        return _present(_type_declaration(self))

    def fields(self) -> list["Cursor"]:
        found: list[Cursor] = []
        _visit_fields(self, _collect_member, found)
        return found

    def bases(self) -> list["Cursor"]:
        found: list[Cursor] = []
        _visit_bases(self, _collect_member, found)
        return found

    def methods(self) -> list["Cursor"]:
        found: list[Cursor] = []
        _visit_methods(self, _collect_member, found)
        return found

    def template_arguments(self) -> list["Type"]:
        """Of kind INVALID where the argument is a value."""
        return [_type_template_argument(self, index) for index in range(_type_template_arguments(self))]


class Cursor(Structure):
    _fields_ = (("kind", c_int), ("extra", c_int), ("declared", c_void_p), ("statement", c_void_p), ("unit", c_void_p))
    kind: int
    declared: int | None  # a declaration's identity within one parse
    statement: int | None  # a statement's or expression's identity within one parse

    @property
    def name(self) -> str:
        return take_text(_spelling(self))

    @property
    def display_name(self) -> str:
        return take_text(_display_name(self))

    @property
    def qualified_name(self) -> str:
        """With its namespaces and classes, less the inline namespaces: `sycl::handler::parallel_for`."""
        names, scope = [self.name], self.parent
        while scope and scope.kind != Kind.TRANSLATION_UNIT:
            if scope.kind != Kind.LINKAGE_SPEC and not _is_inline_namespace(scope):
                names.append(scope.name)
            scope = scope.parent
        return "::".join(reversed(names))

    @property
    def key(self) -> str:
        """Names a declaration across parses."""
        return take_text(_usr(self))

    @property
    def type(self) -> Type:
        return _cursor_type(self)

    @property
    def result_type(self) -> Type:
        return _result_type(self)

    @property
    def underlying_type(self) -> Type:
        return _underlying_type(self)

    @property
    def location(self) -> Location:
        return _location(self)

    @property
    def extent(self) -> Range:
        return _extent(self)

    @property
    def referenced(self) -> "Cursor | None":
        return _present(_referenced(self))

    @property
    def definition(self) -> "Cursor | None":
        return _present(_definition(self))

    @property
    def parent(self) -> "Cursor | None":
        return _present(_semantic_parent(self))

    @property
    def first_declaration(self) -> "Cursor":
        return _first_declaration(self)

    @property
    def template(self) -> "Cursor | None":
        """What an instance was made from."""
        return _present(_template(self))

    @property
    def initializer(self) -> "Cursor | None":
        return _present(_initializer(self))

    @property
    def is_definition(self) -> bool:
        return bool(_is_definition(self))

    @property
    def is_invalid(self) -> bool:
        return bool(_is_invalid(self))

    @property
    def is_dynamic_call(self) -> bool:
        """Whether a call is to a virtual method, and names no class."""
        return bool(_is_dynamic_call(self))

    @property
    def is_static_method(self) -> bool:
        return bool(_is_static_method(self))

    @property
    def is_const_method(self) -> bool:
        return bool(_is_const_method(self))

    @property
    def is_variadic(self) -> bool:
        """Whether a function ends in C's `...`."""
        return bool(_is_variadic(self))

    @property
    def is_virtual(self) -> bool:
        return bool(_is_virtual(self))

    @property
    def is_defaulted(self) -> bool:
        return bool(_is_defaulted(self))

    @property
    def has_global_storage(self) -> bool:
        return bool(_has_global_storage(self) == 1)

    @property
    def operator(self) -> str:
        """`+=`, `<`; `++` is the prefix form, and `x++` the postfix one."""
        if self.kind == Kind.UNARY_OPERATOR:
            return UNARY_OPERATORS[int(_unary_operator(self))]
        return BINARY_OPERATORS[int(_binary_operator(self))]

    @property
    def field_offset(self) -> int | None:
        bits = _known(_field_offset(self))
        return None if bits is None else bits // 8

    @property
    def bit_width(self) -> int | None:
        return _known(_bit_width(self))

    @property
    def enumerator_value(self) -> int:
        return int(_enumerator_value(self))

    def base_offset(self, base: "Cursor") -> int | None:
        bits = _known(_base_offset(self, base))
        return None if bits is None else bits // 8

    def arguments(self) -> list["Cursor"]:
        """A function's parameters, or a call's arguments."""
        return [_argument(self, index) for index in range(_argument_count(self))]

    def overloads(self) -> list["Cursor"]:
        """The functions among which a name that is not resolved has to choose."""
        return [_overload(self, index) for index in range(_overload_count(self))]

    def evaluate(self) -> int | float | str | None:
        """A constant's value. On a variable it is the initializer's, even if the variable changes later."""
        if self.kind == Kind.INIT_LIST_EXPR and self.type.kind == TypeId.VOID:  # as after a designator; it would crash
            return None
        result = _evaluate(self)
        if not result:
            return None
        kind = _result_kind(result)
        value: int | float | str | None = None
        if kind == 1:
            value = _as_unsigned(result) if _is_unsigned(result) else _as_signed(result)
        elif kind == 2:
            value = _as_double(result)
        elif kind == 4:
            value = (_as_string(result) or b"").decode(errors="replace")
        _dispose_result(result)
        return value

    def pretty(self, *, terse: bool = True) -> str:
        """The declaration with its macros expanded; without the body if `terse`."""
        policy = _printing_policy(self)
        _set_policy(policy, 17, terse)
        text = take_text(_pretty_printed(self, policy))
        _dispose_policy(policy)
        return text

    def children(self) -> list["Cursor"]:
        found: list[Cursor] = []
        _visit(self, _collect_child, found)
        return found

    def attributes(self) -> list["Cursor"]:
        found: list[Cursor] = []
        _visit(self, _collect_attribute, found)
        return found

    def descendants(self, kinds: Container[int]) -> list["Cursor"]:
        """Those of the given kinds, at any depth, in source order."""
        found: list[Cursor] = []
        _visit(self, _collect_kinds, (kinds, found))
        return found

    def visit(self, visitor: Callable[["Cursor", "Cursor"], bool]) -> None:
        """Calls `visitor(cursor, parent)`, and descends where it returns True."""
        failures: list[BaseException] = []
        _visit(self, _call_visitor, (visitor, failures))
        if failures:
            raise failures[0]


def visit_raw(root: Cursor, visitor: Callable[[Cursor, Cursor, None], int]) -> None:
    """`Cursor.visit` at the least cost per node. The visitor returns CONTINUE or RECURSE, and must not raise."""
    _visit_raw(root, _RawVisitor(visitor), None)


def _known(number: int) -> int | None:
    return number if number >= 0 else None


def _present(cursor: Cursor) -> Cursor | None:
    return None if cursor.kind in _NULL_KINDS else cursor


_Visitor: Callable[[Any], Any] = CFUNCTYPE(c_int, Cursor, Cursor, py_object)
_RawVisitor: Callable[[Any], Any] = CFUNCTYPE(c_int, Cursor, Cursor, c_void_p)
_MemberVisitor: Callable[[Any], Any] = CFUNCTYPE(c_int, Cursor, py_object)


@_MemberVisitor
def _collect_member(cursor: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return CONTINUE


@_Visitor
def _collect_child(cursor: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return CONTINUE


@_Visitor
def _collect_attribute(cursor: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    if not Kind.UNEXPOSED_ATTR <= cursor.kind < Kind.PREPROCESSING_DIRECTIVE:
        return 0  # attributes come first
    found.append(cursor)
    return CONTINUE


@_Visitor
def _collect_kinds(cursor: Cursor, _parent: Cursor, state: tuple[Container[int], list[Cursor]]) -> int:
    if cursor.kind in state[0]:
        state[1].append(cursor)
    return RECURSE


@_Visitor
def _call_visitor(cursor: Cursor, parent: Cursor, state: Any) -> int:
    try:
        return RECURSE if state[0](cursor, parent) else CONTINUE
    except BaseException as error:  # ctypes would print it and carry on
        state[1].append(error)
        return 0


_TypeGetter = Callable[[Any], Type]
_CursorGetter = Callable[[Any], Cursor]

_in_system_header = function("Location_isInSystemHeader", c_int, Location)

_type_spelling = function("getTypeSpelling", String, Type)
_canonical_type: _TypeGetter = function("getCanonicalType", Type, Type)
_unqualified: _TypeGetter = function("getUnqualifiedType", Type, Type)
_size_of = function("Type_getSizeOf", c_longlong, Type)
_align_of = function("Type_getAlignOf", c_longlong, Type)
_address_space = function("getAddressSpace", c_uint, Type)
_is_const = function("isConstQualifiedType", c_uint, Type)
_is_plain_data = function("isPODType", c_uint, Type)
_pointee: _TypeGetter = function("getPointeeType", Type, Type)
_element: _TypeGetter = function("getElementType", Type, Type)
_element_count = function("getNumElements", c_longlong, Type)
_named_type: _TypeGetter = function("Type_getNamedType", Type, Type)
_type_declaration = function("getTypeDeclaration", Cursor, Type)
_visit_fields = function("Type_visitFields", c_uint, Type, _MemberVisitor, py_object)
_visit_bases = function("visitCXXBaseClasses", c_uint, Type, _MemberVisitor, py_object)
_visit_methods = function("visitCXXMethods", c_uint, Type, _MemberVisitor, py_object)
_type_template_arguments = function("Type_getNumTemplateArguments", c_int, Type)
_type_template_argument = function("Type_getTemplateArgumentAsType", Type, Type, c_uint)

_spelling = function("getCursorSpelling", String, Cursor)
_display_name = function("getCursorDisplayName", String, Cursor)
_usr = function("getCursorUSR", String, Cursor)
_cursor_type: _TypeGetter = function("getCursorType", Type, Cursor)
_result_type: _TypeGetter = function("getCursorResultType", Type, Cursor)
_underlying_type: _TypeGetter = function("getTypedefDeclUnderlyingType", Type, Cursor)
_location: Callable[[Cursor], Location] = function("getCursorLocation", Location, Cursor)
_extent: Callable[[Cursor], Range] = function("getCursorExtent", Range, Cursor)
_referenced: _CursorGetter = function("getCursorReferenced", Cursor, Cursor)
_definition: _CursorGetter = function("getCursorDefinition", Cursor, Cursor)
_semantic_parent: _CursorGetter = function("getCursorSemanticParent", Cursor, Cursor)
_first_declaration: _CursorGetter = function("getCanonicalCursor", Cursor, Cursor)
_template: _CursorGetter = function("getSpecializedCursorTemplate", Cursor, Cursor)
_initializer: _CursorGetter = function("Cursor_getVarDeclInitializer", Cursor, Cursor)
_is_definition = function("isCursorDefinition", c_uint, Cursor)
_is_virtual = function("CXXMethod_isVirtual", c_uint, Cursor)
_is_defaulted = function("CXXMethod_isDefaulted", c_uint, Cursor)
_is_invalid = function("isInvalidDeclaration", c_uint, Cursor)
_is_inline_namespace = function("Cursor_isInlineNamespace", c_uint, Cursor)
_is_dynamic_call = function("Cursor_isDynamicCall", c_int, Cursor)
_is_static_method = function("CXXMethod_isStatic", c_uint, Cursor)
_is_const_method = function("CXXMethod_isConst", c_uint, Cursor)
_is_variadic = function("Cursor_isVariadic", c_uint, Cursor)
_has_global_storage = function("Cursor_hasVarDeclGlobalStorage", c_int, Cursor)
_unary_operator = function("getCursorUnaryOperatorKind", c_int, Cursor)
_binary_operator = function("getCursorBinaryOperatorKind", c_int, Cursor)
_field_offset = function("Cursor_getOffsetOfField", c_longlong, Cursor)
_base_offset = function("getOffsetOfBase", c_longlong, Cursor, Cursor)
_enumerator_value = function("getEnumConstantDeclValue", c_longlong, Cursor)
_bit_width = function("getFieldDeclBitWidth", c_int, Cursor)
_argument_count = function("Cursor_getNumArguments", c_int, Cursor)
_argument = function("Cursor_getArgument", Cursor, Cursor, c_uint)
_overload_count = function("getNumOverloadedDecls", c_uint, Cursor)
_overload = function("getOverloadedDecl", Cursor, Cursor, c_uint)
_visit = function("visitChildren", c_uint, Cursor, _Visitor, py_object)
_visit_raw = function("visitChildren", c_uint, Cursor, _RawVisitor, c_void_p)

_evaluate = function("Cursor_Evaluate", c_void_p, Cursor)
_result_kind = function("EvalResult_getKind", c_int, c_void_p)
_is_unsigned = function("EvalResult_isUnsignedInt", c_uint, c_void_p)
_as_unsigned = function("EvalResult_getAsUnsigned", c_ulonglong, c_void_p)
_as_signed = function("EvalResult_getAsLongLong", c_longlong, c_void_p)
_as_double = function("EvalResult_getAsDouble", c_double, c_void_p)
_as_string = function("EvalResult_getAsStr", c_char_p, c_void_p)
_dispose_result = function("EvalResult_dispose", None, c_void_p)

_printing_policy = function("getCursorPrintingPolicy", c_void_p, Cursor)
_set_policy = function("PrintingPolicy_setProperty", None, c_void_p, c_int, c_uint)
_pretty_printed = function("getCursorPrettyPrinted", String, Cursor, c_void_p)
_dispose_policy = function("PrintingPolicy_dispose", None, c_void_p)
