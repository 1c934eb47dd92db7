"""Each resource that a kernel uses, against each device's limit."""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from cl_lsp.analysis.budgets.argument_bytes import overflow
from cl_lsp.analysis.budgets.padding import argument_slots
from cl_lsp.analysis.model.report import Budget, Memory
from cl_lsp.server.features.budgets.view.parts import Json, item_part, slot_part
from cl_lsp.server.state.files import Files


class _Reading(NamedTuple):
    used: int | None
    limit: int | None
    at_least: bool = False
    status: str = "unknown"
    summary: str = ""
    parts: Sequence[Json] = ()

    @property
    def share(self) -> float:
        return 0 if self.limit is None else (self.used or 0) / max(self.limit, 1)


def meters(budgets: Sequence[Budget], files: Files) -> list[Json]:
    found = []
    for meter_id, label, read in _METERS:
        pairs = [(budget, reading) for budget in budgets if (reading := read(budget, files))]
        if pairs:
            tightest = max(range(len(pairs)), key=lambda index: pairs[index][1].share)
            readings = [_spelled(budget, reading) for budget, reading in pairs]
            found.append({"id": meter_id, "label": label, "readings": readings, "tightest": tightest})
    return found


def _arguments(budget: Budget, files: Files) -> _Reading:
    over = overflow(budget.kernel, budget.device)
    used, at_least = (over.total, over.at_least) if over else (budget.argument_bytes, budget.arguments_at_least)
    reading = _against(budget, "max_parameter_size", used, at_least)
    if over and over.cause != "certain":  # what DPC++ does may or may not make it fail
        added = f"{used} of {reading.limit} B, but over with what DPC++ adds"
        reading = reading._replace(status="over", summary=added if over.cause == "added" else reading.summary)
    return reading._replace(parts=[slot_part(slot, files) for slot in argument_slots(budget.kernel, budget.device)])


def _local(budget: Budget, files: Files) -> _Reading:
    return _memory(budget, "local_mem_size", budget.local, files)


def _private(budget: Budget, files: Files) -> _Reading:
    return _memory(budget, "private_mem_limit", budget.private, files)


def _constant(budget: Budget, files: Files) -> _Reading:
    return _memory(budget, "max_constant_buffer_size", budget.constant, files)


def _memory(budget: Budget, limit_name: str, memory: Memory, files: Files) -> _Reading:
    parts = [item_part(item, files) for item in memory.items]
    return _against(budget, limit_name, memory.bytes, memory.at_least)._replace(parts=parts)


def _work_group(budget: Budget, _: Files) -> _Reading | None:
    sizes = budget.kernel.work_group_size
    if not sizes:
        return None
    used = None if None in sizes else prod(filter(None, sizes))
    return _against(budget, "max_work_group_size", used, unit="work-items")


def _prints(budget: Budget, _: Files) -> _Reading | None:
    """How full the buffer gets depends on the launch, so this gives a rate, and no limit to hold it against."""
    prints = budget.prints
    if prints is None:
        return None
    facts = [
        "unknown" if prints.bytes is None else f"about {prints.bytes} B for each work-item",
        f"{prints.work_items} work-items fill the buffer" if prints.work_items is not None else "",
    ]
    return _Reading(prints.bytes, None, summary="; ".join(filter(None, facts)))


def _against(budget: Budget, limit_name: str, used: int | None, at_least: bool = False, unit: str = "B") -> _Reading:
    limit: int | None = getattr(budget.device, limit_name)
    figure = f"at least {used}" if at_least else used
    if used is None or (at_least and not used):
        status, summary = "unknown", "unknown" if limit is None else f"unknown, of {limit} {unit}"
    elif limit is None:
        status, summary = "unknown", f"{figure} {unit}, no known limit"
    elif used > limit:
        status = "refused" if limit_name in budget.device.enforced else "over"
        summary = f"{figure} of {limit} {unit}, {used - limit} over"
    elif at_least:
        status, summary = "unknown", f"{figure} of {limit} {unit}"
    else:
        status, summary = "fits", f"{used} of {limit} {unit}" + (f", {limit - used} left" if used else "")
    return _Reading(used, limit, at_least, status, summary)


def _spelled(budget: Budget, reading: _Reading) -> Json:
    return {
        "device": budget.device.id,
        "deviceName": budget.device.name,
        "used": reading.used,
        "atLeast": reading.at_least,
        "limit": reading.limit,
        "status": reading.status,
        "summary": reading.summary,
        "parts": list(reading.parts),
    }


_METERS: tuple[tuple[str, str, Callable[[Budget, Files], _Reading | None]], ...] = (
    ("arguments", "Arguments", _arguments),
    ("local", "Local memory", _local),
    ("constant", "Constant memory", _constant),
    ("private", "Private memory", _private),
    ("work-group", "Work-group size", _work_group),
    ("printf", "Printed output", _prints),
)
