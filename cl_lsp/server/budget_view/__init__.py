"""The answer to `cl-lsp/report`, worded here so that a client only has to lay it out. See docs/editors.md."""

from cl_lsp.analysis.model import Kernel, Language
from cl_lsp.analysis.model.report import KernelReport, Report
from cl_lsp.server.budget_view.meters import meters
from cl_lsp.server.budget_view.parts import Json, records
from cl_lsp.server.files import Files


def budget_view(report: Report, files: Files) -> Json:
    return {"kernels": [_kernel(kernel, files) for kernel in report.kernels]}


def _kernel(report: KernelReport, files: Files) -> Json:
    kernel = report.kernel
    language = "SYCL" if kernel.language is Language.SYCL else "OpenCL"
    instance = f", {kernel.closure.instance}" if kernel.closure and kernel.closure.instance else ""
    return {
        "name": kernel.name,
        "detail": f"{language} kernel{instance}",
        "location": files.location(kernel.span),
        "extent": files.location(kernel.extent),
        "notes": _notes(kernel),
        "meters": meters(report.budgets, files),
        "records": records(kernel, files),
    }


def _notes(kernel: Kernel) -> list[str]:
    reasons = {f"'{argument.name}'": argument.layout.unknown for argument in kernel.arguments}
    closure = kernel.closure
    if closure and not any(reasons.values()):
        reasons = {"the kernel object": closure.unknown}
    notes = [f"The size of {what} is not known: {why.rstrip('.')}." for what, why in reasons.items() if why]
    if closure and closure.passed_size not in (None, closure.size):
        notes.append(f"DPC++ may split this object and pass {closure.passed_size} B.")
    if closure and closure.rounding_bytes:
        notes.append(f"DPC++ adds {closure.rounding_bytes} B when it rounds up the range.")
    return notes
