"""Sizes and budgets in words and tables, for hovers and lenses."""

from typing import NamedTuple

from cl_lsp.analysis.budgets.padding import Slot, argument_slots
from cl_lsp.analysis.model import Argument, Kernel
from cl_lsp.analysis.model.report import Budget, KernelReport, Memory
from cl_lsp.server.protocol.markup import Table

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
    return f"{fraction:.1%}"


def bar(count: int | None, limit: int | None) -> str:
    if count is None or not limit:
        return ""
    filled = min(_BAR_CELLS, -(-count * _BAR_CELLS // limit))
    verdict = f"{count - limit} B over" if count > limit else f"{limit - count} B left"
    return f"{'█' * filled}{'░' * (_BAR_CELLS - filled)} {verdict}"


def budget_table(report: KernelReport) -> Table:
    return Table(
        [(budget.device.name, argument_usage(budget), _argument_bar(budget)) for budget in report.budgets], "<><"
    )


def argument_table(budget: Budget) -> Table:
    kernel = budget.kernel
    arguments = kernel.arguments
    if len(arguments) > MOST_ROWS:
        arguments = tuple(sorted(arguments, key=lambda argument: -(argument.layout.size or 0)))
    rows = [
        (
            argument_name(argument),
            argument.layout.spelling,
            size(argument.layout.size),
            share(argument.layout.size, budget),
        )
        for argument in arguments[:MOST_ROWS]
    ]
    if len(arguments) > MOST_ROWS:
        rows.append((f"… {len(arguments) - MOST_ROWS} more", "", "", ""))
    if padding := padding_bytes(argument_slots(kernel, budget.device)):
        rows.append(("(padding)", "", size(padding), share(padding, budget)))
    return Table([("capture" if kernel.closure else "argument", "type", "size", "share"), *rows], "<<>>")


def padding_bytes(slots: list[Slot]) -> int:
    return sum(slot.bytes or 0 for slot in slots if slot.holds is None)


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


def _argument_bar(budget: Budget) -> str:
    drawn = bar(budget.argument_bytes, budget.device.max_parameter_size)
    return drawn.partition(" ")[0] if budget.arguments_at_least else drawn
