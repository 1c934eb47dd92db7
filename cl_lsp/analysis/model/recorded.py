"""Whether the arguments of a recorded launch fit a kernel as it is now."""

from collections.abc import Iterator

from cl_lsp.analysis.ir import AddressSpace
from cl_lsp.analysis.model.kernel import Argument, Kernel, Launch
from cl_lsp.analysis.model.layout import Layout, TypeKind
from cl_lsp.project.record import RecordedArgument

_HANDLE_SIZES = (4, 8)  # a handle that the recorder did not see made looks like a number
_WORDS = {"buffer": "a buffer", "image": "an image", "shared": "a pointer to shared memory", "unset": "nothing"}


def misfits(launch: Launch, kernel: Kernel) -> Iterator[tuple[Argument | None, str]]:
    """Yields each parameter that does not fit, with what the run passed; or None, with how many it passed."""
    if launch.recorded is None:
        return
    is_whole = launch.global_size is not None
    if len(launch.recorded) > len(kernel.arguments) or (is_whole and len(launch.recorded) < len(kernel.arguments)):
        yield None, str(len(launch.recorded))
        return
    for given, argument in zip(launch.recorded, kernel.arguments, strict=False):
        if (is_whole or given.kind != "unset") and not _fits(given, argument.layout):
            plain = "a size of local memory" if given.kind == "null" else f"a value of {given.size} bytes"
            yield argument, _WORDS.get(given.kind, plain)


def _fits(given: RecordedArgument, layout: Layout) -> bool:
    may_be_handle = given.kind in ("value", "null") and given.size in _HANDLE_SIZES
    if given.kind == "unset":
        return False
    if layout.size is None or layout.kind in (TypeKind.HANDLE, TypeKind.OTHER):
        return True
    if layout.kind is TypeKind.POINTER and layout.element and layout.element.space is AddressSpace.LOCAL:
        return given.kind == "null"
    if layout.kind is TypeKind.POINTER:
        return given.kind in ("buffer", "shared") or (may_be_handle and given.size == layout.size)
    if layout.kind in (TypeKind.IMAGE, TypeKind.SAMPLER):
        return may_be_handle or (layout.kind is TypeKind.IMAGE and given.kind == "image")
    return given.kind == "value" and given.size == layout.size
