"""Lowering a call: its function, object and arguments, also where an error or a template leaves them open."""

import re
from dataclasses import replace

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, EXPRESSIONS, FUNCTIONS, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.hosts.c import code
from cl_lsp.analysis.hosts.c.code import UNKNOWN, UNKNOWN_TYPE, Argument, Call, Callee, Expression, Form, HostType
from cl_lsp.analysis.hosts.c.lowering.scope import Scope, uncast
from cl_lsp.analysis.model import Span

_METHODS = (Kind.CXX_METHOD, Kind.CONVERSION_FUNCTION, Kind.DESTRUCTOR)
_BINDINGS = ("cl", "cv", "boost")
_PASS_THROUGH = frozenset({"move", "forward", "ref", "cref", "as_const", "static_pointer_cast", "dynamic_pointer_cast"})
_EXPECTED = re.compile(r"(?:[!=]=|[(,])\s*(CL_INVALID_\w+)|(CL_INVALID_\w+)\s*[!=]=")


def converted(scope: Scope, node: Node) -> Expression:
    """Returns a value that is stored or passed. A pointer that becomes a `void *` keeps the type that it had."""
    if node.children and (target := scope.types.of(node.cursor.type).target) and target.name in ("void", "char"):
        return _erased(scope, node)
    return scope.expression(scope, node)


def _erased(scope: Scope, node: Node) -> Expression:
    value, inner = scope.expression(scope, node), uncast(node)
    target = _target_type(inner)
    if target is None or scope.types.of(target).name == "void" or isinstance(value, code.Constant):
        return value
    is_text = scope.types.of(target).name == "char" and scope.types.of(node.cursor.type).target is scope.types.of(
        target
    )
    return value if is_text else code.Erasure(value, scope.types.measured_at(target, inner))


def _target_type(pointer: Node) -> Type | None:
    """Returns what a pointer, an array or an iterator leads to, as it is written."""
    type_ = pointer.cursor.type
    canonical = type_.canonical
    if pointer.kind == Kind.UNARY_OPERATOR and pointer.children and pointer.cursor.operator == "&":
        return pointer.children[0].cursor.type
    if canonical.kind in ARRAY_TYPES:
        return (type_ if type_.kind in ARRAY_TYPES else canonical).element
    if canonical.kind == TypeId.POINTER:
        return (type_ if type_.kind == TypeId.POINTER else canonical).pointee
    inner = canonical.template_arguments() if canonical.kind == TypeId.RECORD and "iter" in canonical.spelling else []
    return inner[0].pointee if inner and inner[0].kind == TypeId.POINTER else None


def call(scope: Scope, node: Node) -> Expression:
    target = node.cursor.referenced if node.kind == Kind.CALL_EXPR else None
    if target is None or target.kind not in FUNCTIONS:
        return _unresolved(scope, node)
    callee, children = scope.callee(target), [child for child in node.children if child.kind in EXPRESSIONS]
    if callee.never_returns:
        return code.Sequence([code.Jump("throw")], UNKNOWN)
    if callee.is_constructor:
        given = children
        if len(children) < len(node.children):  # the type is written too, and may hold a `decltype(x)`
            passed = {argument.statement for argument in node.cursor.arguments()}
            given = [child for child in children if child.cursor.statement in passed]
    else:
        is_operator = callee.name.startswith("operator") and callee.name != "operator"
        passed = {argument.statement for argument in node.cursor.arguments()} if is_operator else set()
        given = [child for child in children if child.cursor.statement in passed] if passed else children[1:]
    receiver = None
    if target.kind in _METHODS and not target.is_static_method and children:
        if given and given[0] is children[0]:
            receiver = _object(scope, given.pop(0))
        else:
            receiver = _receiver(scope, uncast(children[0]))
    return _finished(scope, node, callee, target, receiver, given)


def _finished(
    scope: Scope, node: Node, callee: Callee, target: Cursor, receiver: Argument | None, given: list[Node]
) -> Expression:
    type_ = scope.types.of(node.cursor.type)
    is_copy = len(given) == 1 == len(callee.parameters) and callee.parameters[0].name == callee.scope != ""
    if (is_copy and callee.is_constructor) or (callee.is_library and callee.name in _PASS_THROUGH and len(given) == 1):
        return scope.expression(scope, given[0])
    if is_copy and callee.name == "operator=" and receiver:
        return code.Assignment(receiver.value, scope.expression(scope, given[0]))
    if callee.name in ("make_unique", "make_shared") and callee.is_library and type_.arguments:
        made = node.cursor.type.canonical.template_arguments()[0]
        is_object = scope.types.of(made).form is Form.CLASS
        return code.Allocation(
            type_.arguments[0].lineage, construction(scope, made, given, node) if is_object else None
        )
    if callee.name == "emplace_back" and callee.is_library and receiver and receiver.type.arguments:
        element = target.parent.type.template_arguments()[0] if target.parent else None
        if element and receiver.type.arguments[0].form is Form.CLASS:
            made_argument = Argument(construction(scope, element, given, node), receiver.type.arguments[0])
            return _call(scope, node, callee.name, callee, [made_argument], receiver)
    arguments = [_argument(scope, item, callee, position, target) for position, item in enumerate(given)]
    result = _call(scope, node, callee.name, callee, arguments, receiver)
    result.is_virtual = bool(receiver and callee.owner) and node.cursor.is_dynamic_call
    return result


def _call(
    scope: Scope, node: Node, name: str, callee: Callee | None, arguments: list[Argument], receiver: Argument | None
) -> Call:
    type_, span = scope.types.of(node.cursor.type), scope.span(node)
    result = Call(name, callee, arguments, type_, span, receiver)
    if callee and callee.is_constructor:
        result.result = scope.temporary(type_)
        result.type = scope.types.measured(node.cursor.type) if callee.scope.startswith(_BINDINGS) else type_
    if name.endswith("MapBuffer") or callee is None or (type_.form is Form.INTEGER and not callee.parameters):
        result.type = _stored_type(scope, node) or type_
    if name.startswith(("cl", "setArg", "enqueue")):
        result.expected_error = _expected_error(scope, span)
    scope.body.function.calls.append(result)
    return result


def _stored_type(scope: Scope, call_node: Node) -> HostType | None:
    """Returns the type that a result is cast to or stored as: a function from a missing header has none of its own."""
    holder = call_node.parent
    while holder and holder.kind in (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR) and len(holder.children) == 1:
        holder = holder.parent
    if holder and holder.kind == Kind.BINARY_OPERATOR and holder.cursor.operator == "=":
        holder = holder.children[0]
    elif holder is None or (holder.kind != Kind.VAR_DECL and uncast(holder) is not call_node):
        return None
    type_, target = scope.types.of(holder.cursor.type), _target_type(holder)
    return replace(type_, target=scope.types.measured(target)) if target else type_


def _expected_error(scope: Scope, span: Span) -> str:
    """Returns the error that the host tests for in the call's statement or in the next."""
    text = scope.code(span.path)
    end = text.find(";", text.find(";", span.end) + 1) + 1
    if text.find("CL_INVALID_", max(0, span.start - 80), end) < 0:
        return ""
    found = _EXPECTED.search(text, text.rfind("\n", 0, span.start) + 1, end)
    return (found[1] or found[2]) if found else ""


def _argument(scope: Scope, node: Node, callee: Callee | None, position: int, target: Cursor | None = None) -> Argument:
    declared = callee.parameters[position] if callee and position < len(callee.parameters) else None
    if node.kind == Kind.UNEXPOSED_EXPR and not node.children and declared and callee and target:
        default = None if callee.is_library else target.arguments()[position].initializer
        return Argument(converted(scope, tree(default)) if default else UNKNOWN, declared, is_written=False)
    inputs, bare = scope.body.inputs_met, node.bare()
    is_binding = callee is None or (callee.scope.partition("::")[0] in _BINDINGS)
    if declared is None or (is_binding and scope.types.of(bare.cursor.type).form is not Form.INTEGER):
        value = _erased(scope, node)  # nothing declares what it points to
    else:
        value = converted(scope, node)
    if declared and declared.is_reference and declared.form is Form.ARRAY and isinstance(value, code.AddressOf):
        value = value.target.owner if isinstance(value.target, code.Member) else value
    type_ = _passed_type(scope, node, callee) if is_binding else scope.types.of(uncast(node).cursor.type)
    return Argument(value, type_, scope.body.inputs_met > inputs)


def _passed_type(scope: Scope, node: Node, callee: Callee | None) -> HostType:
    """Returns the type of which a binding passes the bytes: the value's own, unless the call converts it."""
    bare = node.bare()
    if bare.kind == Kind.GNU_NULL_EXPR:
        return HostType(Form.NULL)
    own, wanted = bare.cursor.type, node.cursor.type
    if callee and own.canonical.unqualified.identity != wanted.canonical.unqualified.identity:
        head = node.parent.children[0] if node.parent else node
        return UNKNOWN_TYPE if scope.types.conditionals.varies(scope.span(head)) else scope.types.measured(wanted)
    return scope.types.measured_at(own, bare)


def _object(scope: Scope, node: Node) -> Argument:
    inputs, type_ = scope.body.inputs_met, scope.types.of(uncast(node).cursor.type)
    value = scope.expression(scope, node)
    if type_.name.startswith(_BINDINGS):
        type_ = scope.types.measured(uncast(node).cursor.type)
    return Argument(value, type_, scope.body.inputs_met > inputs)


def _receiver(scope: Scope, method: Node) -> Argument:
    base = next((child for child in method.children if child.kind in EXPRESSIONS), None)
    if base is None:
        return Argument(scope.owner(None), UNKNOWN_TYPE)
    inputs, type_ = scope.body.inputs_met, scope.types.of(base.bare().cursor.type)
    return Argument(scope.owner(base), type_.target or type_, scope.body.inputs_met > inputs)


def construction(scope: Scope, type_: Type, given: list[Node], node: Node) -> Expression:
    """Returns an object that is made where clang's tree does not show the constructor, as by `make_unique`."""
    made = scope.types.of(type_)
    if len(given) == 1 and scope.types.of(given[0].cursor.type).name == made.name:
        return scope.expression(scope, given[0])
    declaration = type_.canonical.declaration
    if made.lineage and declaration:
        members = type_.canonical.methods() or declaration.children()
        target = best_fit(scope, [member for member in members if member.kind == Kind.CONSTRUCTOR], given)
        if target is None:
            return code.Opaque([scope.expression(scope, item) for item in given]) if given else code.Aggregate([])
        callee = scope.callee(target)
    else:
        callee = Callee(made.name.rpartition("::")[2], made.name, "", "", frozenset(), (), True, is_constructor=True)
    arguments = [_argument(scope, item, callee, position) for position, item in enumerate(given)]
    result = _call(scope, node, callee.name, callee, arguments, None)
    result.type = scope.types.measured(type_) if made.name.startswith(_BINDINGS) else made
    result.result = scope.temporary(made)
    return result


def best_fit(scope: Scope, overloads: list[Cursor], given: list[Node]) -> Cursor | None:
    """Returns the one overload that takes so many arguments, or the one whose types agree most."""
    types = [scope.types.of(item.cursor.type) for item in given]
    scores: dict[int, list[Cursor]] = {}
    for overload in overloads:
        parameters = overload.arguments()
        if len(parameters) >= len(given) and all(parameter.initializer for parameter in parameters[len(given) :]):
            wanted = (scope.types.of(parameter.type) for parameter in parameters)
            score = sum(map(_agreement, wanted, types))
            scores.setdefault(score, []).append(overload)
    best = scores[max(scores)] if scores else []
    return best[0] if len(best) == 1 else None


def _agreement(wanted: HostType, given: HostType) -> int:
    is_text = (given.target or given).name in ("char", "std::basic_string")
    if is_text:
        return int((wanted.target or wanted).name.startswith(("char", "std::basic_string")))
    return int((wanted.form, wanted.name) == (given.form, given.name))


def _unresolved(scope: Scope, node: Node) -> Expression:
    """Lowers a call through a pointer, or one whose function an error or a template's parameter has left open."""
    parts = [child for child in node.children if child.kind in EXPRESSIONS]
    if not parts or any(child.kind in (Kind.TYPE_REF, Kind.TEMPLATE_REF) for child in node.children):
        is_class = scope.types.of(node.cursor.type).form is Form.CLASS
        return construction(scope, node.cursor.type, parts, node) if is_class else _opaque(scope, parts)
    head, given = uncast(parts[0]), parts[1:]
    target = head.cursor.referenced if head.kind in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR) else None
    if target and target.kind == Kind.OVERLOADED_DECL_REF:
        target = best_fit(scope, [each for each in target.overloads() if each.kind in FUNCTIONS], given) or target
    is_method = head.kind == Kind.MEMBER_REF_EXPR and not (target and target.kind == Kind.FIELD_DECL)
    name = target.name if target else scope.last_name(head)
    callee = scope.callee(target) if target and target.kind in FUNCTIONS else None
    if callee and (callee.is_library or not callee.definition) and len(given) != len(callee.parameters):
        callee = None
    if is_method:
        receiver = _receiver(scope, head)
    elif callee or (target and target.kind in (*FUNCTIONS, Kind.OVERLOADED_DECL_REF)) or not _is_value(head):
        receiver = None
    else:
        path, _, end = scope.span(head)
        if not scope.code(path)[end : end + 80].lstrip(" \t\r\n)").startswith("(") and node.kind != Kind.CALL_EXPR:
            return _opaque(scope, parts)
        receiver, name = _object(scope, parts[0]), "operator()"
    callee = None if callee and callee.is_library else callee
    arguments = [_argument(scope, item, callee, position) for position, item in enumerate(given)]
    if is_method and callee is None and scope.code(scope.span(head).path).endswith(">", 0, scope.span(head).end):
        arguments = [Argument(argument.value, UNKNOWN_TYPE, argument.is_input) for argument in arguments]
    if callee and len(arguments) != len(callee.parameters) and scope.types.has_error(scope.span(node)):
        arguments = _by_type(callee, arguments)
    return _call(scope, node, name, callee, arguments, receiver)


def _is_value(head: Node) -> bool:
    return bool(head.children) or head.cursor.referenced is not None


def _opaque(scope: Scope, parts: list[Node]) -> Expression:
    return code.Opaque([scope.expression(scope, part) for part in parts])


def _by_type(callee: Callee, given: list[Argument]) -> list[Argument]:
    """Where an error has cost the call some arguments, only a type that one parameter alone has tells what is what."""
    names = [parameter.name for parameter in callee.parameters]
    placed = {argument.type.name: argument for argument in given if argument.type.name.startswith("cl")}
    unknown = Argument(UNKNOWN, UNKNOWN_TYPE)
    found = [placed.get(name, unknown) if names.count(name) == 1 else unknown for name in names]
    return [
        *found,
        Argument(code.Opaque([argument.value for argument in given if argument not in found]), UNKNOWN_TYPE),
    ]
