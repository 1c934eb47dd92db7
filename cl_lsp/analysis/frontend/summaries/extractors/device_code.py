"""What SYCL bans in a kernel and in the functions that it calls."""

import re
from collections.abc import Iterator
from ctypes import c_int

from cl_lsp.analysis.frontend.clang.cursor import Cursor
from cl_lsp.analysis.frontend.clang.kinds import Kind, TypeId
from cl_lsp.analysis.frontend.clang.library import function
from cl_lsp.analysis.frontend.clang.tree import Node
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
_ALLOCATING_TYPE = re.compile(r"std::(?:vector|basic_string|deque|list|(?:unordered_)?(?:multi)?(?:map|set))<")
_DEVICE_VARIABLE = re.compile(r"sycl::.*\b(?:device_global|work_group_static|specialization_id)<")
_PLACEMENT_NEW = re.compile(r"(?:::\s*)?new\s*\(")
_HOST_STREAMS = frozenset({"cout", "cerr", "clog"})

_is_dynamic_call = function("Cursor_isDynamicCall", c_int, Cursor)


def extract(scan: Scan) -> Iterator[BannedUse]:
    if scan.language is not Language.SYCL:
        return
    uses = [*_statements(scan), *_calls(scan), *_variables(scan), *_globals(scan)]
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
    for call in scan.of_kind(Kind.CALL_EXPR):
        target = call.referenced
        if target and target.kind in (Kind.VAR_DECL, Kind.PARM_DECL, Kind.FIELD_DECL):
            type_ = target.type.canonical
            is_fixed = type_.is_const and target.kind == Kind.VAR_DECL
            if type_.kind == TypeId.POINTER and type_.pointee.kind == TypeId.FUNCTIONPROTO and not is_fixed:
                yield call, f"call through the function pointer '{target.name}'", "Pass a lambda or a functor."


def _is_banned_virtual_call(call: Cursor, method: Cursor, scan: Scan) -> bool:
    """A DPC++ extension allows those that are marked for it."""
    is_virtual = call.kind == Kind.CALL_EXPR and _is_dynamic_call(call)
    return is_virtual and "indirectly_callable" not in scan.unit.text(scan.unit.place(method.location)[0])


def _variables(scan: Scan) -> Iterator[_Use]:
    for cursor, variable in scan.declared:
        if _is_mutable_global(variable):
            yield cursor, f"declare the static variable '{variable.name}'", "Make it const, or keep it in a buffer."
        elif _ALLOCATING_TYPE.match(variable.layout.name) and not cursor.is_invalid:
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
        if (target := name.referenced) and target.declared in banned:
            banned.remove(target.declared)
            if target.location.in_system_header:
                yield name, f"print to std::{target.name}", "Use a sycl::stream."
            else:
                yield name, f"use the non-const global '{target.name}'", "Make it constexpr, or capture a copy."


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
