"""The variables and types that SYCL bans in a kernel and in the functions that it calls."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, FLOAT_TYPES, FUNCTIONS, INTEGER_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.tree import tree
from cl_lsp.analysis.frontend.summaries.banned import ALLOCATE_OUTSIDE, Use, banned_uses, is_constexpr
from cl_lsp.analysis.frontend.summaries.declarations import is_defaulted
from cl_lsp.analysis.frontend.summaries.scan import CASTS, Scan
from cl_lsp.analysis.model import AddressSpace, Language
from cl_lsp.analysis.model.summary import Variable
from cl_lsp.analysis.model.sycl import BannedUse

_WIDE_TYPES = frozenset({TypeId.LONGDOUBLE, TypeId.FLOAT128, TypeId.INT128, TypeId.UINT128})
_SOURCES = (Kind.DECL_REF_EXPR, Kind.FLOATING_LITERAL, *CASTS)
_ALLOCATING_TYPE = re.compile(r"std::(?:vector|basic_string|deque|list|(?:unordered_)?(?:multi)?(?:map|set))<.*>")
_DEVICE_VARIABLE = re.compile(r"sycl::.*\b(?:device_global|work_group_static|specialization_id)<")
_NAMING = (Kind.CALL_EXPR, Kind.DECL_REF_EXPR)
_NUMBERS = frozenset({TypeId.BOOL, *INTEGER_TYPES, *FLOAT_TYPES})
_HOST_STREAMS = frozenset({"cout", "cerr", "clog"})


def extract(scan: Scan) -> Iterator[BannedUse]:
    if scan.language is Language.SYCL:
        yield from banned_uses([*_variables(scan), *_wide_types(scan)], scan)
        first_uses: dict[str, BannedUse] = {}
        for use in banned_uses(list(_globals(scan)), scan):
            first_uses.setdefault(use.action, use)
        yield from first_uses.values()


def _variables(scan: Scan) -> Iterator[Use]:
    for cursor, variable in scan.declared:
        if _is_mutable_global(variable):
            yield cursor, f"declare the static variable '{variable.name}'", "Make it const, or keep it in a buffer."
        elif variable.space is AddressSpace.CONSTANT and _is_set_at_run_time(cursor):
            yield cursor, f"set the static constant '{variable.name}' at run time", "Leave out `static`."
        elif variable.layout.is_record and _ALLOCATING_TYPE.fullmatch(variable.layout.name) and not cursor.is_invalid:
            yield cursor, f"allocate memory, as '{variable.name}' does", ALLOCATE_OUTSIDE
        elif variable.layout.size is None and _has_variable_length(cursor):
            yield cursor, f"declare the variable-length array '{variable.name}'", "Give it a constant length."


def _has_variable_length(variable: Cursor) -> bool:
    """A length that rests on a broken declaration is no constant to clang either."""
    names = (name.referenced for name in variable.descendants({Kind.DECL_REF_EXPR}))
    is_sound = not variable.is_invalid and not any(name and name.is_invalid for name in names)
    return is_sound and variable.type.canonical.kind == TypeId.VARIABLEARRAY


def _wide_types(scan: Scan) -> Iterator[Use]:
    """The first variable of such a type, or else the first operation in one."""
    layouts = [*((cursor, variable.layout) for cursor, variable in scan.declared), *scan.parameters]
    wide = [cursor for cursor, layout in layouts if (layout.align or 0) > 8 and _is_wide(cursor.type)]
    sources = (cursor for kind in _SOURCES for cursor in scan.of_kind(kind))
    if not wide and any(_is_wide(cursor.type) for cursor in sources):
        computed = (*scan.of_kind(Kind.BINARY_OPERATOR), *scan.of_kind(Kind.DECL_REF_EXPR))
        wide = [cursor for cursor in computed if _is_wide(cursor.type)]
    for cursor in wide[:1]:
        yield cursor, f"use the type '{cursor.type.canonical.unqualified.spelling}'", "Use one of at most 64 bits."


def _is_wide(type_: Type) -> bool:
    canonical = type_.canonical
    return _is_wide(canonical.element) if canonical.kind in ARRAY_TYPES else canonical.kind in _WIDE_TYPES


def _globals(scan: Scan) -> Iterator[Use]:
    members = scan.of_kind(Kind.MEMBER_REF_EXPR)
    static = (target for name in members if (target := name.referenced) and target.kind == Kind.VAR_DECL)
    faults = {
        target.declared: fault for target in (*scan.outer_variables, *static) if (fault := _global_fault(target, scan))
    }
    for name in (*scan.of_kind(Kind.DECL_REF_EXPR), *members) if faults else ():
        if (target := name.referenced) and target.declared in faults:
            yield name, *faults[target.declared]


def _global_fault(target: Cursor, scan: Scan) -> tuple[str, str] | None:
    variable = scan.declarations.global_variable(target)
    if variable is None:
        return None
    if target.location.in_system_header:
        return (f"print to std::{variable.name}", "Use a sycl::stream.") if variable.name in _HOST_STREAMS else None
    if _is_mutable_global(variable):
        return f"use the non-const global '{variable.name}'", "Make it constexpr, or capture a copy."
    if variable.space is AddressSpace.CONSTANT and _is_set_at_run_time(target.definition or target):
        return f"use the global '{variable.name}', which is set at run time", "Make it constexpr, or capture a copy."
    return None


def _is_set_at_run_time(constant: Cursor) -> bool:
    """Whether a number's initialiser is no constant, or another's calls a function of the project's that is none."""
    value = constant.initializer
    if value is None or constant.evaluate() is not None or is_constexpr(constant):
        return False
    parts = [node.cursor for node in tree(value).walk()]
    targets = [target for part in parts if part.kind in _NAMING and (target := part.referenced)]
    if any(part.type.kind == TypeId.DEPENDENT for part in parts) or any(target.is_invalid for target in targets):
        return False
    if constant.type.canonical.kind in _NUMBERS:  # the shipped declarations do not say what is constexpr
        return not any(target.qualified_name.startswith("sycl::") for target in targets)
    called = (target for target in targets if target.kind in FUNCTIONS and not target.location.in_system_header)
    return any(not (is_defaulted(function) or is_constexpr(function)) for function in called)


def _is_mutable_global(variable: Variable) -> bool:
    layout = variable.layout
    is_const = layout.element is not None and layout.element.const and (layout.count or layout.spelling.endswith("&"))
    is_known = layout.size is not None and not _DEVICE_VARIABLE.match(layout.name)
    return variable.space is AddressSpace.GLOBAL and is_known and not is_const
