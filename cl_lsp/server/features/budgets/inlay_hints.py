"""The bytes of each aggregate that is passed by value, and what hosts pass."""

from collections.abc import Iterator

from lsprotocol import types

from cl_lsp.analysis.model import Span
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
    sizes: dict[tuple[Span, str], set[int]] = {}  # a template's instances share their places
    for kernel in (measured.kernel for measured in report.kernels):
        for argument in kernel.arguments:
            layout, span = argument.layout, argument.span
            if layout.is_aggregate and layout.size is not None and span.path == path and span != kernel.span:
                sizes.setdefault((span, argument.name), set()).add(layout.size)
    for (span, _), known in sizes.items():
        yield span, f"{min(known)}–{max(known)} B" if len(known) > 1 else figures.size(min(known))
    yield from dict.fromkeys((span, label) for span, label, _ in report.notes if label and span.path == path)
