"""Kernels' figures for people: the arguments, then each budget as a bar, with memory by variable."""

from collections.abc import Iterator
from dataclasses import replace

from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from cl_lsp.analysis.budgets.argument_bytes import overflow, remarks
from cl_lsp.analysis.budgets.memory import SET_BY_HOST
from cl_lsp.analysis.model import Argument, Kernel
from cl_lsp.analysis.model.report import Budget, KernelReport, Memory
from cl_lsp.backends.wording import sentences
from cl_lsp.cli import terminal
from cl_lsp.cli.places import Places
from cl_lsp.cli.terminal import counted, printable

_BAR_WIDTH = 20
_NEARLY_FULL = 0.9
_Row = tuple[str | Text, ...]


def write(kernels: list[KernelReport], places: Places) -> None:
    for report in kernels:
        terminal.show(_heading(report.kernel, places))
        terminal.show(Padding.indent(_table(report), 2))
        for sentence in remarks(report.kernel):
            terminal.show(Padding.indent(Text(printable(sentence), "dim"), 2))
        for figures in filter(None, (budget.figures for budget in report.budgets)):
            said = printable(f"{figures.device.name}. {' '.join(sentences(figures))}")
            terminal.show(Padding.indent(Text(said), 2))
        print()
    over = sum(any(map(_is_over, report.budgets)) for report in kernels)
    print(counted(len(kernels), "kernel") + (f", {over} over a limit." if over else "."))


def _heading(kernel: Kernel, places: Places) -> Text:
    place, closure = places.of(kernel.span), kernel.closure
    name = f"{kernel.name} ({closure.instance})" if closure and closure.instance else kernel.name
    heading = Text.assemble((printable(name), "bold"), printable(f"  {place.path}:{place.line}"))
    return heading.append(printable(f"  {closure.unknown}"), "yellow") if closure and closure.unknown else heading


def _table(report: KernelReport) -> Table:
    table = terminal.table("Argument", "Type", "Bytes", "")
    table.show_header = bool(report.kernel.arguments)
    table.columns[2].justify, table.columns[2].no_wrap = "right", True
    for argument in report.kernel.arguments:
        table.add_row(*_argument(argument))
    for budget in report.budgets:
        table.add_row(printable(budget.device.name), style="dim")
        for row in _budget(budget):
            table.add_row(*row)
    return table


def _argument(argument: Argument) -> _Row:
    layout = argument.layout
    return printable(argument.name), printable(layout.spelling), _figure(layout.size), printable(layout.unknown)


def _budget(budget: Budget) -> Iterator[_Row]:
    for label, memory, limit in _uses(budget):
        if memory != Memory() or label == "arguments":
            yield _use(f"  {label}", memory, limit)
        if label == "arguments" and (remark := _remark(budget)):
            yield "", "", "", Text(remark, "yellow")
        for item in memory.items:
            yield printable(f"    {item.name}"), "", _figure(item.bytes), printable(item.note)
    if (prints := budget.prints) and prints.bytes is not None:
        filled = f"; about {prints.work_items} work-items fill the buffer" if prints.work_items is not None else ""
        yield "  printf", "", f"about {prints.bytes}", f"for each work-item{filled}"


def _remark(budget: Budget) -> str:
    """Where the bar alone would mislead."""
    over, closure = overflow(budget.kernel, budget.device), budget.kernel.closure
    if over and closure and over.cause == "added":
        return f"over the limit with the {closure.added_bytes} bytes that DPC++ may add"
    return f"the known ones alone take {over.total}" if over and budget.argument_bytes is None else ""


def _uses(budget: Budget) -> list[tuple[str, Memory, int | None]]:
    device = budget.device
    return [
        ("arguments", Memory(budget.argument_bytes, budget.arguments_at_least), device.max_parameter_size),
        ("local memory", budget.local, device.local_mem_size),
        ("private memory", budget.private, device.private_mem_limit),
        (*_largest_constant_buffer(budget.constant), device.max_constant_buffer_size),
    ]


def _largest_constant_buffer(memory: Memory) -> tuple[str, Memory]:
    """The limit is on each buffer: those that the host passes, and the one that holds all the variables."""
    passed = [item.bytes or 0 for item in memory.items if item.note == SET_BY_HOST]
    largest = max([(memory.bytes or 0) - sum(passed), *passed])
    if memory.bytes in (None, largest):
        return "constant memory", memory
    return "largest constant buffer", replace(memory, bytes=largest)


def _use(label: str, memory: Memory, limit: int | None) -> _Row:
    used = _figure(memory.bytes, at_least=memory.at_least)
    if limit is None or memory.bytes is None:
        return label, "", used, "no known limit" if limit is None else f"of {limit}"
    share = memory.bytes / limit if limit else float(memory.bytes > 0)
    style = "red" if memory.bytes > limit else "yellow" if share > _NEARLY_FULL else "green"
    filled = min(_BAR_WIDTH, max(round(share * _BAR_WIDTH), memory.bytes > 0))
    bar = Text.assemble(("█" * filled, style), ("░" * (_BAR_WIDTH - filled), "dim"))
    verdict = (f"{memory.bytes - limit} over", style) if memory.bytes > limit else f"{share:.0%}"
    return label, bar, used, Text.assemble(f"of {limit}, ", verdict)


def _is_over(budget: Budget) -> bool:
    passed = (limit is not None and (memory.bytes or 0) > limit for _, memory, limit in _uses(budget)[1:])
    return any(passed) or overflow(budget.kernel, budget.device) is not None


def _figure(size: int | None, *, at_least: bool = False) -> str:
    return "unknown" if size is None else f"at least {size}" if at_least else str(size)
