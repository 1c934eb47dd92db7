"""Whether a type may be passed to a kernel. libclang has no such question, so the rules are applied here."""

import re
from ctypes import c_uint

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_closure, is_sycl_name
from cl_lsp.analysis.frontend.sycl.parsing.top_level import top_level

_TRAIT = "is_device_copyable"
_HOLDERS = frozenset({"std::array", "std::optional", "std::pair", "std::tuple", "std::variant"})
_VIEWS = frozenset({"std::basic_string_view", "std::span", "std::complex"})
# By name, since an SDK's host-side headers give an accessor a reference count that the device's do not.
_SYCL_HOST_CLASSES = re.compile(
    r"buffer|queue|device|context|platform|event|handler|kernel(?:_bundle|_id)?|property_list|usm_allocator"
    r"|host_\w*accessor|(?:(?:un)?sampled_)?image|exception"
)


def is_device_copyable(unit: TranslationUnit, type_: Type) -> bool | None:
    """None where it rests on a condition in the user's own specialisation of the trait."""
    canonical = type_.canonical
    while canonical.kind in ARRAY_TYPES:
        canonical = canonical.element.canonical
    record = canonical.declaration if canonical.kind == TypeId.RECORD else None
    if record is None:
        return canonical.kind not in REFERENCE_TYPES
    key = (is_device_copyable, record.declared)
    if key not in unit.memo:
        unit.memo[key] = None  # for a broken class that holds itself
        verdict = _by_structure(unit, canonical, record)
        unit.memo[key] = verdict or _by_specialisation(unit, record, verdict)
    found: bool | None = unit.memo[key]
    return found


def _by_structure(unit: TranslationUnit, type_: Type, record: Cursor) -> bool | None:
    if record.is_invalid:
        return None
    name = record.qualified_name
    if is_sycl_name(name):
        return not _SYCL_HOST_CLASSES.fullmatch(record.name)
    if name in _VIEWS or type_.is_plain_data:
        return True
    if name in _HOLDERS:
        parts = [argument for argument in type_.template_arguments() if argument.kind]
    elif not is_closure(record) and has_own_copying(type_):
        return False
    else:
        parts = [member.type for member in (*type_.bases(), *type_.fields())]
    # A reference member is copied like a pointer; following it is another fault, with a rule of its own.
    verdicts = [is_device_copyable(unit, part) for part in parts if part.canonical.kind not in REFERENCE_TYPES]
    return False if False in verdicts else None if None in verdicts else True


def has_own_copying(type_: Type) -> bool:
    return any(map(_spoils_trivial_copy, type_.methods())) or any(map(_is_virtual_base, type_.bases()))


def _spoils_trivial_copy(method: Cursor) -> bool:
    if method.is_virtual:
        return True
    # SYCL 2020 also asks for trivial assignment and moves, but no implementation needs them, and DPC++ does not insist.
    is_special = method.kind == Kind.DESTRUCTOR or bool(_is_copy_constructor(method))
    return is_special and not method.is_defaulted and not _is_deleted(method)


def _by_specialisation(unit: TranslationUnit, record: Cursor, otherwise: bool | None) -> bool | None:
    for trait in _specialisations(unit):
        if trait.kind == Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION:
            written = trait.pretty()
            if re.search(rf"\b{re.escape(record.name)}\s*<|{_TRAIT}<\w+, ", written):
                return True if re.search(r"true_type|<(?:bool, )?true>", written) and record.name in written else None
            continue
        named = [argument.canonical.declaration for argument in trait.type.template_arguments()[:1]]
        if named and named[0] and named[0].declared == record.declared:
            return not any("false" in base.type.canonical.spelling for base in trait.type.bases())
    return otherwise


def _specialisations(unit: TranslationUnit) -> list[Cursor]:
    if _specialisations not in unit.memo:
        found: list[Cursor] = []
        pending = [cursor for cursor in top_level(unit) if cursor.kind != Kind.UNEXPOSED_DECL]
        for cursor in pending:
            if cursor.kind == Kind.NAMESPACE and cursor.name in ("cl", "sycl", "_V1", "hipsycl"):
                pending += cursor.children()
            elif cursor.name == _TRAIT:
                found.append(cursor)
        unit.memo[_specialisations] = found
    known: list[Cursor] = unit.memo[_specialisations]
    return known


_is_virtual_base = function("isVirtualBase", c_uint, Cursor)
_is_deleted = function("CXXMethod_isDeleted", c_uint, Cursor)
_is_copy_constructor = function("CXXConstructor_isCopyConstructor", c_uint, Cursor)
