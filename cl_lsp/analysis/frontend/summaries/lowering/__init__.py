"""A function's syntax tree to the IR."""

from itertools import pairwise

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, REFERENCE_TYPES, Kind
from cl_lsp.analysis.clang.tree import tree
from cl_lsp.analysis.frontend.summaries.declarations import Declarations, is_static_method, sycl_class
from cl_lsp.analysis.frontend.summaries.lowering.expressions import CannotLowerError, Expressions
from cl_lsp.analysis.frontend.summaries.lowering.roles import work_item
from cl_lsp.analysis.frontend.summaries.lowering.statements import Statements
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import Language, Layout, TypeKind

MAX_CURSORS = 300_000  # about 30,000 statements; macros that unroll a hash reach millions

_Parameters = list[tuple[Cursor, Layout]]


def lower(function: Cursor, key: str, declarations: Declarations, only: set[int | None] | None = None) -> ir.Function:
    """Lowers a definition. `only` holds the identities of the body's own statements that are wanted."""
    parts = function.children()
    body = next((part for part in reversed(parts) if part.kind == Kind.COMPOUND_STMT), None)
    if body is None:
        return ir.Function(function.name, (), (), gap="has a body that could not be read")
    expressions = Expressions(function, key, declarations)
    is_sycl, is_call_operator = declarations.language is Language.SYCL, function.name == "operator()"
    typed = [(cursor, declarations.layouts.of(cursor.type)) for cursor in function.arguments()]
    parameters = _parameters(typed, expressions)
    wanted = [statement for statement in body.children() if only is None or statement.statement in only]
    try:
        statements = (*_member_initializers(parts, expressions), *Statements(expressions).body(map(tree, wanted)))
    except CannotLowerError as error:
        return ir.Function(function.name, parameters, (), gap=str(error))
    except RecursionError:
        return ir.Function(function.name, parameters, (), gap="nests too deeply")
    return ir.Function(function.name, parameters, statements, _first_item(typed, is_call_operator) if is_sycl else "")


def lower_up_to(scan: Scan, last: int) -> ir.Function:
    """Lowers a body up to the statement that holds the cursor at position `last`, which is all that `flow` needs."""
    if scan.of_kind(Kind.GOTO_STMT):
        last = len(scan.cursors)
    if last > MAX_CURSORS:
        return ir.Function(
            scan.function.name, (), (), gap=f"has more than {MAX_CURSORS} parts once macros are expanded"
        )
    only = {cursor.statement for cursor in scan.cursors[: last + 1]} if last < len(scan.cursors) else None
    return lower(scan.function, scan.key, scan.declarations, only)


def _parameters(typed: _Parameters, expressions: Expressions) -> tuple[ir.Variable, ...]:
    function, found = expressions.function, []
    if function.kind != Kind.FUNCTION_DECL and not is_static_method(function):
        found.append(expressions.places.this(function))
    for position, (cursor, layout) in enumerate(typed):
        initial: ir.Expression | None = None
        if expressions.declarations.language is Language.OPENCL and layout.kind in (TypeKind.POINTER, TypeKind.ARRAY):
            target = layout.element if layout.kind is TypeKind.POINTER and layout.element else layout
            initial = ir.Buffer(cursor.name, expressions.unit.name_span(cursor), target.space)
        elif position == 0 and function.name == "operator()" and (rank := _index_rank(layout)):
            initial = _global_id(cursor, rank, expressions)
        found.append(expressions.places.variable(cursor, initial))
    return tuple(found)


def _global_id(parameter: Cursor, rank: int, expressions: Expressions) -> ir.Expression:
    span, type_ = expressions.unit.name_span(parameter), expressions.types.of(parameter.type)
    index = work_item(ir.WorkItemFunction.GLOBAL_ID, None, rank, span)
    if type_.sort is ir.Sort.POINTER and type_.element:
        return expressions.temporary(index, type_.element)
    return ir.Cast(index, type_, span) if type_.sort is ir.Sort.INTEGER and type_.size < ir.SIZE.size else index


def _member_initializers(parts: list[Cursor], expressions: Expressions) -> list[ir.Statement]:
    stores: list[ir.Statement] = []
    for member, written in pairwise(parts):
        if member.kind == Kind.MEMBER_REF and written.kind in EXPRESSIONS and (field := member.referenced):
            node, by_reference = tree(written), field.type.canonical.kind in REFERENCE_TYPES
            address = expressions.places.field(expressions.places.own_object(), field, node)
            value = expressions.address(node) if by_reference else expressions.value(node)
            stores.append(ir.Store(address, value, expressions.types.of(field.type), expressions.span(node)))
    return stores


def _index_rank(layout: Layout) -> int:
    """The dimensions of a parameter that receives the global id itself; 0 for any other."""
    layout = _referred(layout)
    name, rank = sycl_class(layout)
    return rank if name in ("id", "item") else int(layout.kind is TypeKind.INTEGER)


def _first_item(parameters: _Parameters, is_call_operator: bool) -> str:
    """An `id` or an integer is the work-item's own only in a kernel, which is where the call operator comes in."""
    for position, (cursor, layout) in enumerate(parameters):
        name, (kind, rank) = cursor.name, sycl_class(_referred(layout))
        if name and kind in ("item", "nd_item"):
            return f"{name}.get_{'global_' if kind == 'nd_item' else ''}linear_id() == 0"
        if name and position == 0 and is_call_operator and _index_rank(layout):
            return " && ".join(f"{name}[{axis}] == 0" for axis in range(rank)) or f"{name} == 0"
    return ""


def _referred(layout: Layout) -> Layout:
    return layout.element if layout.kind is TypeKind.REFERENCE and layout.element else layout
