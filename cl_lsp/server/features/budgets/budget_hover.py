"""Hover on a kernel, an argument, a variable that takes memory, a print, or a host's line about a kernel."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from cl_lsp.analysis.budgets.argument_bytes import implementation_bytes, remarks
from cl_lsp.analysis.editing.index import Role
from cl_lsp.analysis.editing.resolution import symbol_at
from cl_lsp.analysis.model import Argument, Kernel, Language, Span
from cl_lsp.analysis.model.report import Budget, KernelReport, Report
from cl_lsp.server.features.budgets import figures
from cl_lsp.server.features.budgets.reports import prompt_report
from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.language_server import HoverPart, Server
from cl_lsp.server.protocol.markup import Block, Code, Heading, Paragraph, Table
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files

_MOST_INSTANCES = 24
_MOST_KERNELS = 8

Found = tuple[Span, list[Block]]


def register(server: Server) -> None:
    async def hover(document: Document, position: types.Position) -> HoverPart | None:
        answer = await prompt_report(server, document)
        offset = answer.files.offset(document.path, position) if answer else None
        if answer is None or offset is None:
            return None
        report, files, cursor = answer.value, answer.files, Span(document.path, offset, offset)
        word = files.snapshot(document.path).word_at(offset)
        if found := _describe(report, cursor, word):
            return HoverPart(found[1], files.surviving_range(found[0]), rank=1)
        if not _may_use_parameter(report, cursor, word):
            return None
        declared = await _parameter_at(server, document, position, files)
        found = _argument_at(report, declared, word) if declared else None
        return HoverPart(found[1], None, rank=1) if found else None

    server.hovers.append(hover)


def _may_use_parameter(report: Report, cursor: Span, word: str) -> bool:
    return any(
        kernel.language is Language.OPENCL
        and kernel.extent.contains(cursor)
        and any(argument.name == word for argument in kernel.arguments)
        for kernel in (measured.kernel for measured in report.kernels)
    )


async def _parameter_at(server: Server, document: Document, position: types.Position, files: Files) -> Span | None:
    """Returns where `files` declares the parameter that is used at a position. A local name may hide it."""
    indexes = indexes_of(server)
    reading = await indexes.prompt(document) or await indexes.in_string(document, position)
    symbol = symbol_at(reading.view, reading.offset(position)) if reading else None
    if reading is None or symbol is None or symbol.role is not Role.PARAMETER or symbol.span.path != document.path:
        return None
    offset = files.offset(document.path, reading.snapshot.position(symbol.span.start))
    return None if offset is None else Span(document.path, offset, offset)


def _describe(report: Report, cursor: Span, word: str) -> Found | None:
    """The most specific thing first: a capture list holds its captures."""
    return (
        _argument_at(report, cursor, word)
        or _kernel_at(report, cursor)
        or _variable_at(report, cursor)
        or _print_at(report, cursor)
        or _note_at(report, cursor)
    )


def _argument_at(report: Report, cursor: Span, word: str) -> Found | None:
    hits = [
        (kernel, argument, span)
        for kernel in report.kernels
        for argument in kernel.kernel.arguments
        if (span := _mention(kernel.kernel, argument, cursor, word))
    ]
    if not hits:
        return None
    hits.sort(key=lambda hit: hit[0].tightest.room)
    kernel, argument, span = hits[0]
    budget, layout = kernel.tightest, argument.layout
    part = figures.share(layout.size, budget)
    blocks: list[Block] = [
        Heading(f"{figures.argument_name(argument)}: {figures.size(layout.size)}"),
        *([Code(layout.spelling, "cpp")] if argument.capture else []),
        Paragraph(f"{f'{part} of' if part else 'One of'} the arguments of {_title(kernel.kernel)}"),
        figures.budget_table(kernel),
        *map(Paragraph, figures.unknown_reasons(kernel.kernel)),
    ]
    if len(hits) > 1:
        rows = [
            (_title(taker.kernel), figures.size(own.layout.size), figures.argument_usage(taker.tightest))
            for taker, own, _ in hits[:_MOST_INSTANCES]
        ]
        blocks.append(Table([("passed to", "size", "total"), *rows], "<>>"))
    return span, [*blocks, *_assumptions(kernel.kernel, [argument])]


def _mention(kernel: Kernel, argument: Argument, cursor: Span, word: str) -> Span | None:
    """The place at the cursor that stands for the argument. What a macro writes has no place of its own."""
    places = [span for span in (argument.span, *argument.uses) if span != kernel.span]
    whole = argument.declaration
    if whole and not whole.contains(kernel.span) and (kernel.closure is None or word == argument.name):
        places.append(whole)
    return next((span for span in places if span.touches(cursor)), None)


def _kernel_at(report: Report, cursor: Span) -> Found | None:
    instances = [
        instance for instance in report.kernels if any(span.touches(cursor) for span in _heads(instance.kernel))
    ]
    if not instances:
        return None
    instances.sort(key=lambda instance: instance.tightest.room)
    tightest = instances[0]
    kernel, budget = tightest.kernel, tightest.tightest
    blocks: list[Block] = [Heading(_title(kernel)), figures.budget_table(tightest)]
    if kernel.arguments:
        blocks.append(figures.argument_table(budget))
    blocks += map(Paragraph, figures.unknown_reasons(kernel))
    if len(instances) > 1:
        blocks.append(_instance_table(instances))
    blocks += [*_memory_tables(tightest), *_prints(tightest), *_assumptions(kernel, kernel.arguments)]
    return next(span for span in _heads(kernel) if span.touches(cursor)), blocks


def _heads(kernel: Kernel) -> list[Span]:
    return [kernel.span, kernel.closure.introducer] if kernel.closure and kernel.closure.introducer else [kernel.span]


def _title(kernel: Kernel) -> str:
    instance = f" ({kernel.closure.instance})" if kernel.closure and kernel.closure.instance else ""
    return f"kernel '{kernel.name}'{instance}"


def _instance_table(instances: list[KernelReport]) -> Table:
    budgets = [instance.tightest for instance in instances]
    rows = [(_title(budget.kernel), figures.argument_usage(budget), budget.device.name) for budget in budgets]
    return Table([("instance", "arguments", "device"), *rows], "<><")


def _memory_tables(report: KernelReport) -> Iterator[Table]:
    """Each kind of memory on the device that has the least of it to spare."""
    for alike in zip(*map(figures.spaces, report.budgets), strict=True):
        space, budget = min(zip(alike, report.budgets, strict=True), key=lambda pair: pair[0].room)
        if space.is_used:
            items = sorted(space.memory.items, key=lambda item: -(item.bytes or 0))
            rows = [(f"· {item.name}", figures.size(item.bytes), item.note) for item in items[: figures.MOST_ROWS]]
            if len(items) > len(rows):
                rows.append((f"… {len(items) - len(rows)} more", "", ""))
            yield Table([(f"{space.name} memory", space.usage, budget.device.name), *rows], "<><")


def _prints(report: KernelReport) -> Iterator[Paragraph]:
    return map(Paragraph, dict.fromkeys(filter(None, map(_print_estimate, report.budgets))))


def _print_estimate(budget: Budget) -> str:
    if not (prints := budget.prints):
        return ""
    if prints.calls is None:
        return "Each work-item prints, but how often is not known until it runs."
    calls = f"{prints.calls} print call{'' if prints.calls == 1 else 's'}"
    amount = "" if prints.bytes is None else f" (about {prints.bytes} B)"
    filled = f"; {prints.work_items} work-items fill the buffer on {budget.device.name}"
    return f"Estimate: each work-item makes {calls}{amount}{'' if prints.work_items is None else filled}."


def _assumptions(kernel: Kernel, arguments: Sequence[Argument]) -> Iterator[Paragraph]:
    closure = kernel.closure
    if closure and any(implementation_bytes(argument.layout) for argument in arguments):
        yield Paragraph(f"Accessor and stream sizes are {closure.implementation}'s; other implementations differ.")
    if arguments is kernel.arguments:
        yield from map(Paragraph, remarks(kernel))


def _variable_at(report: Report, cursor: Span) -> Found | None:
    hits = [
        (kernel.tightest, space, item)
        for kernel in report.kernels
        for space in figures.spaces(kernel.tightest)
        for item in space.memory.items
        if item.span.touches(cursor)
    ]
    if not hits:
        return None
    hits.sort(key=lambda hit: hit[1].room)
    _, space, item = hits[0]
    rows = [(_title(budget.kernel), used.usage, budget.device.name) for budget, used, _ in hits[:_MOST_KERNELS]]
    amount = item.note or "size unknown" if item.bytes is None else figures.size(item.bytes)
    return item.span, [Heading(f"{item.name}: {amount}, in {space.name} memory"), Table(rows, "<><")]


def _print_at(report: Report, cursor: Span) -> Found | None:
    for kernel in report.kernels:
        if (prints := kernel.tightest.prints) and prints.span.touches(cursor):
            return prints.span, [Heading(_title(kernel.kernel)), *_prints(kernel)]
    return None


def _note_at(report: Report, cursor: Span) -> Found | None:
    notes = [(span, line) for span, _, line in report.notes if line and span.touches(cursor)]
    lines = dict.fromkeys(line for _, line in notes)
    return (notes[0][0], [*map(Paragraph, lines)]) if notes else None
