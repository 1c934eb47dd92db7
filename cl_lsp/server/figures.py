"""Sizes and budgets in words and tables, for hovers and lenses."""

from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.model import Argument, Kernel, Layout
from cl_lsp.analysis.model.report import Budget, KernelReport, Memory
from cl_lsp.server.markup import Table

MOST_ROWS = 40
_BAR_CELLS = 20


class Space(NamedTuple):
    """One kind of a kernel's memory on one device."""

    name: str
    memory: Memory
    limit: int | None

    @property
    def is_used(self) -> bool:
        return self.memory.bytes != 0 or self.memory.at_least

    @property
    def room(self) -> float:
        return float("inf") if self.limit is None else self.limit - (self.memory.bytes or 0)

    @property
    def usage(self) -> str:
        return usage(self.memory.bytes, self.limit, self.memory.at_least)


def spaces(budget: Budget) -> list[Space]:
    device = budget.device
    return [
        Space("local", budget.local, device.local_mem_size),
        Space("private", budget.private, device.private_mem_limit),
        Space("constant", budget.constant, device.max_constant_buffer_size),
    ]


def size(count: int | None, at_least: bool = False) -> str:
    return "unknown" if count is None else f"{'at least ' if at_least else ''}{count} B"


def usage(count: int | None, limit: int | None, at_least: bool = False) -> str:
    """`8008 / 2048 B`."""
    if count is None or limit is None:
        return size(count, at_least)
    return f"{'at least ' if at_least else ''}{count} / {limit} B"


def argument_usage(budget: Budget) -> str:
    return usage(budget.argument_bytes, budget.device.max_parameter_size, budget.arguments_at_least)


def share(count: int | None, budget: Budget) -> str:
    if count is None or not budget.argument_bytes or budget.arguments_at_least:
        return ""
    fraction = count / budget.argument_bytes
    return "<1%" if 0 < fraction < 0.01 else ">99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"


def bar(count: int | None, limit: int | None) -> str:
    if count is None or not limit:
        return ""
    filled = min(_BAR_CELLS, -(-count * _BAR_CELLS // limit))
    verdict = f"{count - limit} B over" if count > limit else f"{limit - count} B left"
    return f"{'█' * filled}{'░' * (_BAR_CELLS - filled)} {verdict}"


def budget_table(report: KernelReport) -> Table:
    return Table([(one.device.name, argument_usage(one), _argument_bar(one)) for one in report.budgets], "<><")


def argument_table(budget: Budget) -> Table:
    kernel = budget.kernel
    arguments = kernel.arguments
    if len(arguments) > MOST_ROWS:
        arguments = tuple(sorted(arguments, key=lambda argument: -(argument.layout.size or 0)))
    rows = [
        (argument_name(one), one.layout.spelling, size(one.layout.size), share(one.layout.size, budget))
        for one in arguments[:MOST_ROWS]
    ]
    if len(arguments) > MOST_ROWS:
        rows.append((f"… {len(arguments) - MOST_ROWS} more", "", "", ""))
    if padding := _argument_padding(budget):
        rows.append(("(padding)", "", size(padding), share(padding, budget)))
    return Table([("capture" if kernel.closure else "argument", "type", "size", "share"), *rows], "<<>>")


def argument_name(argument: Argument) -> str:
    return argument.name or "(unnamed)"


def unknown_reasons(kernel: Kernel) -> list[str]:
    reasons = [
        f"The size of '{argument_name(argument)}' is unknown: {argument.layout.unknown}."
        for argument in kernel.arguments
        if argument.layout.size is None and argument.layout.unknown
    ]
    if kernel.closure and kernel.closure.unknown and not reasons:
        return [f"The total is not exact: {kernel.closure.unknown}."]
    return reasons[:3]


class Stretch(NamedTuple):
    """A field of a record, or padding, which has no name and no type."""

    offset: int | None
    size: int | None
    name: str = ""
    type: str = ""


def stretches(record: Layout) -> Iterator[Stretch]:
    """Padding is shown only where every size is known, and not next to bit-fields, which share their bytes."""
    exact = record.size is not None and all(field.bits is None for field in record.fields)
    end = 0
    for field in record.fields:
        if exact and field.offset is not None and field.offset > end:
            yield Stretch(end, field.offset - end)
        name = field.name or ("(base)" if field.is_base else "(anonymous)")
        if field.bits is None:
            yield Stretch(field.offset, field.layout.size, name, field.layout.spelling)
        else:
            yield Stretch(field.offset, None, f"{name} : {field.bits}", field.layout.spelling)
        exact = exact and field.offset is not None and field.layout.size is not None
        end = max(end, (field.offset or 0) + (field.layout.size or 0))
    if exact and record.fields and record.size is not None and record.size > end:
        yield Stretch(end, record.size - end)


def _argument_bar(budget: Budget) -> str:
    drawn = bar(budget.argument_bytes, budget.device.max_parameter_size)
    return drawn.partition(" ")[0] if budget.arguments_at_least else drawn


def _argument_padding(budget: Budget) -> int:
    sizes = [argument.layout.size for argument in budget.kernel.arguments]
    if not sizes or None in sizes or budget.argument_bytes is None or budget.arguments_at_least:
        return 0
    return max(0, budget.argument_bytes - sum(filter(None, sizes)))
