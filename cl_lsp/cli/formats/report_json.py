"""Kernels' figures as JSON."""

from cl_lsp.analysis.budgets.argument_bytes import remarks
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.compiled import KernelFigures
from cl_lsp.analysis.model.report import Budget, KernelReport
from cl_lsp.base.encoding import as_json
from cl_lsp.cli.formats.json import SCHEMA
from cl_lsp.cli.places import Places
from cl_lsp.devices.profiles import LIMITS


def write(kernels: list[KernelReport], places: Places) -> None:
    print(as_json({"schema": SCHEMA, "kernels": [_kernel(one, places) for one in kernels]}, indent=1))


def _kernel(report: KernelReport, places: Places) -> dict[str, object]:
    budget, kernel, closure = report.tightest, report.kernel, report.kernel.closure
    figures = _figures(budget)
    entry: dict[str, object] = {
        "name": kernel.name,
        "language": kernel.language.value,
        **_line(closure.written_at if closure else kernel.span, places),
        "arguments": [
            {"name": one.name, "type": one.layout.spelling, "bytes": one.layout.size} for one in kernel.arguments
        ],
        **_spelled(figures),
        "devices": [_device(one) for one in report.budgets],
    }
    if closure and not closure.written_at.touches(kernel.span):
        entry["origin"] = _line(kernel.span, places)
    if closure:
        entry["sizes_of"] = closure.implementation
    if notes := remarks(kernel):
        entry["notes"] = notes
    if closure and closure.instance:
        entry["instance"] = closure.instance
    return entry


def _device(budget: Budget) -> dict[str, object]:
    limits = {name: getattr(budget.device, name) for name in LIMITS}
    entry: dict[str, object] = {"id": budget.device.id, "argument_bytes": budget.argument_bytes, "limits": limits}
    return entry | ({"compiled": _compiled(budget.figures)} if budget.figures else {})


def _compiled(figures: KernelFigures) -> dict[str, object] | None:
    compiled, occupancy = figures.compiled, figures.occupancy
    if compiled is None:
        return None
    names = ("compiler", "estimate", "registers", "spill_bytes", "scratch_bytes", "local_bytes", "simd_width")
    return {name: getattr(compiled, name) for name in names} | {
        "occupancy": occupancy and occupancy.share,
        "occupancy_range": occupancy and [waves / occupancy.most_waves for waves in occupancy.range],
        "limited_by": occupancy and occupancy.limited_by,
        "next_step": (occupancy and occupancy.next_step) or None,
        "work_group_size": occupancy and occupancy.group,
    }


def _figures(budget: Budget) -> dict[str, tuple[int | None, bool]]:
    return {
        "argument_bytes": (budget.argument_bytes, budget.arguments_at_least),
        "local_bytes": (budget.local.bytes, budget.local.at_least),
        "private_bytes": (budget.private.bytes, budget.private.at_least),
        "constant_bytes": (budget.constant.bytes, budget.constant.at_least),
    }


def _spelled(figures: dict[str, tuple[int | None, bool]]) -> dict[str, object]:
    lower_bounds = [name for name, (size, at_least) in figures.items() if at_least and size is not None]
    return {**{name: size for name, (size, _) in figures.items()}, "at_least": lower_bounds}


def _line(span: Span, places: Places) -> dict[str, object]:
    place = places.of(span)
    return {"path": place.path, "line": place.line}
