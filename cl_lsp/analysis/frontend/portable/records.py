"""Laying out structs and unions by C's rules, with GCC's `packed` and `aligned`."""

from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.model import Field, Layout, TypeKind
from cl_lsp.analysis.model.layout import round_up


class Placement(NamedTuple):
    """What attributes ask of a record or a field."""

    packed: bool = False
    aligned: int = 1


def lay_out(record: Layout, members: list[tuple[Field, Placement]], own: Placement, pack: int | None) -> Layout:
    if broken := next((field for field, _ in members if field.layout.size is None), None):
        fields = tuple(field for field, _ in members)
        return replace(record, fields=fields, unknown=f"in '{record.spelling}', {broken.layout.unknown}")
    placed, end, record_align = [], 0, own.aligned
    for field, placement in members:
        natural = 1 if own.packed or placement.packed else field.layout.align or 1
        align = max(natural, placement.aligned)
        align = min(align, pack or align)
        offset = 0 if record.kind is TypeKind.UNION else round_up(end, align)
        placed.append(replace(field, offset=offset))
        end, record_align = max(end, offset + (field.layout.size or 0)), max(record_align, align)
    return replace(record, size=round_up(end, record_align), align=record_align, fields=tuple(placed), unknown="")
