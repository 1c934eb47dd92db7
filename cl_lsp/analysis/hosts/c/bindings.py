"""What the calls of the OpenCL C++ bindings do."""

from dataclasses import replace

from cl_lsp.analysis.clang.kinds import INTEGER_TYPES
from cl_lsp.analysis.hosts.c import opencl_api
from cl_lsp.analysis.hosts.c.passed import by_value, element_layout, local_size
from cl_lsp.analysis.hosts.c.spelling import functor_types, written_arguments
from cl_lsp.analysis.hosts.c.strings import Handler, text_of
from cl_lsp.analysis.hosts.c.walk import Call, Operand, Walk, class_name
from cl_lsp.analysis.hosts.records import Given, Range
from cl_lsp.analysis.hosts.values import (
    EMPTY,
    LENGTH,
    Address,
    Handle,
    Items,
    KernelChoice,
    KernelHandle,
    Members,
    MemoryHandle,
    ProgramHandle,
    Value,
    buffer_access,
    positive,
)
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, CallStyle, HostValue, Passed, Sizes, Spelling, Text
from cl_lsp.analysis.model.kernel import BufferAccess


def handler(call: Call) -> Handler | None:
    if call.receiver is None:
        is_ours = call.name.startswith("cl::") or (call.callee and call.callee.qualified_name.startswith("cl::"))
        if call.name in ("make_unique", "make_shared") and "<cl::" in call.node.cursor.type.canonical.spelling:
            return _on_heap
        return _FUNCTIONS.get(call.name) if is_ours else None
    if call.callee:
        return _METHODS.get(call.name) if call.callee.qualified_name.startswith("cl::") else None
    is_ours = isinstance(call.receiver.value, Handle) or call.name.startswith(("setArg", "enqueue"))
    return _METHODS.get(call.name) if is_ours else None


def _on_heap(walk: Walk, call: Call) -> Value:
    name = call.node.cursor.type.canonical.template_arguments()[0].spelling.partition("<")[0]
    return Members({0: _FUNCTIONS[name](walk, call)}) if name in _FUNCTIONS else None


def _outputs(walk: Walk, call: Call) -> None:
    for given in call.arguments[1:]:
        if isinstance(given.value, Address) and given.value.whole and given is call.arguments[-1]:
            walk.flow.write(given.value.place, None)


def _program(walk: Walk, call: Call) -> Value:
    if not call.arguments or isinstance(call.value(0), ProgramHandle):
        return call.value(0) or EMPTY
    source = next((text for given in call.arguments[:2] if (text := text_of(walk, given.value))), UNKNOWN_TEXT)
    program = opencl_api.new_program(walk, call, source)
    if any(given.value == 1 for given in call.arguments[1:3]):
        walk.recorder.build(program, Text(""))
    _outputs(walk, call)
    return program


def _sources(walk: Walk, call: Call) -> Value:
    values = [given.value for given in call.arguments]
    lists = [one.parts.values() if isinstance(one, Members) and LENGTH not in one.parts else [one] for one in values]
    values = [part for parts in lists for part in parts]
    texts = [text for value in values if (text := text_of(walk, value))]
    return sum(texts, Text("")) if texts or not call.arguments else None


def _add_source(walk: Walk, call: Call) -> Value:
    if call.receiver and call.receiver.place:
        before = text_of(walk, call.receiver.value) or UNKNOWN_TEXT
        walk.flow.write(call.receiver.place, before + (text_of(walk, call.value(0)) or UNKNOWN_TEXT))
    return None


def _build(walk: Walk, call: Call) -> Value:
    written = [given for given in call.arguments if "cl::Device" not in given.node.cursor.type.canonical.spelling]
    written = [given for given in written if given.node.children or given.value is not None]
    options = opencl_api.build_options(walk, written[0] if written else None)
    walk.recorder.build(call.receiver and call.receiver.value, options)
    return None


def _kernel(walk: Walk, call: Call) -> Value:
    if not call.arguments or isinstance(call.value(0), KernelHandle | KernelChoice):
        return call.value(0) or EMPTY
    _outputs(walk, call)
    return walk.recorder.kernel(walk.reported(call.node), call.value(0), text_of(walk, call.value(1)))


def _functor(walk: Walk, call: Call) -> Value:
    kernel = _kernel(walk, call)
    walk.functor_types[kernel] = functor_types(walk, call.node)
    return kernel


def _buffer(walk: Walk, call: Call) -> Value:
    if len(call.arguments) < 2 or isinstance(call.value(0), MemoryHandle):
        return call.value(0) if call.arguments else EMPTY
    given = call.arguments
    given = given[1:] if class_name(given[0].node.bare().cursor) in ("cl::Context", "cl::CommandQueue") else given
    has_flags = len(given) > 1 and given[1].node.cursor.type.canonical.kind in INTEGER_TYPES
    size = positive(given[1].value) if has_flags else None
    access = buffer_access(given[0].value if has_flags else None)
    if not has_flags and len(given) > 2 and given[2].value == 1:  # two iterators, and `readOnly`
        access = BufferAccess.READ_ONLY
    memory = MemoryHandle(walk.recorder.site(walk.span(call.node)), Passed.BUFFER, size, access)
    for pointer in given[2:3] if has_flags else given[:1]:
        opencl_api.transfer(walk, call, memory, pointer, sends=True)
    return memory


def _copy(walk: Walk, call: Call) -> Value:
    """`cl::copy`, with the buffer before the iterators or after them."""
    if len(call.arguments) >= 3:
        first, second, third = call.arguments[-3:]
        if isinstance(third.value, MemoryHandle):
            opencl_api.transfer(walk, call, third.value, first, sends=True)
        else:
            walk.recorder.transfer(first.value, element_layout(walk, second))
    return None


def _enqueue_copy(walk: Walk, call: Call) -> Value:
    if len(call.arguments) >= 5:
        opencl_api.copied(walk, call, call.arguments[:5], sends="Write" in call.name)
    return None


def _set_argument(walk: Walk, call: Call) -> Value:
    kernel = call.receiver and call.receiver.value
    if len(call.arguments) == 3:
        opencl_api.set_argument(walk, call, kernel, *call.arguments)
    elif len(call.arguments) == 2:
        index, given = call.arguments
        written = written_arguments(walk, call)
        spelling = Spelling(CallStyle.METHOD, walk.span(call.node), written[0], *written[1][::-1]) if written else None
        span = walk.reported(call.node, index.node)
        walk.recorder.set_argument(kernel, index.value, _given(walk, _as_set(walk, call), given, span, spelling))
    else:
        walk.flow.lose(kernel)
    return None


def _as_set(walk: Walk, call: Call) -> HostValue:
    """`setArg<T>(index, value)` converts the value."""
    path, start, end = walk.span(call.node.children[0])
    if call.callee is None:
        return HostValue() if walk.syntax.code(path).endswith(">", start, end) else by_value(walk, call.arguments[1])
    declared, given = call.callee.arguments()[1].type.pointee, call.arguments[1].node.bare().cursor.type
    if declared.canonical.unqualified.spelling == given.canonical.unqualified.spelling:
        return by_value(walk, call.arguments[1])
    return (
        by_value(walk, call.arguments[1], declared)
        if not walk.syntax.conditionals.varies(Span(path, start, end))
        else HostValue()
    )


def _given(walk: Walk, value: HostValue, given: Operand, span: Span, spelling: Spelling | None) -> Given:
    if value.kind is Passed.VALUE:
        walk.recorder.transfer(None, value.layout, span)
    return Given(value, span, given.value if value.kind in (Passed.BUFFER, Passed.MEMORY) else None, spelling)


def _invoke(walk: Walk, call: Call) -> Value:
    """A functor's call launches; any other object's gives the C handle."""
    if call.receiver is None or not call.arguments:
        return call.receiver and call.receiver.value
    kernel, span = call.receiver.value, walk.reported(call.node)
    functor = call.receiver.node.cursor.type.canonical
    types = (functor.pointee if functor.pointee.kind else functor).template_arguments()
    written, declared = written_arguments(walk, call), walk.functor_types.get(kernel, [])
    arguments = []
    for position, (type_, given) in enumerate(zip(types, call.arguments[1:], strict=False)):
        spelling, place = None, span
        if written:
            spelling = Spelling(CallStyle.LIST, walk.span(call.node), written[0], written[1][position + 1])
            place = spelling.value if span == spelling.call else span
            spelling = replace(spelling, declared_type=declared[position]) if len(declared) == len(types) else None
        arguments.append(_given(walk, by_value(walk, given, type_), given, place, spelling))
    # The functor of OpenCL 1.1's bindings declares no types.
    is_typed = len(arguments) == len(types) and bool(types or call.callee)
    walk.recorder.set_arguments(kernel, span, arguments if is_typed else None, exact=False)
    ranges = call.value(0)
    walk.recorder.launch(kernel, span, ranges if isinstance(ranges, Range) else Range())
    return None


def _enqueue_arguments(walk: Walk, call: Call) -> Value:
    ranges = [given for given in call.arguments if class_name(given.node.cursor) == "cl::NDRange"]
    return (
        _range(walk, ranges[-2:])._replace(has_offset=len(ranges) > 2 and _is_offset(ranges[0]))
        if call.callee
        else None
    )


def _launch(walk: Walk, call: Call) -> Value:
    sizes = Range((1,), (1,)) if call.name == "enqueueTask" else _range(walk, call.arguments[2:4])
    sizes = sizes._replace(has_offset=call.name != "enqueueTask" and any(map(_is_offset, call.arguments[1:2])))
    walk.recorder.launch(
        call.value(0), walk.reported(call.node), Range() if opencl_api.tries_sizes(walk, call) else sizes
    )
    return None


def _range(walk: Walk, ranges: list[Operand]) -> Range:
    """From the global size, and the local one if it is given."""
    sizes = [_sizes(given.value) for given in ranges]
    if len(ranges) < 2:
        return Range(sizes[0] if sizes else None)
    return Range(sizes[0], sizes[1], walk.reported(ranges[1].node))


def _is_offset(given: Operand) -> bool:
    """Whether a range may be other than `cl::NullRange` or zeros."""
    if isinstance(given.value, Items):
        return any(value != 0 for value in given.value.values)
    return not any(node.cursor.name == "NullRange" for node in given.node.walk())


def _sizes(value: Value) -> Sizes | None:
    return tuple(map(positive, value.values)) if isinstance(value, Items) and value.values else None


_FUNCTIONS: dict[str, Handler] = {
    "cl::Program": _program,
    "cl::Program::Sources": _sources,
    "cl::Program::Piece": lambda walk, call: text_of(walk, call.value(0)),
    "cl::Kernel": _kernel,
    "cl::KernelFunctor": _functor,
    "cl::Buffer": _buffer,
    "cl::NDRange": lambda _walk, call: Items(tuple(given.value for given in call.arguments)),
    "cl::EnqueueArgs": _enqueue_arguments,
    "copy": _copy,
    **dict.fromkeys(("Local", "__local"), lambda _walk, call: local_size(call.value(0))),
}
_METHODS: dict[str, Handler] = {
    "setArg": _set_argument,
    "enqueueMapBuffer": opencl_api.mapped,
    "operator()": _invoke,
    **dict.fromkeys(("get", "getKernel"), lambda _walk, call: call.receiver and call.receiver.value),
    **dict.fromkeys(("build", "compile"), _build),
    **dict.fromkeys(("push_back", "emplace_back"), _add_source),
    **dict.fromkeys(("enqueueNDRangeKernel", "enqueueTask"), _launch),
    **dict.fromkeys(("enqueueWriteBuffer", "enqueueReadBuffer"), _enqueue_copy),
}
