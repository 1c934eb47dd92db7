"""Lowering calls: to the project's functions, and to those of the library that have no role in a rule."""

from typing import TYPE_CHECKING, NamedTuple

from cl_lsp.analysis.clang.kinds import EXPRESSIONS, Kind
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.summaries.declarations import (
    Callee,
    is_const_method,
    is_defaulted,
    is_static_method,
    sycl_class,
)
from cl_lsp.analysis.frontend.summaries.lowering import library
from cl_lsp.analysis.model import Layout, TypeKind
from cl_lsp.analysis.model.code import RESULT, Binary, Expression, Invoke, Opaque, Read

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_FORWARDERS = ("move", "forward")
_BUNDLES = ("std::pair<", "std::tuple<")  # their parts have nothing to do with each other
_STAND_INS = ("accessor", "local_accessor", "atomic_ref")  # assigning to one writes to the memory behind it


class CallSite(NamedTuple):
    node: Node
    callee: Callee
    is_method: bool  # it has a `this`, and is no constructor
    receiver: Node | None  # None in a method that calls another on its own object
    arguments: list[Node]

    @property
    def operands(self) -> list[Node]:
        return [self.receiver, *self.arguments] if self.receiver else self.arguments


def lower_call(node: Node, expressions: "Expressions") -> Expression:
    site = call_site(node, expressions)
    if site is None:
        return Binary(",", expressions.opaque(node), Opaque())
    if site.callee.key:
        expressions.effects += 1
        return _invocation(site, expressions)
    return _copy(site, expressions) or library.lower_known(site, expressions) or _invocation(site, expressions)


def call_site(node: Node, expressions: "Expressions") -> CallSite | None:
    callee = expressions.declarations.callee(node.cursor)
    if callee is None:
        return None
    children = {child.cursor.statement: child for child in node.children}
    arguments = [children.get(one.statement) or tree(one) for one in node.cursor.arguments()]
    kind = callee.cursor.kind
    if kind in (Kind.FUNCTION_DECL, Kind.CONSTRUCTOR) or is_static_method(callee.cursor):
        return CallSite(node, callee, False, None, arguments)
    member = node.children[0].bare() if node.children else None
    if member is None or node.children[0] in arguments:  # written as an operator
        return CallSite(node, callee, True, arguments[0] if arguments else None, arguments[1:])
    receiver = next((child for child in member.children if child.kind in EXPRESSIONS), None)
    return CallSite(node, callee, True, receiver, arguments)


def _copy(site: CallSite, expressions: "Expressions") -> Expression | None:
    """What the compiler writes for a struct, and the library's assignments and moves."""
    if site.callee.name in _FORWARDERS and len(site.arguments) == 1 and not site.receiver:
        return expressions.value(site.arguments[0])
    if site.callee.name == "operator=" and site.receiver and len(site.arguments) == 1:
        if sycl_class(expressions.layout(site.receiver))[0] in _STAND_INS:
            return expressions.store(expressions.value(site.receiver), expressions.value(site.arguments[0]))
        return expressions.store(expressions.address(site.receiver), expressions.value(site.arguments[0]))
    if site.callee.cursor.kind != Kind.CONSTRUCTOR or len(site.arguments) != 1:
        return None
    same_type = expressions.layout(site.node).name == expressions.layout(site.arguments[0]).name
    return expressions.value(site.arguments[0]) if same_type or is_defaulted(site.callee.cursor) else None


def _invocation(site: CallSite, expressions: "Expressions") -> Expression:
    callee, layouts = site.callee, expressions.declarations.layouts
    is_cpp = callee.key or callee.cursor.kind != Kind.FUNCTION_DECL or callee.cursor.location.in_system_header
    parameters = [layouts.of(one.type) for one in callee.cursor.arguments()] if is_cpp else []
    # Each argument, and the type that it points to.
    passed = [
        _argument(node, parameters[position] if position < len(parameters) else None, expressions)
        for position, node in enumerate(site.arguments)
    ]
    created = None
    if site.is_method or (callee.key and callee.cursor.kind == Kind.CONSTRUCTOR):
        created = None if site.is_method else expressions.temporary(Opaque())
        this = created or expressions.object_address(site.receiver)
        passed.insert(0, (this, Layout("", TypeKind.STRUCT, None, None, const=bool(is_const_method(callee.cursor)))))
    arguments = tuple(argument for argument, _ in passed)
    by_reference = is_cpp and layouts.of(callee.cursor.result_type).kind is TypeKind.REFERENCE
    if not callee.key and not by_reference and not any(target for _, target in passed):
        return Opaque(arguments)
    aggregates = [position for position, (_, target) in enumerate(passed) if target and _has_parts(target)]
    result = expressions.layout(site.node)
    if (callee.key and _has_parts(result)) or result.name.startswith(_BUNDLES):
        aggregates.append(RESULT)
    read_only = tuple(position for position, (_, target) in enumerate(passed) if target and target.const)
    span = expressions.unit.name_span(site.node.cursor) if callee.key else None
    call = Invoke(callee.key, callee.name, arguments, span, read_only, tuple(aggregates))
    if created:
        return Binary(",", call, Read(created.slot))
    return expressions.at(call, site.node) if by_reference else call


def _argument(node: Node, parameter: Layout | None, expressions: "Expressions") -> tuple[Expression, Layout | None]:
    if parameter and parameter.kind is TypeKind.REFERENCE:
        return expressions.address(node), parameter.element
    layout = expressions.layout(node)
    return expressions.value(node), layout.element if layout.kind in (TypeKind.POINTER, TypeKind.ARRAY) else None


def _has_parts(layout: Layout) -> bool:
    return layout.is_aggregate or layout.kind is TypeKind.VECTOR
