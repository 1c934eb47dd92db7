"""What PyOpenCL's calls do."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cl_lsp.analysis.hosts.python import strings
from cl_lsp.analysis.hosts.python.dtypes import layout_of
from cl_lsp.analysis.hosts.python.numpy_api import Array, Scalar, chosen_dtype, integer, shape_of
from cl_lsp.analysis.hosts.python.walk import Call, Number, Operand, Walk
from cl_lsp.analysis.hosts.records import Given, Range
from cl_lsp.analysis.hosts.values import (
    EMPTY,
    Items,
    KernelChoice,
    KernelHandle,
    LocalSize,
    MemoryHandle,
    Place,
    ProgramHandle,
    Slot,
    Value,
    buffer_access,
    positive,
)
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, CallStyle, HostValue, Passed, Sizes, Spelling, Text

Handler = Callable[[Walk, Call], Value]

_PROGRAM_ATTRIBUTES = frozenset(
    {"build", "compile", "all_kernels", "get_info", "get_build_info", "set_specialization_constant", "int_ptr"}
    | {"source", "binaries", "binary_sizes", "context", "devices", "num_devices", "num_kernels", "kernel_names", "il"}
    | {"reference_count", "kind"}
)
MEMORY_FLAGS = {"READ_WRITE": 0x1, "WRITE_ONLY": 0x2, "READ_ONLY": 0x4, "USE_HOST_PTR": 0x8, "ALLOC_HOST_PTR": 0x10}
MEMORY_FLAGS |= {"COPY_HOST_PTR": 0x20, "HOST_WRITE_ONLY": 0x80, "HOST_READ_ONLY": 0x100, "HOST_NO_ACCESS": 0x200}
_TYPE_SETTERS = ("set_scalar_arg_dtypes", "set_arg_types")


def method(receiver: Value, name: str) -> Handler | None:
    if isinstance(receiver, ProgramHandle):
        return partial(_PROGRAM_METHODS[name], receiver) if name in _PROGRAM_METHODS else None
    if name in _KERNEL_METHODS:
        return partial(_KERNEL_METHODS[name], receiver)
    if isinstance(receiver, KernelHandle | KernelChoice) and name.startswith("get_"):
        return lambda _walk, _call: None
    return None


def kernel_attribute(walk: Walk, node: ast.Attribute, program: ProgramHandle | None) -> Value:
    """`program.name`, which makes a new kernel each time."""
    if node.attr in _PROGRAM_ATTRIBUTES or (
        program and node.attr.startswith("_") and node.attr not in program.source.value
    ):
        return None
    span = walk.span(node)
    name = Text(node.attr, (Span(span.path, span.end - len(node.attr), span.end),))
    is_probe = walk.probing or re.search(rf"""hasattr\([^,]*,\s*["']{node.attr}["']""", walk.lines.text) is not None
    return walk.recorder.kernel(span, program, name, presumed=program is None or is_probe)


def looks_like_launch(call: Call) -> bool:
    has_sizes = len(call.arguments) >= 3 or (len(call.arguments) >= 1 and not call.complete)
    return has_sizes and "queue" in ast.unparse(call.arguments[0].node).lower()


def launch(walk: Walk, call: Call, kernel: Value) -> Value:
    """`kernel(queue, global_size, local_size, *arguments)`"""
    has_sizes = len(call.arguments) >= 3 and "local_size" not in call.keywords
    if kernel is not None:
        _pass_all(walk, call, kernel, call.arguments[3:] if call.complete and has_sizes else None)
    walk.recorder.launch(kernel, _callee_span(walk, call), _range(walk, call, 1) if has_sizes else Range())
    return None


def _callee_span(walk: Walk, call: Call) -> Span:
    return walk.reported(walk.span(call.node.func))


def _range(walk: Walk, call: Call, position: int) -> Range:
    size, local = call.given(position, "global_work_size"), call.given(position + 1, "local_work_size")
    global_size, local_size = (_sizes(given.value) if given else None for given in (size, local))
    counts_groups = call.value(None, "g_times_l") if "g_times_l" in call.keywords else None if call.is_open else 0
    if counts_groups != 0:
        pairs = zip(global_size or (), local_size or (), strict=False)
        global_size = tuple(a * b if a and b and counts_groups else None for a, b in pairs) or None
    has_offset = call.is_open or any("offset" in keyword for keyword in call.keywords)
    has_offset |= position == 2 and len(call.arguments) > 4  # enqueue_nd_range_kernel takes it by position too
    return Range(global_size, local_size, walk.reported(local.span) if local else None, has_offset)


def _sizes(value: Value) -> Sizes | None:
    return shape_of(value) if isinstance(value, Items) and 0 < len(value.values) <= 3 else None


def _pass_all(walk: Walk, call: Call, kernel: Value, arguments: list[Operand] | None) -> None:
    if isinstance(kernel, KernelChoice):
        walk.flow.with_each(kernel, lambda one: _pass_all(walk, call, one, arguments))
        return
    if arguments is None or not isinstance(kernel, KernelHandle):
        walk.recorder.set_arguments(kernel, _callee_span(walk, call), None, exact=True)
        return
    types = walk.flow.read(_types_place(kernel))
    was_handed_on = kernel in walk.flow.untracked and not kernel.presumed
    may_convert = types is None and (was_handed_on or any(map(walk.mentions, _TYPE_SETTERS)))
    queue = call.arguments[0].span if len(call.arguments) > len(arguments) else None
    passed = []
    for position, argument in enumerate(arguments):
        written = not isinstance(argument.node, ast.Starred)
        spelling = Spelling(CallStyle.LIST, walk.span(call.node), _callee_span(walk, call), argument.span, queue=queue)
        given = _given(walk, argument, spelling if written and not may_convert else None)
        is_number = given.value.kind is Passed.PYTHON_NUMBER
        if isinstance(types, Items) and position < len(types.values):
            given = _converted(given, types, position)
        elif ((may_convert or types) and (is_number or given.value.kind is Passed.VALUE)) or (
            is_number and kernel.presumed
        ):
            given = given._replace(value=HostValue())
        passed.append(given)
    walk.recorder.set_arguments(kernel, _callee_span(walk, call), passed, exact=True)


def _converted(given: Given, types: Items, position: int) -> Given:
    """PyOpenCL packs the argument as the dtype that `set_scalar_arg_dtypes` has named."""
    if types.values[position] is EMPTY:
        declared = types.spans[position] if types.spans else None
        return given._replace(spelling=given.spelling and declared and replace(given.spelling, declared_type=declared))
    layout = layout_of(types.values[position])
    value = HostValue(Passed.VALUE, layout.size, layout, number=given.value.number) if layout else HostValue()
    if layout is None or not types.spans:
        return Given(value, given.span)
    spelling = given.spelling and replace(given.spelling, declared_type=types.spans[position])
    return Given(value, given.span, None, spelling)


def _given(walk: Walk, argument: Operand, spelling: Spelling | None) -> Given:
    value, passed = argument.value, HostValue()
    if value is EMPTY:
        passed = HostValue(Passed.NULL)
    elif isinstance(value, LocalSize):
        passed = HostValue(Passed.LOCAL, value.bytes)
    elif isinstance(value, Scalar):
        passed = HostValue(Passed.VALUE, value.layout.size, value.layout, whole=value.is_sure, number=value.value)
    elif isinstance(value, Array) and value.memory is None and value.layout:
        passed = HostValue(Passed.VALUE, value.bytes, value.layout, whole=value.count == 1)
    elif isinstance(value, int | Number):
        passed = HostValue(Passed.PYTHON_NUMBER, number=integer(value))
    return Given(passed, walk.reported(argument.span), value, None if walk.recorder.in_companion else spelling)


def _types_place(kernel: KernelHandle) -> Place:
    return (Slot(f"dtypes of {kernel.name} at {kernel.site[-1].start}", ""),)


def _set_types(kernel: Value, walk: Walk, call: Call) -> Value:
    if isinstance(kernel, KernelChoice):
        walk.flow.with_each(kernel, lambda one: _set_types(one, walk, call))
    elif isinstance(kernel, KernelHandle):
        types = call.value(0)
        if isinstance(types, Items):
            walk.recorder.count_arguments(kernel, walk.reported(walk.span(call.node)), len(types.values), exact=True)
        walk.flow.write(_types_place(kernel), types if isinstance(types, Items) else Items(()))
    return None


def _set_argument(kernel: Value, walk: Walk, call: Call) -> Value:
    if len(call.arguments) != 2 or not isinstance(call.node.func, ast.Attribute):
        walk.recorder.set_argument(kernel, None, Given(HostValue(), walk.span(call.node)))
        return None
    index, argument = call.arguments
    span = walk.span(call.node)
    spelling = Spelling(CallStyle.METHOD, span, _callee_span(walk, call), argument.span, index.span)
    walk.recorder.set_argument(
        kernel, integer(index.value), _given(walk, argument, spelling)._replace(span=walk.reported(span))
    )
    return None


def _set_arguments(kernel: Value, walk: Walk, call: Call) -> Value:
    _pass_all(walk, call, kernel, call.arguments if call.complete else None)
    return None


def _enqueue(walk: Walk, call: Call) -> Value:
    walk.recorder.launch(call.value(1, "kernel"), walk.reported(walk.span(call.node)), _range(walk, call, 2))
    return None


def _program(walk: Walk, call: Call) -> Value:
    source = call.value(1) if len(call.arguments) == 2 else None
    return walk.recorder.program(walk.span(call.node), source if isinstance(source, Text) else UNKNOWN_TEXT)


def _build(program: Value, walk: Walk, call: Call) -> Value:
    given = call.given(0, "options")
    options = given.value if given else None if call.is_open else EMPTY
    text = (
        options
        if isinstance(options, Text)
        else strings.joined_by(Text(" "), Items(()) if options is EMPTY else options)
    )
    walk.recorder.build(program, text or UNKNOWN_TEXT)
    return program


def _kernel_by_name(program: Value, walk: Walk, call: Call) -> Value:
    return walk.recorder.kernel(walk.span(call.node), program, call.value(0))


def _buffer(walk: Walk, call: Call) -> Value:
    data = call.value(3, "hostbuf")
    size = positive(integer(call.value(2, "size"))) if call.given(2, "size") else None
    size = size or (data.bytes if isinstance(data, Array) and not call.given(2, "size") else None)
    memory = MemoryHandle(
        walk.recorder.site(walk.span(call.node)), Passed.BUFFER, size, buffer_access(call.value(1, "flags"))
    )
    if call.given(3, "hostbuf") and data is not EMPTY:
        walk.recorder.transfer(memory, data.layout if isinstance(data, Array | Scalar) else None)
    return memory


def _copy(walk: Walk, call: Call) -> Value:
    ends = call.value(1, "dest"), call.value(2, "src")
    has_offset = any("offset" in keyword for keyword in call.keywords)
    for memory, data in (ends, ends[::-1]):
        if not isinstance(data, MemoryHandle):
            walk.recorder.transfer(memory, data.layout if isinstance(data, Array) and not has_offset else None)
    return None


def _on_device(walk: Walk, call: Call, model: Value) -> Value:
    array = model if isinstance(model, Array) else Array(None)
    memory = MemoryHandle(walk.recorder.site(walk.span(call.node)), Passed.BUFFER, array.bytes)
    walk.recorder.transfer(memory, array.layout)
    return replace(array, memory=memory)


def _allocate(walk: Walk, call: Call) -> Value:
    return _on_device(walk, call, Array(chosen_dtype(call, 2, None), shape_of(call.value(1, "shape"))))


def _like(walk: Walk, call: Call) -> Value:
    return _on_device(walk, call, None if "dtype" in call.keywords else call.value(0))


def _image(walk: Walk, call: Call) -> Value:
    return MemoryHandle(walk.recorder.site(walk.span(call.node)), Passed.IMAGE)


_PROGRAM_METHODS: dict[str, Callable[[Value, Walk, Call], Value]] = {
    **dict.fromkeys(("build", "compile"), _build),
    "__getattr__": _kernel_by_name,
}
_KERNEL_METHODS: dict[str, Callable[[Value, Walk, Call], Value]] = {
    **dict.fromkeys(_TYPE_SETTERS, _set_types),
    "set_arg": _set_argument,
    "set_args": _set_arguments,
}
FUNCTIONS: dict[str, Handler] = {
    "pyopencl.Program": _program,
    "pyopencl.Kernel": lambda walk, call: walk.recorder.kernel(walk.span(call.node), call.value(0), call.value(1)),
    "pyopencl.Buffer": _buffer,
    "pyopencl.LocalMemory": lambda _walk, call: LocalSize(positive(integer(call.value(0, "size")))),
    "pyopencl.enqueue_nd_range_kernel": _enqueue,
    "pyopencl.enqueue_copy": _copy,
    "pyopencl.array.to_device": lambda walk, call: _on_device(walk, call, call.value(1, "ary")),
    **dict.fromkeys(("pyopencl.Image", "pyopencl.create_image", "pyopencl.image_from_array"), _image),
    **dict.fromkeys(("pyopencl.array.empty", "pyopencl.array.zeros", "pyopencl.array.Array"), _allocate),
    **dict.fromkeys(("pyopencl.array.empty_like", "pyopencl.array.zeros_like"), _like),
}
