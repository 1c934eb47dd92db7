"""A function's syntax tree to the code that `analysis.flow` follows."""

from itertools import pairwise

from cl_lsp.analysis.clang.kinds import EXPRESSIONS, Kind
from cl_lsp.analysis.clang.tree import tree
from cl_lsp.analysis.frontend.summaries.declarations import is_static_method, sycl_class
from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions
from cl_lsp.analysis.frontend.summaries.lowering.library import work_item
from cl_lsp.analysis.frontend.summaries.lowering.statements import Statements, TooDeepError
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import Language, Layout, TypeKind
from cl_lsp.analysis.model.code import Buffer, Code, Parameter, Part, Query, Read, Statement, Store

_MAX_CURSORS = 20_000  # macros that unroll a hash reach millions, at half a second for each 20,000


def lower(scan: Scan, last: int) -> Code | None:
    """Lowers the body's statements up to the one that holds the cursor at position `last`."""
    parts = scan.function.children()
    body = next((part for part in reversed(parts) if part.kind == Kind.COMPOUND_STMT), None)
    if body is None or last > _MAX_CURSORS:
        return None
    expressions = Expressions(scan)
    parameters = tuple(_parameters(scan, expressions))
    wanted = body.children()
    if last < len(scan.cursors):
        reached = {cursor.statement for cursor in scan.cursors[: last + 1]}
        wanted = [statement for statement in wanted if statement.statement in reached]
    setup: list[Statement] = [
        Store(Part(Read(expressions.this), member.name), expressions.value(tree(value)))
        for member, value in pairwise(parts)
        if member.kind == Kind.MEMBER_REF and value.kind in EXPRESSIONS
    ]
    try:
        return Code(parameters, (*setup, *Statements(expressions).block(map(tree, wanted))), _first_item(scan))
    except TooDeepError:
        return None


def _parameters(scan: Scan, expressions: Expressions) -> list[Parameter]:
    found = []
    if scan.function.kind != Kind.FUNCTION_DECL and not is_static_method(scan.function):
        found.append(Parameter(expressions.slot(scan.function)))
    for position, (cursor, layout) in enumerate(scan.parameters):
        parameter = Parameter(expressions.slot(cursor))
        if scan.language is Language.OPENCL and layout.kind in (TypeKind.POINTER, TypeKind.ARRAY):
            parameter = parameter._replace(at_launch=Buffer(cursor.name, scan.unit.name_span(cursor)))
        elif scan.function.name == "operator()" and position == 0 and (rank := _index_rank(layout)):
            index = work_item(Query.GLOBAL_ID, None, rank, scan.unit.name_span(cursor))
            by_reference = layout.kind is TypeKind.REFERENCE
            parameter = parameter._replace(at_launch=expressions.temporary(index) if by_reference else index)
        found.append(parameter)
    return found


def _index_rank(layout: Layout) -> int:
    """The dimensions of a parameter that receives the global id itself; 0 for any other."""
    layout = _referred(layout)
    name, rank = sycl_class(layout)
    return rank if name in ("id", "item") else int(layout.kind is TypeKind.INTEGER)


def _first_item(scan: Scan) -> str:
    """An `id` or an integer is the work-item's own only in a kernel, which is where the call operator comes in."""
    if scan.language is not Language.SYCL:
        return ""
    for position, (cursor, layout) in enumerate(scan.parameters):
        name, (kind, rank) = cursor.name, sycl_class(_referred(layout))
        if name and kind in ("item", "nd_item"):
            return f"{name}.get_{'global_' if kind == 'nd_item' else ''}linear_id() == 0"
        if name and position == 0 and scan.function.name == "operator()" and _index_rank(layout):
            return " && ".join(f"{name}[{axis}] == 0" for axis in range(rank)) or f"{name} == 0"
    return ""


def _referred(layout: Layout) -> Layout:
    return layout.element if layout.kind is TypeKind.REFERENCE and layout.element else layout
