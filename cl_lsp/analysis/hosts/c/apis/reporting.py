"""Where a call of the API is told to stand: not inside a wrapper, but where the wrapper is used."""

from cl_lsp.analysis.hosts.c.code import Constant
from cl_lsp.analysis.hosts.c.walk import Frame, Invocation, Walk
from cl_lsp.analysis.hosts.values import Value, kernels_in, options_of
from cl_lsp.analysis.model import Span

_LISTS = ("operator()", "set_args", "args")  # the bindings' calls that take all arguments


def setting_place(walk: Walk, call: Invocation, kernel: Value, index: Value) -> Span | None:
    """Returns the line that says what an argument is. None in a wrapper whose callers have not been read."""
    depth, is_listed = len(walk.frames) - 1, call.node.name in _LISTS
    while _forwards_argument(frame := walk.frames[depth], call, kernel, index):
        callee = frame.function.callee
        if is_listed and not frame.function.is_variadic and len(call.arguments) > 1:  # it writes the list out
            break
        is_listed = frame.function.is_variadic
        if callee.header:
            walk.forwarders[callee.name] = callee.header
        if frame.call is None:
            is_made_here = not walk.flow.state.created.isdisjoint(kernels_in(kernel))
            inputs = [given.value for given in call.operands if given.argument.is_input]
            is_open = type(index) is not int and (callee.owner or index in inputs)
            is_open = is_open or (not kernels_in(kernel) and (callee.owner or kernel in inputs))
            if is_open and not is_made_here:
                return None
            break
        call, depth = frame.call, depth - 1
    walk.frames[depth].prepared.update(options_of(kernel) if type(index) is int else ())
    walk.recorder.summaries.report_at(depth)
    return call.node.span


def _forwards_argument(frame: Frame, call: Invocation, kernel: Value, index: Value) -> bool:
    """Whether a function sets whatever it is given, and so does not know the kernel's parameters."""
    function = frame.function
    inputs = [given for given in call.arguments if given.argument.is_input]
    if function.is_variadic or (function.is_template and inputs):
        return bool(inputs) and not any(function.span.contains(each.span) for each in kernels_in(kernel))
    constants = (given.argument.value for given in call.arguments)
    if type(index) is int and any(isinstance(constant, Constant) and constant.value == index for constant in constants):
        return False
    if index is not None and any(given.value == index for given in inputs):
        return True
    is_local = any(function.span.contains(each.span) for each in kernels_in(kernel)) and frame.call is None
    return call.node.is_only and not is_local and bool(inputs or function.callee.owner)


def launch_place(walk: Walk, call: Invocation, kernel: Value) -> Span | None:
    """Returns the line that chooses the kernel. None in a wrapper whose callers have not been read."""
    depth, innermost = len(walk.frames) - 1, (call, len(walk.frames) - 1)
    while _forwards_kernel(walk, frame := walk.frames[depth], call, kernel):
        if frame.call is None:
            if not kernels_in(kernel):
                return None
            call, depth = (call, depth) if walk.recorder.is_own(call.node.span) else innermost
            break
        call, depth = frame.call, depth - 1
    walk.recorder.summaries.report_at(depth)
    return call.node.span


def _forwards_kernel(walk: Walk, frame: Frame, call: Invocation, kernel: Value) -> bool:
    function, kernels = frame.function, kernels_in(kernel)
    if function.callee.name == "main":
        return False
    if frame.call and not walk.recorder.is_own(function.span) and not any(each.name for each in kernels):
        return walk.program.neighbours.is_forwarder(function.callee.name)
    if not frame.prepared.isdisjoint(options_of(kernel)) or any(function.span.contains(each.span) for each in kernels):
        return False
    names = {each.name for each in kernels}
    for given in frame.call.arguments if frame.call else ():
        if given.value == kernel or getattr(given.value, "value", None) in names:
            return True
        if given.type.lineage and given.place and any(each.argument.is_input for each in call.operands):
            return len(kernels_in(walk.flow.held(given.place))) == 1
    if frame.call is None and not kernels:
        return bool(function.callee.owner) or any(given.argument.is_input for given in call.operands)
    # A method of a class that is told its kernel's name.
    naming = walk.program.class_at(kernels[0].span) if kernels and kernels[0].name else None
    return (
        bool(function.callee.owner)
        and (naming != function.callee.owner if kernels else True)
        and (naming is not None or not names - {""})
    )
