"""The host's side of `pointer-in-struct`: an OpenCL handle inside data that is sent to the device."""

from collections.abc import Iterator

from cl_lsp.analysis.model import Field, Finding, Layout, Related, Severity, TypeKind
from cl_lsp.analysis.model.host import Linkage
from cl_lsp.base.sources import Sources

_MEMORY_CLASSES = ("cl::Buffer", "cl::Image", "cl::Memory")


def handles_in_structs(linkage: Linkage, _sources: Sources) -> Iterator[Finding]:
    for transfer in linkage.host.transfers:
        if held := held_handle(transfer.layout):
            path, field = held
            yield Finding(
                "pointer-in-struct",
                Severity.WARNING,
                transfer.span,
                f"'{transfer.layout.spelling}' is sent to the device, but its field '{path}' holds a memory object's "
                "handle, which means nothing there. Pass that buffer as a kernel argument of its own.",
                related=(Related(field.span, f"'{path}' is declared here"),) if field.span else (),
            )


def held_handle(layout: Layout) -> tuple[str, Field] | None:
    return next(((path, field) for path, field in layout.members() if _is_handle(field.layout)), None)


def _is_handle(layout: Layout) -> bool:
    if layout.kind is TypeKind.ARRAY and layout.element:
        return _is_handle(layout.element)
    return "cl_mem" in layout.aliases or (layout.is_record and layout.name.startswith(_MEMORY_CLASSES))
