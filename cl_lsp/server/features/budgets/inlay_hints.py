"""The bytes of each aggregate that is passed by value, and what hosts pass."""

from collections.abc import Iterator

from lsprotocol import types

from cl_lsp.analysis.model import Argument, Kernel, Span
from cl_lsp.analysis.model.report import Report
from cl_lsp.server.features.budgets import figures
from cl_lsp.server.features.budgets.reports import REPORT
from cl_lsp.server.language_server import Server


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hints(params: types.InlayHintParams) -> list[types.InlayHint] | None:
        document = server.documents.get(params.text_document.uri)
        answer = await server.scheduler.current(document, REPORT) if document else None
        if not (document and answer):
            return None
        places = ((answer.files.surviving_range(span), label) for span, label in _labels(answer.value, document.path))
        hints = [
            types.InlayHint(place.end, label, padding_left=True)
            for place, label in places
            if place and params.range.start <= place.end <= params.range.end
        ]
        return sorted(hints, key=lambda hint: hint.position)


def _labels(report: Report, path: str) -> Iterator[tuple[Span, str]]:
    sizes: dict[Span, dict[str, set[int]]] = {}  # by place, then by prefix; a template's instances share their places
    for kernel in (measured.kernel for measured in report.kernels):
        for argument in kernel.arguments:
            layout = argument.layout
            span, prefix = _place(kernel, argument)
            if layout.is_aggregate and layout.size is not None and span.path == path and argument.span != kernel.span:
                sizes.setdefault(span, {}).setdefault(prefix, set()).add(layout.size)
    for span, prefixes in sizes.items():
        yield span, ", ".join(prefix + _amount(known) for prefix, known in prefixes.items())
    yield from dict.fromkeys((span, label) for span, label, _ in report.notes if label and span.path == path)


def _place(kernel: Kernel, argument: Argument) -> tuple[Span, str]:
    """Returns what a hint follows, and its prefix. An implicit capture's stands at `[=]`, outside any expression."""
    if kernel.body and kernel.body.contains(argument.span):
        return kernel.span, f"{figures.argument_name(argument)}: "
    return argument.span, ""


def _amount(sizes: set[int]) -> str:
    return f"{min(sizes)}–{max(sizes)} B" if len(sizes) > 1 else figures.size(min(sizes))
