"""What the calls of the OpenCL C API do."""

from functools import partial
from itertools import product

from cl_lsp.analysis.hosts.c.apis.passed import by_address, element_layout
from cl_lsp.analysis.hosts.c.apis.reporting import launch_place, setting_place
from cl_lsp.analysis.hosts.c.apis.spelling import argument_span, written_arguments
from cl_lsp.analysis.hosts.c.apis.strings import name_of, text_of
from cl_lsp.analysis.hosts.c.walk import Handler, Invocation, Operand, Walk, moved, whole_of
from cl_lsp.analysis.hosts.records import Given, LaunchShape
from cl_lsp.analysis.hosts.texts import concatenated, names_kernel_file, perhaps_contents
from cl_lsp.analysis.hosts.values import Address, ProgramHandle, Value, buffer_access, options_of, positive
from cl_lsp.analysis.model.host import HOLE, UNKNOWN_TEXT, CallStyle, HostValue, Passed, Sizes, Spelling, Text

_MAX_SOURCES = 256
Extents = tuple[Value, ...] | None  # of a range: each a number, a choice of numbers, or unknown


def new_program(walk: Walk, call: Invocation, source: Text, *causes: Value) -> Value:
    """Where the source has been lost on its way, a kernel file that the function was given is taken to hold it."""
    for frame in walk.frames[::-1] if source.value == HOLE else ():
        given = (text_of(walk, given.value) for given in (frame.call.arguments if frame.call else ()))
        if paths := [text for text in given if text and names_kernel_file(text)]:
            source = Text("", paths[0].literals) + perhaps_contents(paths[0]) if len(paths) == 1 else source
            break
    return walk.recorder.program(call.node, source, *causes)


def build(walk: Walk, call: Invocation, program: Value, options: Operand | None) -> None:
    value = options.value if options else 0
    walk.recorder.build(call.node, program, Text("") if value == 0 else text_of(walk, value) or UNKNOWN_TEXT, value)


def create_kernel(walk: Walk, call: Invocation, program: Value, name: Value) -> Value:
    is_probe = call.node.expected_error == "CL_INVALID_KERNEL_NAME"
    return walk.recorder.kernel(call.node, call.node.span, program, name_of(walk, name), presumed=is_probe)


def set_argument(walk: Walk, call: Invocation, kernel: Value, index: Value, given: Given) -> None:
    span = setting_place(walk, call, kernel, index)
    if call.node.expected_error:
        walk.flow.lose(kernel)
    elif span:
        record_argument(walk, call, kernel, index, given if span == call.node.span else given._replace(span=span))


def record_argument(
    walk: Walk, call: Invocation, kernel: Value, index: Value, given: Given, count: int | None = None
) -> None:
    if given.value.kind is Passed.VALUE:
        walk.recorder.transfer(call.node, None, given.value.layout, given.span)
    walk.recorder.set_argument(call.node, kernel, index, given, count)


def set_by_address(walk: Walk, call: Invocation, kernel: Value, *, is_as_written: bool = True) -> None:
    """For a call that ends in an index, a size and a pointer."""
    index, size, pointer = call.arguments[-3:]
    value, held = by_address(walk, size, pointer)
    spelling = None
    if is_as_written and (written := written_arguments(walk, call)):
        head, (*before, index_span, size_span, value_span) = written
        style = CallStyle.C if before else CallStyle.METHOD
        spelling = Spelling(style, call.node.span, (*before, head)[0], value_span, index_span, size_span)
    set_argument(walk, call, kernel, index.value, Given(value, call.node.span, held, spelling))


def launch(
    walk: Walk, call: Invocation, kernel: Value, sizes: Extents, local: Extents, local_at: int | None, has_offset: bool
) -> None:
    """`local_at` is the position of the argument that gives the local size."""
    span = launch_place(walk, call, kernel)
    if span is None:
        return
    if call.node.expected_error.startswith("CL_INVALID_WORK_"):  # the host is ready to hear that they do not fit
        sizes = local = None
    local_span = argument_span(walk, call, local_at) if local_at is not None and span == call.node.span else span
    choices = sorted(product(*(map(positive, options_of(extent)) for extent in local)), key=str) if local else [None]
    shapes = (
        LaunchShape(_sizes(sizes), choice, local_span if local_at is not None else None, has_offset)
        for choice in choices
    )
    walk.recorder.launch(call.node, kernel, span, *shapes, sizes=local or ())


def _sizes(extents: Extents) -> Sizes | None:
    return tuple(map(positive, extents)) if extents else None


def extents_at(walk: Walk, array: Value, dimensions: Value) -> Extents:
    if not isinstance(array, Address) or dimensions not in (1, 2, 3) or type(dimensions) is not int:
        return None
    if dimensions == 1 or array.place[-1] == 0:
        return tuple(walk.flow.held(moved(array.place, axis)) for axis in range(dimensions))
    return tuple(walk.flow.held((*array.place, axis)) for axis in range(dimensions))


def transfer(walk: Walk, call: Invocation, memory: Value, pointer: Operand, *, sends: bool) -> None:
    if pointer.value != 0:
        depth = len(walk.frames) - 1
        while (
            pointer.argument.is_input
            and (outer := walk.frames[depth].call)
            and not walk.recorder.is_own(call.node.span)
        ):
            call, depth = outer, depth - 1
        walk.recorder.transfer(call.node, memory, element_layout(pointer), call.node.span if sends else None)


def copied(walk: Walk, call: Invocation, memory: Value, offset: Value, pointer: Operand, *, sends: bool) -> None:
    if offset == 0:
        transfer(walk, call, memory, pointer, sends=sends)
    else:  # one buffer may hold several things
        walk.recorder.transfer(call.node, memory, None)
    if not sends and isinstance(pointer.value, Address):
        walk.flow.expose(whole_of(pointer.value.place))


def mapped(walk: Walk, call: Invocation) -> Value:
    """The type that the result is cast to, or stored as, is that of the buffer's contents."""
    outputs(walk, call)
    target = call.node.type.target
    if len(call.arguments) > 4 and target and target.name != "void":
        memory, _, _, offset = call.arguments[call.receiver is None :][:4]
        walk.recorder.transfer(call.node, memory.value, target.layout if offset.value == 0 else None)
    return None


def outputs(walk: Walk, call: Invocation, count: int = 1) -> None:
    """Forgets the status, the event or the answer that a call gives back through its last arguments."""
    for given in call.arguments[-count:]:
        if isinstance(given.value, Address) and given.type.target and not given.type.target.is_const:
            walk.flow.blur(whole_of(given.value.place))


def harmless(walk: Walk, call: Invocation) -> Value:
    outputs(walk, call, 2)
    return None


def _create_program(walk: Walk, call: Invocation) -> Value:
    outputs(walk, call)
    count, strings = positive(call.value(1)), call.value(2)
    if not isinstance(strings, Address):
        return new_program(walk, call, UNKNOWN_TEXT, strings)
    places = [moved(strings.place, index) for index in range(min(count or 1, _MAX_SOURCES))]
    pieces = [walk.flow.read(place) for place in places]
    source = concatenated(text_of(walk, piece) or UNKNOWN_TEXT for piece in pieces)
    return new_program(walk, call, source if count == len(places) else source + UNKNOWN_TEXT, *pieces)


def _load_binary(walk: Walk, call: Invocation) -> Value:
    outputs(walk, call, 2)
    return walk.recorder.program(call.node, UNKNOWN_TEXT)


def _link(walk: Walk, call: Invocation) -> Value:
    """One compiled program is taken for the linked one."""
    outputs(walk, call)
    inputs = call.value(5)
    first = walk.flow.read(inputs.place) if isinstance(inputs, Address) and call.value(4) == 1 else None
    return first if isinstance(first, ProgramHandle) else walk.recorder.program(call.node, UNKNOWN_TEXT)


def _build(walk: Walk, call: Invocation) -> Value:
    if len(call.arguments) > 3:
        build(walk, call, call.value(0), call.arguments[3])
    return None


def _create_kernel(walk: Walk, call: Invocation) -> Value:
    outputs(walk, call)
    return create_kernel(walk, call, call.value(0), call.value(1))


def _set_kernel_argument(walk: Walk, call: Invocation) -> Value:
    if len(call.arguments) == 4:
        set_by_address(walk, call, call.value(0))
    else:  # a pointer to shared virtual memory; or an error has cost the call an argument
        index = call.value(1) if len(call.arguments) > 1 else None
        value = HostValue(may_be_handle=call.node.name == "clSetKernelArgSVMPointer")
        set_argument(walk, call, call.value(0), index, Given(value, call.node.span))
    return None


def _enqueue(walk: Walk, call: Invocation) -> Value:
    sizes, local = (extents_at(walk, call.value(position), call.value(2)) for position in (4, 5))
    is_whole = len(call.arguments) == 9
    launch(
        walk,
        call,
        call.value(1),
        sizes if is_whole else None,
        local if is_whole else None,
        5 if is_whole else None,
        call.value(3) != 0,
    )
    return None


def _task(walk: Walk, call: Invocation) -> Value:
    launch(walk, call, call.value(1), (1,), (1,), None, False)
    return None


def _create_buffer(walk: Walk, call: Invocation) -> Value:
    outputs(walk, call)
    if len(call.arguments) < 5:
        return None
    flags, size, pointer = call.arguments[-4:-1]
    memory = walk.recorder.memory(
        call.node, call.node.span, Passed.BUFFER, positive(size.value), buffer_access(flags.value)
    )
    transfer(walk, call, memory, pointer, sends=True)
    return memory


def _create_image(walk: Walk, call: Invocation) -> Value:
    outputs(walk, call)
    return walk.recorder.memory(call.node, call.node.span, Passed.IMAGE)


def _copy(walk: Walk, call: Invocation, *, sends: bool) -> Value:
    if len(call.arguments) > 5:
        copied(walk, call, call.value(1), call.value(3), call.arguments[5], sends=sends)
    return None


CALLS: dict[str, Handler] = {
    **dict.fromkeys(("clCreateProgramWithBinary", "clCreateProgramWithIL"), _load_binary),
    **dict.fromkeys(("clBuildProgram", "clCompileProgram"), _build),
    **dict.fromkeys(("clSetKernelArg", "clSetKernelArgSVMPointer"), _set_kernel_argument),
    **dict.fromkeys(("clSetKernelArgMemPointerINTEL", "clSetKernelArgDevicePointerEXT"), _set_kernel_argument),
    **dict.fromkeys(("clCreateBuffer", "clCreateBufferWithProperties"), _create_buffer),
    **dict.fromkeys(("clCreateImage", "clCreateImage2D", "clCreateImage3D"), _create_image),
    "clCreateProgramWithSource": _create_program,
    "clLinkProgram": _link,
    "clCreateKernel": _create_kernel,
    "clSetKernelExecInfo": harmless,
    "clEnqueueNDRangeKernel": _enqueue,
    "clEnqueueTask": _task,
    "clEnqueueMapBuffer": mapped,
    "clEnqueueWriteBuffer": partial(_copy, sends=True),
    "clEnqueueReadBuffer": partial(_copy, sends=False),
}
# By the handles among the first two arguments, and the number of arguments.
BY_TYPE = {
    (("cl_context",), 5): "clCreateProgramWithSource",
    (("cl_program",), 6): "clBuildProgram",
    (("cl_program",), 3): "clCreateKernel",
    (("cl_kernel",), 4): "clSetKernelArg",
    (("cl_command_queue", "cl_kernel"), 9): "clEnqueueNDRangeKernel",
}
