"""What the calls of the OpenCL C API do."""

import re
from functools import partial

from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.passed import by_address, element_layout
from cl_lsp.analysis.hosts.c.spelling import written_arguments
from cl_lsp.analysis.hosts.c.strings import Handler, text_of
from cl_lsp.analysis.hosts.c.walk import Call, Operand, Walk, uncast
from cl_lsp.analysis.hosts.records import Given, Range
from cl_lsp.analysis.hosts.values import (
    Address,
    MemoryHandle,
    Value,
    buffer_access,
    contents_of,
    names_kernel_file,
    positive,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, CallStyle, HostValue, Passed, Sizes, Spelling, Text

_MAX_SOURCES = 64
_EXPECTS_ERROR = re.compile(r"(?:!=|[(,])\s*CL_INVALID_|(?i:assert|expect)\w*\s*\([^;]*CL_INVALID_")  # in a test


def build_options(walk: Walk, given: Operand | None) -> Text:
    return Text("") if given is None or given.value == 0 else text_of(walk, given.value) or UNKNOWN_TEXT


def transfer(walk: Walk, call: Call, memory: Value, pointer: Operand, *, sends: bool) -> None:
    if pointer.value != 0:
        sent_at = walk.reported(call.node, pointer.node) if sends else None
        walk.recorder.transfer(memory, element_layout(walk, pointer), sent_at)


def set_argument(walk: Walk, call: Call, kernel: Value, index: Operand, size: Operand, pointer: Operand) -> None:
    if _EXPECTS_ERROR.search(_with_next_statement(walk, call)):
        walk.flow.lose(kernel)
        return
    value, held = by_address(walk, size.value, pointer)
    if value.kind is Passed.HOST_POINTER and _is_disguised_handle(walk, size, pointer):
        value = HostValue(size=value.size)
    span, spelling = walk.reported(call.node, index.node, *_if_named(size)), None
    if written := written_arguments(walk, call):
        head, (*before, index_span, size_span, value_span) = written
        style = CallStyle.C if before else CallStyle.METHOD
        spelling = Spelling(style, walk.span(call.node), (*before, head)[0], value_span, index_span, size_span)
    if value.kind is Passed.VALUE:
        walk.recorder.transfer(None, value.layout, span)
    walk.recorder.set_argument(kernel, index.value, Given(value, span, held, spelling))


def _is_disguised_handle(walk: Walk, size: Operand, pointer: Operand) -> bool:
    """Libraries with several back ends hand a `cl_mem` around as a `float *`. A local one would have been seen."""
    path, start, end = walk.span(size.node)
    targets = [
        part.cursor.referenced
        for part in pointer.node.walk()
        if part.kind in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR)
    ]
    is_local = all(one and one.kind == Kind.VAR_DECL and not one.has_global_storage for one in targets)
    return not is_local and "cl_mem" in walk.syntax.code(path)[start:end]


def _with_next_statement(walk: Walk, call: Call) -> str:
    path, start, end = walk.span(call.node)
    code = walk.syntax.code(path)
    return code[code.rfind("\n", 0, start) + 1 : code.find(";", code.find(";", end) + 1) + 1]


def _outputs(walk: Walk, call: Call) -> None:
    """The status and the event that a call gives back."""
    for given in call.arguments[-1:]:
        if isinstance(given.value, Address):
            walk.flow.write(given.value.place, None)


def _create_program(walk: Walk, call: Call) -> Value:
    _outputs(walk, call)
    count, strings = positive(call.value(1)), call.value(2)
    source = UNKNOWN_TEXT
    if call.name.endswith("Source") and isinstance(strings, Address):
        first = strings.place
        places = [(*first[:-1], index) for index in range(count or 0)] if first[-1] == 0 and count else [first]
        texts = [text_of(walk, Address(place)) or UNKNOWN_TEXT for place in places[:_MAX_SOURCES]]
        source = sum(texts, Text("")) + (Text("") if count == len(texts) else UNKNOWN_TEXT)
    return (
        new_program(walk, call, source)
        if call.name.endswith("Source")
        else walk.recorder.program(walk.span(call.node), source)
    )


def new_program(walk: Walk, call: Call, source: Text) -> Value:
    """Where the source has been lost on its way, a kernel file that the function was given is taken to hold it."""
    for frame in walk.frames[::-1] if source == UNKNOWN_TEXT else ():
        paths = [text for given in frame.arguments if (text := text_of(walk, given.value)) and names_kernel_file(text)]
        if paths:
            source = Text("", paths[0].literals) + contents_of(paths[0], exactly=False) if len(paths) == 1 else source
            break
    return walk.recorder.program(walk.span(call.node), source)


def _build(walk: Walk, call: Call) -> Value:
    if len(call.arguments) > 3:
        walk.recorder.build(call.value(0), build_options(walk, call.arguments[3]))
    return None


def _create_kernel(walk: Walk, call: Call) -> Value:
    _outputs(walk, call)
    name, is_probe = text_of(walk, call.value(1)), "CL_INVALID_KERNEL_NAME" in _with_next_statement(walk, call)
    return walk.recorder.kernel(walk.reported(call.node), call.value(0), name, presumed=is_probe)


def _set_kernel_argument(walk: Walk, call: Call) -> Value:
    if len(call.arguments) == 4 and call.name == "clSetKernelArg":
        set_argument(walk, call, call.value(0), *call.arguments[1:])
    else:
        walk.recorder.set_argument(call.value(0), call.value(1), Given(HostValue(), walk.reported(call.node)))
    return None


def _launch(walk: Walk, call: Call) -> Value:
    _outputs(walk, call)
    sizes = Range((1,), (1,))
    if tries_sizes(walk, call):
        sizes = Range()
    elif call.name != "clEnqueueTask":
        dimensions = positive(call.value(2))
        local_span = walk.reported(call.arguments[5].node) if len(call.arguments) > 5 else None
        sizes = Range(
            _sizes(walk, call.value(4), dimensions),
            _sizes(walk, call.value(5), dimensions),
            local_span,
            call.value(3) != 0,
        )
    forwarded = _if_named(call.arguments[1]) if len(call.arguments) > 1 else []
    walk.recorder.launch(call.value(1), walk.reported(call.node, *forwarded), sizes)
    return None


def tries_sizes(walk: Walk, launch: Call) -> bool:
    """Whether the host is ready to hear that they do not fit."""
    return "CL_INVALID_WORK_" in _with_next_statement(walk, launch)


def _if_named(given: Operand) -> list[Node]:
    """The operand, if it is only a variable's name."""
    return [node] if (node := uncast(given.node)).kind == Kind.DECL_REF_EXPR else []


def _sizes(walk: Walk, array: Value, dimensions: int | None) -> Sizes | None:
    if not isinstance(array, Address) or dimensions is None or dimensions > 3:
        return None
    if array.place[-1] == 0:
        return tuple(positive(walk.flow.held((*array.place[:-1], axis))) for axis in range(dimensions))
    held = walk.flow.held(array.place)
    if dimensions == 1 and type(held) is int:
        return (positive(held),)
    return tuple(positive(walk.flow.held((*array.place, axis))) for axis in range(dimensions))


def _create_buffer(walk: Walk, call: Call) -> Value:
    _outputs(walk, call)
    if len(call.arguments) < 5:
        return None
    flags, size, pointer = call.arguments[-4:-1]
    memory = MemoryHandle(
        walk.recorder.site(walk.span(call.node)), Passed.BUFFER, positive(size.value), buffer_access(flags.value)
    )
    transfer(walk, call, memory, pointer, sends=True)
    return memory


def _create_image(walk: Walk, call: Call) -> Value:
    _outputs(walk, call)
    return MemoryHandle(walk.recorder.site(walk.span(call.node)), Passed.IMAGE)


def _copy(walk: Walk, call: Call, *, sends: bool) -> Value:
    _outputs(walk, call)
    if len(call.arguments) > 5:
        copied(walk, call, call.arguments[1:6], sends=sends)
    return None


def mapped(walk: Walk, call: Call) -> Value:
    """The type that the result is cast to, or stored as, is that of the buffer's contents."""
    _outputs(walk, call)
    holder = call.node
    while holder.parent and holder.cursor.type.canonical.pointee.kind == TypeId.VOID:
        holder = holder.parent
    if len(call.arguments) > 4 and holder.cursor.type.canonical.kind == TypeId.POINTER:
        memory, _, _, offset = call.arguments[call.receiver is None :][:4]
        layout = walk.syntax.layout(holder.cursor.type.canonical.pointee) if offset.value == 0 else None
        walk.recorder.transfer(memory.value, layout)
    return None


def copied(walk: Walk, call: Call, arguments: list[Operand], *, sends: bool) -> None:
    """`arguments` are the buffer, whether to block, the offset, the size and the host's pointer."""
    memory, _, offset, _, pointer = arguments
    if offset.value == 0:
        transfer(walk, call, memory.value, pointer, sends=sends)
    else:  # one buffer may hold several things
        walk.recorder.transfer(memory.value, None)
    if not sends and isinstance(pointer.value, Address):
        place = pointer.value.place
        walk.flow.expose(place[:-1] if len(place) > 1 and place[-1] == 0 else place)


CALLS: dict[str, Handler] = {
    **dict.fromkeys(("clCreateProgramWithSource", "clCreateProgramWithBinary", "clLinkProgram"), _create_program),
    **dict.fromkeys(("clBuildProgram", "clCompileProgram"), _build),
    **dict.fromkeys(
        ("clSetKernelArg", "clSetKernelArgSVMPointer", "clSetKernelArgMemPointerINTEL"), _set_kernel_argument
    ),
    **dict.fromkeys(("clEnqueueNDRangeKernel", "clEnqueueTask"), _launch),
    **dict.fromkeys(("clCreateBuffer", "clCreateBufferWithProperties"), _create_buffer),
    **dict.fromkeys(("clCreateImage", "clCreateImage2D", "clCreateImage3D"), _create_image),
    "clEnqueueMapBuffer": mapped,
    "clCreateKernel": _create_kernel,
    "clEnqueueWriteBuffer": partial(_copy, sends=True),
    "clEnqueueReadBuffer": partial(_copy, sends=False),
}
