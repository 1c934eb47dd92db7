"""What the calls of Boost.Compute do."""

from functools import partial

from cl_lsp.analysis.hosts.c.apis import bindings, opencl
from cl_lsp.analysis.hosts.c.apis.strings import text_of
from cl_lsp.analysis.hosts.c.code import Form
from cl_lsp.analysis.hosts.c.walk import Handler, Invocation, Walk
from cl_lsp.analysis.hosts.texts import contents_of
from cl_lsp.analysis.hosts.values import Items, LocalSize, Value, buffer_access, positive
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Passed


def _program(source_at: int, options_at: int | None, walk: Walk, call: Invocation) -> Value:
    source = text_of(walk, call.value(source_at))
    if source and call.node.name.endswith("_file"):
        source = contents_of(source)
    program = opencl.new_program(walk, call, source or UNKNOWN_TEXT, call.value(source_at))
    if options_at is not None:
        opencl.build(walk, call, program, call.written[options_at] if options_at < len(call.written) else None)
    return program


def _build(walk: Walk, call: Invocation) -> Value:
    opencl.build(walk, call, call.own_value, call.written[0] if call.written else None)
    return None


def _set_arguments(walk: Walk, call: Invocation) -> Value:
    bindings.set_all(walk, call, [bindings.listed(walk, call, position) for position in range(len(call.arguments))])
    return None


def _buffer(walk: Walk, call: Invocation) -> Value:
    if bindings.from_handle(call):
        return call.value(0) if call.written else 0
    size, access = positive(call.value(1)), buffer_access(call.value(2))
    memory = walk.recorder.memory(call.node, call.node.span, Passed.BUFFER, size, access)
    for pointer in call.written[3:]:
        opencl.transfer(walk, call, memory, pointer, sends=True)
    return memory


def _vector(walk: Walk, call: Invocation) -> Value:
    """Its size is left unknown: it can grow, and it allocates more than it is asked for."""
    memory = walk.recorder.memory(call.node, call.node.span, Passed.BUFFER)
    walk.recorder.transfer(call.node, memory, call.node.type.arguments[0].layout if call.node.type.arguments else None)
    return memory


def _local_buffer(_walk: Walk, call: Invocation) -> Value:
    count, element = positive(call.value(0)), next(iter(call.node.type.arguments), None)
    return LocalSize(count * element.size if count and element and element.layout and element.size else None)


def _enqueue_in_one_dimension(walk: Walk, call: Invocation) -> Value:
    local = None if call.value(3) == 0 else (call.value(3),)  # 0 leaves it to the driver
    opencl.launch(walk, call, call.value(0), (call.value(2),), local, 3, call.value(1) != 0)
    return None


def _enqueue(walk: Walk, call: Invocation) -> Value:
    if len(call.arguments) > 4 and call.arguments[1].type.form is Form.INTEGER:
        sizes, local = (opencl.extents_at(walk, call.value(position), call.value(1)) for position in (3, 4))
        opencl.launch(walk, call, call.value(0), sizes, local, 4, call.value(2) != 0)
        return None
    offset, sizes, local = (value.values if isinstance(value := call.value(at), Items) else None for at in (1, 2, 3))
    opencl.launch(walk, call, call.value(0), sizes, local, 3, offset is None or any(each != 0 for each in offset))
    return None


def _copy(walk: Walk, call: Invocation, *, sends: bool) -> Value:
    if len(call.arguments) > 3:
        opencl.copied(walk, call, call.value(0), call.value(1), call.arguments[3], sends=sends)
    return None


_CALLS: dict[tuple[str, str], Handler] = {
    **{(class_, name): bindings.wrapped for class_ in ("kernel", "program", "buffer") for name in ("get", "operator")},
    **{(class_, "*"): opencl.harmless for class_ in ("kernel", "program", "buffer", "vector", "command_queue")},
    **{("program", name): partial(_program, 0, None) for name in ("create_with_source", "create_with_source_file")},
    **{("program", name): partial(_program, 0, 2) for name in ("build_with_source", "build_with_source_file")},
    **{("program", name): _build for name in ("build", "compile")},
    ("program", "create_kernel"): lambda walk, call: opencl.create_kernel(walk, call, call.own_value, call.value(0)),
    ("program_cache", "get_or_build"): partial(_program, 2, 1),
    ("kernel", ""): bindings.kernel,
    ("kernel", "set_arg"): bindings.set_argument,
    ("kernel", "set_args"): _set_arguments,
    ("buffer", ""): _buffer,
    ("vector", ""): _vector,
    ("vector", "get_buffer"): bindings.wrapped,
    ("local_buffer", ""): _local_buffer,
    ("command_queue", "enqueue_1d_range_kernel"): _enqueue_in_one_dimension,
    ("command_queue", "enqueue_nd_range_kernel"): _enqueue,
    ("command_queue", "enqueue_task"): bindings.task,
    ("command_queue", "enqueue_write_buffer"): partial(_copy, sends=True),
    ("command_queue", "enqueue_read_buffer"): partial(_copy, sends=False),
}
TABLE: dict[tuple[str, str], Handler] = {
    **{(f"boost::compute::{class_}", name): handler for (class_, name), handler in _CALLS.items()},
    ("boost::compute", "dim"): bindings.extents,
}
