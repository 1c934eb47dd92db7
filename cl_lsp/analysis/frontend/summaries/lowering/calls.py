"""Lowering calls: to the project's functions, and to those of the library."""

from typing import TYPE_CHECKING, NamedTuple

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.cursor import Type
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.summaries.builtins import POSITION_CLASSES
from cl_lsp.analysis.frontend.summaries.declarations import (
    Callee,
    is_const_method,
    is_defaulted,
    is_static_method,
    sycl_class,
)
from cl_lsp.analysis.frontend.summaries.lowering import bundles, operators
from cl_lsp.analysis.frontend.summaries.lowering.opencl_library import lower_opencl
from cl_lsp.analysis.frontend.summaries.lowering.roles import lower_role
from cl_lsp.analysis.frontend.summaries.lowering.sycl_library import lower_sycl
from cl_lsp.analysis.model import Language

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_FORWARDERS = ("move", "forward")
_BUNDLES = ("std::pair<", "std::tuple<")
_MAKERS = ("make_pair", "make_tuple")
_STAND_INS = ("accessor", "local_accessor", "work_group_memory")  # assigning an element to one writes to its memory
_WITH_PARTS = (ir.Sort.ARRAY, ir.Sort.RECORD, ir.Sort.VECTOR)
_QUIET_PROCEDURES = ("write_image", "prefetch", "__builtin")  # they return nothing, and hold no barrier


class CallSite(NamedTuple):
    node: Node
    callee: Callee
    is_method: bool  # it has a `this`, and is no constructor
    receiver: Node | None  # None in a method that calls another on its own object
    arguments: list[Node]

    @property
    def operands(self) -> list[Node]:
        return [self.receiver, *self.arguments] if self.receiver else self.arguments

    def class_of(self, position: int, expressions: "Expressions") -> tuple[str, int]:
        """The SYCL class of an operand as it is written, before any conversion to a base class."""
        if position >= len(self.operands):
            return "", 0
        layout = expressions.layout(self.operands[position].bare())
        return sycl_class(layout.element if self.receiver and not layout.is_record and layout.element else layout)


class _Argument(NamedTuple):
    value: ir.Expression
    is_address: bool = False
    is_read_only: bool = False
    has_parts: bool = False


def lower_call(node: Node, expressions: "Expressions") -> ir.Expression:
    site = call_site(node, expressions)
    if site is None:
        return expressions.not_understood(node)
    if site.callee.key:
        return _call(site, expressions)
    if site.callee.role:
        return lower_role(site, site.callee.role, expressions)
    makes = site.callee.cursor.kind == Kind.CONSTRUCTOR or site.callee.name in _MAKERS
    if makes and _gives_bundle(site, expressions):
        made = bundles.lower_construction(node, site.arguments, expressions)
        return made or _copy(site, expressions) or _call(site, expressions)
    lower_known = lower_sycl if expressions.declarations.language is Language.SYCL else lower_opencl
    return _copy(site, expressions) or lower_known(site, expressions) or _call(site, expressions)


def call_site(node: Node, expressions: "Expressions") -> CallSite | None:
    callee = expressions.declarations.callee(node.cursor)
    if callee is None:
        return None
    if not expressions.declarations.has_classes:
        return CallSite(node, callee, False, None, node.children[1:])
    children = {child.cursor.statement: child for child in node.children}
    arguments = [children.get(argument.statement) or tree(argument) for argument in node.cursor.arguments()]
    kind = callee.cursor.kind
    if kind in (Kind.FUNCTION_DECL, Kind.CONSTRUCTOR) or is_static_method(callee.cursor):
        return CallSite(node, callee, False, None, arguments)
    member = node.children[0].bare() if node.children else None
    if member is None or node.children[0] in arguments:  # written as an operator
        return CallSite(node, callee, True, arguments[0] if arguments else None, arguments[1:])
    receiver = next((child for child in member.children if child.kind in EXPRESSIONS), None)
    return CallSite(node, callee, True, receiver, arguments)


def _gives_bundle(site: CallSite, expressions: "Expressions") -> bool:
    """Whether the result is a pair or a tuple, whose parts have nothing to do with each other."""
    return expressions.is_class(site.node) and expressions.layout(site.node).name.startswith(_BUNDLES)


def _copy(site: CallSite, expressions: "Expressions") -> ir.Expression | None:
    """What the compiler writes for a struct, and the library's assignments and moves."""
    if len(site.arguments) != 1:
        return None
    name, source = site.callee.name, site.arguments[0]
    if name in _FORWARDERS and not site.receiver:
        return expressions.value(source)
    if name == "operator=" and site.receiver:
        if site.class_of(0, expressions)[0] in _STAND_INS and not expressions.is_class(source):
            place = ir.Load(expressions.value(site.receiver), expressions.type(source), expressions.span(site.receiver))
        else:
            place = expressions.place(site.receiver)
        return expressions.store(
            place, operators.convert(expressions.value(source), expressions.type(source), place.type)
        )
    if site.callee.cursor.kind != Kind.CONSTRUCTOR:
        return None
    same_type = expressions.layout(site.node).name == expressions.layout(source).name
    return expressions.value(source) if same_type or is_defaulted(site.callee.cursor) else None


def _call(site: CallSite, expressions: "Expressions") -> ir.Expression:
    callee, result = site.callee, expressions.type(site.node)
    has_classes = expressions.declarations.has_classes
    parameters = [parameter.type.canonical for parameter in callee.cursor.arguments()] if has_classes else []
    by_reference = has_classes and callee.cursor.result_type.canonical.kind in REFERENCE_TYPES
    only_reads = not callee.key and not by_reference  # then what it gets by constant reference is just a value
    passed = [
        _argument(node, parameters[position] if position < len(parameters) else None, only_reads, expressions)
        for position, node in enumerate(site.arguments)
    ]
    created = None
    if site.is_method:
        passed.insert(0, _receiver(site, only_reads, expressions))
    elif callee.key and callee.cursor.kind == Kind.CONSTRUCTOR:
        created = expressions.temporary(ir.Builtin("default", (), result), result)
        passed.insert(0, _Argument(created, is_address=True, has_parts=True))
    arguments = tuple(argument.value for argument in passed)
    may_synchronise = not callee.key and _may_synchronise(site, expressions)
    is_bundle = _gives_bundle(site, expressions)
    if only_reads and not (may_synchronise or is_bundle or any(argument.is_address for argument in passed)):
        return ir.Builtin(callee.name, arguments, result)
    aggregates = [position for position, argument in enumerate(passed) if argument.has_parts]
    if is_bundle or (callee.key and result.sort in _WITH_PARTS):
        aggregates.append(ir.RESULT)
    read_only = tuple(position for position, argument in enumerate(passed) if argument.is_read_only)
    expressions.effects += bool(callee.key)
    span = expressions.unit.name_span(site.node.cursor) if callee.key else None
    call = ir.Call(callee.key, callee.name, arguments, span, read_only, tuple(aggregates), may_synchronise)
    if created:
        return ir.Sequence((call, ir.Load(created.variable, result)))
    return expressions.at(call, site.node) if by_reference else call


def _receiver(site: CallSite, only_reads: bool, expressions: "Expressions") -> _Argument:
    is_const = bool(is_const_method(site.callee.cursor))
    sort = expressions.type(site.receiver.bare()).sort if site.receiver else None
    if only_reads and is_const and site.receiver and sort in (ir.Sort.FLOAT, ir.Sort.VECTOR):
        return _Argument(expressions.value(site.receiver))
    return _Argument(expressions.places.object_address(site.receiver), True, is_const, has_parts=True)


def _argument(node: Node, parameter: Type | None, only_reads: bool, expressions: "Expressions") -> _Argument:
    type_ = expressions.type(node)
    if parameter and parameter.kind in REFERENCE_TYPES:
        is_const = parameter.pointee.is_const
        if not (only_reads and (is_const or parameter.kind == TypeId.RVALUEREFERENCE)):
            return _Argument(expressions.address(node), True, is_const, type_.sort in _WITH_PARTS)
    if type_.sort not in operators.ADDRESSES or type_.element is None:
        return _Argument(expressions.value(node))
    is_const = node.cursor.type.canonical.pointee.is_const
    return _Argument(expressions.value(node), True, is_const, type_.element.sort in _WITH_PARTS)


def _may_synchronise(site: CallSite, expressions: "Expressions") -> bool:
    """Whether a function whose code is not at hand could hold a barrier: it returns nothing, or it gets a group."""
    if site.node.cursor.type.kind == TypeId.VOID:
        return not site.callee.name.startswith(_QUIET_PROCEDURES)
    if expressions.declarations.language is not Language.SYCL:
        return False
    classes = (site.class_of(position, expressions)[0] for position in range(len(site.operands)))
    return not POSITION_CLASSES.isdisjoint(classes)
