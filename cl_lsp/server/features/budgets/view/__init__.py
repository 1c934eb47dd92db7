"""The answer to `cl-lsp/report`, worded here so that a client only has to lay it out. See docs/editors.md."""

from collections.abc import Callable

from cl_lsp.analysis.budgets.argument_bytes import remarks
from cl_lsp.analysis.model import Kernel, Language
from cl_lsp.analysis.model.report import KernelReport, Report
from cl_lsp.server.features.budgets.figures import unknown_reasons
from cl_lsp.server.features.budgets.view.compiled import compiled_entry
from cl_lsp.server.features.budgets.view.meters import meters
from cl_lsp.server.features.budgets.view.parts import Json, records
from cl_lsp.server.features.speed.compiles import Shown
from cl_lsp.server.state.files import Files


def budget_view(report: Report, path: str, files: Files, compiled: Callable[[Kernel], list[Shown]]) -> Json:
    """The kernels of `path` come first. Of a template's instances the tightest does, as it is the one on the lens."""
    kernels = sorted(
        report.kernels, key=lambda kernel: (kernel.kernel.span.path != path, kernel.kernel.span, kernel.tightest.room)
    )
    return {"kernels": [_kernel(kernel, path, files, compiled(kernel.kernel)) for kernel in kernels]}


def _kernel(report: KernelReport, path: str, files: Files, compiled: list[Shown]) -> Json:
    kernel = report.kernel
    language = "SYCL" if kernel.language is Language.SYCL else "OpenCL"
    instance = kernel.closure.instance if kernel.closure else ""
    places = [files.range(span) for span in (kernel.span, kernel.extent) if span.path == path]
    return {
        "name": kernel.name,
        "instance": instance,
        "detail": f"{language} kernel, {instance}" if instance else f"{language} kernel",
        "location": files.location(kernel.span),
        "line": min((place.start.line for place in places), default=None),
        "lastLine": max((place.end.line for place in places), default=None),
        "notes": _notes(kernel),
        "meters": meters(report.budgets, files),
        "records": records(kernel, files),
        "compiled": [compiled_entry(shown) for shown in compiled],
    }


def _notes(kernel: Kernel) -> list[str]:
    notes, closure = [*unknown_reasons(kernel), *remarks(kernel)], kernel.closure
    if closure and closure.rounding_bytes:
        notes.append(f"DPC++ adds {closure.rounding_bytes} B when it rounds up the range.")
    return notes
