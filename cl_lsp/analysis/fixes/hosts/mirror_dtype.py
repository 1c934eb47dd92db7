"""Rewriting a NumPy dtype so that it is laid out like a kernel's struct."""

import re
from dataclasses import replace
from itertools import pairwise

from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.linking.comparison import holds, matched
from cl_lsp.analysis.linking.type_names import numpy_name, opencl_name
from cl_lsp.analysis.model import Edit, Field, Layout, TypeKind
from cl_lsp.base.lines import indent_at, newline_of
from cl_lsp.base.sources import Sources

_START = re.compile(r"(?P<function>[\w.]+)\(|[\[{]")


def dtype_edits(ours: Layout, theirs: Layout, sources: Sources) -> list[Edit]:
    span = ours.declaration
    start = _START.match(sources.slice(span)) if span else None
    if span is None or start is None or "#" in sources.slice(span):  # comments would be lost
        raise CannotFollowError
    text = sources.text(span.path) or ""
    margin = newline_of(text) + indent_at(text, span.start)
    entries = "{" + "".join(f"{margin}    {entry}," for entry in _dtype_entries(ours, theirs)) + margin + "}"
    return [Edit(span, f"{start['function']}({entries})" if start["function"] else entries)]


def _dtype_entries(ours: Layout | None, theirs: Layout) -> list[str]:
    """Offsets are spelt out, so that the fields keep their order, and tuples that fill them stay right."""
    order = [field.name for field in ours.fields] if ours else []
    pairs = matched(ours, theirs)
    for extra in [field for field in ours.fields if all(field is not old for old, _ in pairs)] if ours else ():
        pairs.append((extra, replace(extra, offset=_free_offset(extra, [new for _, new in pairs], theirs))))
    pairs.sort(key=lambda pair: order.index(pair[0].name) if pair[0] else len(order))
    names = ", ".join(f'"{(old or new).name}"' for old, new in pairs)
    formats = ", ".join(_dtype_format(old.layout if old else None, new.layout) for old, new in pairs)
    offsets = ", ".join(str(new.offset) for _, new in pairs)
    return [f'"names": [{names}]', f'"formats": [{formats}]', f'"offsets": [{offsets}]', f'"itemsize": {theirs.size}']


def _free_offset(extra: Field, placed: list[Field], record: Layout) -> int:
    """A field that only the host has goes into the kernel's padding."""
    taken = sorted((field.offset or 0, (field.offset or 0) + (field.layout.size or 0)) for field in placed)
    for (_, start), (end, _) in pairwise([(0, 0), *taken, (record.size or 0, 0)]):
        if end - start >= (extra.layout.size or 0):
            return start
    raise CannotFollowError


def _dtype_format(ours: Layout | None, theirs: Layout) -> str:
    if ours and ours.name.startswith("complex") and holds(ours, theirs):
        return f'"{ours.name}"'
    if ours and ours.name.startswith("cltypes."):  # its lanes are fields, which the host may name
        lanes = theirs.count or 0
        return (
            "["
            + ", ".join(f'("{name}", "{numpy_name(theirs.element or theirs)}")' for name in _lane_names(lanes))
            + "]"
        )
    if theirs.kind is TypeKind.STRUCT:
        return "{" + ", ".join(_dtype_entries(ours if ours and ours.is_record else None, theirs)) + "}"
    if theirs.kind in (TypeKind.ARRAY, TypeKind.VECTOR) and (element := theirs.element):
        is_padded = theirs.kind is TypeKind.VECTOR and theirs.count == 3 and not (ours and ours.count == 3)
        inner = ours.element if ours and element.is_record else None
        return f"({_dtype_format(inner, element)}, {4 if is_padded else theirs.count})"
    if opencl_name(theirs) is None:
        raise CannotFollowError
    return f'"{numpy_name(theirs)}"'


def _lane_names(lanes: int) -> list[str]:
    return list("xyzw"[:lanes]) if lanes <= 4 else [f"s{lane}" for lane in range(lanes)]
