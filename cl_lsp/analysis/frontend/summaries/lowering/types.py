"""Clang's types as the IR's. SYCL's classes become the numbers, vectors and pointers that they behave as."""

from ctypes import c_uint

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang import kinds
from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import TypeId
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.summaries.declarations import split_sycl_name

INDEX_CLASSES = frozenset({"id", "range", "item"})
ACCESSOR_CLASSES = frozenset({"accessor", "local_accessor", "subscripted"})
POINTER_CLASSES = ACCESSOR_CLASSES | {"multi_ptr", "work_group_memory", "atomic_ref", "atomic"}
VECTOR_CLASSES = frozenset({"vec", "marray"})

_SPACES = {1: ir.AddressSpace.GLOBAL, 2: ir.AddressSpace.LOCAL, 3: ir.AddressSpace.CONSTANT, 4: ir.AddressSpace.PRIVATE}
_POINTERS = frozenset({TypeId.POINTER, TypeId.NULLPTR, *kinds.REFERENCE_TYPES})

_is_volatile = function("isVolatileQualifiedType", c_uint, Type)
_enum_type = function("getEnumDeclIntegerType", Type, Cursor)
_atomic_value = function("Type_getValueType", Type, Type)


class Types:
    def __init__(self, unit: TranslationUnit) -> None:
        self._pointer = ir.Type(ir.Sort.POINTER, unit.pointer_bytes)
        self._known: dict[int | None, ir.Type] = {}

    @staticmethod
    def of_unit(unit: TranslationUnit) -> "Types":
        if Types not in unit.memo:
            unit.memo[Types] = Types(unit)
        found: Types = unit.memo[Types]
        return found

    def of(self, type_: Type) -> ir.Type:
        found = self._known.get(type_.identity)
        if found is None:
            canonical = type_.canonical
            found = self._convert(canonical)
            if canonical.kind:
                space = _SPACES.get(canonical.address_space, ir.AddressSpace.GENERIC)
                found = found._replace(space=space, is_volatile=bool(_is_volatile(canonical)))
            self._known[type_.identity] = found
        return found

    def pointer_to(self, element: ir.Type | None) -> ir.Type:
        return self._pointer._replace(element=element)

    def _convert(self, type_: Type) -> ir.Type:
        kind = type_.kind
        if kind in _POINTERS:
            return self.pointer_to(self.of(type_.pointee))
        if kind == TypeId.ATOMIC:
            return self.of(_atomic_value(type_))
        if kind == TypeId.ENUM and (declaration := type_.declaration):
            return self.of(_enum_type(declaration))
        size = type_.size or 0
        if kind in kinds.INTEGER_TYPES:
            return ir.Type(ir.Sort.INTEGER, size, is_signed=kind >= TypeId.CHAR_S)
        if kind in kinds.VECTOR_TYPES or kind in kinds.ARRAY_TYPES:
            sort = ir.Sort.VECTOR if kind in kinds.VECTOR_TYPES else ir.Sort.ARRAY
            return ir.Type(sort, size, element=self.of(type_.element), length=type_.count or 0)
        if kind == TypeId.RECORD:
            return self._record(type_, size)
        if kind == TypeId.BOOL:
            return ir.Type(ir.Sort.BOOL, size)
        return ir.Type(ir.Sort.FLOAT if kind in kinds.FLOAT_TYPES else ir.Sort.OTHER, size)

    def _record(self, type_: Type, size: int) -> ir.Type:
        spelling = readable(type_.unqualified.spelling)
        name, rank = split_sycl_name(spelling)
        if name in INDEX_CLASSES:
            return ir.SIZE if rank == 1 else ir.Type(ir.Sort.VECTOR, 8 * rank, element=ir.SIZE, length=rank)
        if name == "half":
            return ir.Type(ir.Sort.FLOAT, size)
        arguments = type_.template_arguments() if name in POINTER_CLASSES or name in VECTOR_CLASSES else []
        if not arguments:
            return ir.Type(ir.Sort.RECORD, size)
        first = self.of(arguments[0])
        if name in POINTER_CLASSES:
            return self.pointer_to(first.element if name == "subscripted" else first)
        return ir.Type(ir.Sort.VECTOR, size, element=first, length=last_number(spelling))


def last_number(spelling: str) -> int:
    """The last argument of a template, as in `vec<float, 4>`; 0 if it is no number."""
    digits = spelling.removesuffix(">").rpartition(" ")[2].rstrip("UL")
    return int(digits) if digits.isdigit() else 0
