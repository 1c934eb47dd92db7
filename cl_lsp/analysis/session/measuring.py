"""Each kernel's figures on each device."""

from cl_lsp.analysis.budgets.argument_bytes import argument_total
from cl_lsp.analysis.budgets.memory import constant_memory, local_memory, private_memory
from cl_lsp.analysis.flow.prints import print_estimate
from cl_lsp.analysis.frontend.analysed import Analysis
from cl_lsp.analysis.linking.notes import argument_notes
from cl_lsp.analysis.model import Kernel, Layout, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.report import Budget, KernelReport, Report
from cl_lsp.analysis.session.run_time_sizes import RunTimeSizes
from cl_lsp.devices.device import Device


def measure(analysis: Analysis) -> Report:
    by_kernel: dict[object, dict[Device, Budget]] = {}
    records: dict[Span, Layout] = {}
    for part in analysis.parts:
        sizes = RunTimeSizes(part)
        for kernel in part.context.unit.kernels:
            # Template instances share their place, and one macro can define several kernels.
            budgets = by_kernel.setdefault((kernel.span, kernel.name, kernel.closure), {})
            for budget in _budgets(kernel, part.context, sizes):
                budgets[budget.device] = max(budgets.get(budget.device, budget), budget, key=_demand)
        records = dict(part.context.unit.records) | records
    order = analysis.request.settings.devices
    kernels = ([budgets[device] for device in sorted(budgets, key=order.index)] for budgets in by_kernel.values())
    return Report(
        tuple(KernelReport(tuple(budgets)) for budgets in kernels),
        tuple(records.items()),
        argument_notes(analysis.linkage) if analysis.linkage else (),
    )


def _budgets(kernel: Kernel, context: Context, sizes: RunTimeSizes) -> list[Budget]:
    local, private, constant = (
        sizes.memory(count(kernel, context)) for count in (local_memory, private_memory, constant_memory)
    )
    shown = sizes.kernel(kernel)
    return [
        Budget(
            device,
            shown,
            *argument_total(shown, device),
            local,
            private,
            constant,
            print_estimate(kernel, context, device),
        )
        for device in context.devices
    ]


def _demand(budget: Budget) -> tuple[int, ...]:
    """Of a kernel's builds, the one that asks for the most is shown."""
    figures = budget.argument_bytes, budget.local.bytes, budget.constant.bytes, budget.private.bytes
    return tuple(figure or 0 for figure in figures)
