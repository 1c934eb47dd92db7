"""The values of C and C++ expressions.

A pointer whose target is unknown stands for an object of its own: `p->x` is then a part of the variable `p`.
"""

import ast
import re
from collections.abc import Callable, Hashable
from functools import partial, reduce

from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, EXPRESSIONS, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.arithmetic import computed
from cl_lsp.analysis.hosts.c.call_parts import called, is_element_access
from cl_lsp.analysis.hosts.c.calls import call_value
from cl_lsp.analysis.hosts.c.variables import from_other_file, place_of
from cl_lsp.analysis.hosts.c.walk import Operand, Walk, class_name, owner, target_of, uncast
from cl_lsp.analysis.hosts.values import (
    EMPTY,
    LENGTH,
    Address,
    Members,
    Place,
    Slot,
    Value,
    elements,
    handles_only,
    joined,
    literal,
)
from cl_lsp.analysis.model.host import Text

_VARIABLES = (Kind.VAR_DECL, Kind.PARM_DECL)
_STEPS = {"++": 1, "x++": 1, "--": -1, "x--": -1}
_CHARACTERS = (TypeId.CHAR_S, TypeId.CHAR_U)
_KERNEL = re.compile(r"(?:const )?(?:cl::Kernel|_cl_kernel \*(?:const)?)")


def evaluate(walk: Walk, node: Node) -> Value:
    return operand(walk, node).value


def operand(walk: Walk, node: Node) -> Operand:
    walk.flow.step()
    inner = uncast(node)
    place = _locate(walk, inner)
    if place is None:
        return Operand(node, _EXPRESSIONS.get(inner.kind, _unknown)(walk, inner))
    value = walk.flow.read(place)
    if value is None and walk.holders:
        value = from_other_file(walk, inner, place[-1])
    if value is None and place[-1] is None and inner.kind == Kind.ARRAY_SUBSCRIPT_EXPR:
        value = _any_name(walk.flow.held(place[:-1]), uncast(inner.children[0]).cursor.type.canonical.count)
    if value is None and type(place[-1]) is str and _KERNEL.fullmatch(inner.cursor.type.canonical.spelling):
        value = walk.recorder.kernel_under(place[-1], walk.span(inner), walk.unit.text(walk.unit.path))
    if value is None or value is EMPTY or isinstance(value, Members):
        type_ = inner.cursor.type.canonical
        if type_.kind in ARRAY_TYPES or (type_.kind == TypeId.POINTER and type_.pointee.size is not None):
            value = Address((*place, 0), inner)
    return Operand(node, value, place)


def _any_name(array: Value, count: int | None) -> Value:
    names = elements(Members({**array.parts, LENGTH: count})) if isinstance(array, Members) else None
    choice = reduce(joined, names) if names else None
    return choice if isinstance(choice, Text) and choice.choices else None


def _locate(walk: Walk, node: Node) -> Place | None:
    """Evaluates an expression that names a variable or a part of one; does nothing with any other."""
    kind, children = node.kind, node.children
    if kind == Kind.DECL_REF_EXPR:
        target = node.cursor.referenced
        return place_of(walk, target) if target and target.kind in _VARIABLES else None
    if kind == Kind.MEMBER_REF_EXPR and (target := node.cursor.referenced) and target.kind == Kind.FIELD_DECL:
        base = next((child for child in children if child.kind in EXPRESSIONS), None)
        place = (*(owner(walk, operand(walk, base)) if base else walk.frames[-1].this), walk.syntax.slot(target))
        walk.meet(target.name, place)
        return place
    if kind == Kind.ARRAY_SUBSCRIPT_EXPR and len(children) == 2:
        return _moved(target_of(operand(walk, children[0])), evaluate(walk, children[1]))
    if kind == Kind.UNARY_OPERATOR and children and node.cursor.operator == "*":
        return target_of(operand(walk, children[0]))
    if kind == Kind.CALL_EXPR and is_element_access(node):
        access = called(walk, node)
        key = access.value(0) if access.arguments else 0
        step: Hashable = key.value if isinstance(key, Text) and key.is_plain else key if type(key) is int else None
        return (*((access.receiver and access.receiver.place) or (node,)), step)
    return None


def _moved(place: Place, offset: Value) -> Place:
    if offset == 0:
        return place
    last = place[-1]
    if len(place) == 1 or isinstance(last, Slot):
        return (*place, None)
    return (*place[:-1], last + offset if type(last) is int and type(offset) is int else None)


def _constant(walk: Walk, node: Node) -> Value:
    """A literal, an enumerator or a `sizeof`."""
    if node.kind == Kind.DECL_REF_EXPR and node.cursor.name.startswith("CL_"):
        return None
    if node.kind == Kind.DECL_REF_EXPR and (function := walk.syntax.body_of(node.cursor.referenced)):
        walk.callbacks.add(function.declared)
        return None
    if node.kind == Kind.CXX_UNARY_EXPR and not _is_sure_size(walk, node):
        return None
    value = node.cursor.evaluate()
    return value if type(value) is int else None


def _is_sure_size(walk: Walk, node: Node) -> bool:
    span = walk.span(node)
    if walk.syntax.has_error(span) or walk.syntax.conditionals.varies(span):
        return False
    return all(
        walk.syntax.layout(child.cursor.type) is not None and walk.syntax.is_declared_surely(child)
        for child in node.children
        if child.kind == Kind.TYPE_REF or child.kind in EXPRESSIONS
    )


def _string(walk: Walk, node: Node) -> Value:
    spelling = node.cursor.name
    try:
        return literal(ast.literal_eval("b" + spelling).decode(errors="replace"), walk.span(node))
    except (ValueError, SyntaxError):  # a wide string
        return None


def _unary(walk: Walk, node: Node) -> Value:
    operator = node.cursor.operator
    inner = operand(walk, node.children[0])
    if operator == "&":
        target = uncast(inner.node)
        return Address(inner.place, node, whole=target.kind == Kind.DECL_REF_EXPR) if inner.place else None
    if operator in _STEPS:
        changed = computed("+", inner.value, _STEPS[operator])
        if inner.place:
            walk.flow.write(inner.place, changed)
        return inner.value if operator[0] == "x" else changed
    if operator == "!":
        return computed("==", inner.value, 0)
    return computed(operator, 0, inner.value) if operator in "+-" else inner.value if operator == "extension" else None


def _binary(walk: Walk, node: Node) -> Value:
    operator = node.cursor.operator
    if len(node.children) != 2:
        return _unknown(walk, node)
    left, right = node.children
    if operator == "=":
        value = evaluate(walk, right)
        return _assign(walk, left, _locate(walk, uncast(left)), value)
    first = operand(walk, left)
    if operator in ("&&", "||"):
        rest, skip = (lambda: computed("!=", evaluate(walk, right), 0)), (lambda: int(operator == "||"))
        return walk.flow.choose(first.value, *((rest, skip) if operator == "&&" else (skip, rest)))
    second = evaluate(walk, right)
    if operator == ",":
        return second
    if isinstance(first.value, Address) and operator == "+":
        return Address(_moved(first.value.place, second), first.value.origin)
    is_integer = node.cursor.type.canonical.kind not in (TypeId.FLOAT, TypeId.DOUBLE)
    if node.kind == Kind.COMPOUND_ASSIGNMENT_OPERATOR:
        return _assign(walk, left, first.place, computed(operator[:-1], first.value, second) if is_integer else None)
    return computed(operator, first.value, second) if is_integer else None


def _assign(walk: Walk, target: Node, place: Place | None, value: Value) -> Value:
    if place is None:
        walk.flow.lose(value)
    elif len(place) > 1 and not isinstance(place[-1], Slot) and target.cursor.type.canonical.kind in _CHARACTERS:
        if place[-1] == 0:  # elsewhere in a string, it is taken for the terminator
            walk.flow.write(place, Text("") if value == 0 else None)
    else:
        walk.flow.write(place, value)
    return value


def _conditional(walk: Walk, node: Node) -> Value:
    condition, *arms = node.children
    if len(arms) != 2:
        return _unknown(walk, node)
    return walk.flow.choose(evaluate(walk, condition), *(partial(evaluate, walk, arm) for arm in arms))


def _braces(walk: Walk, node: Node) -> Value:
    type_ = node.cursor.type.canonical
    designated = [child.kind == Kind.UNEXPOSED_EXPR and len(child.children) > 1 for child in node.children]
    parts = [child.children[-1] if named else child for child, named in zip(node.children, designated, strict=True)]
    values = [evaluate(walk, part) for part in parts]
    if type_.kind in ARRAY_TYPES and not any(designated):
        return Members(dict(enumerate(values)))
    is_piece = type_.kind != TypeId.RECORD or class_name(node.cursor) == "cl::Program::Piece"
    if is_piece and [isinstance(value, Text) for value in values] == [True, False]:  # a source and its length
        return values[0]
    if type_.kind != TypeId.RECORD:
        walk.flow.lose(Members(dict(enumerate(values))) if len(values) > 1 else None)
        return values[0] if len(values) == 1 else None
    if class_name(node.cursor).endswith("::array"):
        return values[0] if values and isinstance(values[0], Members) else Members(dict(enumerate(values)))
    fields = [child.children[0].cursor.referenced for child in node.children] if all(designated) else type_.fields()
    # Numbers are left out: where inner braces are dropped, they belong to other fields.
    pairs = zip(fields, values, strict=False) if all(designated) or not any(designated) else ()
    return Members({walk.syntax.slot(field): handles_only(value) for field, value in pairs if field})


def _lambda(walk: Walk, node: Node) -> Value:
    if node.children and not walk.flow.is_dry_run:
        held = {root: handles_only(value) for root, value in walk.flow.state.values.items()}
        earlier = walk.lambdas.get(node, held)
        walk.lambdas[node] = {root: joined(value, earlier.get(root)) for root, value in held.items()}
    return None


def _new(walk: Walk, node: Node) -> Value:
    values = [evaluate(walk, child) for child in node.children if child.kind in EXPRESSIONS]
    is_object = bool(node.children) and bool(class_name(node.children[-1].cursor))
    return Members({0: values[-1]}) if values and is_object else None


def _statements(walk: Walk, node: Node) -> Value:
    """GNU C's `({ ...; value; })`, in which error-checking macros hand a result on."""
    block = node.children[0] if node.children else node
    if not block.children or block.children[-1].kind not in EXPRESSIONS or walk.syntax.has_error(walk.span(node)):
        return _unknown(walk, node)
    for statement in block.children[:-1]:
        walk.execute(walk, statement)
    return evaluate(walk, block.children[-1])


def _throw(walk: Walk, node: Node) -> Value:
    walk.flow.leave([])
    return None


def _unknown(walk: Walk, node: Node) -> Value:
    """Still follows what happens inside. After an error, this is all that is left of a call."""
    if node.kind == Kind.UNEXPOSED_EXPR and node.children and walk.syntax.has_error(walk.span(node)):
        return _call(walk, node)
    for child in node.children:
        if child.kind in EXPRESSIONS:
            walk.flow.lose(evaluate(walk, child))
        elif child.kind == Kind.COMPOUND_STMT:
            walk.execute(walk, child)
    return None


def _call(walk: Walk, node: Node) -> Value:
    return call_value(walk, called(walk, node))


_CONSTANTS = (Kind.INTEGER_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR, Kind.CXX_UNARY_EXPR, Kind.DECL_REF_EXPR)
_EXPRESSIONS: dict[int, Callable[[Walk, Node], Value]] = {
    **dict.fromkeys((*_CONSTANTS, Kind.CHARACTER_LITERAL, Kind.SIZE_OF_PACK_EXPR), _constant),
    **dict.fromkeys((Kind.GNU_NULL_EXPR, Kind.CXX_NULL_PTR_LITERAL_EXPR), lambda _walk, _node: 0),
    Kind.STRING_LITERAL: _string,
    Kind.UNARY_OPERATOR: _unary,
    Kind.BINARY_OPERATOR: _binary,
    Kind.COMPOUND_ASSIGNMENT_OPERATOR: _binary,
    Kind.CONDITIONAL_OPERATOR: _conditional,
    Kind.INIT_LIST_EXPR: _braces,
    Kind.COMPOUND_LITERAL_EXPR: lambda walk, node: evaluate(walk, node.children[-1]),
    Kind.CALL_EXPR: _call,
    Kind.LAMBDA_EXPR: _lambda,
    Kind.CXX_NEW_EXPR: _new,
    Kind.STMT_EXPR: _statements,
    Kind.CXX_THROW_EXPR: _throw,
    Kind.CXX_THIS_EXPR: lambda walk, _node: Address(walk.frames[-1].this),
}
