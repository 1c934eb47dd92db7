"""What SYCL bans in a kernel and in the functions that it calls."""

import re
from collections.abc import Iterator
from ctypes import c_int, c_uint

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import AddressSpace, Language
from cl_lsp.analysis.model.summary import Variable
from cl_lsp.analysis.model.sycl import BannedUse

_Use = tuple[Cursor, str, str]

_ALLOCATE_OUTSIDE = "Allocate it before the launch, or use a fixed-size array."
_BY_KIND = {
    Kind.CXX_DELETE_EXPR: ("free memory", "Free it on the host."),
    Kind.CXX_THROW_EXPR: ("throw an exception", "Write an error code to memory instead."),
    Kind.CXX_TRY_STMT: ("catch exceptions", "Write an error code to memory instead."),
    Kind.CXX_DYNAMIC_CAST_EXPR: ("use dynamic_cast", "Keep a tag in the object instead."),
    Kind.CXX_TYPEID_EXPR: ("use typeid", "Keep a tag in the object instead."),
}
_ALLOCATORS = frozenset({"malloc", "calloc", "realloc", "aligned_alloc", "free"})
_ALLOCATING_TYPE = re.compile(r"std::(?:vector|basic_string|deque|list|(?:unordered_)?(?:multi)?(?:map|set))<.*>")
_DEVICE_VARIABLE = re.compile(r"sycl::.*\b(?:device_global|work_group_static|specialization_id)<")
_PLACEMENT_NEW = re.compile(r"(?:::\s*)?new\s*\(")
_C_PRINTS = frozenset({"printf", "fprintf", "sprintf", "snprintf"})
_PRINT_INSTEAD = "Use a sycl::stream, or DPC++'s sycl::ext::oneapi::experimental::printf."
_UNEVALUATED = re.compile(r"\bdecltype\s*\(\s*$")
_FINAL = 404  # the cursor kind of `final`
_HOST_STREAMS = frozenset({"cout", "cerr", "clog"})

_is_dynamic_call = function("Cursor_isDynamicCall", c_int, Cursor)
_is_variadic = function("Cursor_isVariadic", c_uint, Cursor)


def extract(scan: Scan) -> Iterator[BannedUse]:
    if scan.language is not Language.SYCL:
        return
    uses = [*_statements(scan), *_calls(scan), *_indirect_calls(scan), *_variables(scan), *_globals(scan)]
    discarded = _discarded(scan.tree) if uses else set()
    for cursor, action, remedy in uses:
        if (cursor.declared, cursor.statement) not in discarded:
            yield BannedUse(scan.unit.name_span(cursor), action, remedy)


def _statements(scan: Scan) -> Iterator[_Use]:
    for kind, wording in _BY_KIND.items():
        yield from ((cursor, *wording) for cursor in scan.of_kind(kind))
    for cursor in scan.of_kind(Kind.CXX_NEW_EXPR):
        path, start = scan.unit.spelling_place(cursor.extent.start)
        if not _PLACEMENT_NEW.match(scan.unit.text(path), start):
            yield cursor, "allocate memory", _ALLOCATE_OUTSIDE


def _calls(scan: Scan) -> Iterator[_Use]:
    for position, callee in scan.callees.items():
        call = scan.cursors[position]
        if callee.name in _ALLOCATORS and callee.cursor.qualified_name.removeprefix("std::") == callee.name:
            if not callee.key:
                yield call, f"call {callee.name}", _ALLOCATE_OUTSIDE
        elif callee.cursor.kind == Kind.CXX_METHOD and _is_banned_virtual_call(call, callee.cursor, scan):
            yield call, f"make a virtual call to '{callee.name}'", "Use a template, or switch on a tag."
        elif not callee.key and callee.cursor.kind == Kind.FUNCTION_DECL and callee.name in _C_PRINTS:
            if _is_variadic(callee.cursor):
                yield call, f"call the C library's {callee.name}", _PRINT_INSTEAD
        elif callee.key and _is_variadic(callee.cursor):
            yield call, f"call the variadic function '{callee.name}'", "Use a parameter pack."


def _indirect_calls(scan: Scan) -> Iterator[_Use]:
    for position, call in enumerate(scan.cursors) if len(scan.of_kind(Kind.CALL_EXPR)) > len(scan.callees) else ():
        if call.kind != Kind.CALL_EXPR or position in scan.callees:
            continue
        target = call.referenced or _dereferenced(call)
        if target and target.kind in (Kind.VAR_DECL, Kind.PARM_DECL, Kind.FIELD_DECL):
            type_ = target.type.canonical
            is_fixed = type_.is_const and target.kind == Kind.VAR_DECL
            if type_.kind == TypeId.POINTER and type_.pointee.kind == TypeId.FUNCTIONPROTO and not is_fixed:
                yield call, f"call through the function pointer '{target.name}'", "Pass a lambda or a functor."


def _dereferenced(call: Cursor) -> Cursor | None:
    """The `f` of `(*f)(x)`."""
    called = tree(call).children[:1]
    star = called[0].bare() if called else None
    return star.children[0].bare().cursor.referenced if star and star.kind == Kind.UNARY_OPERATOR else None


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


def _variables(scan: Scan) -> Iterator[_Use]:
    for cursor, variable in scan.declared:
        if _is_mutable_global(variable):
            yield cursor, f"declare the static variable '{variable.name}'", "Make it const, or keep it in a buffer."
        elif variable.layout.is_record and _ALLOCATING_TYPE.fullmatch(variable.layout.name) and not cursor.is_invalid:
            yield cursor, f"allocate memory, as '{variable.name}' does", _ALLOCATE_OUTSIDE


def _globals(scan: Scan) -> Iterator[_Use]:
    """The first use of each."""
    banned = {
        target.declared
        for target in scan.outer_variables
        if (variable := scan.declarations.global_variable(target)) and _is_mutable_global(variable)
        if variable.name in _HOST_STREAMS or not target.location.in_system_header
    }
    for name in scan.of_kind(Kind.DECL_REF_EXPR) if banned else ():
        if (target := name.referenced) and target.declared in banned and not _is_unevaluated(name, scan):
            banned.remove(target.declared)
            if target.location.in_system_header:
                yield name, f"print to std::{target.name}", "Use a sycl::stream."
            else:
                yield name, f"use the non-const global '{target.name}'", "Make it constexpr, or capture a copy."


def _is_unevaluated(name: Cursor, scan: Scan) -> bool:
    path, start, _ = scan.unit.extent(name)
    return bool(_UNEVALUATED.search(scan.unit.text(path), max(0, start - 20), start))


def _is_mutable_global(variable: Variable) -> bool:
    layout = variable.layout
    is_const = layout.element is not None and layout.element.const and (layout.count or layout.spelling.endswith("&"))
    is_known = layout.size is not None and not _DEVICE_VARIABLE.match(layout.name)
    return variable.space is AddressSpace.GLOBAL and is_known and not is_const


def _discarded(root: Node) -> set[tuple[int | None, int | None]]:
    """What stands in the branch of an `if` that a constant condition rules out."""
    dead: list[Node] = []
    for node in root.walk():
        if node.kind == Kind.IF_STMT and len(node.children) > 1:
            value = node.children[0].cursor.evaluate() if node.children[0].kind >= Kind.UNEXPOSED_EXPR else None
            dead += [] if value is None else node.children[2:] if value else node.children[1:2]
    return {(node.cursor.declared, node.cursor.statement) for branch in dead for node in branch.walk()}
