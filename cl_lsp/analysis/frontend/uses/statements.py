"""The statements around a place, for fixes that put another before one of them."""

from typing import NamedTuple

from cl_lsp.analysis.clang.kinds import EXPRESSIONS, FUNCTIONS, Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.declarations import sycl_class
from cl_lsp.analysis.frontend.uses.scopes import tree_around
from cl_lsp.analysis.model import Span

_LOOPS = (Kind.FOR_STMT, Kind.WHILE_STMT, Kind.DO_STMT)
_BODIES = (*FUNCTIONS, Kind.FUNCTION_TEMPLATE, Kind.LAMBDA_EXPR)
_GROUPS = {"nd_item": "{}.get_group()", "group": "{}"}


class Enclosing(NamedTuple):
    """A statement that holds a place, and stands directly between braces."""

    statement: Span  # that of an expression lacks its semicolon
    block: Span
    is_expression: bool
    is_in_loop_body: bool  # the block is a loop's whole body
    is_in_function_body: bool


class Surroundings(NamedTuple):
    statements: tuple[Enclosing, ...]  # from the innermost outwards, within one function
    group: str  # SYCL: an expression for the work-group, if a parameter in sight gives one


def surroundings(unit: TranslationUnit, place: Span) -> Surroundings | None:
    node = tree_around(unit, place)
    statements: list[Enclosing] = []
    group = ""
    while node:
        if node.kind in _BODIES:
            statements, group = [], _group_among(unit, node) or group
        inner = next((child for child in node.children if unit.extent(child.cursor).contains(place)), None)
        if inner and node.kind == Kind.COMPOUND_STMT and not unit.is_from_macro(node.cursor.location):
            holder = node.parent.kind if node.parent else 0
            extents = unit.extent(inner.cursor), unit.extent(node.cursor)
            statements.append(Enclosing(*extents, inner.kind in EXPRESSIONS, holder in _LOOPS, holder in _BODIES))
        node = inner
    return Surroundings(tuple(reversed(statements)), group) if statements else None


def _group_among(unit: TranslationUnit, function: Node) -> str:
    for parameter in (child.cursor for child in function.children if child.kind == Kind.PARM_DECL):
        layout = layouts(unit).of(parameter.type)
        kind = sycl_class(layout.element or layout)[0] or ("nd_item" if "nd_item<" in layout.spelling else "")
        if parameter.name and kind in _GROUPS:
            return _GROUPS[kind].format(parameter.name)
    return ""
