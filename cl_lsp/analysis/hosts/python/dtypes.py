"""NumPy's data types as layouts, laid out as NumPy does it."""

import re
from dataclasses import dataclass, replace
from math import prod

from cl_lsp.analysis.hosts.python.objects import Call, Imported
from cl_lsp.analysis.hosts.values import Items, Members, Value, positive
from cl_lsp.analysis.model import Field, Layout, Span, TypeKind
from cl_lsp.analysis.model.host import Text

NUMPY_NAMES = {
    "char": "int8",
    "uchar": "uint8",
    "short": "int16",
    "ushort": "uint16",
    "int": "int32",
    "uint": "uint32",
    "long": "int64",
    "ulong": "uint64",
    "half": "float16",
    "float": "float32",
    "double": "float64",
}
_ALIASES = {
    "byte": "int8",
    "ubyte": "uint8",
    "short": "int16",
    "ushort": "uint16",
    "intc": "int32",
    "uintc": "uint32",
    "longlong": "int64",
    "ulonglong": "uint64",
    "half": "float16",
    "single": "float32",
    "double": "float64",
    "int": "int64",
    "int_": "int64",
    "uint": "uint64",
    "intp": "int64",
    "uintp": "uint64",
    "float": "float64",
    "float_": "float64",
    "complex": "complex128",
    "bool_": "bool",
    "?": "bool",
    "f": "float32",
    "d": "float64",
    "i": "int32",
}
_SIZED = re.compile(r"(?P<kind>u?int|float|complex)(?P<bits>8|16|32|64|128)")
_CODE = re.compile(r"[<=|]?(?P<kind>[iufc])(?P<bytes>1|2|4|8|16)")
_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
_OPENCL_TYPE = re.compile(r"pyopencl\.(?:cltypes|array\.vec)\.(?P<name>[a-z]+)(?P<lanes>2|3|4|8|16)?")


@dataclass(frozen=True, slots=True)
class Dtype:
    layout: Layout


def layout_of(value: Value, span: Span | None = None, *, align: bool = False) -> Layout | None:
    """For anything that NumPy takes as a dtype. `span` is where a structured part is written."""
    if isinstance(value, Dtype):
        return value.layout
    if isinstance(value, Text):
        return named(value.value) if value.is_plain else None
    if isinstance(value, Imported):
        module, _, name = value.name.rpartition(".")
        if module == "numpy" or (not module and name in ("int", "float", "bool", "complex")):
            return named(name)
        return _opencl_type(value.name)
    if isinstance(value, Items) and value.mutable:
        return _from_list(value, span, align)
    return _from_dictionary(value, span, align) if isinstance(value, Members) else None


def from_call(call: Call, span: Span) -> Dtype | None:
    """`numpy.dtype(...)`"""
    align = call.value(1, "align") if call.given(1, "align") else 0
    layout = layout_of(call.value(0), span, align=bool(align)) if type(align) is int and not call.is_open else None
    return Dtype(layout) if layout else None


def named(name: str) -> Layout | None:
    if code := _CODE.fullmatch(name):
        name = f"{_KINDS[code['kind']]}{8 * int(code['bytes'])}"
    name = _ALIASES.get(name, name)
    if name == "bool":
        return Layout(name, TypeKind.BOOL, 1, 1, name)
    match = _SIZED.fullmatch(name)
    if match is None:
        return None
    size = int(match["bits"]) // 8
    if match["kind"] == "complex":
        return Layout(name, TypeKind.VECTOR, size, size // 2, name, element=named(f"float{size * 4}"), count=2)
    return Layout(name, TypeKind.FLOAT if match["kind"] == "float" else TypeKind.INTEGER, size, size, name)


def _opencl_type(name: str) -> Layout | None:
    match = _OPENCL_TYPE.fullmatch(name)
    element = named(NUMPY_NAMES.get(match["name"], "")) if match else None
    if not match or not match["lanes"] or not element or not element.size:
        return element
    lanes, spelling = int(match["lanes"]), f"cltypes.{match['name']}{match['lanes']}"
    # PyOpenCL's vectors are packed records, so NumPy does not align them.
    size = element.size * (4 if lanes == 3 else lanes)
    return Layout(spelling, TypeKind.VECTOR, size, 1, spelling, element=element, count=lanes)


def _from_list(entries: Items, span: Span | None, align: bool) -> Layout | None:
    fields = []
    for position, entry in enumerate(entries.values):
        if not isinstance(entry, Items) or len(entry.values) not in (2, 3):
            return None
        name, type_, *shape = entry.values
        layout = _shaped(layout_of(type_, align=align), shape)
        if layout is None or not isinstance(name, Text) or not name.is_plain:
            return None
        written = entries.spans[position] if entries.spans else None
        fields.append(Field(name.value, layout, None, name.literals[0] if name.literals else None, written))
    return _record(fields, span, align) if fields else None


def _from_dictionary(spec: Members, span: Span | None, align: bool) -> Layout | None:
    names, formats, offsets = (spec.parts.get(key) for key in ("names", "formats", "offsets"))
    if not isinstance(names, Items) or not isinstance(formats, Items) or "aligned" in spec.parts:
        return None
    types = [part.values if isinstance(part, Items) and not part.mutable else (part,) for part in formats.values]
    entries = tuple(Items((name, *type_)) for name, type_ in zip(names.values, types, strict=False))
    layout = _from_list(Items(entries), span, align)
    if layout is None or layout.size is None:
        return None
    if "offsets" in spec.parts:
        starts = [part for part in offsets.values if type(part) is int] if isinstance(offsets, Items) else []
        if len(starts) != len(layout.fields):
            return None
        fields = tuple(replace(field, offset=start) for field, start in zip(layout.fields, starts, strict=True))
        end = max(start + (field.layout.size or 0) for field, start in zip(fields, starts, strict=True))
        layout = replace(layout, fields=fields, size=_rounded(end, layout.align or 1))
    size = positive(spec.parts.get("itemsize", layout.size))
    return replace(layout, size=size) if size else None


def _shaped(layout: Layout | None, shape: list[Value]) -> Layout | None:
    if layout is None or layout.size is None or not shape:
        return layout
    lengths = [positive(part) or 0 for part in (shape[0].values if isinstance(shape[0], Items) else shape)]
    if not (count := prod(lengths)):
        return None
    name = f"{layout.name}[{count}]"
    return Layout(name, TypeKind.ARRAY, layout.size * count, layout.align, name, element=layout, count=count)


def _record(fields: list[Field], span: Span | None, align: bool) -> Layout:
    placed, end = [], 0
    for field in fields:
        offset = _rounded(end, field.layout.align or 1) if align else end
        placed.append(replace(field, offset=offset))
        end = offset + (field.layout.size or 0)
    alignment = max(field.layout.align or 1 for field in fields) if align else 1
    name = "dtype(" + ", ".join(f"{field.name}: {field.layout.name}" for field in fields) + ")"
    size = _rounded(end, alignment)
    return Layout(
        "the dtype", TypeKind.STRUCT, size, alignment, name, fields=tuple(placed), span=span, declaration=span
    )


def _rounded(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment
