"""What kind of thing a C or C++ host gives for an argument, going by its type."""

from cl_lsp.analysis.hosts.c.code import Constant, Form, HostType, Variable
from cl_lsp.analysis.hosts.c.walk import Operand, Walk
from cl_lsp.analysis.hosts.values import Address, LocalSize, MemoryHandle, Missing, Value, options_of
from cl_lsp.analysis.model import Layout, TypeKind
from cl_lsp.analysis.model.host import HostValue, Passed

_BY_NAME = {  # by how the name of a type starts
    "cl_mem": Passed.MEMORY,
    "cl_sampler": Passed.SAMPLER,
    "cl::Buffer": Passed.BUFFER,
    "cl::Image": Passed.IMAGE,
    "cl::Memory": Passed.MEMORY,
    "cl::Sampler": Passed.SAMPLER,
    "boost::compute::buffer": Passed.BUFFER,
    "boost::compute::vector": Passed.BUFFER,
    "boost::compute::array": Passed.BUFFER,
    "boost::compute::image_sampler": Passed.SAMPLER,
    "boost::compute::image": Passed.IMAGE,
    "cv::ocl::Image2D": Passed.IMAGE,
}
_LOCAL = ("cl::LocalSpaceArg", "boost::compute::local_buffer")
_HOLDS_HANDLES = frozenset({"intptr_t", "uintptr_t"})


def by_address(walk: Walk, size: Operand, pointer: Operand) -> tuple[HostValue, Value]:
    """For the C API's size and pointer: returns the argument, and the memory object if it is one."""
    count = size.value if type(size.value) is int and size.value >= 0 else None
    address, handle_bytes = pointer.value, walk.program.main.pointer_bytes
    if address == 0:
        return HostValue(Passed.NULL, count), None
    target: HostType | None = address.type if isinstance(address, Address) else None
    if isinstance(address, MemoryHandle) or (target and target.name in ("_cl_mem", "_cl_sampler")):
        return HostValue(Passed.BARE_HANDLE, count), None
    if not isinstance(address, Address):
        return HostValue(size=count), None
    kind, layout = _classified(target) if target else (Passed.UNKNOWN, None)
    held = walk.flow.read(address.place) if kind is not Passed.VALUE or (layout and not layout.is_record) else None
    if all(isinstance(option, MemoryHandle) for option in options_of(held)):  # whatever type it has been cast to
        return HostValue(Passed.MEMORY, count), held
    if layout and count == handle_bytes and _may_hide_handle(layout, address, size):
        return HostValue(size=count), None
    value = HostValue(kind, count, layout, whole=address.whole, number=_number(held, layout))
    return value, held if isinstance(held, Missing) and kind is Passed.MEMORY else None


def _may_hide_handle(layout: Layout, address: Address, size: Operand) -> bool:
    if layout.is_record:
        has_pointer = any(field.is_base or field.layout.kind is TypeKind.POINTER for _, field in layout.members())
        return has_pointer and layout.size != size.value
    if layout.size == 1:
        return not address.whole
    # Libraries with several back ends hand a `cl_mem` around as a `float *` or a number. A local one would be seen.
    root, written = address.place[0], size.argument.value
    is_local = len(address.place) == 1 and isinstance(root, Variable) and not root.is_input
    is_said = not isinstance(written, Constant) or written.is_handle_size
    return (
        layout.size == size.value
        and not is_local
        and (layout.kind is TypeKind.POINTER or isinstance(written, Constant))
        and is_said
    )


def by_value(given: Operand, declared: HostType | None = None) -> tuple[HostValue, Value]:
    """For the bindings, which take the size from the value's type, or from the type that a functor declares."""
    type_ = declared or given.type
    if type_.name in _LOCAL:
        return HostValue(Passed.LOCAL, given.value.bytes if isinstance(given.value, LocalSize) else None), None
    kind, layout = _classified(type_)
    if kind is Passed.HOST_POINTER or type_.form is Form.NULL:  # shared virtual memory, or no buffer
        return HostValue(may_be_handle=True), None
    size = layout.size if layout and kind is Passed.VALUE else None
    value = HostValue(kind, size, layout, number=_number(given.value, layout))
    return value, given.value if kind in (Passed.BUFFER, Passed.MEMORY) else None


def element_layout(pointer: Operand) -> Layout | None:
    """Returns what a buffer holds when it is filled from this pointer."""
    target: HostType | None = pointer.value.type if isinstance(pointer.value, Address) else None
    layout = target.layout if target else None
    while layout and layout.kind is TypeKind.ARRAY:
        layout = layout.element
    return None if layout is None or layout.name.startswith("std::") else layout


def _number(value: Value, layout: Layout | None) -> int | None:
    return value if type(value) is int and layout is not None and layout.kind is TypeKind.INTEGER else None


def _classified(type_: HostType) -> tuple[Passed, Layout | None]:
    if type_.name.startswith(("cl", "boost::", "cv::ocl::")) and not type_.lineage:
        if kind := next((kind for name, kind in _BY_NAME.items() if type_.name.startswith(name)), None):
            return kind, None
        if "::" in type_.name and not type_.name.endswith("_"):
            return Passed.UNKNOWN, None
    layout = type_.layout
    if layout is None or not _HOLDS_HANDLES.isdisjoint(layout.aliases):
        return Passed.UNKNOWN, None
    if layout.kind is TypeKind.POINTER:
        is_data = layout.element is not None and layout.element.size is not None
        return Passed.HOST_POINTER if is_data else Passed.UNKNOWN, layout
    wraps_handle = len(layout.fields) == 1 and layout.fields[0].layout.kind is TypeKind.POINTER
    derived = any(field.is_base and field.layout.name.startswith(("cl::", "boost::")) for field in layout.fields)
    return (Passed.UNKNOWN, None) if derived or wraps_handle else (Passed.VALUE, layout)
