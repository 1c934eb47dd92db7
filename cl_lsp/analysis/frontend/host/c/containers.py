"""A `std::vector` of kernels that a C++ host fills one by one."""

import re

from cl_lsp.analysis.frontend.host.c.strings import Handler, text_of
from cl_lsp.analysis.frontend.host.c.walk import Call, Walk
from cl_lsp.analysis.frontend.host.values import LENGTH, Members, Value

_KERNEL_VECTOR = re.compile(r"(?:const )?std::(?:\w+::)?vector<(?:cl::Kernel|_cl_kernel \*)[,>]")


def handler(call: Call) -> Handler | None:
    subject = call.receiver.node if call.receiver else call.node
    if not _KERNEL_VECTOR.match(subject.cursor.type.canonical.spelling):
        return None
    if call.receiver:
        return _METHODS.get(call.name)
    return _empty if call.name.endswith("vector") and not call.arguments else None


def _empty(_walk: Walk, _call: Call) -> Value:
    return Members({LENGTH: 0})


def _append(walk: Walk, call: Call) -> Value:
    kernel = call.value(0)
    if len(call.arguments) > 1:  # the arguments of a constructor
        kernel = walk.recorder.kernel(walk.reported(call.node), kernel, text_of(walk, call.value(1)))
    if call.receiver and (place := call.receiver.place):
        held = walk.flow.held((*place, LENGTH))
        size = held if type(held) is int else None
        walk.flow.write((*place, size), kernel)
        if size is not None:
            walk.flow.write((*place, LENGTH), size + 1)
    return None


_METHODS: dict[str, Handler] = {
    **dict.fromkeys(("push_back", "emplace_back"), _append),
    **dict.fromkeys(("size", "empty", "reserve"), lambda _walk, _call: None),
}
