"""A `std::vector` of kernels, or of their names, that a C++ host fills."""

import re

from cl_lsp.analysis.hosts.c.strings import Handler, text_of
from cl_lsp.analysis.hosts.c.walk import Call, Walk
from cl_lsp.analysis.hosts.values import LENGTH, Address, Members, Value

_VECTOR = r"(?:const )?std::(?:\w+::)?vector<"
_KERNEL_VECTOR = re.compile(rf"{_VECTOR}(?:cl::Kernel[,>]|_cl_kernel \*[,>]|cl::KernelFunctor<)")
_NAME_VECTOR = re.compile(rf"{_VECTOR}(?:(?:const )?char \*[,>]|std::(?:\w+::)?basic_string<)")


def handler(call: Call) -> Handler | None:
    spelling = (call.receiver.node if call.receiver else call.node).cursor.type.canonical.spelling
    if not (_KERNEL_VECTOR.match(spelling) or _NAME_VECTOR.match(spelling)):
        return None
    if call.receiver:
        return _METHODS.get(call.name)
    is_listed = not call.arguments or isinstance(call.value(0), Members)
    return _listed if call.name.endswith("vector") and is_listed else None


def _listed(_walk: Walk, call: Call) -> Value:
    given = call.value(0)
    parts = given.parts if isinstance(given, Members) else {}
    return Members({LENGTH: len(parts), **parts})


def _append(walk: Walk, call: Call) -> Value:
    element = call.value(0)
    if len(call.arguments) > 1:  # the arguments of a constructor
        is_kernel = call.receiver and _KERNEL_VECTOR.match(call.receiver.node.cursor.type.canonical.spelling)
        name = text_of(walk, call.value(1)) if is_kernel else None
        element = walk.recorder.kernel(walk.reported(call.node), element, name)
    if call.receiver and (place := call.receiver.place):
        size = _size(walk, call)
        walk.flow.write((*place, size), element)
        if type(size) is int:
            walk.flow.write((*place, LENGTH), size + 1)
    return None


def _size(walk: Walk, call: Call) -> int | None:
    held = walk.flow.held((*call.receiver.place, LENGTH)) if call.receiver and call.receiver.place else None
    return held if type(held) is int else None


def _resize(walk: Walk, call: Call) -> Value:
    if call.receiver and call.receiver.place:
        walk.flow.write((*call.receiver.place, LENGTH), call.value(0))
    return None


_METHODS: dict[str, Handler] = {
    **dict.fromkeys(("push_back", "emplace_back"), _append),
    **dict.fromkeys(("empty", "reserve"), lambda _walk, _call: None),
    "size": _size,
    "resize": _resize,
    "data": lambda _walk, call: Address((*call.receiver.place, 0)) if call.receiver and call.receiver.place else None,
}
