"""The parts of a call, and which of SYCL's classes an expression has."""

import re

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_sycl_name

_FORWARDS = re.compile(r"std::(?:move|forward|as_const)")
_TRANSPARENT = (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.CXX_FUNCTIONAL_CAST_EXPR, Kind.CXX_STATIC_CAST_EXPR)


def operands(node: Node) -> list[Node]:
    return [child for child in node.children if child.kind in EXPRESSIONS]


def arguments(call: Node) -> list[Node | None]:
    """Returns a call's arguments, with None for one that is left to its default."""
    written = {
        child.cursor.statement: child for child in call.children if child.children or child.cursor.extent.raw_end
    }
    return [written.get(argument.statement) for argument in call.cursor.arguments()]


def receiver(call: Node) -> Node | None:
    """Returns the object that a method is called on. None also where that is an unwritten `this`."""
    callee = call.children[0].bare() if call.children else None
    objects = operands(callee) if callee and callee.kind == Kind.MEMBER_REF_EXPR else []
    return objects[0] if objects else None


def passed_on(node: Node) -> Node | None:
    """Returns the operand of a cast, a copy or a `std::move`, which is the same object for our purposes."""
    if node.kind in _TRANSPARENT:
        inner = operands(node)
        return inner[0] if len(inner) == 1 else None
    callee = node.cursor.referenced if node.kind == Kind.CALL_EXPR else None
    given = arguments(node) if callee else []
    if not callee or len(given) != 1 or not given[0]:
        return None
    is_copy = callee.kind == Kind.CONSTRUCTOR and same_class(given[0].cursor.type, node.cursor.type)
    return given[0] if is_copy or _FORWARDS.fullmatch(callee.qualified_name) else None


def innermost(node: Node) -> Node:
    while inner := passed_on(node):
        node = inner
    return node


def outermost(node: Node) -> Node:
    while node.parent and passed_on(node.parent) is node:
        node = node.parent
    return node


def same_class(first: Type, second: Type) -> bool:
    return first.canonical.unqualified.identity == second.canonical.unqualified.identity


def class_of(type_: Type) -> Cursor | None:
    """Returns the class of a value, or of what a pointer or a reference leads to."""
    type_ = type_.canonical
    if type_.kind == TypeId.POINTER or type_.kind in REFERENCE_TYPES:
        type_ = type_.pointee.canonical
    return type_.declaration if type_.kind == TypeId.RECORD else None


def sycl_class_of(type_: Type) -> str:
    """Returns `queue`, `handler` and so on, also for a class that derives from one; otherwise nothing."""
    record = class_of(type_)
    if record is None or is_sycl_name(record.qualified_name):
        return record.name if record else ""
    return next(filter(None, (sycl_class_of(base.type) for base in record.type.canonical.bases())), "")
