"""Where a function needs double precision: its types, and the constants and calls that widen its arithmetic."""

from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.frontend.summaries.promotions import is_folded_constant, promotions
from cl_lsp.analysis.frontend.summaries.scan import CASTS, Scan
from cl_lsp.analysis.model import Language, Span
from cl_lsp.analysis.model.doubles import double_member, is_double
from cl_lsp.analysis.model.summary import DoubleKind, DoubleUse

_PLAIN = frozenset({*range(TypeId.INVALID, TypeId.FLOAT + 1), TypeId.HALF} - {TypeId.UNEXPOSED})
_ALIASES = (Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)


def double_uses(scan: Scan) -> tuple[DoubleUse, ...]:
    uses = [use for cursor, type_ in _typed(scan) if type_.kind not in _PLAIN and (use := _use(scan, cursor, type_))]
    if uses:  # a cast that only initialises a variable is no fault of its own
        starts = {scan.unit.extent(value) for value in _double_initializers(scan) if value.kind in CASTS}
        uses = [use for use in uses if use.span not in starts]
    return (*uses, *promotions(scan))


def _double_initializers(scan: Scan) -> Iterator[Cursor]:
    return filter(None, (cursor.initializer for cursor, variable in scan.declared if is_double(variable.layout)))


def _typed(scan: Scan) -> Iterator[tuple[Cursor, Type]]:
    """Everything in the function that is given a type."""
    yield scan.function, scan.function.result_type
    for kind in (Kind.PARM_DECL, Kind.VAR_DECL, Kind.COMPOUND_LITERAL_EXPR, *CASTS):
        yield from ((cursor, cursor.type) for cursor in scan.of_kind(kind))
    yield from ((cursor, cursor.type) for cursor in scan.outer_variables if cursor.has_global_storage)


def _use(scan: Scan, cursor: Cursor, type_: Type) -> DoubleUse | None:
    key = (_use, type_.identity)
    if key not in scan.unit.memo:
        scan.unit.memo[key] = _double_in(scan, type_)
    if (found := scan.unit.memo[key]) is None:
        return None
    # C++ folds a constant away; OpenCL C refuses the type wherever it stands.
    if scan.language is Language.SYCL and (is_folded_constant(cursor) or _is_folded_cast(cursor)):
        return None
    if cursor.kind >= Kind.UNEXPOSED_EXPR:
        return DoubleUse(DoubleKind.TYPE, scan.unit.extent(cursor), "this cast", *found)
    subject = f"the result of '{cursor.name}'" if cursor is scan.function else f"'{cursor.name or 'this parameter'}'"
    return DoubleUse(DoubleKind.TYPE, scan.unit.name_span(cursor), subject, *found)


def _is_folded_cast(cursor: Cursor) -> bool:
    return cursor.kind in CASTS and cursor.evaluate() is not None


def _double_in(scan: Scan, type_: Type) -> tuple[str, Span | None] | None:
    """The type's description, and the place that puts a `double` into it."""
    layout = scan.declarations.layouts.of(type_)
    if is_double(layout):
        return f"'{layout.spelling}'", _innermost_alias(scan, type_)
    if member := double_member(layout):
        path, field = member
        holder = f"whose member '{path}' is" if path else "which captures a"  # a lambda's members have no names
        return f"'{layout.spelling}', {holder} '{field.layout.spelling}'", field.span
    return None


def _innermost_alias(scan: Scan, type_: Type) -> Span | None:
    found = None
    while type_.kind:
        declaration = type_.declaration
        if declaration and declaration.kind in _ALIASES:
            if declaration.location.in_system_header:
                break
            found, type_ = scan.unit.name_span(declaration), declaration.underlying_type
        else:
            type_ = type_.pointee if type_.pointee.kind else type_.element
    return found
