"""What the calls of the OpenCL C++ bindings do."""

from dataclasses import replace

from cl_lsp.analysis.hosts.c.apis import opencl
from cl_lsp.analysis.hosts.c.apis.passed import by_value, element_layout
from cl_lsp.analysis.hosts.c.apis.reporting import setting_place
from cl_lsp.analysis.hosts.c.apis.spelling import explicit_type, functor_types, written_arguments
from cl_lsp.analysis.hosts.c.apis.strings import text_of
from cl_lsp.analysis.hosts.c.code import Form, HostType
from cl_lsp.analysis.hosts.c.walk import Handler, Invocation, Reference, Walk
from cl_lsp.analysis.hosts.records import Given
from cl_lsp.analysis.hosts.texts import concatenated
from cl_lsp.analysis.hosts.values import (
    LENGTH,
    Items,
    LocalSize,
    Members,
    MemoryHandle,
    Value,
    buffer_access,
    positive,
)
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, CallStyle, HostValue, Passed, Spelling, Text
from cl_lsp.analysis.model.kernel import BufferAccess

_NO_OFFSET = (Items(()), 0)


def wrapped(_walk: Walk, call: Invocation) -> Value:
    """Returns the C handle of a binding's object, which stands for both."""
    return Reference(call.receiver.place) if call.receiver and call.receiver.place else call.own_value


def from_handle(call: Invocation) -> bool:
    """Whether a constructor only wraps or copies a handle, or makes an empty object."""
    if not call.written:
        return True
    first = call.written[0].type.name
    is_same_kind = first.removeprefix("cl_").lower() in call.node.type.name.lower() or first == "cl_mem"
    return first.startswith(("cl", "boost")) and is_same_kind and all(each.type.size == 1 for each in call.written[1:])


def _program(walk: Walk, call: Invocation) -> Value:
    if from_handle(call):
        return call.value(0) if call.written else 0
    given = [each for each in call.arguments[:2] if each.type.name not in ("cl::Context", "cl_context")]
    is_binary = len(call.arguments) > 2 and call.arguments[2].type.form is Form.CLASS
    source = text_of(walk, given[0].value) if given and not is_binary else None
    program = opencl.new_program(walk, call, source or UNKNOWN_TEXT, *(each.value for each in given))
    if any(each.value == 1 for each in call.arguments[1:3]):
        walk.recorder.build(call.node, program, Text(walk.program.main.default_options))
    return program


def _sources(walk: Walk, call: Invocation) -> Value:
    values = [given.value for given in call.arguments]
    lists = [
        [part for key, part in value.parts.items() if key != LENGTH] if isinstance(value, Members) else [value]
        for value in values
    ]
    texts = [text for parts in lists for part in parts if (text := text_of(walk, part))]
    return concatenated(texts) if texts or not call.arguments else None


def _add_source(walk: Walk, call: Invocation) -> Value:
    if call.receiver and call.receiver.place:
        before, more = (text_of(walk, value) or UNKNOWN_TEXT for value in (call.own_value, call.value(0)))
        walk.flow.write(call.receiver.place, before + more)
    return None


def _build(walk: Walk, call: Invocation) -> Value:
    options = [given for given in call.written if given.type.name not in ("cl::Device", "std::vector")]
    options = [given for given in options if not isinstance(given.value, Members)]
    opencl.build(walk, call, call.own_value, options[0] if options else None)
    return None


def kernel(walk: Walk, call: Invocation) -> Value:
    if from_handle(call) or call.arguments[0].type.name == "cl::Kernel":
        return call.value(0) if call.written else 0
    return opencl.create_kernel(walk, call, call.value(0), call.value(1))


def _functor(walk: Walk, call: Invocation) -> Value:
    made = kernel(walk, call)
    walk.functor_types[made] = functor_types(walk, call.node.span)
    return made


def buffer(walk: Walk, call: Invocation) -> Value:
    if from_handle(call) or isinstance(call.value(0), MemoryHandle):
        return call.value(0) if call.written else 0
    given = call.arguments[call.arguments[0].type.name in ("cl::Context", "cl::CommandQueue") :]
    if [each.type.form is Form.INTEGER for each in given[:3]] == [False, True, True]:
        given = given[1:]  # its properties
    has_flags = len(given) > 1 and given[1].type.form is Form.INTEGER
    access = buffer_access(given[0].value if has_flags else None)
    if not has_flags and len(given) > 2 and given[2].value == 1:  # two iterators, and `readOnly`
        access = BufferAccess.READ_ONLY
    size = positive(given[1].value) if has_flags else None
    memory = walk.recorder.memory(call.node, call.node.span, Passed.BUFFER, size, access)
    for pointer in given[2:3] if has_flags else given[:1]:
        opencl.transfer(walk, call, memory, pointer, sends=True)
    return memory


def _copy(walk: Walk, call: Invocation) -> Value:
    """`cl::copy`, with the buffer before the iterators or after them."""
    if len(call.arguments) >= 3:
        first, second, third = call.arguments[-3:]
        if third.type.name == "cl::Buffer":
            opencl.transfer(walk, call, third.value, first, sends=True)
        else:
            walk.recorder.transfer(call.node, first.value, element_layout(second))
    return None


def _enqueue_copy(walk: Walk, call: Invocation) -> Value:
    if len(call.arguments) >= 5:
        opencl.copied(walk, call, call.value(0), call.value(2), call.arguments[4], sends="Write" in call.node.name)
    return None


def set_argument(walk: Walk, call: Invocation) -> Value:
    if len(call.arguments) == 3:
        opencl.set_by_address(walk, call, call.own_value)
    elif len(call.arguments) == 2:
        written, span = written_arguments(walk, call), call.node.span
        spelling = None
        if written:
            callee, (index, given) = written
            spelling = Spelling(CallStyle.METHOD, span, callee, given, index, declared_type=explicit_type(walk, callee))
        value, memory = by_value(call.arguments[1])
        is_rewritable = call.node.name == "setArg"
        opencl.set_argument(
            walk, call, call.own_value, call.value(0), Given(value, span, memory, spelling if is_rewritable else None)
        )
    else:
        walk.flow.lose(call.own_value)
    return None


def set_all(walk: Walk, call: Invocation, arguments: list[Given] | None) -> None:
    """Records a call that passes the arguments from the first on."""
    if arguments is None:
        opencl.set_argument(walk, call, call.own_value, None, Given(HostValue(), call.node.span))
    elif span := setting_place(walk, call, call.own_value, len(arguments)):
        walk.recorder.count_arguments(call.own_value, span, len(arguments), exact=False)
        for index, given in enumerate(arguments):
            placed = given if span == call.node.span else given._replace(span=span)
            opencl.record_argument(walk, call, call.own_value, index, placed, len(arguments))


def listed(walk: Walk, call: Invocation, position: int, declared: HostType | None = None) -> Given:
    """Returns one of the arguments that a call lists, at its own place."""
    written = written_arguments(walk, call)
    value, memory = by_value(call.arguments[position], declared)
    return Given(value, written[1][position] if written else call.node.span, memory)


def _invoke(walk: Walk, call: Invocation) -> Value:
    """A functor's call sets all arguments, and launches."""
    if call.receiver is None or not call.arguments:
        return None
    types, written = call.receiver.type.arguments, written_arguments(walk, call)
    declared: list[Span] = walk.functor_types.get(call.own_value, []) if not isinstance(call.own_value, Members) else []
    arguments = []
    for position, type_ in enumerate(types[: len(call.arguments) - 1]):
        given = listed(walk, call, position + 1, type_)
        if written and len(declared) == len(types):
            spelling = Spelling(CallStyle.LIST, call.node.span, written[0], given.span)
            given = given._replace(spelling=replace(spelling, declared_type=declared[position]))
        arguments.append(given)
    # The functor of OpenCL 1.1's bindings declares no types.
    is_typed = len(arguments) == len(types) and bool(types or call.node.callee)
    set_all(walk, call, arguments if is_typed else None)
    ranges = call.value(0)
    _launch(walk, call, call.own_value, [*ranges.values] if isinstance(ranges, Items) else [None], 0)
    return None


def _enqueue_arguments(_walk: Walk, call: Invocation) -> Value:
    """Returns the offset, the global size, and the local one if it is given."""
    callee = call.node.callee
    pairs = zip(callee.parameters if callee else (), call.arguments, strict=False)
    ranges = [given.value for parameter, given in pairs if parameter.name == "cl::NDRange"]
    return Items(tuple(ranges if len(ranges) == 3 else [0, *ranges])) if ranges else None


def _enqueue(walk: Walk, call: Invocation) -> Value:
    _launch(walk, call, call.value(0), [given.value for given in call.written[1:4]], 3)
    return None


def _launch(walk: Walk, call: Invocation, launched: Value, ranges: list[Value], local_at: int) -> None:
    offset, sizes, local = (*ranges, None, None, None)[:3]
    has_offset = offset not in _NO_OFFSET and not (
        isinstance(offset, Items) and not any(each != 0 for each in offset.values)
    )
    sizes, local = (value.values if isinstance(value, Items) else None for value in (sizes, local))
    opencl.launch(walk, call, launched, sizes, local, local_at if len(ranges) > 2 else None, has_offset)


def extents(_walk: Walk, call: Invocation) -> Value:
    is_numbers = all(given.type.form is not Form.CLASS for given in call.arguments)
    return Items(tuple(given.value for given in call.arguments)) if is_numbers else None


def task(walk: Walk, call: Invocation) -> Value:
    opencl.launch(walk, call, call.value(0), (1,), (1,), None, False)
    return None


def local_size(_walk: Walk, call: Invocation) -> Value:
    return LocalSize(positive(call.value(0)))


_HANDLES = ("cl::Kernel", "cl::Program", "cl::Memory", "cl::Buffer")
TABLE: dict[tuple[str, str], Handler] = {
    **{(class_, name): wrapped for class_ in _HANDLES for name in ("operator()", "get")},
    **{(class_, "*"): opencl.harmless for class_ in (*_HANDLES, "cl::CommandQueue")},
    **{("cl", name): local_size for name in ("Local", "__local")},
    **{("cl::Program", name): _build for name in ("build", "compile")},
    **{("cl::Program::Sources", name): _add_source for name in ("push_back", "emplace_back")},
    **{("cl::CommandQueue", name): _enqueue_copy for name in ("enqueueWriteBuffer", "enqueueReadBuffer")},
    ("cl", "copy"): _copy,
    ("cl::Program", ""): _program,
    ("cl::Program::Sources", ""): _sources,
    ("cl::Program::Piece", ""): lambda walk, call: text_of(walk, call.value(0)),
    ("cl::Kernel", ""): kernel,
    ("cl::Kernel", "setArg"): set_argument,
    ("cl::KernelFunctor", ""): _functor,
    ("cl::KernelFunctor", "getKernel"): wrapped,
    ("cl::KernelFunctor", "operator()"): _invoke,
    ("cl::Buffer", ""): buffer,
    ("cl::NDRange", ""): extents,
    ("cl::EnqueueArgs", ""): _enqueue_arguments,
    ("cl::CommandQueue", "enqueueMapBuffer"): opencl.mapped,
    ("cl::CommandQueue", "enqueueNDRangeKernel"): _enqueue,
    ("cl::CommandQueue", "enqueueTask"): task,
}
