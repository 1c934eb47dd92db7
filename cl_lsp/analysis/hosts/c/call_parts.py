"""Taking a call apart into its function, receiver and arguments, also where an error has damaged it."""

import re

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, FUNCTIONS, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.walk import Call, Operand, Walk, class_name, owner, uncast
from cl_lsp.analysis.hosts.values import Address, Handle
from cl_lsp.base.lexer import IDENTIFIER

_ELEMENT_ACCESS = ("operator[]", "operator->", "operator*", "at")
_METHODS = (Kind.CXX_METHOD, Kind.CONVERSION_FUNCTION)
MAKES_OR_TAKES = re.compile(r"_cl_kernel|_cl_program|cl::Kernel|cl::Program")


def is_element_access(node: Node) -> bool:
    """Of a standard container or smart pointer."""
    if node.cursor.name not in _ELEMENT_ACCESS:
        return False
    callee = node.cursor.referenced
    return callee is not None and callee.kind == Kind.CXX_METHOD and callee.location.in_system_header


def called(walk: Walk, node: Node) -> Call:
    """Evaluates a call's receiver and arguments."""
    callee = node.cursor.referenced if node.kind == Kind.CALL_EXPR else None
    callee = callee if callee and callee.kind in FUNCTIONS else None
    if callee is None:
        return _unresolved(walk, node)
    by_identity = {child.cursor.statement: child for child in node.children if child.kind in EXPRESSIONS}
    nodes = [by_identity[one.statement] for one in node.cursor.arguments() if one.statement in by_identity]
    name = class_name(node.cursor) if callee.kind == Kind.CONSTRUCTOR else callee.name
    receiver = None
    if callee.kind in _METHODS:
        head = uncast(node.children[0]) if node.children else node
        if nodes and nodes[0] is node.children[0]:  # an operator
            receiver = walk.operand(walk, nodes.pop(0))
        elif head.kind == Kind.MEMBER_REF_EXPR:
            receiver = _receiver(walk, head)
    return Call(node, name, [walk.operand(walk, argument) for argument in nodes], receiver, callee)


def _unresolved(walk: Walk, node: Node) -> Call:
    """A call through a pointer, or one that an error has left without its function."""
    parts = [child for child in node.children if child.kind in EXPRESSIONS]
    if any(child.kind == Kind.TYPE_REF for child in node.children) or not parts:
        return Call(node, class_name(node.cursor), [walk.operand(walk, part) for part in parts])
    head = uncast(parts[0])
    name = next((part.cursor.name for part in (head, *head.children[::-1]) if part.cursor.name), "")
    if head.kind == Kind.MEMBER_REF_EXPR:
        receiver = _receiver(walk, head)
        path, start, end = walk.span(head)
        name = head.cursor.name or "".join(IDENTIFIER.findall(walk.syntax.code(path), start, end)[-1:])
    elif function := _named_function(walk, head):
        given = [walk.operand(walk, part) for part in parts[1:]]
        arguments = _by_type(function, given, node)
        for unplaced in (one for one in given if one not in arguments):
            walk.flow.lose(unplaced.value)
            if isinstance(unplaced.value, Address):
                walk.flow.expose(unplaced.value.place)
        return Call(node, name, arguments, None, function)
    else:
        receiver = walk.operand(walk, parts[0])
        path, _, end = walk.span(head)
        is_called = walk.syntax.code(path)[end : end + 80].lstrip().startswith("(")
        name = "operator()" if class_name(head.cursor) and is_called else name
    return Call(node, name, [walk.operand(walk, part) for part in parts[1:]], receiver)


def _named_function(walk: Walk, head: Node) -> Cursor | None:
    """The project's own function that is handed kernels, which a call with an error in its arguments still names."""
    target = head.cursor.referenced if head.kind == Kind.DECL_REF_EXPR else None
    takes_kernels = (
        target and target.kind == Kind.FUNCTION_DECL and MAKES_OR_TAKES.search(target.type.canonical.spelling)
    )
    return target if takes_kernels and walk.syntax.body_of(target) else None


def _by_type(function: Cursor, given: list[Operand], call: Node) -> list[Operand]:
    """Where the error has cost the call some arguments, only a type that one parameter alone has tells what is what."""
    types = [parameter.type.canonical.spelling for parameter in function.arguments()]
    if len(given) == len(types):
        return given
    by_type = {one.node.cursor.type.canonical.spelling: one for one in given if isinstance(one.value, Handle)}
    return [by_type[one] if one in by_type and types.count(one) == 1 else Operand(call, None) for one in types]


def _receiver(walk: Walk, method: Node) -> Operand:
    base = next((child for child in method.children if child.kind in EXPRESSIONS), None)
    place = owner(walk, walk.operand(walk, base)) if base else walk.frames[-1].this
    return Operand(base or method, walk.flow.read(place), place)
