"""Links in words: for hover, inlay hints and `doctor`."""

import os

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Linkage
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Options
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.sources import Sources


def argument_notes(linkage: Linkage) -> tuple[tuple[Span, str, str], ...]:
    """One for each place that always sets the same parameter."""
    by_place: dict[Span, set[tuple[str, str]]] = {}
    for call in linkage.host.sets:
        link = linkage.links.get(call.kernel)
        if link and call.index is not None and 0 <= call.index < len(link.kernel.arguments):
            argument = link.kernel.arguments[call.index]
            size = argument.layout.size
            declared = (
                f"{argument.layout.spelling}{'' if argument.layout.spelling.endswith('*') else ' '}{argument.name}"
            )
            label = argument.name if size is None else f"{argument.name}: {size} B"
            line = f"Argument {call.index} of kernel '{link.kernel.name}': {declared}"
            by_place.setdefault(call.span, set()).add((label, line if size is None else f"{line}, {size} bytes"))
    places = sorted(span for span, notes in by_place.items() if len(notes) == 1 and span.path == linkage.host.path)
    return tuple((span, *next(iter(by_place[span]))) for span in places)


def description(request: Request, options: Options, linkage: Linkage | None, sources: Sources) -> list[tuple[str, str]]:
    def shown(path: str) -> str:
        return path.removeprefix(f"{request.settings.root}{os.sep}")

    def place(span: Span) -> str:
        line = LineIndex(sources.text(span.path) or "").position(span.start)[0] + 1
        return f"{shown(span.path)}:{line}"

    notes = [
        ("host", f"{shown(usage.origin)} (not read: {usage.gap})" if usage.gap else shown(usage.origin))
        for usage in request.usages
        if usage.option_sets or usage.gap or usage.uses
    ]
    notes += [("host option", f"{option} (from {place(span)})") for option, span in options]
    if linkage is None:
        return notes
    for kernel in linkage.host.kernels:
        link = linkage.links.get(kernel)
        target = f"is defined at {place(link.kernel.span)}" if link else "is not linked"
        notes.append(("kernel object", f"'{kernel.name}' ({place(kernel.span)}) {target}"))
    if launches := {launch.span for launch in linkage.host.launches}:
        linked = {launch.span for launch in linkage.host.launches if launch.kernel in linkage.links}
        notes.append(("launches", f"{len(linked)} of {len(launches)} linked"))
    return notes
