"""Calls in a C or C++ host: to the OpenCL API, to string functions, to its own functions, and to unknown ones."""

import re

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.hosts.c import bindings, containers, opencl_api, strings
from cl_lsp.analysis.hosts.c.call_parts import MAKES_OR_TAKES
from cl_lsp.analysis.hosts.c.unfollowed import kernel_output, made_by_helper, not_followed
from cl_lsp.analysis.hosts.c.walk import Call, Frame, Walk, class_name
from cl_lsp.analysis.hosts.flow import MAX_CALL_DEPTH
from cl_lsp.analysis.hosts.slots import THIS
from cl_lsp.analysis.hosts.values import (
    Address,
    KernelHandle,
    Members,
    ProgramHandle,
    Value,
    kernels_in,
    names_kernel_file,
    parts_of,
)
from cl_lsp.analysis.model.host import Text

_NEVER_RETURN = frozenset({"exit", "abort", "_exit", "_Exit", "quick_exit", "terminate", "__assert_fail", "longjmp"})
_PASS_THROUGH = frozenset({"move", "forward", "ref", "cref", "as_const"})
_HARMLESS = ("free", "clRelease", "clRetain")
_QUERY = re.compile(r"clGet(?:Kernel|Program)\w*Info")
_WRAPPED = {3: "clCreateKernel", 4: "clSetKernelArg", 6: "clBuildProgram", 9: "clEnqueueNDRangeKernel"}  # by arity
_NAME = re.compile(r"\w+|.*\bkernel\s+void\b.*", re.DOTALL)  # of a kernel, or its whole source
_SHORT_FUNCTION = 400  # characters


def call_value(walk: Walk, call: Call) -> Value:
    body = walk.syntax.body_of(call.callee) or _body_elsewhere(walk, call)
    if call.name == "operator=" and call.receiver and call.receiver.place and len(call.arguments) == 1:
        walk.flow.write(call.receiver.place, call.value(0))
        return call.value(0)
    if _is_copy(call) or (call.name in _PASS_THROUGH and len(call.arguments) == 1 and not body):
        return call.value(0)
    if body and call.name == "operator()":
        walk.lambdas_called.add(walk.units.of(body).unit.extent(body))
    if body and _is_worth_following(walk, call, body) and _can_enter(walk, body):
        result = _follow(walk, call, body)
        if result is None and walk.units.of(body) is not walk.syntax and not kernel_output(call):
            return made_by_helper(walk, call, strings.source_among(walk, call, is_library=False))
        return result
    if body and walk.units.of(body).matters(body):  # it is recursive, or too deep
        walk.recorder.set_unseen_arguments()
    if not body and (wrapped := _wrapped_function(walk, call)):
        call = call._replace(name=wrapped)
    if not body and (known := _handler(call)):
        return known(walk, call)
    if call.name in _NEVER_RETURN:
        walk.flow.leave([])
    if _QUERY.match(call.name):
        for answer in (given.value for given in call.arguments[-2:] if isinstance(given.value, Address)):
            walk.flow.expose(answer.place[:-1] if len(answer.place) > 1 and answer.place[-1] == 0 else answer.place)
        return None
    return None if call.name.startswith(_HARMLESS) else not_followed(walk, call)


def _body_elsewhere(walk: Walk, call: Call) -> Cursor | None:
    """Another file is only worth its parse for a call that may make or use a kernel or a program."""
    if call.callee is None or not walk.units.companions or _handler(call):
        return None
    operands = (*call.arguments, *([call.receiver] if call.receiver else []))
    is_wanted = (
        (walk.syntax is not walk.units.main and walk.units.main.definition(call.callee))
        or MAKES_OR_TAKES.search(call.callee.type.canonical.spelling)
        or any(_leads_to_kernels(walk, given.value) for given in operands)
    )
    return walk.units.definition(call.callee) if is_wanted else None


def _leads_to_kernels(walk: Walk, value: Value) -> bool:
    parts = parts_of(walk.flow.held(value.place) if isinstance(value, Address) else value)
    return any(
        isinstance(part, KernelHandle | ProgramHandle)
        or (
            isinstance(part, Text)
            and (part.files or part.choices or names_kernel_file(part) or _NAME.fullmatch(part.value))
        )
        for part in parts
    )


def _handler(call: Call) -> strings.Handler | None:
    return (
        opencl_api.CALLS.get(call.name) or containers.handler(call) or bindings.handler(call) or strings.handler(call)
    )


def _wrapped_function(walk: Walk, call: Call) -> str | None:
    """Profilers and loaders stand in for the API: through a macro of the same name, or under a longer name."""
    if (name := _WRAPPED.get(len(call.arguments))) is None:
        return None
    path, start, _ = walk.span(call.node)
    return (
        name if call.name.endswith(name) or re.compile(rf"{name}\s*\(").match(walk.syntax.code(path), start) else None
    )


def _is_worth_following(walk: Walk, call: Call, body: Cursor) -> bool:
    """Besides those that use the API: functions that are handed a kernel, and short ones that work out a size."""
    syntax = walk.units.of(body)
    if call.name == "operator()" or syntax.matters(body) or "_cl_kernel" in body.result_type.canonical.spelling:
        return True
    values = [given.value for given in (*call.arguments, *([call.receiver] if call.receiver else []))]
    if values and all(type(value) is int for value in values):
        _, start, end = syntax.unit.extent(body)
        return end - start < _SHORT_FUNCTION
    held = [walk.flow.held(value.place) if isinstance(value, Address) else value for value in values]
    return any(map(kernels_in, held))


def _is_copy(call: Call) -> bool:
    if call.callee is None or call.callee.kind != Kind.CONSTRUCTOR or len(call.arguments) != 1:
        return False
    return class_name(call.arguments[0].node.bare().cursor) == call.name


def _can_enter(walk: Walk, body: Cursor) -> bool:
    return len(walk.frames) < MAX_CALL_DEPTH and all(frame.function.declared != body.declared for frame in walk.frames)


def _follow(walk: Walk, call: Call, body: Cursor) -> Value:
    constructs = body.kind == Kind.CONSTRUCTOR
    this = (call.node,) if constructs else (call.receiver and call.receiver.place) or (THIS,)
    if call.name == "operator()" and call.receiver and "(lambda" in call.receiver.node.cursor.type.canonical.spelling:
        this = walk.frames[-1].this
    if constructs:
        walk.flow.local_objects.add(call.node)
        walk.flow.write(this, Members({}))
    elif call.callee and walk.units.of(call.callee).may_be_overridden(call.callee):
        walk.flow.open_up(this[0])
    with walk.flow.inside(walk.span(call.node)):
        result = walk.run(walk, Frame(body, this, call.arguments))
    return walk.flow.held(this) if constructs else result
