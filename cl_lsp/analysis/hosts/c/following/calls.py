"""Calls in a C or C++ host: to an API that has a table, to the program's own functions, and to unknown ones."""

from functools import partial

from cl_lsp.analysis.hosts.c import apis
from cl_lsp.analysis.hosts.c.apis.strings import text_of
from cl_lsp.analysis.hosts.c.code import KERNEL_TYPES, Callee, Form, Function, FunctionPointer, Variable
from cl_lsp.analysis.hosts.c.following.repeats import unless_futile
from cl_lsp.analysis.hosts.c.following.unfollowed import guessed_result, not_followed
from cl_lsp.analysis.hosts.c.walk import Closure, Frame, Invocation, Operand, Reference, Walk, target_of
from cl_lsp.analysis.hosts.heap import lineage_at
from cl_lsp.analysis.hosts.texts import is_source, names_kernel_file
from cl_lsp.analysis.hosts.values import (
    UNSET,
    Address,
    Choice,
    Handle,
    KernelHandle,
    Members,
    Missing,
    Object,
    Place,
    ProgramHandle,
    Slot,
    Value,
    any_of,
    is_telling,
    is_unknown,
    kernels_in,
    options_of,
    parts_of,
)
from cl_lsp.analysis.model.host import Text

_MAX_DEPTH = 48
_MAX_WASTE = 100  # steps, over the calls of one function that have told nothing
_SHORT = 8  # steps


def call_value(walk: Walk, call: Invocation, this: Place | None = None) -> Value:
    """`this` is where a constructor builds its object."""
    node = call.node
    if handler := apis.handler(node):
        return handler(walk, apis.with_library_bases(walk, call))
    if node.name == "operator()" and call.receiver and not (node.callee and node.callee.definition):
        pointer = walk.flow.read(call.receiver.place) if call.receiver.place else call.receiver.value
        if not node.callee or isinstance(pointer, Closure):
            return invoke(walk, pointer, call._replace(receiver=None))
    if node.callee is None:
        return not_followed(walk, call)
    if node.callee.is_constructor and this is None and node.result and not node.callee.is_library:
        walk.flow.put((node.result,), Members({}))
        _call(walk, call, node.callee, (node.result,))
        return walk.flow.held((node.result,))
    return _call(
        walk, call, node.callee, this or (call.receiver and _object_of(walk, call.receiver, node.callee)) or ()
    )


def invoke(walk: Walk, pointer: Value, call: Invocation) -> Value:
    """Calls what a pointer or a function object holds."""
    options = [*options_of(pointer)]
    if len(options) > 1:
        return walk.flow.either(*(partial(invoke, walk, option, call) for option in options))
    if isinstance(pointer, Closure):
        return _follow(walk, call, pointer.function, pointer.this)
    if isinstance(pointer, FunctionPointer) and (known := apis.function(pointer.callee.name)):
        return known(walk, call)
    if isinstance(pointer, FunctionPointer):
        is_method = bool(pointer.callee.owner) and len(call.arguments) > len(pointer.callee.parameters)
        first = call.arguments[0] if is_method else None
        this = target_of(first.value, first.place, call.node, first.type) if first else ()
        return _call(walk, call._replace(arguments=call.arguments[is_method:]), pointer.callee, this)
    known = apis.function_of_type(call)
    return known(walk, call) if known else not_followed(walk, call)


def _object_of(walk: Walk, receiver: Operand, callee: Callee) -> Place:
    if callee.definition and callee.definition.is_lambda:
        return receiver.value.this if isinstance(receiver.value, Closure) else walk.frames[-1].this
    return receiver.place or (Object(receiver.argument, callee.owner, is_any=True), 0)


def _call(walk: Walk, call: Invocation, callee: Callee, this: Place) -> Value:
    functions = _overriders(walk, callee, this) if call.node.is_virtual else []
    if not functions and not callee.is_library:
        functions = list(filter(None, [_body(walk, call, callee)]))
    if not functions:
        known = None if callee.is_library or callee.owner else apis.function_of_type(call)
        if known and not walk.program.neighbours.leads_to_api(callee.name):  # a loader's, or a profiler's
            return known(walk, call)
        return not_followed(walk, call, this)
    if len(functions) == 1:
        result = _follow(walk, call, functions[0], this)
    else:
        result = walk.flow.either(*(partial(_follow, walk, call, function, this) for function in functions))
    if functions[0].returns_reference:
        return Reference(target_of(result, None, call.node, call.node.type))
    return guessed_result(walk, call, result)


def _overriders(walk: Walk, callee: Callee, this: Place) -> list[Function]:
    owner = this[:-1] if len(this) == 2 and this[-1] == 0 else this
    is_exact = isinstance(owner[-1], Variable | Slot) or (isinstance(owner[-1], Object) and not owner[-1].is_any)
    lineage = lineage_at(owner)
    if is_exact and lineage >= callee.owner:
        return walk.program.overriders(callee, lineage)
    found = walk.program.overriders(callee, None)
    return [each for each in found if lineage <= each.callee.owner or each.callee.owner <= lineage]


def _body(walk: Walk, call: Invocation, callee: Callee) -> Function | None:
    """Returns the function to follow. What another file does with kernels of its own is told in that file."""
    program = walk.program
    found = program.definition(callee)
    if found and (callee.definition or not program.uses_own_kernels(found)):
        return found
    return _sought(walk, call, callee)


def _sought(walk: Walk, call: Invocation, callee: Callee) -> Function | None:
    """Another file is parsed only for a call that may have to do with the host's kernels."""
    neighbours, type_ = walk.program.neighbours, call.node.type
    if not callee.header:
        return None
    texts = [text for given in call.arguments[: len(callee.parameters)] if (text := text_of(walk, given.value))]
    is_named = any(walk.recorder.is_kernel(text.value) for text in texts)
    if any(is_source(text) or names_kernel_file(text) for text in texts) and (type_.name != "void" or callee.owner):
        return walk.program.seek(callee)
    if is_named and (neighbours.leads_to_api(callee.name) or callee.is_constructor):
        return walk.program.seek(callee, neighbours.is_near_api)
    if neighbours.leads_to_api(callee.name):
        parts = [part for given in call.arguments for part in parts_of(given.value)]
        is_given = type_.name.startswith("cl") or any(map(_is_for_kernel, parts))
        is_given |= any(given.type.name in KERNEL_TYPES for given in call.arguments)
        if (
            is_given
            or call.receiver
            or callee.is_constructor
            or type_.lineage
            or any(isinstance(part, Handle | Text) for part in parts)
        ):
            return walk.program.seek(callee, partial(neighbours.leads_there, callee.name, as_wrapper=not is_given))
    if (type_.target or type_).name in ("char", "std::basic_string") and neighbours.may_give_kernel_text(callee.name):
        return walk.program.seek(callee, partial(neighbours.has_kernel_text, name=callee.name))
    return None


def _is_for_kernel(value: Value) -> bool:
    """Whether a value is a kernel, a program, or a pointer that is handed on without its type."""
    return isinstance(value, KernelHandle | ProgramHandle) or (isinstance(value, Address) and value.type is not None)


def _follow(walk: Walk, call: Invocation, function: Function, this: Place) -> Value:
    flow, frames = walk.flow, walk.frames
    if len(frames) > _MAX_DEPTH or any(frame.function is function for frame in frames):
        walk.callbacks.add(function.span)
        return not_followed(walk, call, this)
    values = [
        _passed(walk, given, parameter) for parameter, given in zip(function.parameters, call.arguments, strict=False)
    ]
    is_idle = not walk.program.matters(function) and not any(kernels_in(given.value) for given in call.arguments)
    if is_idle and walk.costs.get(function, 0) > _MAX_WASTE:
        return not_followed(walk, call, this)
    steps, writes = flow.steps, flow.telling_writes
    extra = [given.value for given in call.arguments[len(values) :]]
    run = partial(run_function, walk, Frame(function, this, call), values)
    run = partial(walk.recorder.summaries.call, call.node, (function, this), (values, extra, flow.is_conditional), run)
    result = run() if is_idle else unless_futile(walk, call, function, this, run)
    if is_idle and flow.steps - steps > _SHORT and not is_telling(result) and flow.telling_writes == writes:
        walk.costs[function] = walk.costs.get(function, 0) + flow.steps - steps
    if result is None and function.thresholds and len(values) == 1 and is_unknown(values[0]):
        return _rungs(walk, call, function, this)
    return result


def _passed(walk: Walk, given: Operand, parameter: Variable) -> Value:
    if parameter.type.is_reference:
        place = given.place or (given.argument,)
        if given.place is None:
            walk.frames[-1].temporaries.append(given.argument)
            walk.flow.write(place, given.value)
        return Address(place, whole=True)
    return (
        walk.flow.read(given.place)
        if given.place and given.type.lineage and given.type.form is Form.CLASS
        else given.value
    )


def _rungs(walk: Walk, call: Invocation, function: Function, this: Place) -> Value:
    """Returns all results of a function that rounds a number up to one of its constants.

    One that rounds down is often given the device's limit, and then its larger results are not meant for every device.
    """
    if walk.program.matters(function):
        return None
    probes = sorted({threshold + step for threshold in function.thresholds for step in (-1, 0, 1)})
    results = {}
    for probe in probes:
        run = partial(run_function, walk, Frame(function, this, call), [probe])
        results[probe] = walk.recorder.summaries.call(call.node, function, probe, run)
    is_ladder = all(type(result) is int and result >= probe for probe, result in results.items())
    is_ladder = is_ladder and all(threshold in results.values() for threshold in function.thresholds)
    return Choice(frozenset(results.values())) if is_ladder else None


def run_function(walk: Walk, frame: Frame, values: list[Value] | None = None) -> Value:
    """Follows a function's body. Without `values`, it is entered from code that has not been read."""
    flow, function = walk.flow, frame.function
    walk.followed.add(function.span)
    walk.frames.append(frame)
    for position, parameter in enumerate(function.parameters):
        value = Missing(flow.entry) if values is None else values[position] if position < len(values) else None
        type_ = parameter.type
        leads_to_object = type_.target and (type_.target.lineage or type_.target.name in KERNEL_TYPES)
        if is_unknown(value) and (type_.is_reference or leads_to_object):
            target = (Object(parameter, type_.lineage, is_any=True), 0)
            if not type_.lineage:
                flow.put(target, value)
            value = Address(target, whole=type_.is_reference)
        flow.put((parameter,), value)
    walk.execute(walk, function.body)
    flow.land(frame.jumps.get("return", ()))
    _run_handed_on(walk, frame)
    walk.frames.pop()
    for variable in (*function.variables, *frame.temporaries):
        flow.state.values.pop(variable, None)
    result = any_of(frame.results)
    return None if result is UNSET else result


def _run_handed_on(walk: Walk, frame: Frame) -> None:
    """A closure that nothing here has called runs at an unknown time, with whatever it has captured."""
    flow, after = walk.flow, walk.flow.state
    for closure, captured in frame.closures.items():
        if closure.function.span not in walk.followed:
            flow.state = captured
            captured.created = frozenset()
            for root in list(captured.values):
                flow.blur((root,))
            flow.calls.append(closure)
            run_function(walk, Frame(closure.function, closure.this))
            flow.calls.pop()
    flow.state = after
