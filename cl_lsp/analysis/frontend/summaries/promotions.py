"""Expressions that are computed in double precision though nothing in them is declared `double`."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.scan import CASTS, Scan
from cl_lsp.analysis.frontend.summaries.walk import CLOSED
from cl_lsp.analysis.model import Edit, Language, Span
from cl_lsp.analysis.model.summary import DoubleKind, DoubleUse

_DOUBLES = (TypeId.DOUBLE, TypeId.LONGDOUBLE)
_OPERATORS = (Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR)
_TRANSPARENT = frozenset(
    {Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.UNARY_OPERATOR, Kind.CONDITIONAL_OPERATOR, Kind.CALL_EXPR, *_OPERATORS}
)
_LITERAL = re.compile(r"(?:[\w.']|(?<=[eEpP])[-+])+")
_FLOAT_RANGE = (1.2e-38, 3.4e38)


def promotions(scan: Scan) -> Iterator[DoubleUse]:
    if not _has_source(scan):
        return
    stack = scan.tree.children[::-1]
    while stack:
        node = stack.pop()
        if node.kind in CLOSED:
            continue
        operands = [child for child in node.children if child.kind in EXPRESSIONS and _is_double(child.cursor)]
        if (node.kind in EXPRESSIONS and _is_double(node.cursor)) or (operands and _computes(node)):
            leaves, inner = _parts(node, scan)
            if use := _use(node, leaves, scan):
                yield use
            stack += inner[::-1]
        else:
            stack += node.children[::-1]


def is_folded_constant(variable: Cursor) -> bool:
    return (
        variable.kind == Kind.VAR_DECL and variable.type.canonical.is_const and isinstance(variable.evaluate(), float)
    )


def _has_source(scan: Scan) -> bool:
    if any(literal.type.kind in _DOUBLES for literal in scan.of_kind(Kind.FLOATING_LITERAL)):
        return True
    kinds = (Kind.CALL_EXPR, Kind.DECL_REF_EXPR, *CASTS) if scan.language is Language.SYCL else ()
    return any(_is_double(cursor) for kind in kinds for cursor in scan.of_kind(kind))


def _is_double(expression: Cursor) -> bool:
    return expression.type.canonical.kind in _DOUBLES


def _computes(node: Node) -> bool:
    """A comparison, a compound assignment, or what the compiler refused because of a double in it."""
    if node.kind in _OPERATORS:
        return node.cursor.operator not in ("=", ",")
    return _is_broken(node)


def _is_broken(node: Node) -> bool:
    return node.kind == Kind.UNEXPOSED_EXPR and node.cursor.type.kind == TypeId.DEPENDENT


def _parts(root: Node, scan: Scan) -> tuple[list[Node], list[Node]]:
    """Where the doubles of an expression come from, and the nodes below it that are expressions of their own."""
    leaves, inner, stack = [], [], [root]
    while stack:
        node = stack.pop()
        if node is not root and not (node.kind in EXPRESSIONS and _is_double(node.cursor)):
            inner.append(node)
        elif node.kind in _TRANSPARENT and not _reads_declared(node, scan):
            stack += node.children[::-1]
        else:
            leaves.append(node)
            inner += [] if node.kind in CASTS and _is_constant(node) else node.children
    return leaves, inner


def _reads_declared(node: Node, scan: Scan) -> bool:
    """A dereference, a swizzle, a method or a project's function gives a double that has its own declaration."""
    if node.kind == Kind.CALL_EXPR:
        callee = scan.declarations.callee(node.cursor)
        return callee is None or bool(callee.key) or callee.cursor.kind != Kind.FUNCTION_DECL
    if node.kind == Kind.UNEXPOSED_EXPR and len(node.children) == 1 and not _is_broken(node):
        return node.children[0].cursor.type.canonical.kind == TypeId.EXTVECTOR
    return node.kind == Kind.UNARY_OPERATOR and node.cursor.operator == "*"


def _is_constant(leaf: Node) -> bool:
    return leaf.cursor.evaluate() is not None


def _use(root: Node, leaves: list[Node], scan: Scan) -> DoubleUse | None:
    unit = scan.unit
    literals = [leaf for leaf in leaves if leaf.kind == Kind.FLOATING_LITERAL]
    others = [leaf for leaf in leaves if leaf.kind != Kind.FLOATING_LITERAL]
    if others and not (scan.language is Language.SYCL and all(map(_is_constant, others))):
        return None
    if not _is_broken(root) and _is_constant(root):
        return None
    if root.parent and root.parent.kind == Kind.VAR_DECL and _is_double(root.parent.cursor):
        return None  # the variable is the fault
    whole = unit.extent(root.cursor)
    if others:
        span, source = unit.extent(others[0].cursor), others[0].cursor.referenced
        origin = unit.name_span(source) if source and not source.location.in_system_header else None
        return DoubleUse(DoubleKind.CONSTANT, span, _text(span, scan), origin=origin, expression=whole)
    if literals:
        span = _written_span(literals[0].cursor, scan)
        edits = [_to_float(literal.cursor, scan) for literal in literals]
        usable = tuple(dict.fromkeys(filter(None, edits))) if all(edits) else ()
        return DoubleUse(DoubleKind.LITERAL, span, _text(span, scan), expression=whole, edits=usable)
    call = next((node for node in root.walk() if node.kind == Kind.CALL_EXPR and _is_double(node.cursor)), None)
    takes_doubles = call and any("double" in given.type.canonical.spelling for given in _as_written(call))
    if call and scan.language is Language.SYCL and not takes_doubles:
        return DoubleUse(DoubleKind.CALL, unit.extent(call.cursor), call.cursor.name, expression=whole)
    return None


def _as_written(call: Node) -> list[Cursor]:
    """A call's arguments before their conversions."""
    passed = {argument.statement for argument in call.cursor.arguments()}
    return [child.bare().cursor for child in call.children if child.cursor.statement in passed]


def _text(span: Span, scan: Scan) -> str:
    return scan.unit.text(span.path)[span.start : span.end]


def _written_span(literal: Cursor, scan: Scan) -> Span:
    """The literal, or the name of the macro that holds it."""
    path, start = scan.unit.place(literal.location)
    match = _LITERAL.match(scan.unit.text(path), start)
    is_number = match and not match[0][0].isalpha() and match[0][0] != "_"
    return Span(path, start, match.end()) if match and is_number else scan.unit.name_span(literal)


def _to_float(literal: Cursor, scan: Scan) -> Edit | None:
    value = literal.evaluate()
    if not isinstance(value, float) or (value and not _FLOAT_RANGE[0] <= value <= _FLOAT_RANGE[1]):
        return None
    unit, written = scan.unit, _written_span(literal, scan)
    path, start = unit.spelling_place(literal.location)
    spelled = unit.location(path, start) if path else None
    if spelled is None or spelled.in_system_header:
        name = _text(written, scan)
        as_float = f"float({name})" if scan.language is Language.SYCL else f"{name}_F"
        return Edit(written, as_float) if name.startswith("M_") else None
    match = _LITERAL.match(unit.text(path), start)
    if match is None or match[0][-1] in "lL":
        return None
    return Edit(Span(path, start, match.end()), match[0] + "f")
