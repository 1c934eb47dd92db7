"""Calls in a C or C++ host: to the OpenCL API, to string functions, to its own functions, and to unknown ones."""

import re

from cl_lsp.analysis.frontend.clang.cursor import Cursor
from cl_lsp.analysis.frontend.clang.kinds import EXPRESSIONS, FUNCTIONS, Kind, TypeId
from cl_lsp.analysis.frontend.clang.tree import Node
from cl_lsp.analysis.frontend.host.c import bindings, containers, opencl_api, strings
from cl_lsp.analysis.frontend.host.c.walk import Call, Frame, Operand, Walk, class_name, owner, uncast
from cl_lsp.analysis.frontend.host.flow import MAX_CALL_DEPTH
from cl_lsp.analysis.frontend.host.values import (
    EMPTY,
    Address,
    Handle,
    KernelHandle,
    Members,
    ProgramHandle,
    Slot,
    Value,
    kernels_in,
    names_kernel_file,
    parts_of,
)
from cl_lsp.analysis.model.host import Text
from cl_lsp.analysis.text.masking import IDENTIFIER

_ELEMENT_ACCESS = ("operator[]", "operator->", "operator*", "at")
_NEVER_RETURN = frozenset({"exit", "abort", "_exit", "_Exit", "quick_exit", "terminate", "__assert_fail", "longjmp"})
_PASS_THROUGH = frozenset({"move", "forward", "ref", "cref", "as_const"})
_HARMLESS = ("free", "clRelease", "clRetain")
_QUERY = re.compile(r"clGet(?:Kernel|Program)\w*Info")
_WRAPPED = {3: "clCreateKernel", 4: "clSetKernelArg", 6: "clBuildProgram", 9: "clEnqueueNDRangeKernel"}  # by arity
_MAKES_OR_TAKES = re.compile(r"_cl_kernel|_cl_program|cl::Kernel|cl::Program")
_NAME = re.compile(r"\w+|.*\bkernel\s+void\b.*", re.DOTALL)  # of a kernel, or its whole source
_RELEASES = re.compile(r"^(?:\w*_)?(?:clean_?up|release|destroy)", re.IGNORECASE)
_PRINTS = re.compile(r"printf$|[a-z]Log$")
_SHORT_FUNCTION = 400  # characters
_METHODS = (Kind.CXX_METHOD, Kind.CONVERSION_FUNCTION)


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
        target and target.kind == Kind.FUNCTION_DECL and _MAKES_OR_TAKES.search(target.type.canonical.spelling)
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
        return _follow(walk, call, body)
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
    return None if call.name.startswith(_HARMLESS) else _not_followed(walk, call)


def _body_elsewhere(walk: Walk, call: Call) -> Cursor | None:
    """Another file is only worth its parse for a call that may make or use a kernel or a program."""
    if call.callee is None or not walk.units.companions or _handler(call):
        return None
    operands = (*call.arguments, *([call.receiver] if call.receiver else []))
    is_wanted = (
        (walk.syntax is not walk.units.main and walk.units.main.definition(call.callee))
        or _MAKES_OR_TAKES.search(call.callee.type.canonical.spelling)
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
    this = (call.node,) if constructs else (call.receiver and call.receiver.place) or ("this",)
    if call.name == "operator()" and call.receiver and "(lambda" in call.receiver.node.cursor.type.canonical.spelling:
        this = walk.frames[-1].this
    if constructs:
        walk.flow.local_objects.add(call.node)
        walk.flow.write(this, Members({}))
    with walk.flow.inside(walk.span(call.node)):
        result = walk.run(walk, Frame(body, this, call.arguments))
    return walk.flow.held(this) if constructs else result


def _not_followed(walk: Walk, call: Call) -> Value:
    callee = call.callee
    is_library = callee is not None and callee.location.in_system_header
    source = strings.source_among(walk, call, is_library=is_library)
    made = None if is_library else opencl_api.made_by_helper(walk, call, source)
    output = opencl_api.kernel_output(call) if kernels_in(made) else None
    parameters = callee.arguments() if callee else []
    for position, argument in enumerate(call.arguments):
        declared = parameters[position].type.canonical if position < len(parameters) else None
        walk.flow.lose(None if _RELEASES.search(call.name) else argument.value)
        if (declared is None and _PRINTS.search(call.name)) or (output and argument.value == Address(output)):
            continue
        if isinstance(argument.value, Address) and not (declared and declared.pointee.is_const):
            strings.expose(walk, argument, argument.value.place, source)
        elif argument.place and callee is None:  # it may be taken by reference
            walk.flow.blur(argument.place)
        elif argument.place and declared and declared.kind == TypeId.LVALUEREFERENCE and not declared.pointee.is_const:
            strings.expose(walk, argument, argument.place, source)
    if call.receiver and call.receiver.place and not _is_const_method(callee):
        strings.expose(walk, call.receiver, call.receiver.place, source)
    if not is_library:
        for root in [root for root in walk.flow.state.values if isinstance(root, Slot) and root not in walk.constants]:
            walk.flow.blur((root,))
    if output:
        walk.flow.write(output, made)
        return None
    if callee and callee.kind == Kind.CONSTRUCTOR and not call.arguments:
        return EMPTY
    return made or (source if strings.can_hold_text(call.node.cursor.type) else None)


def _is_const_method(callee: Cursor | None) -> bool:
    return callee is not None and ") const" in callee.type.spelling
