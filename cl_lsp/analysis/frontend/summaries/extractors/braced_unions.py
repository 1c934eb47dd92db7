"""Local unions that are initialised with braces."""

from collections.abc import Iterator

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import AddressSpace, Language, Layout, Span, TypeKind
from cl_lsp.analysis.model.summary import BracedUnion, Variable


def extract(scan: Scan) -> Iterator[BracedUnion]:
    if scan.language is not Language.OPENCL:
        return
    unions = {
        cursor.declared: variable
        for cursor, variable in scan.declared
        if variable.layout.kind is TypeKind.UNION and variable.space is AddressSpace.PRIVATE
        if (initializer := cursor.initializer) and initializer.kind == Kind.INIT_LIST_EXPR
    }
    for node in scan.tree.walk() if unions else ():
        if node.kind == Kind.VAR_DECL and (variable := unions.pop(node.cursor.declared, None)):
            yield _described(node, variable, scan)


def _described(node: Node, variable: Variable, scan: Scan) -> BracedUnion:
    unit, statement, braces = scan.unit, node.parent, node.children[-1]
    union = BracedUnion(variable.name, variable.span)
    in_block = statement and statement.parent and statement.parent.kind == Kind.COMPOUND_STMT
    if statement is None or not in_block or statement.children[-1] is not node or len(braces.children) != 1:
        return union
    extent = braces.cursor.extent
    if any(map(unit.is_from_macro, (extent.start, extent.end, node.cursor.location))):
        return union
    item, fields = braces.children[0], variable.layout.fields
    if item.kind == Kind.UNEXPOSED_EXPR and item.children and item.children[0].kind == Kind.MEMBER_REF:
        named = item.children[0].cursor.name if len(item.children) == 2 else ""
        item, fields = item.children[-1], tuple(field for field in fields if field.name == named)
    if not fields or not fields[0].name or _has_const_part(fields[0].layout):
        return union
    return union._replace(
        statement=unit.extent(statement.cursor),
        braces=unit.span(extent),
        assignments=_assignments(f".{fields[0].name}", fields[0].layout, item, scan),
        is_const=variable.layout.const,
        fills_union=fields[0].layout.size == variable.layout.size,
    )


def _has_const_part(layout: Layout) -> bool:
    parts = (layout, *(field.layout for _, field in layout.members()))
    return any(part.const or (part.kind is TypeKind.ARRAY and part.element and part.element.const) for part in parts)


def _assignments(path: str, layout: Layout, item: Node, scan: Scan) -> tuple[tuple[str, Span], ...]:
    """Empty unless every part is listed, in order."""
    if item.kind != Kind.INIT_LIST_EXPR:
        is_designated = item.kind == Kind.UNEXPOSED_EXPR and len(item.children) > 1
        given = scan.declarations.layouts.of(item.cursor.type)
        # With its braces left out, a value fills only the start of an aggregate.
        fits = not layout.is_aggregate or (given.kind is TypeKind.STRUCT and given.span == layout.span)
        return ((path, scan.unit.extent(item.cursor)),) if fits and not is_designated else ()
    parts = [(f"{path}.{field.name}", field.layout) for field in layout.fields if field.name]
    if layout.kind is TypeKind.ARRAY and layout.element and layout.count == len(item.children):
        parts = [(f"{path}[{index}]", layout.element) for index in range(layout.count)]
    if len(parts) != len(item.children):
        return ()
    found = [_assignments(*part, child, scan) for part, child in zip(parts, item.children, strict=True)]
    return tuple(entry for part in found for entry in part) if all(found) else ()
