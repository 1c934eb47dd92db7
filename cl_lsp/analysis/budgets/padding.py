"""The bytes of a record, or of a kernel's arguments, in order and with the gaps between them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cl_lsp.analysis.model import Argument, Field, Kernel, Layout
from cl_lsp.analysis.model.layout import round_up
from cl_lsp.devices.device import Device


class Slot(NamedTuple):
    offset: int | None
    bytes: int | None
    holds: Argument | Field | None = None  # None for padding


def record_slots(record: Layout) -> list[Slot]:
    """Bit-fields share bytes, so no gap is given in a record that has any."""
    slots = [Slot(field.offset, field.layout.size, field) for field in record.fields]
    return slots if any(field.bits is not None for field in record.fields) else list(_with_gaps(slots, record.size))


def argument_slots(kernel: Kernel, device: Device) -> list[Slot]:
    """They add up to `argument_total`, where that is known."""
    if kernel.closure:
        captures = (Slot(argument.offset, argument.layout.size, argument) for argument in kernel.arguments)
        return list(_with_gaps(captures, None if kernel.closure.at_least else kernel.closure.size))
    return list(_with_gaps(_parameters(kernel, device), None))


def _parameters(kernel: Kernel, device: Device) -> Iterator[Slot]:
    offset: int | None = 0
    for argument in kernel.arguments:
        size = argument.layout.size
        if offset is not None and device.counting == "aligned":
            offset = None if size is None else round_up(offset, argument.layout.align)
        yield Slot(offset, size, argument)
        offset = None if offset is None or size is None else offset + size


def _with_gaps(slots: Iterable[Slot], total: int | None) -> Iterator[Slot]:
    """Members may overlap, as in a union. After one of unknown size, no gap is known."""
    end: int | None = 0
    for slot in slots:
        if end is not None and slot.offset is not None and slot.offset > end:
            yield Slot(end, slot.offset - end)
        yield slot
        end = None if end is None or slot.offset is None or slot.bytes is None else max(end, slot.offset + slot.bytes)
    if end is not None and total is not None and total > end:
        yield Slot(end, total - end)
