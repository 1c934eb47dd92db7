"""The sizes that a kernel will have after a rewrite, worked out without compiling it.

Each prediction first tries its method on the code as it is, and gives None if the compiler disagrees.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import AddressSpace, Argument, Capture, Field, Kernel, Layout, TypeKind
from cl_lsp.analysis.model.layout import round_up

_PLACEMENT = re.compile(r"packed|align|no_unique_address", re.IGNORECASE)
_PRAGMA_PACK = re.compile(r"#\s*pragma\s+pack\b")

# Gives a record's new fields, or the very tuple that it has.
FieldChange = Callable[[Layout], tuple[Field, ...]]


def pointer_to(target: Layout, space: AddressSpace, context: FixContext, *, const: bool = True) -> Layout:
    width = context.part.context.devices[0].address_bits // 8 if space is not AddressSpace.GENERIC else 8
    target = replace(target, space=space, const=const)
    return Layout(f"{target.spelling} *", TypeKind.POINTER, width, width, f"{target.name} *", element=target)


def with_arguments(kernel: Kernel, arguments: Sequence[Argument]) -> Kernel | None:
    """`arguments` are in their new order; for a wrapped lambda they include the wrapper's."""
    closure = kernel.closure
    if closure is None:
        return replace(kernel, arguments=tuple(arguments))
    if closure.size is None or closure.at_least or _object_size(kernel.arguments) != closure.size:
        return None
    size, passed = _object_size(arguments), closure.passed_size
    if passed is not None and size is not None:
        saved = sum(one.layout.size or 0 for one in kernel.arguments) - sum(one.layout.size or 0 for one in arguments)
        passed = size if closure.reduction_bytes and passed == closure.size else min(size, passed - saved)
    return replace(kernel, arguments=tuple(arguments), closure=replace(closure, size=size, passed_size=passed))


def with_fields(layout: Layout, change: FieldChange, context: FixContext) -> Layout | None:
    """`layout` once `change` is made to the records that it holds by value; the same object if none changes."""
    if layout.kind is TypeKind.ARRAY and layout.element:
        element = with_fields(layout.element, change, context)
        return layout if element is layout.element else element and array_of(element, layout)
    if not layout.is_record:
        return layout
    own = change(layout)
    inner = [with_fields(field.layout, change, context) for field in own]
    if own is layout.fields and all(new is field.layout for new, field in zip(inner, own, strict=True)):
        return layout
    if None in inner or not _is_natural(layout, context):
        return None
    return _laid_out(layout, [replace(field, layout=new) for field, new in zip(own, inner, strict=True) if new])


def array_of(element: Layout, like: Layout) -> Layout:
    size = (element.size or 0) * (like.count or 0)
    return replace(like, element=element, size=size, align=element.align)


def packed_size(layouts: Sequence[Layout]) -> int:
    """The size of a struct with fields of these types."""
    return _arrange(layouts)[1]


def struct_of(layouts: Sequence[Layout]) -> Layout:
    """Returns a struct with fields of these types, of which only the size and the alignment are known."""
    _, size, align = _arrange(layouts)
    return Layout("", TypeKind.STRUCT, size, align)


def _is_natural(record: Layout, context: FixContext) -> bool:
    """Whether its fields follow one another by their own alignment, and will go on doing so."""
    place = record.declaration
    if record.size is None or place is None or any(field.bits is not None for field in record.fields):
        return False
    code = context.code(place.path)
    tail = code[place.end :].partition(";")[0]
    words = set(re.findall(r"\w+", code[place.start : place.end] + " " + tail))
    words -= {field.name for _, field in record.members()} | {record.name.rpartition(" ")[2], *record.aliases}
    if any(map(_PLACEMENT.search, words)) or _PRAGMA_PACK.search(code, 0, place.start):
        return False
    return _laid_out(record, record.fields) == record


def _laid_out(record: Layout, fields: Sequence[Field]) -> Layout:
    offsets, size, align = _arrange([field.layout for field in fields])
    if record.kind is TypeKind.UNION:
        offsets, size = [0] * len(fields), round_up(max((field.layout.size or 0 for field in fields), default=1), align)
    placed = tuple(replace(field, offset=offset) for field, offset in zip(fields, offsets, strict=True))
    return replace(record, size=size, align=align, fields=placed)


def _arrange(layouts: Sequence[Layout]) -> tuple[list[int], int, int]:
    offsets, end = [], 0
    for layout in layouts:
        offsets.append(round_up(end, layout.align))
        end = offsets[-1] + (layout.size or 0)
    align = max((layout.align or 1 for layout in layouts), default=1)
    return offsets, round_up(end, align) or 1, align


def _object_size(arguments: Sequence[Argument]) -> int | None:
    """A wrapper holds the user's lambda as one member among its own."""
    if any(argument.layout.size is None for argument in arguments):
        return None
    if any(argument.capture is Capture.PARAMETER for argument in arguments):
        return sum(argument.layout.size or 0 for argument in arguments)
    own = [argument.layout for argument in arguments if argument.capture is not Capture.WRAPPER]
    members = [argument.layout for argument in arguments if argument.capture is Capture.WRAPPER]
    before = next((index for index, one in enumerate(arguments) if one.capture is not Capture.WRAPPER), 0)
    members.insert(before, struct_of(own))
    return packed_size(members)
