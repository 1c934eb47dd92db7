"""Writes an expression for a launch's queue that holds in the user's function, wherever the launch itself is."""

import re
from ctypes import c_int

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_instance, scopes_of
from cl_lsp.analysis.frontend.uses.access import is_write
from cl_lsp.analysis.frontend.uses.calls import (
    arguments,
    class_of,
    innermost,
    operands,
    outermost,
    receiver,
    sycl_class_of,
)
from cl_lsp.analysis.frontend.uses.handovers.following import Frame
from cl_lsp.analysis.frontend.uses.scopes import code, is_written_in_place
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import QUEUE_MARK, ObstacleError

_MAX_DEPTH = 6
_RESTRICTED = (2, 3)  # protected and private
_POSTFIX = re.compile(r"[\w:\0]+(?:(?:\.|->)\w+|\(\)|\{\}|\[\w+\])*|\([^()]*\)")
_STANDARD_GETTERS = frozenset({"operator[]", "operator*", "operator->", "at", "get", "value", "front", "back"})
_UNNAMED = "the function that launches it takes a queue that cannot be named here"

_access = function("getCXXAccessSpecifier", c_int, Cursor)


class QueueNamer:
    def __init__(self, unit: TranslationUnit, used_at: Span) -> None:
        self._unit, self._used_at = unit, used_at
        self.once: Span | None = None  # what QUEUE_MARK stands for

    def value(self, node: Node, frame: Frame | None) -> str:
        """Returns the object itself, also where the expression is a pointer to it."""
        text = self._name(node, frame)
        return _pointee(text) if _is_pointer(node) else text

    def member(self, node: Node, frame: Frame | None, name: str) -> str:
        text = self._name(node, frame)
        return _through(text, name) if _is_pointer(node) else f"{_operand(text)}.{name}"

    def _name(self, node: Node, frame: Frame | None) -> str:
        node = innermost(node)
        if frame is None and node.cursor.name != "operator->" and (written := self._as_written(node)):
            return written
        target, inner = node.cursor.referenced, operands(node)
        if node.kind == Kind.CXX_THIS_EXPR and frame:
            return self._this(frame)
        if node.kind == Kind.DECL_REF_EXPR and target:
            return self._variable(target, frame) if frame else target.name
        if node.kind == Kind.UNARY_OPERATOR and node.cursor.operator in ("*", "&"):
            return node.cursor.operator + _operand(self._name(inner[0], frame))
        if node.kind == Kind.INTEGER_LITERAL:
            return str(node.cursor.evaluate())
        if node.kind == Kind.ARRAY_SUBSCRIPT_EXPR:
            return f"{_operand(self._name(inner[0], frame))}[{self._name(inner[1], frame)}]"
        if node.kind == Kind.MEMBER_REF_EXPR and target:
            return self._selected(inner[0] if inner else None, target, frame)
        if node.kind == Kind.CALL_EXPR and target and _gives_the_same(node, 0):
            return self._call(node, target, frame)
        raise ObstacleError(_UNNAMED)

    def _as_written(self, node: Node) -> str:
        span = self._unit.extent(node.cursor)
        text = code(self._unit, span.path)[span.start : span.end]
        is_repeatable = _gives_the_same(node, 0)
        if not is_written_in_place(self._unit, node.cursor.extent.start) or (self.once and not is_repeatable):
            return ""
        if is_repeatable:
            return self._unit.text(span.path)[span.start : span.end] if "\n" not in text else " ".join(text.split())
        self.once = span
        return QUEUE_MARK

    def _call(self, call: Node, callee: Cursor, frame: Frame | None) -> str:
        given = [self._name(argument, frame) for argument in arguments(call) if argument]
        if callee.kind == Kind.CONSTRUCTOR and (record := callee.parent):
            names = [child.cursor.referenced for child in call.children if child.kind == Kind.TYPE_REF]
            return f"{self._global((names and names[-1]) or record)}{{}}"
        if callee.name == "operator[]":
            return f"{_operand(given[0])}[{given[1]}]"
        if callee.name in ("operator*", "operator->"):
            return f"{'&' * (callee.name == 'operator->')}*{_operand(given[0])}"
        is_method = call.children[0].bare().kind == Kind.MEMBER_REF_EXPR
        name = self._selected(receiver(call), callee, frame) if is_method else self._global(callee)
        return f"{name}({', '.join(given)})"

    def _selected(self, owner: Node | None, member: Cursor, frame: Frame | None) -> str:
        name = member.name
        if frame and not self._may_name(member, frame):
            name = f"{_getter_of(member)}()"
        if owner and innermost(owner).kind != Kind.CXX_THIS_EXPR:
            return self.member(owner, frame, name)
        return _through(self._this(frame) if frame else "this", name)

    def _this(self, frame: Frame) -> str:
        is_operator = frame.function.cursor.name.startswith("operator")
        owner = arguments(frame.call)[0] if is_operator else receiver(frame.call)
        if owner is None:
            return self._this(frame.caller) if frame.caller else "this"
        text = self._name(owner, frame.caller)
        return text if _is_pointer(owner) else f"&{_operand(text)}"

    def _variable(self, variable: Cursor, frame: Frame) -> str:
        if variable.has_global_storage:
            return self._global(variable)
        nodes = [node for node in frame.function.walk() if node.cursor.name == variable.name]
        declared = [node for node in nodes if node.kind == variable.kind and node.cursor.declared == variable.declared]
        if not declared or any(_is_assigned(node) for node in nodes if node.kind == Kind.DECL_REF_EXPR):
            raise ObstacleError(_UNNAMED)
        parameters = [child for child in frame.function.children if child.kind == Kind.PARM_DECL]
        given = arguments(frame.call)[-len(parameters) :]
        if declared[0] in parameters and (argument := given[parameters.index(declared[0])]):
            return self._name(argument, frame.caller)
        values = operands(declared[0])
        if not values:
            raise ObstacleError(_UNNAMED)
        return self._name(values[-1], frame)

    def _global(self, declaration: Cursor) -> str:
        path, start = self._unit.place(declaration.first_declaration.location)
        is_later = path == self._used_at.path and start > self._used_at.start
        is_local = any(scope.kind not in (Kind.STRUCT_DECL, Kind.CLASS_DECL) for scope in scopes_of(declaration))
        if is_later or is_local or is_instance(declaration) or _access(declaration) in _RESTRICTED:
            raise ObstacleError(_UNNAMED)
        return "::" + "::".join(part for part in declaration.qualified_name.split("::") if part.isidentifier())

    def _may_name(self, member: Cursor, frame: Frame) -> bool:
        while frame.caller:
            frame = frame.caller
        owner = member.parent
        is_own = owner is not None and any(scope.declared == owner.declared for scope in scopes_of(frame.call.cursor))
        return is_own or _access(member) not in _RESTRICTED


def _gives_the_same(expression: Node, depth: int) -> bool:
    """Whether it has no effect, and makes no new queue."""
    for node in expression.walk():
        if is_write(node) or node.kind in (Kind.CXX_NEW_EXPR, Kind.LAMBDA_EXPR):
            return False
        if node.kind == Kind.CALL_EXPR and innermost(node) is node and not _is_getter(node.cursor.referenced, depth):
            return False
    return True


def _is_getter(callee: Cursor | None, depth: int) -> bool:
    if callee is None or depth > _MAX_DEPTH:
        return False
    if callee.kind == Kind.CONSTRUCTOR:
        return not callee.arguments() and (record := callee.parent) is not None and _refers_to_a_queue(record)
    if callee.location.in_system_header:
        return callee.name in _STANDARD_GETTERS or bool(re.fullmatch(r"get_\w*queue", callee.name))
    value = _returned(callee)
    return value is not None and _gives_the_same(value, depth + 1)


def _returned(callee: Cursor) -> Node | None:
    """Returns the value of a function that does no more than declare static variables and return."""
    definition = callee.definition
    body = tree(definition).children[-1:] if definition else []
    if not body or not body[0].children:
        return None
    *before, last = body[0].children
    declared = [part for statement in before for part in statement.children or [statement]]
    if not all(part.kind == Kind.VAR_DECL and part.cursor.has_global_storage for part in declared):
        return None
    return last.children[0] if last.kind == Kind.RETURN_STMT and last.children else None


def _getter_of(member: Cursor) -> str:
    owner = member.parent
    for method in owner.type.canonical.methods() if owner else ():
        value = _returned(method) if _access(method) not in _RESTRICTED and not method.arguments() else None
        target = innermost(value).cursor.referenced if value else None
        if target and target.declared == member.declared:
            return method.name
    raise ObstacleError(_UNNAMED)


def _refers_to_a_queue(record: Cursor) -> bool:
    """Whether it is a view of a queue that is kept elsewhere."""
    type_ = record.type.canonical
    fields = [field.type.canonical for field in type_.fields()]
    bases = [base for specifier in type_.bases() if (base := class_of(specifier.type))]
    refers = any(field.kind in REFERENCE_TYPES and sycl_class_of(field) == "queue" for field in fields)
    return refers or any(map(_refers_to_a_queue, bases))


def _is_assigned(name: Node) -> bool:
    node = outermost(name)
    holder = node.parent
    return holder is not None and holder.children[0] is node and (is_write(holder) or holder.cursor.name == "operator=")


def _is_pointer(node: Node) -> bool:
    return innermost(node).cursor.type.canonical.kind == TypeId.POINTER


def _pointee(pointer: str) -> str:
    return pointer[1:] if pointer.startswith("&") else f"*{_operand(pointer)}"


def _through(pointer: str, member: str) -> str:
    return f"{_operand(pointer[1:])}.{member}" if pointer.startswith("&") else f"{_operand(pointer)}->{member}"


def _operand(text: str) -> str:
    return text if _POSTFIX.fullmatch(text) else f"({text})"
