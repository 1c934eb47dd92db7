"""What stands around a SYCL kernel's lambda."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.clang import kinds
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.uses.scopes import code, tree_around
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import LambdaSite
from cl_lsp.base.brackets import closing_bracket

_TEMPLATES = (Kind.FUNCTION_TEMPLATE, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
_QUEUE = re.compile(r"(?:\w+::)*(?:sycl|hipsycl)::queue")
_RETURN = re.compile(r"return\s")
_SUBMISSION = re.compile(r"\s*(?:\.|->)\s*(?:template\s+)?(?:submit|parallel_for|single_task)\b")


def lambda_site(unit: TranslationUnit, introducer: Span) -> LambdaSite | None:
    """None within a macro or its arguments, where a comma more in the capture list can be an argument more."""
    root = tree_around(unit, introducer)
    lambdas = [node for node in root.walk() if node.kind == Kind.LAMBDA_EXPR] if root else []
    node = next((node for node in lambdas if unit.place(node.cursor.extent.start) == introducer[:2]), None)
    if root is None or node is None or unit.is_from_macro(node.cursor.extent.start):
        return None
    around = list(_ancestors(node))
    owner = root.cursor.parent
    in_template = any(one.kind in _TEMPLATES for one in around) or (owner is not None and owner.kind in _TEMPLATES)
    for depth, call in enumerate(around):
        if (queue := _queue(unit, call)) and (statement := _statement(unit, call)):
            outer = tuple(_introducer(unit, one) for one in around[:depth] if one.kind == Kind.LAMBDA_EXPR)
            is_pointer = queue.cursor.type.canonical.kind == TypeId.POINTER
            is_return = bool(_RETURN.match(code(unit, statement.path), statement.start))
            return LambdaSite(in_template, statement, unit.extent(queue.cursor), is_pointer, outer, is_return)
    return LambdaSite(in_template)


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def _queue(unit: TranslationUnit, call: Node) -> Node | None:
    """The queue that `call` submits to."""
    if call.kind != Kind.CALL_EXPR or not call.children:
        return None
    callee = call.children[0].bare()
    if callee.kind != Kind.MEMBER_REF_EXPR or not callee.children:
        return None
    queue = callee.children[0]
    type_ = queue.bare().cursor.type.canonical  # the method may be a base class's
    target = type_.pointee if type_.kind == TypeId.POINTER else type_
    path, _, end = unit.extent(queue.cursor)
    is_queue = _QUEUE.fullmatch(readable(target.unqualified.spelling))
    return queue if is_queue and _SUBMISSION.match(code(unit, path), end) else None


def _statement(unit: TranslationUnit, call: Node) -> Span | None:
    """The expression, declaration or `return` that holds `call`, with its `;`, if it stands directly in a block."""
    node = call
    while node.parent and (
        node.parent.kind in kinds.EXPRESSIONS or node.parent.kind in (Kind.VAR_DECL, Kind.DECL_STMT)
    ):
        node = node.parent
    if node.parent and node.parent.kind == Kind.RETURN_STMT and _is_returned_as_it_is(unit, call, node.parent):
        node = node.parent
    block = node.parent
    if block is None or block.kind != Kind.COMPOUND_STMT or (block.parent and block.parent.kind == Kind.SWITCH_STMT):
        return None
    path, start, end = unit.extent(node.cursor)
    text = code(unit, path)
    if re.search(r"\bgoto\b", text[slice(*unit.extent(block.cursor)[1:])]):  # a jump may not cross a new variable
        return None
    if node.kind == Kind.DECL_STMT:
        return Span(path, start, end)
    semicolon = re.compile(r"\s*;").match(text, end)
    return Span(path, start, semicolon.end()) if semicolon else None


def _is_returned_as_it_is(unit: TranslationUnit, call: Node, statement: Node) -> bool:
    (path, start, end), launch = unit.extent(statement.cursor), unit.extent(call.cursor)
    keyword = _RETURN.match(code(unit, path), start)
    return bool(keyword) and end == launch.end and code(unit, path)[start : launch.start].strip() == "return"


def _introducer(unit: TranslationUnit, node: Node) -> Span:
    path, start, _ = unit.extent(node.cursor)
    text = code(unit, path)
    closing = closing_bracket(text, start) if text.startswith("[", start) else None
    return Span(path, start, start if closing is None else closing + 1)
