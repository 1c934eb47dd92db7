"""Reads of the kernel attributes that code migrated from CUDA only pretends to have."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.model.sycl import AttributeRead

_MEMBER = re.compile(r"(?:shared|local|const)_(?:size_bytes|mem_size)|num_regs")
_HELPER = "get_kernel_function_info"
_MAX_STEPS = 4


def extract(reading: Reading) -> Iterator[AttributeRead]:
    unit, path, text = reading.unit, reading.program.path, reading.program.text
    if not _MEMBER.search(text) or re.search(r"\bstruct\s+kernel_function_info\b", text):
        return
    for declaration in unit.cursor.children():
        if unit.expansion_place(declaration.location)[0] == path:
            nodes = list(tree(declaration).walk())
            yield from (_read(unit, node, nodes) for node in nodes if _is_attribute_read(node))


def _is_attribute_read(node: Node) -> bool:
    if node.kind != Kind.MEMBER_REF_EXPR or not _MEMBER.fullmatch(node.cursor.name):
        return False
    field, holder = node.cursor.referenced, node.parent
    if not (field and field.parent and field.parent.name == "kernel_function_info" and holder):
        return False
    return not (holder.kind == Kind.BINARY_OPERATOR and holder.cursor.operator == "=" and holder.children[0] is node)


def _read(unit: TranslationUnit, node: Node, nodes: list[Node]) -> AttributeRead:
    extent = node.cursor.extent
    is_written = not unit.is_from_macro(extent.start) or unit.spelling_place(extent.start) == unit.place(extent.start)
    kernel = _kernel(node.children[0].bare(), nodes) if node.children else None
    return AttributeRead(
        node.cursor.name,
        unit.name_span(node.cursor),
        unit.span(extent) if is_written else None,
        kernel.name.strip('"') if kernel else "",
        kernel.key if kernel else "",
    )


def _kernel(owner: Node, nodes: list[Node]) -> Cursor | None:
    """The function or string in the helper's call itself, or in the last one that filled the variable."""
    calls = [node.cursor for node in owner.walk() if node.kind == Kind.CALL_EXPR and node.cursor.name == _HELPER]
    variable = owner.cursor.referenced if owner.kind == Kind.DECL_REF_EXPR else None
    if variable and not calls:
        for node in nodes[: nodes.index(owner)]:
            if node.kind == Kind.CALL_EXPR and node.cursor.name == _HELPER and _fills(node, variable):
                calls = [node.cursor]
    arguments = calls[0].arguments() if calls else []
    return _named_by(arguments[-1], 0) if arguments else None


def _fills(call: Node, variable: Cursor) -> bool:
    node = call
    while node.parent and node.parent.kind < Kind.UNEXPOSED_STMT and node.kind != Kind.VAR_DECL:
        node = node.parent
    named = (one.cursor.referenced for one in node.walk() if one.kind in (Kind.DECL_REF_EXPR, Kind.VAR_DECL))
    return any(one and one.declared == variable.declared for one in named)


def _named_by(handle: Cursor, steps: int) -> Cursor | None:
    for node in tree(handle).walk() if steps < _MAX_STEPS else ():
        target = node.cursor.referenced if node.kind == Kind.DECL_REF_EXPR else None
        if node.kind == Kind.STRING_LITERAL:
            return node.cursor
        if target and target.kind == Kind.FUNCTION_DECL and not target.qualified_name.startswith("dpct::"):
            return target
        if target and "kernel_library" not in target.type.spelling and (value := _only_value(target)):
            return _named_by(value, steps + 1)
    return None


def _only_value(variable: Cursor) -> Cursor | None:
    """A local handle's initialiser, or the one assignment to it."""
    function = variable.parent
    if variable.kind != Kind.VAR_DECL or function is None or variable.has_global_storage:
        return None
    assigned = [
        operands[1]
        for call in function.descendants({Kind.CALL_EXPR})
        if call.name == "operator=" and len(operands := call.arguments()) == 2
        if (target := operands[0].referenced) and target.declared == variable.declared
    ]
    has_value = (initializer := variable.initializer) is not None and bool(initializer.children())
    values = [*([initializer] if initializer and has_value else []), *assigned]
    return values[0] if len(values) == 1 else None
