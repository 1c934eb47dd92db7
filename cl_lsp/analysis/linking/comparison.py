"""Whether a host's type puts the same things at the same offsets as a kernel's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from cl_lsp.analysis.model import Argument, Field, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.host import ArgumentSet, Linkage, Passed

_HOST_VECTOR = re.compile(r"cl_(?:u?(?:char|short|int|long)|half|float|double)(2|3|4|8|16)")
_PADDING = re.compile(r"_*(?:pad|unused|reserved|dummy|align|spare|filler).*|_+\d*", re.IGNORECASE)
_MAX_LEAVES = 256
_CLASSES = {TypeKind.INTEGER: "integer", TypeKind.ENUM: "integer", TypeKind.BOOL: "integer", TypeKind.FLOAT: "float"}
NUMBERS = frozenset(_CLASSES)


class Leaf(NamedTuple):
    offset: int
    layout: Layout


class Difference(NamedTuple):
    """The first field that differs. Both are None where only the size does; `host` alone where it lacks the field."""

    path: str = ""
    host: Field | None = None
    device: Field | None = None


class Mismatch(NamedTuple):
    set: ArgumentSet
    kernel: Kernel
    argument: Argument
    host: Layout
    device: Layout
    difference: Difference


def mismatches(linkage: Linkage) -> Iterator[Mismatch]:
    """One for each pair of a host's record and a kernel's type that disagree."""
    seen, names = set(), dict[Span, set[str]]()
    for call in linkage.host.sets:
        names.setdefault(call.span, set()).add(call.kernel.name)
    for call in linkage.host.sets:
        link, layout = linkage.links.get(call.kernel), call.value.layout
        if call.span in linkage.host.conditional and len(names[call.span]) > 1:  # it may only run for the other kernel
            continue
        if not (link and link.stable and layout and layout.is_record and call.index is not None):
            continue
        if (
            not 0 <= call.index < len(link.stable)
            or not link.stable[call.index]
            or call.count not in (None, len(link.stable))
        ):
            continue
        argument = link.kernel.arguments[call.index]
        device = counterpart(call, argument)
        if device and (layout.name, device.name) not in seen and (difference := _difference(call, layout, device)):
            seen.add((layout.name, device.name))
            yield Mismatch(call, link.kernel, argument, layout, device, difference)


def _difference(call: ArgumentSet, host: Layout, device: Layout) -> Difference | None:
    """In a buffer of one element, the host's padding after the last field moves nothing."""
    difference = first_difference(host, device)
    is_single = call.value.capacity == host.size and (host.size or 0) >= (device.size or 0)
    return None if is_single and difference == Difference() and holds(host, device) else difference


def counterpart(call: ArgumentSet, argument: Argument) -> Layout | None:
    """The kernel's type that a host's record is meant to mirror."""
    is_pointer = argument.layout.kind is TypeKind.POINTER
    device = argument.layout.element if is_pointer else argument.layout
    host = call.value.layout and plain(call.value.layout)
    if not (host and host.is_record and device and device.size) or is_pointer == (call.value.kind is Passed.VALUE):
        return None
    if device.kind is TypeKind.VECTOR:  # `struct { float x, y, z; }` for a float3
        return device if len(leaves(host)) == device.count else None
    return device if device.is_record else None


def first_difference(host: Layout, device: Layout) -> Difference | None:
    host = plain(host)
    inner = _field_difference(host, device, "", 0, 0)
    if inner is None and host.size == device.size:
        return None
    return inner or _first_resized(host, device) or Difference()


def is_padding(field_name: str) -> bool:
    return bool(_PADDING.fullmatch(field_name))


def plain(layout: Layout) -> Layout:
    """Returns a union as what it stands for: `cl_float4` as a vector, and several names for one thing as the first."""
    match = _HOST_VECTOR.fullmatch(layout.name) if layout.is_record and layout.fields else None
    if match is None:
        return _first_alternative(layout) if layout.kind is TypeKind.UNION and layout.fields else layout
    return replace(
        layout, kind=TypeKind.VECTOR, element=layout.fields[0].layout.element, count=int(match[1]), fields=()
    )


def _first_alternative(union: Layout) -> Layout:
    alternatives = [[(offset, part.kind, part.size) for offset, part in leaves(field.layout)] for field in union.fields]
    is_one_thing = alternatives[0] and all(numbers == alternatives[0] for numbers in alternatives)
    if not is_one_thing or any(field.bits for field in union.fields):
        return union
    return replace(union, kind=TypeKind.STRUCT, fields=union.fields[:1])


def leaves(layout: Layout) -> list[Leaf]:
    """The first numbers and pointers in a type. What overlaps, as in a union, is left out."""
    return list(islice(_leaves(layout, 0), _MAX_LEAVES))


def same_number(host: Layout, device: Layout) -> bool:
    """Signedness is no difference, and the host has no type of its own for `half`."""
    ours, theirs = _CLASSES.get(host.kind), _CLASSES.get(device.kind)
    return host.size == device.size and (ours == theirs or None in (ours, theirs) or host.size == 2)


def holds(host: Layout, device: Layout) -> bool:
    """Whether each number that the kernel reads is one that the host has put there."""
    ours = leaves(host)
    offered = dict(ours)
    horizon = ours[-1].offset if len(ours) == _MAX_LEAVES else float("inf")
    if not ours or _has_overlaps(host):
        return True
    wanted = [leaf for leaf in leaves(device) if leaf.offset <= horizon]
    return all(offset in offered and same_number(offered[offset], layout) for offset, layout in wanted)


def data_fields(record: Layout) -> list[Field]:
    """Returns a record's fields, with those of its bases and its anonymous members, and without padding."""
    fields = []
    for field in plain(record).fields:
        if field.is_base or (not field.name and plain(field.layout).kind is TypeKind.STRUCT):
            fields += [
                replace(inherited, offset=(inherited.offset or 0) + (field.offset or 0))
                for inherited in data_fields(field.layout)
            ]
        elif not is_padding(field.name):
            fields.append(field)
    return fields


def paired(host: Layout, device: Layout) -> list[tuple[Field, Field]] | None:
    """The host's field for each of the kernel's: by name, else by position."""
    ours, theirs = data_fields(host), data_fields(device)
    by_name = {field.name: field for field in ours if field.name}
    if all(field.name in by_name for field in theirs):
        return [(by_name[field.name], field) for field in theirs]
    return list(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else None


def matched(ours: Layout | None, theirs: Layout) -> list[tuple[Field | None, Field]]:
    """Like `paired`, with None for each field that the host lacks, and with the padding that both sides name."""
    by_name = {field.name: field for field in ours.fields} if ours else {}
    pairs: list[tuple[Field | None, Field]] = [*((paired(ours, theirs) if ours else None) or ())]
    pairs = pairs or [(by_name.get(field.name), field) for field in data_fields(theirs)]
    pairs += [
        (by_name[field.name], field) for field in theirs.fields if field.name in by_name and is_padding(field.name)
    ]
    return sorted(pairs, key=lambda pair: pair[1].offset or 0)


def _field_difference(host: Layout, device: Layout, prefix: str, host_base: int, device_base: int) -> Difference | None:
    if TypeKind.UNION in (plain(host).kind, plain(device).kind):
        return None
    pairs = paired(host, device) if device.is_record else None
    if pairs is None:
        return _unpaired_difference(host, device, prefix, device_base)
    for ours, theirs in pairs:
        path = prefix + (theirs.name or ours.name)
        ours = replace(ours, offset=host_base + (ours.offset or 0), layout=plain(ours.layout))
        theirs = replace(theirs, offset=device_base + (theirs.offset or 0))
        if ours.offset != theirs.offset:
            return Difference(path, ours, theirs)
        if ours.layout.is_record and theirs.layout.is_record:
            if inner := _field_difference(ours.layout, theirs.layout, f"{path}.", ours.offset or 0, theirs.offset or 0):
                return inner
        elif ours.bits is None and not (holds(ours.layout, theirs.layout) or _is_same_block(ours, theirs)):
            return Difference(path, ours, theirs)
    return None


def _is_same_block(ours: Field, theirs: Field) -> bool:
    """Whether two fields are one block of bytes, which each side cuts into integers of its own width."""
    layouts = (ours.layout, theirs.layout)
    is_array = any(layout.kind is TypeKind.ARRAY for layout in layouts)
    is_integers = all(leaf.layout.kind is TypeKind.INTEGER for layout in layouts for leaf in leaves(layout))
    is_open_ended = all(layout.kind is TypeKind.ARRAY and layout.count == 1 for layout in layouts)  # `data[1]`
    return (ours.layout.size == theirs.layout.size or is_open_ended) and is_array and is_integers


def _unpaired_difference(host: Layout, device: Layout, prefix: str, base: int) -> Difference | None:
    """The two are divided into fields differently, so only their numbers can be compared."""
    ours = data_fields(host)
    for theirs in data_fields(device):
        alone = replace(device, fields=(theirs,))
        if not holds(host, alone):
            named = next((field for field in ours if field.name == theirs.name), None)
            there = named or next((field for field in ours if field.offset == theirs.offset), None)
            moved = there and replace(there, offset=base + (there.offset or 0))
            return Difference(prefix + theirs.name, moved, replace(theirs, offset=base + (theirs.offset or 0)))
    return None if device.is_record or holds(host, device) else Difference()


def _first_resized(host: Layout, device: Layout) -> Difference | None:
    pairs = (paired(host, device) if device.is_record else None) or []
    return next((Difference(b.name, a, b) for a, b in pairs if a.layout.size != b.layout.size), None)


def _leaves(layout: Layout, offset: int) -> Iterator[Leaf]:
    layout = plain(layout)
    if layout.kind is TypeKind.STRUCT:
        for field in layout.fields:
            if field.bits is None and not is_padding(field.name):
                yield from _leaves(field.layout, offset + (field.offset or 0))
    elif layout.kind in (TypeKind.ARRAY, TypeKind.VECTOR) and layout.element and layout.element.size:
        if next(_leaves(layout.element, 0), None):
            for position in range(layout.count or 0):
                yield from _leaves(layout.element, offset + position * layout.element.size)
    elif layout.kind is not TypeKind.UNION:
        yield Leaf(offset, layout)


def _has_overlaps(layout: Layout) -> bool:
    layout = plain(layout)
    inner = [field.layout for field in layout.fields]
    inner += [layout.element] if layout.element and layout.kind is TypeKind.ARRAY else []
    return layout.kind is TypeKind.UNION or any(field.bits for field in layout.fields) or any(map(_has_overlaps, inner))
