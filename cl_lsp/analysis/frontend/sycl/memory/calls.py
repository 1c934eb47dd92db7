"""Calls: into the project's functions, into kernels and command groups, and past those that cannot be followed."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, FUNCTIONS, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_closure, is_sycl_name
from cl_lsp.analysis.frontend.sycl.memory.expressions import THIS, owner_of
from cl_lsp.analysis.frontend.sycl.memory.library import Given, escape, is_container, standard_call, submit, sycl_call
from cl_lsp.analysis.frontend.sycl.memory.scopes import end_of_storage
from cl_lsp.analysis.frontend.sycl.memory.values import (
    Address,
    Event,
    Object,
    Pointer,
    Value,
    join,
    join_values,
    pointers_in,
)
from cl_lsp.analysis.frontend.sycl.memory.walk import Command, Frame, Walk
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_NAMES
from cl_lsp.analysis.frontend.uses.calls import arguments, operands, passed_on
from cl_lsp.analysis.frontend.uses.handovers.libraries import library_of

_MAX_DEPTH = 24
MAX_VISITED = 300_000  # expressions for one function of the file; after that, its calls are not followed
_MAY_WAIT_AT_ITS_END = re.compile(r"buffer|image|_ptr<|thread|future|optional<|dpct::|syclcompat::")


def call(walk: Walk, node: Node) -> Value:
    callee = node.cursor.referenced
    if callee is None or callee.kind not in FUNCTIONS:
        escape(walk, [Given(part, walk.evaluate(part)) for part in operands(node)], runs_anything=True)
        return None
    definition = callee.definition if not callee.location.in_system_header else None
    has_body = definition is not None and _has_body(walk, definition)
    is_storage = is_container(node.cursor.type) and (callee.kind == Kind.CONSTRUCTOR or callee.name == "operator=")
    if not has_body and not is_storage and (inner := passed_on(node)):
        return walk.value_of(inner) if callee.kind == Kind.CONSTRUCTOR else walk.evaluate(inner)
    this, given = _operands(walk, node, callee)
    if not has_body and not is_storage and callee.name == "operator=" and this and len(given) == 1:
        walk.store(this, walk.load(given[0].result, given[0].node), operands(node)[0])
        return this
    if callee.location.in_system_header or callee.name.startswith("__builtin_"):
        return _system_call(walk, node, callee, this, given)
    if library_of(node):
        _launch(walk, node, given)
    elif definition and has_body and _is_worth_entering(walk, definition, this, given):
        if callee.kind == Kind.CONSTRUCTOR:
            this = walk.as_object(None)
        result = enter(walk, definition, this, given, node)
        return walk.peek(this) if callee.kind == Kind.CONSTRUCTOR else result
    elif callee.kind == Kind.CONSTRUCTOR and callee.is_defaulted:
        return None
    escape(walk, [*given, Given(node, this)], runs_anything=True)
    return None


def enter(walk: Walk, function: Cursor, this: Object | None, given: Sequence[Given], at: Node | None) -> Value:
    """Runs a function's body, and returns what all its returns agree on."""
    body, owner = walk.tree_of(function), function.parent
    is_lambda = owner is not None and is_closure(owner)
    this = this or walk.as_object(None)
    frame = Frame(walk.number(), function, at, None if is_lambda else this, this.place if is_lambda else None)
    for parameter, (argument, result) in zip(function.arguments(), given, strict=False):
        is_reference = parameter.type.canonical.kind in REFERENCE_TYPES
        value = walk.as_object(result) if is_reference else walk.load(result, argument)
        walk.assign(Object(((frame.number, parameter.declared),)), value, parameter.name)
    walk.frames.append(frame)
    if function.kind == Kind.CONSTRUCTOR:
        _initialise_members(walk, body, this)
    for part in body.children[-1:]:
        walk.steps.execute(walk, part)
    walk.frames.pop()
    walk.state = reduce(join, (left.state for left in frame.exits), walk.state)
    return reduce(join_values, (left.value for left in frame.exits)) if frame.exits else None


def destroy(walk: Walk, variable: Cursor, declaration: Node) -> None:
    """Ends a local variable's life. A buffer's end waits, and so may that of a class of the project's."""
    type_ = variable.type.canonical
    record = type_.declaration if type_.kind == TypeId.RECORD else None
    if walk.state is None or variable.has_global_storage or variable.declared in walk.frame.returned:
        return
    this = Object(((walk.frame.number, variable.declared),))
    end_of_storage(walk, variable, this, declaration)
    if record is None or is_closure(record):
        return
    if record.location.in_system_header:
        if _MAY_WAIT_AT_ITS_END.search(type_.spelling):
            walk.state.wait()
    elif walk.state.pending or pointers_in(walk.peek(this)):
        destructors = [method.definition for method in type_.methods() if method.kind == Kind.DESTRUCTOR]
        for destructor in filter(None, destructors):
            if _has_body(walk, destructor) and _is_worth_entering(walk, destructor, this, ()):
                enter(walk, destructor, this, (), declaration)
        if not type_.is_plain_data:
            walk.live.wait()


def _operands(walk: Walk, node: Node, callee: Cursor) -> tuple[Object | None, list[Given]]:
    """Evaluates a call's object and its arguments."""
    member = node.children[0].bare() if node.children and callee.kind != Kind.CONSTRUCTOR else None
    written = arguments(node)
    is_method = member is not None and member.kind == Kind.MEMBER_REF_EXPR and node.children[0] not in written
    this = owner_of(walk, member) if member and is_method else None
    given = [Given(part or node, walk.evaluate(part) if part else None) for part in written]
    if callee.kind == Kind.CXX_METHOD and not is_method and callee.name.startswith("operator") and given:
        this = walk.as_object(given.pop(0).result)
    return this, given


def _system_call(walk: Walk, node: Node, callee: Cursor, this: Object | None, given: list[Given]) -> Value:
    if not is_sycl_name(callee.qualified_name):
        return standard_call(walk, node, callee, this, given)
    if callee.name in LAUNCH_NAMES and not walk.kernel:
        return _launch(walk, node, given)
    if callee.name in ("submit", "submit_with_event"):
        if not any(_call_object(walk, node, group) for group in given):
            escape(walk, given, runs_anything=True)
        return Event(walk.number())
    return sycl_call(walk, node, callee, this, given)


def _launch(walk: Walk, node: Node, given: list[Given]) -> Value:
    """Runs the kernel on a copy of the state, to learn which memory it uses."""
    loaded = [Given(part, _as_kernel_sees(walk.load(result, part))) for part, result in given]
    if walk.state is None or walk.kernel:
        return None
    host, walk.state = walk.state, walk.state.copy()
    walk.kernel = kernel = Command(walk.unit.name_span(node.cursor), len(walk.frames), {})
    for part, value in loaded:
        if not _call_object(walk, node, Given(part, value)):
            for pointer in pointers_in(value):  # a reduction's variable
                walk.use_in_kernel(pointer, part, writes=True)
    walk.kernel, walk.state = None, host
    return submit(walk, node, kernel.uses.items())


def _as_kernel_sees(value: Value) -> Value:
    """Turns the addresses of the host's variables into pointers to ordinary memory."""
    if not isinstance(value, dict):
        return value
    return {
        key: Pointer(part.on_stack)
        if isinstance(part, Address) and part.on_stack and key != THIS
        else _as_kernel_sees(part)
        for key, part in value.items()
    }


def _call_object(walk: Walk, node: Node, given: Given) -> bool:
    """Calls a lambda or a functor with unknown arguments. False if it is neither, or cannot be followed."""
    type_ = given.node.cursor.type.canonical
    found = walk.objects.of(type_) if type_.kind == TypeId.RECORD and given.node is not node else None
    operator = found.call_operator if found else None
    if operator is None or not _has_body(walk, operator) or len(walk.frames) > 2 * _MAX_DEPTH:
        return False
    enter(walk, operator, walk.as_object(given.result), (), node)
    return True


def _initialise_members(walk: Walk, constructor: Node, this: Object) -> None:
    for name, value in pairwise(constructor.children):
        if value.kind not in EXPRESSIONS or not this.place:
            continue
        if name.kind == Kind.MEMBER_REF and (field := name.cursor.referenced):
            walk.assign(Object((*this.place, field.declared)), walk.bound(field.type, value), field.name)
        elif isinstance(base := walk.value_of(value), dict):
            for key, part in base.items():
                walk.assign(Object((*this.place, key)), part)


def _has_body(walk: Walk, function: Cursor) -> bool:
    """False for what the compiler has written."""
    if function.is_defaulted:
        return False
    last = walk.tree_of(function).children[-1:]
    return bool(last) and last[0].kind in (Kind.COMPOUND_STMT, Kind.CXX_TRY_STMT)


def _is_worth_entering(walk: Walk, function: Cursor, this: Object | None, given: Sequence[Given]) -> bool:
    if walk.visited > MAX_VISITED or function.is_virtual:
        return False
    if any(frame.function.declared == function.declared for frame in walk.frames):
        return False
    if len(walk.frames) > _MAX_DEPTH:
        walk.is_too_deep |= not walk.kernel and walk.live.knows_usm()
        return False
    results = (this, *(argument.result for argument in given))
    if any(pointers_in(walk.peek(result)) or (isinstance(result, Object) and result.within) for result in results):
        return True
    is_own = walk.unit.place(function.location)[0] == walk.path
    gives_pointer = function.result_type.canonical.kind == TypeId.POINTER
    return not walk.kernel and (is_own or gives_pointer or bool(walk.live.pending) or function.kind == Kind.CONSTRUCTOR)
