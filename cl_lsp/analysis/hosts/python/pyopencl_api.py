"""What PyOpenCL's calls do."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from cl_lsp.analysis.hosts.python import strings
from cl_lsp.analysis.hosts.python.dtypes import layout_of
from cl_lsp.analysis.hosts.python.numpy_api import Array, Scalar, chosen_dtype, integer, shape_of
from cl_lsp.analysis.hosts.python.objects import Call, Imported, Number, Operand, Queue
from cl_lsp.analysis.hosts.python.walk import Handler, Walk
from cl_lsp.analysis.hosts.records import Given, LaunchShape
from cl_lsp.analysis.hosts.values import (
    NONE,
    Items,
    KernelHandle,
    LocalSize,
    MemoryHandle,
    Missing,
    Place,
    ProgramHandle,
    Slot,
    Value,
    buffer_access,
    is_unknown,
    kernels_in,
    options_of,
    positive,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, CallStyle, HostValue, Passed, Sizes, Spelling, Text

PROGRAM_ATTRIBUTES = frozenset(
    {"build", "compile", "all_kernels", "get_info", "get_build_info", "set_specialization_constant", "int_ptr"}
    | {"source", "binaries", "binary_sizes", "context", "devices", "num_devices", "num_kernels", "kernel_names", "il"}
    | {"reference_count", "kind"}
)
MEMORY_FLAGS = {"READ_WRITE": 0x1, "WRITE_ONLY": 0x2, "READ_ONLY": 0x4, "USE_HOST_PTR": 0x8, "ALLOC_HOST_PTR": 0x10}
MEMORY_FLAGS |= {"COPY_HOST_PTR": 0x20, "HOST_WRITE_ONLY": 0x80, "HOST_READ_ONLY": 0x100, "HOST_NO_ACCESS": 0x200}
_LAUNCH_KEYWORDS = frozenset({"wait_for", "g_times_l", "global_offset", "allow_empty_ndrange", "local_size", "**"})
_TYPE_SETTERS = ("set_scalar_arg_dtypes", "set_arg_types")


@dataclass(frozen=True, slots=True)
class _ArrayType:
    """A `VectorArg`: the kernel is given an array's buffer, and perhaps its offset."""

    with_offset: Value


def method(receiver: Value, name: str) -> Handler | None:
    if any(isinstance(option, ProgramHandle) for option in options_of(receiver)):
        return partial(_PROGRAM_METHODS[name], receiver) if name in _PROGRAM_METHODS else None
    if name in _KERNEL_METHODS and (kernels_in(receiver) or is_unknown(receiver)):
        return partial(_KERNEL_METHODS[name], receiver)
    if kernels_in(receiver) and name.startswith("get_"):
        return lambda _walk, _call: None
    return None


def kernel_attribute(walk: Walk, node: ast.expr, program: ProgramHandle, name: Text, *, is_probe: bool) -> Value:
    """Returns `program.name`, which makes a new kernel each time."""
    if name.value in PROGRAM_ATTRIBUTES or (name.value.startswith("_") and not walk.recorder.is_kernel(name.value)):
        return None
    is_asked_for = (
        re.search(rf"""hasattr\([^,]*,\s*["']{re.escape(name.value)}["']""", walk.module.lines.text)
        if "hasattr" in walk.module.lines.text
        else None
    )
    return walk.recorder.kernel(
        node, walk.span(node), program, name, presumed=is_probe or walk.is_probing or bool(is_asked_for)
    )


def array_data(value: Value) -> Value:
    """Marks what `x.data` gives for an unknown `x`."""
    if isinstance(value, Missing):
        return replace(value, is_array_data=True)
    return Missing(is_array_data=True) if value is None else value


def call_kernel(walk: Walk, call: Call, kernel: Value) -> Value:
    """`kernel(queue, global_size, local_size, *arguments)`"""
    is_guess = any(each.presumed and walk.recorder.records.kernels.get(each) is None for each in kernels_in(kernel))
    if is_guess and not _looks_like_launch(call):
        for value in call.values:
            walk.flow.lose(value)
        return None
    has_sizes = len(call.arguments) >= 3 and "local_size" not in call.keywords
    _pass_all(walk, call, kernel, call.arguments[3:] if call.complete and has_sizes else None)
    shape = _shape(walk, call, kernel, 1) if has_sizes else LaunchShape()
    if not _is_open_wrapper(walk, call, kernel):
        walk.recorder.launch(call.node, kernel, walk.call_place(call, kernel), shape)
    return None


def call_unknown(walk: Walk, call: Call) -> None:
    """Notes the launch of a kernel that is not known, if the call can hardly be anything else."""
    is_launch = isinstance(call.value(0), Queue) and (call.value(2) is NONE or isinstance(call.value(2), Items))
    if (
        is_launch
        and len(call.arguments) > 3
        and isinstance(call.value(1), Items)
        and not _is_open_wrapper(walk, call, None)
    ):
        walk.recorder.launch(call.node, None, walk.span(call.node.func))


def _is_open_wrapper(walk: Walk, call: Call, kernel: Value) -> bool:
    """Whether a function launches what it is given, and none of its callers has been read."""
    return not call.complete and walk.frames[-1].call is None and not any(each.name for each in kernels_in(kernel))


def _looks_like_launch(call: Call) -> bool:
    """Whether a method that has a kernel's name is called like one: with a queue, two sizes, and arguments."""
    if not _LAUNCH_KEYWORDS.issuperset(call.keywords):  # such as PyCUDA's `block`
        return False
    if isinstance(call.value(0), Queue):
        return len(call.arguments) >= 3 or not call.complete
    if len(call.arguments) < 3 or not is_unknown(call.value(0)):
        return False
    if not all(value is NONE or is_unknown(value) or isinstance(value, Items) for value in call.values[1:3]):
        return False
    has_shape = isinstance(call.value(1), Items) and (call.value(2) is NONE or isinstance(call.value(2), Items))
    return has_shape or any(isinstance(given.value, Scalar | MemoryHandle | LocalSize) for given in call.arguments[3:])


def _shape(walk: Walk, call: Call, kernel: Value, position: int) -> LaunchShape:
    size, local = call.given(position, "global_work_size"), call.given(position + 1, "local_work_size")
    global_size, local_size = (_sizes(given.value) if given else None for given in (size, local))
    counts_groups = call.value(None, "g_times_l") if "g_times_l" in call.keywords else None if call.is_open else 0
    fault = ""
    if size and isinstance(size.value, int | Number):
        fault = "its global size is a number, but PyOpenCL needs a tuple. Write (size,)"
    elif counts_groups == 0 and global_size and local_size and len(global_size) != len(local_size):
        fault = (
            f"its global size has {len(global_size)} dimensions and its local size {len(local_size)}. Give both as many"
        )
    if counts_groups != 0:
        pairs = zip(global_size or (), local_size or (), strict=False)
        global_size = (
            tuple(groups * items if groups and items and counts_groups else None for groups, items in pairs) or None
        )
    has_offset = call.is_open or any("offset" in keyword for keyword in call.keywords)
    has_offset |= position == 2 and len(call.arguments) > 4  # enqueue_nd_range_kernel takes it by position too
    return LaunchShape(global_size, local_size, walk.reported(local.span, kernel) if local else None, has_offset, fault)


def _sizes(value: Value) -> Sizes | None:
    return shape_of(value) if isinstance(value, Items) and 0 < len(value.values) <= 3 else None


def _pass_all(walk: Walk, call: Call, kernel: Value, arguments: list[Operand] | None) -> None:
    if _is_open_wrapper(walk, call, kernel):
        return
    span = walk.call_place(call, kernel)
    passed = None if arguments is None else _passed(walk, call, kernel, arguments)
    walk.recorder.set_arguments(call.node, kernel, span, passed, exact=True)


def _passed(walk: Walk, call: Call, kernel: Value, arguments: list[Operand]) -> list[Given] | None:
    """Returns what the kernel's parameters get; None if not even their number is known."""
    kernels = kernels_in(kernel)
    declared = [walk.flow.read(_types_place(each)) for each in kernels]
    types = declared[0] if declared and all(each == declared[0] for each in declared) else Items(())
    was_handed_on = any(each in walk.flow.untracked and not each.presumed for each in kernels)
    may_convert = is_unknown(types) and (was_handed_on or any(map(walk.mentions, _TYPE_SETTERS)))
    if (may_convert or types == Items(())) and any(
        isinstance(each.value, Array) and each.value.memory for each in arguments
    ):
        return None  # an array may fill two parameters
    queue = call.arguments[0].span if len(call.arguments) > len(arguments) else None
    passed = []
    for position, argument in enumerate(arguments):
        is_written = not isinstance(argument.node, ast.Starred) and not may_convert
        spelling = Spelling(CallStyle.LIST, walk.span(call.node), walk.span(call.node.func), argument.span, queue=queue)
        given = _given(walk, kernel, argument, spelling if is_written else None)
        is_number = given.value.kind is Passed.PYTHON_NUMBER
        if isinstance(types, Items) and position < len(types.values):
            passed += _converted(given, types, position)
        elif (is_number and any(each.presumed for each in kernels)) or (
            (may_convert or not is_unknown(types)) and (is_number or given.value.kind is Passed.VALUE)
        ):
            passed.append(given._replace(value=HostValue()))
        else:
            passed.append(given)
    return passed


def _converted(given: Given, types: Items, position: int) -> list[Given]:
    """PyOpenCL packs the argument as the type that `set_scalar_arg_dtypes` or `set_arg_types` has named."""
    type_, declared = types.values[position], types.spans[position] if types.spans else None
    if isinstance(type_, _ArrayType):
        buffer = Given(
            HostValue(Passed.BUFFER), given.span, given.memory.memory if isinstance(given.memory, Array) else None
        )
        offset = HostValue(Passed.VALUE, 8, layout_of(Imported("numpy.int64")))
        return [buffer, Given(offset, given.span)] if type_.with_offset else [buffer]
    if type_ is NONE:
        return [
            given._replace(spelling=given.spelling and declared and replace(given.spelling, declared_type=declared))
        ]
    layout = layout_of(type_)
    value = HostValue(Passed.VALUE, layout.size, layout, number=given.value.number) if layout else HostValue()
    spelling = given.spelling and replace(given.spelling, declared_type=declared) if layout and declared else None
    return [Given(value, given.span, None, spelling)]


def _given(walk: Walk, kernel: Value, argument: Operand, spelling: Spelling | None) -> Given:
    value, passed = argument.value, HostValue()
    if value is NONE:
        passed = HostValue(Passed.NULL)
    elif isinstance(value, LocalSize):
        passed = HostValue(Passed.LOCAL, value.bytes)
    elif isinstance(value, Scalar):
        passed = HostValue(Passed.VALUE, value.layout.size, value.layout, whole=value.is_sure, number=value.value)
    elif isinstance(value, Array) and value.memory:
        passed = HostValue(Passed.DEVICE_ARRAY)
    elif isinstance(value, Array) and value.layout:
        passed = HostValue(Passed.VALUE, value.bytes, value.layout, whole=value.count == 1)
    elif isinstance(value, int | Number):
        passed = HostValue(Passed.PYTHON_NUMBER, number=integer(value))
    elif all(isinstance(each, MemoryHandle) or getattr(each, "is_array_data", False) for each in options_of(value)):
        passed = HostValue(may_be_handle=True)
    is_own = walk.module is walk.modules.main
    return Given(passed, walk.reported(argument.span, kernel), value, spelling if is_own else None)


def _types_place(kernel: KernelHandle) -> Place:
    return (Slot(f"types of {kernel.name} at {id(kernel.site[-1])}", ""),)


def _set_types(kernel: Value, walk: Walk, call: Call) -> Value:
    types = call.value(0)
    is_known = isinstance(types, Items) and not any(each == _ArrayType(None) for each in types.values)
    if isinstance(types, Items) and is_known and not any(map(is_unknown, types.values)):
        count = len(types.values) + types.values.count(_ArrayType(1))
        walk.recorder.count_arguments(kernel, walk.reported(walk.span(call.node), kernel), count, exact=True)
    for each in kernels_in(kernel):
        walk.flow.write(_types_place(each), types if is_known else Items(()))
    return None


def _set_argument(kernel: Value, walk: Walk, call: Call) -> Value:
    span = walk.span(call.node)
    if len(call.arguments) != 2:
        walk.recorder.set_argument(call.node, kernel, None, Given(HostValue(), span))
    elif kernels_in(kernel) or integer(call.value(0)) is not None:
        index, argument = call.arguments
        spelling = Spelling(CallStyle.METHOD, span, walk.span(call.node.func), argument.span, index.span)
        given = _given(walk, kernel, argument, spelling)._replace(span=walk.reported(span, kernel))
        walk.recorder.set_argument(call.node, kernel, integer(index.value), given)
    return None


def _set_arguments(kernel: Value, walk: Walk, call: Call) -> Value:
    _pass_all(walk, call, kernel, call.arguments if call.complete else None)
    return None


def _enqueue(walk: Walk, call: Call) -> Value:
    kernel = call.value(1, "kernel")
    is_given = is_unknown(kernel) and walk.frames[-1].scope and walk.frames[-1].call is None
    if not is_given:
        walk.recorder.launch(
            call.node, kernel, walk.reported(walk.span(call.node), kernel), _shape(walk, call, kernel, 2)
        )
    return None


def _program(walk: Walk, call: Call) -> Value:
    source = call.value(1) if len(call.arguments) == 2 else None
    return walk.recorder.program(call.node, source if isinstance(source, Text) else UNKNOWN_TEXT)


def _build(program: Value, walk: Walk, call: Call) -> Value:
    given = call.given(0, "options")
    options = given.value if given else None if call.is_open else NONE
    text = (
        options
        if isinstance(options, Text)
        else strings.joined_by(Text(" "), Items(()) if options is NONE else options)
    )
    walk.recorder.build(call.node, program, text or UNKNOWN_TEXT)
    return program


def _kernel_by_name(program: Value, walk: Walk, call: Call) -> Value:
    return walk.recorder.kernel(call.node, walk.span(call.node), program, call.value(0))


def _buffer(walk: Walk, call: Call) -> Value:
    data = call.value(3, "hostbuf")
    size = positive(integer(call.value(2, "size"))) if call.given(2, "size") else None
    size = size or (data.bytes if isinstance(data, Array) and not call.given(2, "size") else None)
    memory = walk.recorder.memory(
        call.node, walk.span(call.node), Passed.BUFFER, size, buffer_access(call.value(1, "flags"))
    )
    if call.given(3, "hostbuf") and data is not NONE:
        walk.recorder.transfer(call.node, memory, data.layout if isinstance(data, Array | Scalar) else None)
    return memory


def _copy(walk: Walk, call: Call) -> Value:
    ends = call.value(1, "dest"), call.value(2, "src")
    has_offset = any("offset" in keyword for keyword in call.keywords)
    for memory, data in (ends, ends[::-1]):
        if not isinstance(data, MemoryHandle):
            walk.recorder.transfer(
                call.node, memory, data.layout if isinstance(data, Array) and not has_offset else None
            )
    return None


def _on_device(walk: Walk, call: Call, model: Value) -> Value:
    array = model if isinstance(model, Array) else Array(None)
    memory = walk.recorder.memory(call.node, walk.span(call.node), Passed.BUFFER, array.bytes)
    walk.recorder.transfer(call.node, memory, array.layout)
    return replace(array, memory=memory)


def _allocate(walk: Walk, call: Call) -> Value:
    return _on_device(walk, call, Array(chosen_dtype(call, 2, None), shape_of(call.value(1, "shape"))))


def _like(walk: Walk, call: Call) -> Value:
    return _on_device(walk, call, None if "dtype" in call.keywords else call.value(0))


def _flag(given: Operand | None) -> int | None:
    if given is None:
        return 0
    return int(bool(given.value)) if type(given.value) is int else None


def _handle(kind: Passed, walk: Walk, call: Call) -> Value:
    return walk.recorder.memory(call.node, walk.span(call.node), kind)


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
    "pyopencl.Kernel": lambda walk, call: walk.recorder.kernel(
        call.node, walk.span(call.node), call.value(0), call.value(1)
    ),
    "pyopencl.CommandQueue": lambda _walk, _call: Queue(),
    "pyopencl.tools.VectorArg": lambda _walk, call: _ArrayType(_flag(call.given(2, "with_offset"))),
    "pyopencl.tools.ScalarArg": lambda _walk, call: call.value(0, "dtype"),
    "pyopencl.Buffer": _buffer,
    "pyopencl.LocalMemory": lambda _walk, call: LocalSize(positive(integer(call.value(0, "size")))),
    "pyopencl.enqueue_nd_range_kernel": _enqueue,
    "pyopencl.enqueue_copy": _copy,
    "pyopencl.array.to_device": lambda walk, call: _on_device(walk, call, call.value(1, "ary")),
    "pyopencl.Sampler": partial(_handle, Passed.SAMPLER),
    **dict.fromkeys(("pyopencl.GLBuffer", "pyopencl.SVM", "pyopencl.SVMAllocation"), partial(_handle, Passed.BUFFER)),
    **dict.fromkeys(
        ("pyopencl.Image", "pyopencl.GLTexture", "pyopencl.GLRenderBuffer"), partial(_handle, Passed.IMAGE)
    ),
    **dict.fromkeys(("pyopencl.create_image", "pyopencl.image_from_array"), partial(_handle, Passed.IMAGE)),
    **dict.fromkeys(("pyopencl.array.empty", "pyopencl.array.zeros", "pyopencl.array.Array"), _allocate),
    **dict.fromkeys(("pyopencl.array.empty_like", "pyopencl.array.zeros_like"), _like),
}
