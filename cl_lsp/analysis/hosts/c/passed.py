"""What kind of thing a C or C++ host gives for an argument, going by its type."""

from cl_lsp.analysis.clang.cursor import Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.hosts.c.walk import Operand, Walk, uncast
from cl_lsp.analysis.hosts.values import MADE_UP, Address, LocalSize, MemoryHandle, Value, positive
from cl_lsp.analysis.model import Layout, TypeKind
from cl_lsp.analysis.model.host import HostValue, Passed

_HANDLES = {"_cl_mem": Passed.MEMORY, "_cl_sampler": Passed.SAMPLER}
_CLASSES = {
    "cl::Buffer": Passed.BUFFER,
    "cl::Image": Passed.IMAGE,
    "cl::Memory": Passed.MEMORY,
    "cl::Sampler": Passed.SAMPLER,
}
_HOLDS_HANDLES = frozenset({"intptr_t", "uintptr_t", "jlong"})


def by_address(walk: Walk, size: Value, pointer: Operand) -> tuple[HostValue, Value]:
    """For the C API's size and pointer: the argument, and the value that the pointer leads to."""
    count = size if type(size) is int and size >= 0 else None
    if pointer.value == 0:
        return HostValue(Passed.NULL, count), None
    address = pointer.value if isinstance(pointer.value, Address) else None
    if _handle_kind(uncast(pointer.node).cursor.type) is not None:
        return HostValue(Passed.BARE_HANDLE, count), None
    type_ = pointee(walk, pointer)
    kind, layout = _classified(walk, type_) if type_ else (Passed.UNKNOWN, None)
    if (
        layout
        and layout.is_record
        and count == walk.unit.pointer_bytes != layout.size
        and _may_start_with_handle(layout)
    ):
        return HostValue(size=count), None
    held = walk.flow.read(address.place) if address else None
    if isinstance(held, MemoryHandle):  # whatever type it has been cast to
        return HostValue(Passed.MEMORY, count), held
    if layout and layout.size == 1 and count == walk.unit.pointer_bytes and not (address and address.whole):
        return HostValue(size=count), None  # a handle may be among these bytes
    return HostValue(kind, count, layout, whole=bool(address and address.whole), number=_number(held, layout)), None


def by_value(walk: Walk, given: Operand, declared: Type | None = None) -> HostValue:
    """For the C++ bindings, which take the size from the value's type, or from the type that a functor declares."""
    node = given.node.bare()
    type_ = (declared or node.cursor.type).canonical
    type_ = type_.pointee if type_.kind in REFERENCE_TYPES else declared or node.cursor.type
    if type_.canonical.unqualified.spelling == "cl::LocalSpaceArg":
        return HostValue(Passed.LOCAL, given.value.bytes if isinstance(given.value, LocalSize) else None)
    if declared is None and not walk.syntax.is_declared_surely(node):
        return HostValue()
    kind, layout = _classified(walk, type_)
    is_null = (
        node.kind in (Kind.GNU_NULL_EXPR, Kind.CXX_NULL_PTR_LITERAL_EXPR) or type_.canonical.kind == TypeId.NULLPTR
    )
    if kind is Passed.HOST_POINTER or is_null:  # shared virtual memory, or no buffer
        return HostValue()
    return HostValue(
        kind, layout.size if layout and kind is Passed.VALUE else None, layout, number=_number(given.value, layout)
    )


def pointee(walk: Walk, pointer: Operand) -> Type | None:
    """The type behind a pointer or iterator, before any cast; None for raw bytes."""
    origin = pointer.value.origin if isinstance(pointer.value, Address) else None
    node = origin or uncast(pointer.node)
    type_, canonical = node.cursor.type, node.cursor.type.canonical
    if node.kind == Kind.UNARY_OPERATOR and node.children and node.cursor.operator == "&":
        target = node.children[0].cursor.type
    elif canonical.kind in ARRAY_TYPES:
        target = (type_ if type_.kind in ARRAY_TYPES else canonical).element
    elif canonical.kind == TypeId.POINTER:
        target = (type_ if type_.kind == TypeId.POINTER else canonical).pointee
    elif canonical.kind == TypeId.RECORD and "iter" in canonical.spelling and (inner := canonical.template_arguments()):
        target = inner[0].pointee
    else:
        return None
    return target if target.size is not None and walk.units.of(node.cursor).is_declared_surely(node) else None


def element_layout(walk: Walk, pointer: Operand) -> Layout | None:
    """What a buffer holds when it is filled from this pointer."""
    type_ = pointee(walk, pointer)
    layout = walk.units.of(type_).layout(type_) if type_ else None
    while layout and layout.kind is TypeKind.ARRAY:
        layout = layout.element
    return None if layout is None or layout.name.startswith("std::") else layout


def local_size(value: Value) -> LocalSize:
    return LocalSize(positive(value))


def _number(value: Value, layout: Layout | None) -> int | None:
    is_integer = layout is not None and layout.kind is TypeKind.INTEGER
    return value if type(value) is int and is_integer and value not in MADE_UP else None


def _classified(walk: Walk, type_: Type) -> tuple[Passed, Layout | None]:
    if kind := _handle_kind(type_):
        return kind, None
    layout = walk.units.of(type_).layout(type_)
    if layout is None or not _HOLDS_HANDLES.isdisjoint(layout.aliases):
        return Passed.UNKNOWN, None
    if layout.name.startswith("cl::"):
        return next((kind for name, kind in _CLASSES.items() if layout.name.startswith(name)), Passed.UNKNOWN), None
    if layout.kind is TypeKind.POINTER:
        is_data = layout.element is not None and layout.element.size is not None
        return Passed.HOST_POINTER if is_data else Passed.UNKNOWN, layout
    wraps_handle = len(layout.fields) == 1 and layout.fields[0].layout.kind is TypeKind.POINTER
    derived = any(field.is_base and field.layout.name.startswith("cl::") for field in layout.fields)
    return (Passed.UNKNOWN, None) if derived or wraps_handle else (Passed.VALUE, layout)


def _may_start_with_handle(layout: Layout) -> bool:
    return any(field.is_base or field.layout.kind is TypeKind.POINTER for _, field in layout.members())


def _handle_kind(type_: Type) -> Passed | None:
    canonical = type_.canonical
    if canonical.kind != TypeId.POINTER:
        return None
    return _HANDLES.get(canonical.pointee.unqualified.spelling.removeprefix("struct "))
