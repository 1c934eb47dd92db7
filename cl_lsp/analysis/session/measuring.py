"""Each kernel's figures on each device."""

from cl_lsp.analysis.budgets.argument_bytes import argument_total
from cl_lsp.analysis.budgets.memory import constant_memory, local_memory, private_memory
from cl_lsp.analysis.flow.prints import print_estimate
from cl_lsp.analysis.frontend.analysed import Analysis
from cl_lsp.analysis.linking.notes import argument_notes
from cl_lsp.analysis.model import Kernel, Layout, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.report import Budget, KernelReport, Report


def measure(analysis: Analysis) -> Report:
    by_kernel: dict[object, list[Budget]] = {}
    records: dict[Span, Layout] = {}
    for part in analysis.parts:
        for kernel in part.context.unit.kernels:
            # Template instances share their place, and one macro can define several kernels.
            identity = (kernel.span, kernel.name, kernel.closure)
            if not {budget.device for budget in by_kernel.get(identity, ())}.intersection(part.context.devices):
                by_kernel.setdefault(identity, []).extend(_budgets(kernel, part.context))
        records = dict(part.context.unit.records) | records
    order = analysis.request.settings.devices
    kernels = (sorted(budgets, key=lambda budget: order.index(budget.device)) for budgets in by_kernel.values())
    return Report(
        tuple(KernelReport(tuple(budgets)) for budgets in kernels),
        tuple(records.items()),
        argument_notes(analysis.linkage) if analysis.linkage else (),
    )


def _budgets(kernel: Kernel, context: Context) -> list[Budget]:
    memory = local_memory(kernel, context), private_memory(kernel, context), constant_memory(kernel, context)
    return [
        Budget(device, kernel, *argument_total(kernel, device), *memory, print_estimate(kernel, context, device))
        for device in context.devices
    ]
