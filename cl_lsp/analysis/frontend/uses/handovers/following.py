"""Follows a kernel's object from the user's call, through the wrappers that it is given to, to its launches."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_sycl_name
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_NAMES
from cl_lsp.analysis.frontend.uses.calls import arguments, innermost, outermost, receiver, sycl_class_of
from cl_lsp.analysis.frontend.uses.scopes import code
from cl_lsp.analysis.model import Span

_MAX_DEPTH = 12
_SUBMITTING = (*LAUNCH_NAMES, "submit", "submit_with_event")
_MEMBER = re.compile(r"\s*(?:\.|->)\s*(?:template\s+)?(\w+)")


class Frame(NamedTuple):
    """A wrapper that is being run for a call."""

    function: Node
    call: Node
    caller: "Frame | None"  # None for the user's function
    depth: int


class Submission(NamedTuple):
    target: Node  # the queue or the handler
    frame: Frame | None  # in which `target` is written
    call: Node
    is_handler: bool


@dataclass
class Trail:
    """All that becomes of an object."""

    unit: TranslationUnit
    submissions: list[Submission] = field(default_factory=list)
    calls: set[Span] = field(default_factory=set)  # those that it is given to
    wrappers: list[tuple[Cursor, int]] = field(default_factory=list)  # each with the index of its parameter
    has_other_use: bool = False  # the host calls it, keeps it, or looks into it

    def follow(self, node: Node, frame: Frame | None = None) -> None:
        node = outermost(node)
        holder = node.parent
        if holder is None or holder.kind == Kind.CXX_UNARY_EXPR:
            return
        if holder.kind == Kind.VAR_DECL and not holder.cursor.has_global_storage:
            self._follow_variable(holder, frame)
        elif frame and _builds_object(holder):
            self.follow(holder, frame)
        elif holder.kind == Kind.CALL_EXPR and node in arguments(holder):
            self._follow_call(holder, arguments(holder).index(node), frame)
        else:
            self.has_other_use = True

    def _follow_variable(self, variable: Node, frame: Frame | None) -> None:
        around = list(variable.ancestors())
        carriers: list[Node] = []
        for use in around[-1].walk():
            target = use.cursor.referenced if use.kind == Kind.DECL_REF_EXPR else None
            if not target or target.declared != variable.cursor.declared or _is_capture_or_type(use):
                continue
            lambdas = [node for node in use.ancestors() if node.kind == Kind.LAMBDA_EXPR and node not in around]
            kernels = [node for node in lambdas if not self._is_command_group(node)]
            carriers.append(kernels[-1] if kernels else use)
        for carrier in dict.fromkeys(carriers):
            self.follow(carrier, frame)

    def _follow_call(self, call: Node, index: int, frame: Frame | None) -> None:
        self.calls.add(self.unit.extent(call.cursor))
        callee = call.cursor.referenced
        if target := submission_target(self.unit, call):
            is_handler = sycl_class_of(innermost(target).cursor.type) != "queue"
            if frame and is_handler and (group := _command_group_of(target)):
                self.follow(group, frame)
            else:
                self.submissions.append(Submission(target, frame, call, is_handler))
            return
        definition = callee.definition if callee and not callee.location.in_system_header else None
        depth = frame.depth + 1 if frame else 1
        function = tree(definition) if definition and depth < _MAX_DEPTH else None
        parameters = [child for child in function.children if child.kind == Kind.PARM_DECL] if function else []
        index -= len(arguments(call)) - len(parameters)  # an operator's object counts as an argument
        if function is None or not 0 <= index < len(parameters):
            self.has_other_use = True
            return
        self.wrappers.append((function.cursor, index))
        self._follow_variable(parameters[index], Frame(function, call, frame, depth))

    def _is_command_group(self, node: Node) -> bool:
        if any(
            child.kind == Kind.PARM_DECL and sycl_class_of(child.cursor.type) == "handler" for child in node.children
        ):
            return True
        call = outermost(node).parent
        return call is not None and call.kind == Kind.CALL_EXPR and called_name(self.unit, call) == "submit"


def submission_target(unit: TranslationUnit, call: Node) -> Node | None:
    """Returns the queue or the handler, if the call is one of SYCL's launches or submissions."""
    if called_name(unit, call) not in _SUBMITTING:
        return None
    callee, candidate = call.cursor.referenced, receiver(call) or next(iter(arguments(call)), None)
    if candidate is None or (callee and callee.kind != Kind.OVERLOADED_DECL_REF and not _is_sycls(callee)):
        return None
    if sycl_class_of(innermost(candidate).cursor.type) in ("queue", "handler"):
        return candidate
    return candidate if not callee and _command_group_of(candidate) else None  # `auto &handler`


def called_name(unit: TranslationUnit, call: Node) -> str:
    """In a generic lambda a call is not resolved, and has a name only in the text."""
    if call.cursor.name or not (owner := receiver(call)):
        return call.cursor.name
    path, _, end = unit.extent(owner.cursor)
    member = _MEMBER.match(code(unit, path), end)
    return member[1] if member else ""


def returns_event(submission: Submission) -> bool:
    """Whether the user's call gives the kernel's own event."""
    call, frame = submission.call, submission.frame
    while frame:
        if not _is_returned(call):
            return False
        call, frame = frame.call, frame.caller
    type_ = call.cursor.type
    return not submission.is_handler and (sycl_class_of(type_) == "event" or type_.kind == TypeId.DEPENDENT)


def _is_returned(call: Node) -> bool:
    holder = outermost(call).parent
    if holder is None or any(outer.kind == Kind.LAMBDA_EXPR for outer in holder.ancestors()):
        return False
    if holder.kind != Kind.VAR_DECL:
        return holder.kind == Kind.RETURN_STMT
    *_, function = holder.ancestors()
    names = [
        node for node in function.walk() if node.kind == Kind.DECL_REF_EXPR and node.cursor.name == holder.cursor.name
    ]
    users = [outermost(name).parent for name in names]
    returns = [
        node for node in function.walk() if node.kind == Kind.RETURN_STMT and node.parent is function.children[-1]
    ]
    return bool(returns) and users == returns


def _is_sycls(callee: Cursor) -> bool:
    return is_sycl_name(callee.qualified_name)


def _builds_object(node: Node) -> bool:
    """Whether it makes an object of the project's that holds its operands."""
    callee = node.cursor.referenced if node.kind == Kind.CALL_EXPR else None
    is_construction = callee is not None and callee.kind == Kind.CONSTRUCTOR and not callee.location.in_system_header
    return is_construction or node.kind == Kind.INIT_LIST_EXPR


def _is_capture_or_type(use: Node) -> bool:
    """libclang also lists a name that a lambda copies, and one in a `decltype`."""
    holder = outermost(use).parent
    if holder is None or holder.kind in (Kind.TYPE_ALIAS_DECL, Kind.TYPEDEF_DECL, Kind.STATIC_ASSERT):
        return True
    return holder.kind == Kind.LAMBDA_EXPR


def _command_group_of(handler: Node) -> Node | None:
    """Returns the lambda whose parameter the expression names."""
    parameter = innermost(handler).cursor.referenced
    lambdas = (node for node in handler.ancestors() if node.kind == Kind.LAMBDA_EXPR) if parameter else ()
    for node in lambdas:
        if parameter and any(
            child.cursor.declared == parameter.declared for child in node.children if child.kind == Kind.PARM_DECL
        ):
            return node
    return None
