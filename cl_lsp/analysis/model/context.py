"""One program with all that surrounds it: what rules, budgets and analyses are given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, Protocol

from cl_lsp.analysis import ir
from cl_lsp.analysis.model.kernel import BufferArgument, Kernel, Launch
from cl_lsp.analysis.model.layout import Layout, TypeKind
from cl_lsp.analysis.model.unit import Unit
from cl_lsp.analysis.model.usage import Uses
from cl_lsp.base.lines import LineIndex, line_end
from cl_lsp.base.sources import Sources
from cl_lsp.base.span import Span
from cl_lsp.devices.device import Device
from cl_lsp.project.settings import LaunchTable, Settings


class Code(Protocol):
    """A program's functions in the IR, each lowered when it is first asked for."""

    def function(self, key: str) -> ir.Function: ...

    def has_errors(self, key: str) -> bool: ...

    def table(self, variable: ir.Variable) -> ir.Expression | None:
        """Returns the initialiser of a constant."""


class Entry(NamedTuple):
    """A kernel's way into the code."""

    code: Code
    function: ir.Function
    launches: tuple[Launch, ...] | None = None  # SYCL: `Kernel.launches`, with their scalars and buffers


@dataclass(frozen=True, slots=True)
class Context:
    unit: Unit
    devices: tuple[Device, ...]  # the targets that `unit` was compiled for
    settings: Settings
    sources: Sources
    uses: Uses = field(default_factory=dict)  # by OpenCL hosts
    entry: Callable[[Kernel], Entry | None] = lambda kernel: None  # may parse the whole file, so it is for slow rules
    slow_facts: Callable[[], tuple[object, ...]] = tuple  # more of `unit.facts`; for slow rules too
    memo: dict[object, Any] = field(default_factory=dict, compare=False)  # results that several rules share

    def launches(self, kernel: Kernel) -> tuple[Launch, ...]:
        uses = self.uses.get(kernel.name, ())
        by_hosts = tuple(use.launch_of(kernel) for use in uses if use.home in (None, kernel.span))
        return kernel.launches + by_hosts + self.configured_launches(kernel)

    def configured_launches(self, kernel: Kernel) -> tuple[Launch, ...]:
        tables = [table for table in self.settings.launches if fnmatchcase(kernel.name, table.kernel)]
        return tuple(_launch(table, kernel, self.sources) for table in tables)


def _launch(table: LaunchTable, kernel: Kernel, sources: Sources) -> Launch:
    """A number under `args` is a scalar's value, or the bytes behind a pointer or an accessor."""
    span = kernel.span
    if table.path and (text := sources.text(table.path)):
        start = LineIndex(text).offset(table.line - 1, 0)
        span = Span(table.path, start, line_end(text, start))
    given = dict(table.arguments)
    memory = [argument for argument in kernel.arguments if argument.name in given and _is_memory(argument.layout)]
    sizes = {argument.name: given.pop(argument.name) for argument in memory}
    return Launch(
        span,
        global_size=table.global_size,
        local_size=table.local_size,
        local_size_span=span,
        memory_bytes=tuple(sizes.items()),
        scalars=tuple(given.items()),
        buffers=tuple(BufferArgument(name, size) for name, size in sizes.items()),
        is_configured=True,
    )


def _is_memory(layout: Layout) -> bool:
    return layout.kind is TypeKind.POINTER or (layout.system and "accessor<" in layout.name)
