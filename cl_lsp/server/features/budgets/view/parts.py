"""What the bytes are spent on: arguments, variables, and the fields of the records that are passed by value."""

from typing import Any

from cl_lsp.analysis.budgets.padding import Slot, record_slots
from cl_lsp.analysis.model import Field, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.report import MemoryItem
from cl_lsp.server.features.budgets.figures import padding_bytes
from cl_lsp.server.state.files import Files

Json = dict[str, Any]

_MOST_RECORDS = 16


def records(kernel: Kernel, files: Files) -> list[Json]:
    """The user's own records among the arguments, each once, outer ones first."""
    found: dict[tuple[str, Span | None], Layout] = {}
    waiting = [argument.layout for argument in kernel.arguments]
    while waiting and len(found) < _MOST_RECORDS:
        layout = waiting.pop(0)
        if layout.kind is TypeKind.ARRAY and layout.element:
            waiting.append(layout.element)
        elif layout.is_record and layout.size and layout.fields and (layout.name, layout.span) not in found:
            waiting += [field.layout for field in layout.fields]
            if not layout.system:
                found[layout.name, layout.span] = layout
    return [_record(layout, files) for layout in found.values()]


def slot_part(slot: Slot, files: Files) -> Json:
    held = slot.holds
    if held is None:
        return {**_part("padding", f"at offset {slot.offset}", slot.bytes, None, files), "padding": True}
    name = held.name or ("(base)" if isinstance(held, Field) and held.is_base else "(unnamed)")
    width = f" : {held.bits}" if isinstance(held, Field) and held.bits is not None else ""
    return _part(name, held.layout.spelling + width, slot.bytes, held.span, files)


def item_part(item: MemoryItem, files: Files) -> Json:
    return _part(item.name, item.note, item.bytes, item.span, files)


def _record(layout: Layout, files: Files) -> Json:
    slots = record_slots(layout)
    padding = padding_bytes(slots)
    return {
        "name": layout.aliases[-1] if layout.aliases else layout.name or layout.spelling,
        "summary": f"{layout.size} B, aligned to {layout.align}" + (f", {padding} B of padding" if padding else ""),
        "bytes": layout.size,
        "overlapping": sum(slot.bytes or 0 for slot in slots) != layout.size,
        "location": layout.span and files.location(layout.span),
        "parts": [slot_part(slot, files) for slot in slots],
    }


def _part(name: str, detail: str, size: int | None, span: Span | None, files: Files) -> Json:
    return {"name": name, "detail": detail, "bytes": size, "padding": False, "location": span and files.location(span)}
