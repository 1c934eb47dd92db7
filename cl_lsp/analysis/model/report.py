"""The figures that `report`, hover, hints and lenses show."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cl_lsp.analysis.model.kernel import Kernel
from cl_lsp.analysis.model.layout import Layout
from cl_lsp.base.span import Span
from cl_lsp.devices.device import Device

if TYPE_CHECKING:
    from cl_lsp.analysis.model.compiled import KernelFigures


@dataclass(frozen=True, slots=True)
class MemoryItem:
    name: str
    bytes: int | None  # None where the host sets it, or it cannot be known
    span: Span
    note: str = ""  # "in helper 'blur'", "set by the host"


@dataclass(frozen=True, slots=True)
class Memory:
    bytes: int | None = 0
    at_least: bool = False
    items: tuple[MemoryItem, ...] = ()


@dataclass(frozen=True, slots=True)
class PrintEstimate:
    span: Span  # the first print
    calls: int | None  # for each work-item
    bytes: int | None  # for each work-item
    work_items: int | None  # how many fill the buffer


@dataclass(frozen=True, slots=True)
class Budget:
    """One kernel on one device."""

    device: Device
    kernel: Kernel  # as compiled for this device
    argument_bytes: int | None  # counted the device's way
    arguments_at_least: bool
    local: Memory
    private: Memory
    constant: Memory
    prints: PrintEstimate | None = None
    figures: "KernelFigures | None" = None  # from the vendor's compiler, where it was asked

    @property
    def room(self) -> float:
        limit, closure = self.device.max_parameter_size, self.kernel.closure
        if limit is None or self.argument_bytes is None or (closure and closure.guard):
            return float("inf")
        return limit - self.argument_bytes


@dataclass(frozen=True, slots=True)
class KernelReport:
    budgets: tuple[Budget, ...]  # one for each device, in the order of the settings

    @property
    def tightest(self) -> Budget:
        return min(self.budgets, key=lambda budget: budget.room)

    @property
    def kernel(self) -> Kernel:
        return self.tightest.kernel


@dataclass(frozen=True, slots=True)
class Report:
    kernels: tuple[KernelReport, ...] = ()
    records: tuple[tuple[Span, Layout], ...] = ()
    notes: tuple[tuple[Span, str, str], ...] = ()  # at a place in a host: an inlay label, and a hover line
