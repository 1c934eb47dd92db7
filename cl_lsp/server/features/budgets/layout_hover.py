"""Hover on a struct, a field or an argument of struct type: offsets and padding."""

from collections.abc import Iterator

from lsprotocol import types

from cl_lsp.analysis.budgets.padding import Slot, record_slots
from cl_lsp.analysis.model import Field, Layout, Span, TypeKind
from cl_lsp.analysis.model.report import Report
from cl_lsp.server.features.budgets import figures
from cl_lsp.server.features.budgets.reports import prompt_report
from cl_lsp.server.language_server import HoverPart, Server
from cl_lsp.server.protocol.markup import Block, Heading, Paragraph, Table
from cl_lsp.server.state.documents import Document


def register(server: Server) -> None:
    async def hover(document: Document, position: types.Position) -> HoverPart | None:
        answer = await prompt_report(server, document)
        offset = answer.files.offset(document.path, position) if answer else None
        if answer is None or offset is None:
            return None
        found = _describe(answer.value, Span(document.path, offset, offset))
        return HoverPart(found[1], answer.files.surviving_range(found[0]), rank=2) if found else None

    server.hovers.append(hover)


def _describe(report: Report, cursor: Span) -> tuple[Span, list[Block]] | None:
    for span, record in _records(report):
        if span.touches(cursor):
            return span, list(_record_blocks(record))
    for _, record in report.records:
        for field in record.fields:
            if field.span and field.span.touches(cursor) and field.offset is not None:
                amount = f"{field.bits} bits" if field.bits is not None else figures.size(field.layout.size)
                return field.span, [Paragraph(f"{field.name}: {amount} at offset {field.offset} of {_title(record)}")]
    return None


def _records(report: Report) -> Iterator[tuple[Span, Layout]]:
    """The places that declare a record, then those where a kernel takes one."""
    yield from report.records
    for kernel in (measured.kernel for measured in report.kernels):
        for argument in kernel.arguments:
            layout = argument.layout
            record = layout.element if layout.kind is TypeKind.POINTER and layout.element else layout
            place = argument.span if kernel.closure else argument.declaration or argument.span
            if record.is_record and record.fields and not record.system and not place.contains(kernel.span):
                yield place, record


def _record_blocks(record: Layout) -> Iterator[Block]:
    if record.size is None:
        yield Heading(f"{_title(record)}: size unknown")
        yield Paragraph(record.unknown)
        return
    slots = record_slots(record)
    padding = figures.padding_bytes(slots)
    summary = f"{_title(record)}: {record.size} B, aligned to {record.align}"
    yield Heading(f"{summary}, with {padding} B of padding" if padding else summary)
    rows = [_row(slot) for slot in slots[: figures.MOST_ROWS]]
    if len(slots) > len(rows):
        rows.append(("", "", f"… {len(slots) - len(rows)} more", ""))
    if rows:
        yield Table([("offset", "bytes", "field", "type"), *rows], ">><<")


def _row(slot: Slot) -> tuple[str, str, str, str]:
    field = slot.holds
    if not isinstance(field, Field):
        return _number(slot.offset), _number(slot.bytes), "(padding)", ""
    name = field.name or ("(base)" if field.is_base else "(anonymous)")
    if field.bits is not None:
        return _number(slot.offset), "", f"{name} : {field.bits}", field.layout.spelling
    return _number(slot.offset), _number(slot.bytes), name, field.layout.spelling


def _title(record: Layout) -> str:
    return record.aliases[0] if record.aliases else record.name or record.kind.value


def _number(value: int | None) -> str:
    return "" if value is None else str(value)
