"""The statements and calls that SYCL bans in a kernel and in the functions that it calls."""

import re
from collections.abc import Iterator
from ctypes import c_int, c_uint

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.diagnostics import missing_headers
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.tree import tree
from cl_lsp.analysis.frontend.summaries.banned import ALLOCATE_OUTSIDE, Use, banned_uses, is_constexpr
from cl_lsp.analysis.frontend.summaries.declarations import Callee, is_defaulted
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import Language
from cl_lsp.analysis.model.sycl import BannedUse

_BY_KIND = {
    Kind.CXX_DELETE_EXPR: ("free memory", "Free it on the host."),
    Kind.CXX_THROW_EXPR: ("throw an exception", "Write an error code to memory instead."),
    Kind.CXX_TRY_STMT: ("catch exceptions", "Write an error code to memory instead."),
    Kind.CXX_DYNAMIC_CAST_EXPR: ("use dynamic_cast", "Keep a tag in the object instead."),
    Kind.CXX_TYPEID_EXPR: ("use typeid", "Keep a tag in the object instead."),
}
_ALLOCATORS = frozenset({"malloc", "calloc", "realloc", "aligned_alloc", "free"})
_MAKERS = frozenset({"make_unique", "make_unique_for_overwrite", "make_shared", "allocate_shared", "to_string"})
_PASS_A_FUNCTOR = "Pass a lambda or a functor."
_PLACEMENT_NEW = re.compile(r"(?:::\s*)?new\s*\((?!\s*(?:std\s*::\s*)?nothrow\b)")
_C_PRINTS = frozenset({"printf", "fprintf", "sprintf", "snprintf"})
_PRINT_INSTEAD = "Use a sycl::stream, or DPC++'s sycl::ext::oneapi::experimental::printf."
_FINAL = 404  # the cursor kind of `final`

_is_dynamic_call = function("Cursor_isDynamicCall", c_int, Cursor)
_is_pure = function("CXXMethod_isPureVirtual", c_uint, Cursor)
_is_variadic = function("Cursor_isVariadic", c_uint, Cursor)


def extract(scan: Scan) -> Iterator[BannedUse]:
    if scan.language is Language.SYCL:
        yield from banned_uses([*_statements(scan), *_calls(scan), *_indirect_calls(scan)], scan)


def _statements(scan: Scan) -> Iterator[Use]:
    for kind, wording in _BY_KIND.items():
        yield from ((cursor, *wording) for cursor in scan.of_kind(kind))
    for cursor in scan.of_kind(Kind.CXX_NEW_EXPR):
        path, start = scan.unit.spelling_place(cursor.extent.start)
        if not _PLACEMENT_NEW.match(scan.unit.text(path), start):
            yield cursor, "allocate memory", ALLOCATE_OUTSIDE


def _calls(scan: Scan) -> Iterator[Use]:
    for position, callee in scan.callees.items():
        call, target = scan.cursors[position], callee.cursor
        if target.kind == Kind.CXX_METHOD and _is_banned_virtual_call(call, target, scan):
            yield call, f"make a virtual call to '{callee.name}'", "Use a template, or switch on a tag."
        elif callee.key and _is_variadic(target):
            yield call, f"call the variadic function '{callee.name}'", "Use a parameter pack."
        elif not callee.key and (fault := _library_fault(callee) or _undefined_fault(target, scan)):
            yield call, *fault


def _library_fault(callee: Callee) -> tuple[str, str] | None:
    name, target = callee.name, callee.cursor
    if name in _ALLOCATORS and target.qualified_name.removeprefix("std::") == name:
        return f"call {name}", ALLOCATE_OUTSIDE
    if name in _MAKERS and target.qualified_name == f"std::{name}":
        return f"allocate memory, as std::{name} does", ALLOCATE_OUTSIDE
    if name in _C_PRINTS and target.kind == Kind.FUNCTION_DECL and _is_variadic(target):
        return f"call the C library's {name}", _PRINT_INSTEAD
    if name == "operator()" and target.qualified_name == "std::function::operator()":
        return "call a std::function", _PASS_A_FUNCTOR
    return None


def _undefined_fault(function: Cursor, scan: Scan) -> tuple[str, str] | None:
    """The macro SYCL_EXTERNAL gives an annotation. Names with two underscores are the compiler's own."""
    first = function.first_declaration
    if first.location.in_system_header or function.definition or function.is_invalid or function.name.startswith("__"):
        return None
    pattern = function.template
    is_marked = any(mark.kind == Kind.ANNOTATE_ATTR for declared in (function, first) for mark in declared.attributes())
    if is_marked or is_defaulted(function) or _is_pure(function) or (pattern and pattern.definition):
        return None
    if missing_headers(scan.unit):  # one of them may define it
        return None
    action = f"call '{function.name}', which this file does not define"
    return action, "Define it here or in a header, or declare it SYCL_EXTERNAL."


def _indirect_calls(scan: Scan) -> Iterator[Use]:
    known = len(scan.callees) - len(scan.of_kind(Kind.LAMBDA_EXPR))
    for position, call in enumerate(scan.cursors) if len(scan.of_kind(Kind.CALL_EXPR)) > known else ():
        called = tree(call).children[:1] if call.kind == Kind.CALL_EXPR and position not in scan.callees else []
        if not called or not _is_function_pointer(called[0].cursor.type):
            continue
        source = called[0].bare()
        if source.kind == Kind.UNARY_OPERATOR:  # as in `(*f)(x)`
            source = source.children[0].bare()
        target = source.cursor.referenced if source.kind in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR) else None
        if source.kind == Kind.ARRAY_SUBSCRIPT_EXPR and source.children[1].cursor.evaluate() is None:
            yield call, "call through a table of function pointers", "Switch on the index."
        elif target and target.kind in (Kind.VAR_DECL, Kind.PARM_DECL, Kind.FIELD_DECL) and not is_constexpr(target):
            yield call, f"call through the function pointer '{target.name}'", _PASS_A_FUNCTOR


def _is_function_pointer(type_: Type) -> bool:
    canonical = type_.canonical
    return canonical.kind == TypeId.POINTER and canonical.pointee.canonical.kind == TypeId.FUNCTIONPROTO


def _is_banned_virtual_call(call: Cursor, method: Cursor, scan: Scan) -> bool:
    """A DPC++ extension allows those that are marked for it."""
    is_virtual = call.kind == Kind.CALL_EXPR and _is_dynamic_call(call) and not _has_known_target(call, method)
    return is_virtual and "indirectly_callable" not in scan.unit.text(scan.unit.place(method.location)[0])


def _has_known_target(call: Cursor, method: Cursor) -> bool:
    """The method or its class is final, or the object is a variable and no reference."""
    if any(mark.kind == _FINAL for owner in (method, method.parent) if owner for mark in owner.attributes()):
        return True
    objects = [node.bare() for callee in tree(call).children[:1] for node in callee.children]
    variable = objects[0].cursor.referenced if objects and objects[0].kind == Kind.DECL_REF_EXPR else None
    return variable is not None and variable.type.canonical.kind == TypeId.RECORD
