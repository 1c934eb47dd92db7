"""The structs of a file that reach a kernel, for their hovers. Other classes are clangd's business."""

from collections.abc import Iterable

from cl_lsp.analysis.model import Kernel, Layout, Span


def records_in(path: str, kernels: Iterable[Kernel]) -> list[tuple[Span, Layout]]:
    found: dict[tuple[Span, str], Layout] = {}
    pending = [argument.layout for kernel in kernels for argument in kernel.arguments]
    seen: set[int] = set()
    for layout in pending:
        if id(layout) in seen:
            continue
        seen.add(id(layout))
        pending += [field.layout for field in layout.fields] + ([layout.element] if layout.element else [])
        if layout.fields and layout.span and layout.span.path == path and layout.name != "(lambda)":
            found.setdefault((layout.span, layout.name), layout)
    return [(span, layout) for (span, _), layout in sorted(found.items(), key=lambda item: item[0])]
