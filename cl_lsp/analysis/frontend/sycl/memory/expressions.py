"""Evaluates expressions. An lvalue gives an Object, which whoever needs its value then loads."""

import re
from collections.abc import Callable

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.sycl.launches.origins import is_plain_new
from cl_lsp.analysis.frontend.sycl.memory.library import element, pointee, release
from cl_lsp.analysis.frontend.sycl.memory.statements import branch
from cl_lsp.analysis.frontend.sycl.memory.values import NULL, Address, Home, Memory, Object, Pointer, Record, Value
from cl_lsp.analysis.frontend.sycl.memory.walk import Walk
from cl_lsp.analysis.frontend.uses.access import EXPLICIT_CASTS, is_write
from cl_lsp.analysis.frontend.uses.calls import operands
from cl_lsp.analysis.frontend.uses.scopes import code
from cl_lsp.base.brackets import closing_bracket

THIS = "this"  # the key of a lambda's capture of it
_TRANSPARENT = frozenset({Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.CXX_CONST_CAST_EXPR, *EXPLICIT_CASTS})
_ARITY = {
    Kind.UNARY_OPERATOR: 1,
    Kind.CXX_DELETE_EXPR: 1,
    Kind.BINARY_OPERATOR: 2,
    Kind.COMPOUND_ASSIGNMENT_OPERATOR: 2,
    Kind.ARRAY_SUBSCRIPT_EXPR: 2,
    Kind.CONDITIONAL_OPERATOR: 3,
}
_VARIABLES = (Kind.VAR_DECL, Kind.PARM_DECL)


def evaluate(walk: Walk, node: Node) -> Value:
    if node.kind in _TRANSPARENT and len(inner := operands(node)) == 1:
        return _cast(walk, node, inner[0])
    if node.kind == Kind.CALL_EXPR:
        return walk.steps.call(walk, node)
    # A constant expression has its operand's kind, and only that operand.
    if (handler := _HANDLERS.get(node.kind)) and (node.kind not in _ARITY or len(operands(node)) == _ARITY[node.kind]):
        return handler(walk, node)
    for operand in operands(node):
        walk.value_of(operand)
    return None


def variable_object(walk: Walk, variable: Cursor) -> Object:
    frame, key = walk.frame, variable.declared
    if variable.has_global_storage:
        place: tuple[object, ...] = (("global", variable.first_declaration.declared),)
    elif frame.closure and isinstance(captures := walk.live.get(frame.closure), dict) and key in captures:
        place = (*frame.closure, key)
    else:
        place = ((frame.number, key),)
    return _referred(walk, Object(place))


def _referred(walk: Walk, named: Object) -> Object:
    held = walk.peek(named)
    return held if isinstance(held, Object) else named


def _cast(walk: Walk, node: Node, operand: Node) -> Value:
    if operand.kind == Kind.INTEGER_LITERAL and node.cursor.type.canonical.kind == TypeId.POINTER:
        return NULL
    result = walk.evaluate(operand)
    if node.kind in EXPLICIT_CASTS and (type_ := node.cursor.type.canonical.kind) != TypeId.RECORD:
        return None if type_ == TypeId.VOID else walk.load(result, operand)
    return result


def _name(walk: Walk, node: Node) -> Value:
    variable = node.cursor.referenced
    return variable_object(walk, variable) if variable and variable.kind in _VARIABLES else None


def _this(walk: Walk, _node: Node) -> Value:
    frame = walk.frame
    if frame.closure:
        return walk.live.get((*frame.closure, THIS))
    return Address(frame.this) if frame.this else None


def owner_of(walk: Walk, member: Node) -> Object:
    """Returns the object whose field or method the expression names."""
    inner = operands(member)
    if not inner:
        return pointee(_this(walk, member))
    result = walk.evaluate(inner[0])
    is_arrow = inner[0].cursor.type.canonical.kind == TypeId.POINTER
    return pointee(walk.load(result, inner[0])) if is_arrow else walk.as_object(result)


def _member(walk: Walk, node: Node) -> Value:
    member, owner = node.cursor.referenced, owner_of(walk, node)
    if member is None or member.kind != Kind.FIELD_DECL:
        return variable_object(walk, member) if member and member.kind == Kind.VAR_DECL else None
    if member.parent and member.parent.kind == Kind.UNION_DECL:
        return Object(None, owner.within)
    field = _referred(walk, Object(owner.place and (*owner.place, member.declared), owner.within))
    return Object() if member.type.canonical.kind in REFERENCE_TYPES and field.within else field


def _subscript(walk: Walk, node: Node) -> Value:
    base, *_ = (walk.value_of(operand) for operand in operands(node))
    if isinstance(base, Address):
        walk.assign(base.target, None)
    return element(base, operands(node)[-1]) if isinstance(base, Pointer) else Object()


def _unary(walk: Walk, node: Node) -> Value:
    operator, (operand,) = node.cursor.operator, operands(node)
    result = walk.evaluate(operand)
    if operator == "&" and isinstance(result, Object):
        is_first = (
            operand.bare().kind != Kind.ARRAY_SUBSCRIPT_EXPR or operands(operand.bare())[-1].cursor.evaluate() == 0
        )
        if result.within:
            return result.within._replace(is_start=result.within.is_start and is_first)
        return Address(result, _stack_memory(walk, operand, result))
    value = walk.load(result, operand)
    if is_write(node):
        walk.store(result, _moved(value), operand)
    return pointee(value) if operator == "*" else _moved(value)


def _stack_memory(walk: Walk, name: Node, named: Object) -> Memory | None:
    variable = name.bare().cursor.referenced if name.bare().kind == Kind.DECL_REF_EXPR and not walk.kernel else None
    if variable is None or variable.type.canonical.kind in REFERENCE_TYPES:
        return None
    is_own = named.place == ((walk.frame.number, variable.declared),)
    return walk.on_stack(variable) if is_own else None


def _binary(walk: Walk, node: Node) -> Value:
    operator, (left, right) = node.cursor.operator, operands(node)
    if operator in ("&&", "||"):
        walk.value_of(left)
        branch(walk, None, lambda: walk.value_of(right), lambda: None)
        return None
    if operator == ",":
        walk.evaluate(left)
        return walk.evaluate(right)
    value, target = walk.value_of(right), walk.evaluate(left)
    if operator == "=":
        walk.store(target, value, left)
        return value
    old = walk.load(target, left)
    if is_write(node):
        walk.store(target, _moved(old), left)
    return _moved(old or value) if node.cursor.type.canonical.kind in (TypeId.POINTER, TypeId.DEPENDENT) else None


def _moved(value: Value) -> Value:
    return value._replace(is_start=False) if isinstance(value, Pointer) else None


def _conditional(walk: Walk, node: Node) -> Value:
    condition, first, second = operands(node)
    walk.value_of(condition)
    return branch(walk, condition, lambda: walk.value_of(first), lambda: walk.value_of(second))


def _braces(walk: Walk, node: Node) -> Value:
    type_ = node.cursor.type.canonical
    if type_.kind in ARRAY_TYPES and type_.element.canonical.kind == TypeId.POINTER:
        return dict(enumerate(map(walk.value_of, operands(node))))
    fields = type_.fields() if type_.kind == TypeId.RECORD and not type_.bases() else []
    record: Record = {}
    is_in_step = True  # false once an inner pair of braces may have been left out
    for index, part in enumerate(operands(node)):
        designators = [child.cursor.referenced for child in part.children if child.kind == Kind.MEMBER_REF]
        field = (
            designators[0] if len(designators) == 1 else fields[index] if index < len(fields) and is_in_step else None
        )
        given = operands(part)[-1] if designators else part
        value = walk.bound(field.type, given) if field else walk.value_of(given)
        kind = field.type.canonical.kind if field else TypeId.INVALID
        if kind in ARRAY_TYPES or (kind == TypeId.RECORD and given.cursor.type.canonical.kind != TypeId.RECORD):
            is_in_step = is_in_step and given.kind == Kind.INIT_LIST_EXPR
        elif field:
            record[field.declared] = value
        elif type_.kind == TypeId.POINTER:
            return value
    return record or None


def _lambda(walk: Walk, node: Node) -> Value:
    path, start = walk.unit.spelling_place(node.cursor.extent.start)
    text = code(walk.unit, path)
    entries = re.findall(r"(?<=[\[,])\s*(&?)\s*(\w*)", text[start : closing_bracket(text, start) or start])
    by_reference = {name: bool(mark) for mark, name in reversed(entries)}
    captures: Record = {THIS: _this(walk, node)}
    extent, body = walk.unit.extent(node.cursor), walk.unit.extent(node.children[-1].cursor)
    for variable, name in _captured(node):
        declared_at = walk.unit.name_span(variable)
        if body.contains(declared_at):
            continue  # an inner lambda's init-capture
        if extent.contains(declared_at) and variable.initializer:
            captures[variable.declared] = walk.bound(variable.type, tree(variable.initializer))
        elif by_reference.get(variable.name, by_reference.get("", False)):
            captures[variable.declared] = variable_object(walk, variable)
        elif variable.type.canonical.kind in ARRAY_TYPES and variable.kind != Kind.PARM_DECL:
            captures[variable.declared] = None  # the lambda has its own
        else:
            captures[variable.declared] = walk.load(variable_object(walk, variable), name)
    return captures


def _captured(node: Node) -> list[tuple[Cursor, Node]]:
    """Returns each variable that a lambda captures, and a name of it."""
    if node.memo is None:
        inner = {part.cursor.declared for part in node.walk() if part.kind in _VARIABLES}
        names = ((part.cursor.referenced, part) for part in node.walk() if part.kind == Kind.DECL_REF_EXPR)
        outer = {
            variable.declared: (variable, name)
            for variable, name in names
            if variable and variable.kind in _VARIABLES and not variable.has_global_storage
            if variable.declared not in inner
        }
        node.memo = list(outer.values())
    found: list[tuple[Cursor, Node]] = node.memo
    return found


def _new(walk: Walk, node: Node) -> Value:
    for operand in operands(node):
        walk.value_of(operand)
    if walk.kernel or not is_plain_new(walk.unit, node.cursor):  # in a kernel, `device-code` reports it
        return None
    return Pointer(Memory(Home.PLAIN, walk.unit.extent(node.cursor), "memory from new"))


def _delete(walk: Walk, node: Node) -> Value:
    (operand,) = operands(node)
    pointer, target = walk.value_of(operand), operand.cursor.type.canonical.pointee.canonical
    if target.kind == TypeId.RECORD and any(
        method.kind == Kind.DESTRUCTOR or "delete" in method.name for method in target.methods()
    ):
        walk.live.wait()
    else:
        release(walk, pointer, node, "delete")
    return None


def _throw(walk: Walk, _node: Node) -> Value:
    walk.state = None
    return None


def _statements(walk: Walk, node: Node) -> Value:
    walk.steps.execute(walk, node.children[0])
    return None


_HANDLERS: dict[int, Callable[[Walk, Node], Value]] = {
    Kind.DECL_REF_EXPR: _name,
    Kind.CXX_THIS_EXPR: _this,
    Kind.MEMBER_REF_EXPR: _member,
    Kind.ARRAY_SUBSCRIPT_EXPR: _subscript,
    Kind.UNARY_OPERATOR: _unary,
    Kind.BINARY_OPERATOR: _binary,
    Kind.COMPOUND_ASSIGNMENT_OPERATOR: _binary,
    Kind.CONDITIONAL_OPERATOR: _conditional,
    Kind.INIT_LIST_EXPR: _braces,
    Kind.LAMBDA_EXPR: _lambda,
    Kind.CXX_NEW_EXPR: _new,
    Kind.CXX_DELETE_EXPR: _delete,
    Kind.CXX_THROW_EXPR: _throw,
    Kind.STMT_EXPR: _statements,
    Kind.CXX_NULL_PTR_LITERAL_EXPR: lambda walk, node: NULL,
    Kind.GNU_NULL_EXPR: lambda walk, node: NULL,
    Kind.CXX_UNARY_EXPR: lambda walk, node: None,
}
