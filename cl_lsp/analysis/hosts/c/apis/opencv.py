"""What the calls of OpenCV's `cv::ocl` do. A matrix fills several parameters of a kernel."""

from functools import partial

from cl_lsp.analysis.hosts.c.apis import bindings, opencl
from cl_lsp.analysis.hosts.c.apis.strings import text_of
from cl_lsp.analysis.hosts.c.code import Form
from cl_lsp.analysis.hosts.c.walk import Handler, Invocation, Reference, Walk
from cl_lsp.analysis.hosts.records import Given
from cl_lsp.analysis.hosts.values import Items, ProgramHandle, Value
from cl_lsp.analysis.model import Layout, TypeKind
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, HostValue, Passed, Text

_INT = HostValue(Passed.VALUE, 4, Layout("int", TypeKind.INTEGER, 4, 4, "int"))
_POINTER = (HostValue(Passed.BUFFER),)
_NO_SIZE = (*_POINTER, _INT, _INT)  # with its step and offset
_MATRIX = (*_NO_SIZE, _INT, _INT)  # and its rows and columns


def _create(walk: Walk, call: Invocation) -> Value:
    if len(call.written) < 2:
        return 0
    program = call.value(1)
    if not isinstance(program, ProgramHandle):
        program = opencl.new_program(walk, call, text_of(walk, program) or UNKNOWN_TEXT, program)
        options = text_of(walk, call.value(2)) if len(call.written) > 2 else Text("")
        walk.recorder.build(
            call.node, program, (options or UNKNOWN_TEXT) + Text(" ") + UNKNOWN_TEXT
        )  # OpenCV adds its own
    kernel = opencl.create_kernel(walk, call, program, call.value(0))
    if call.receiver is None:
        return kernel
    if call.receiver.place:
        walk.flow.write(call.receiver.place, kernel)
    return None


def _source(walk: Walk, call: Invocation) -> Value:
    return text_of(walk, call.value(2 if len(call.written) > 2 else 0))


def _spread(walk: Walk, call: Invocation, position: int) -> list[Given] | None:
    """Returns the kernel's arguments that one of the call's stands for; None if not even their number is known."""
    given, operand = bindings.listed(walk, call, position), call.arguments[position]
    if isinstance(operand.value, Items):
        return [Given(value, given.span) for value in operand.value.values if isinstance(value, HostValue)]
    if operand.type.name == "cv::UMat":
        return [Given(value, given.span) for value in _MATRIX]
    is_single = operand.type.form is not Form.OTHER or operand.type.size is not None
    return [given] if is_single and operand.type.name != "cv::ocl::KernelArg" else None


def _set_all(walk: Walk, call: Invocation) -> Value:
    spread = [_spread(walk, call, position) for position in range(len(call.arguments))]
    is_counted = None not in spread and call.node.callee is not None
    bindings.set_all(walk, call, [given for part in spread for given in part or ()] if is_counted else None)
    return Reference(call.receiver.place) if call.receiver and call.receiver.place else call.own_value


def _set(walk: Walk, call: Invocation) -> Value:
    """Returns the next index."""
    index = call.value(0)
    if len(call.arguments) == 3:
        first, pointer, size = call.arguments
        opencl.set_by_address(
            walk, call._replace(arguments=[first, size, pointer]), call.own_value, is_as_written=False
        )
        return index + 1 if type(index) is int else None
    spread = _spread(walk, call, 1) if len(call.arguments) == 2 else None
    if spread is None or type(index) is not int:
        bindings.set_all(walk, call, None)
        return None
    for offset, given in enumerate(spread):
        opencl.set_argument(walk, call, call.own_value, index + offset, given._replace(span=call.node.span))
    return index + len(spread)


def _run(walk: Walk, call: Invocation) -> Value:
    """OpenCV rounds the global size up, so that is left unknown."""
    opencl.launch(walk, call, call.own_value, None, opencl.extents_at(walk, call.value(2), call.value(0)), 2, False)
    return None


def _argument(values: tuple[HostValue, ...], _walk: Walk, _call: Invocation) -> Value:
    return Items(values)


_ARGUMENTS = {
    **dict.fromkeys(("ReadOnly", "WriteOnly", "ReadWrite"), _MATRIX),
    **dict.fromkeys(("ReadOnlyNoSize", "WriteOnlyNoSize", "ReadWriteNoSize"), _NO_SIZE),
    **dict.fromkeys(("PtrReadOnly", "PtrWriteOnly", "PtrReadWrite"), _POINTER),
    "Local": (HostValue(Passed.LOCAL),),
    "Constant": (HostValue(),),
}
TABLE: dict[tuple[str, str], Handler] = {
    **{("cv::ocl::KernelArg", name): partial(_argument, values) for name, values in _ARGUMENTS.items()},
    **{("cv::ocl::Kernel", name): _create for name in ("", "create")},
    **{("cv::ocl::Kernel", name): _run for name in ("run", "run_", "runProfiling")},
    ("cv::ocl::Kernel", "args"): _set_all,
    ("cv::ocl::Kernel", "set"): _set,
    ("cv::ocl::Kernel", "*"): opencl.harmless,
    ("cv::ocl::ProgramSource", ""): _source,
}
