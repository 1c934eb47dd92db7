"""The differences between the host's kernels and the device's."""

from collections.abc import Iterator

from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.model import Capture, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.sycl import CaptureMismatch, LayoutMismatch


def mismatches(kernels: list[Kernel], host: Reading) -> Iterator[CaptureMismatch]:
    """Compares the device's kernels with the host's. One that an error has touched on either side is passed over."""
    on_host = {_identity(kernel): _captures(kernel) for kernel, _ in host.with_parts}
    for kernel in kernels:
        ours, theirs = _captures(kernel), on_host.get(_identity(kernel))
        if ours is not None and theirs is not None and ours != theirs:
            yield CaptureMismatch(kernel.span, kernel.name, theirs, ours)


def layout_mismatches(device: Reading, host: Reading) -> Iterator[LayoutMismatch]:
    """Yields the first difference in each kernel's captures, or else in the data that they point to."""
    on_host = {_identity(kernel): kernel for kernel, _ in host.with_parts}
    for kernel, _ in device.with_parts:
        other = on_host.get(_identity(kernel))
        if other and _captures(kernel) is not None and _captures(other) is not None:
            yield from sorted(_differences(other, kernel), key=lambda found: found.is_pointed_to)[:1]


def _differences(host: Kernel, device: Kernel) -> Iterator[LayoutMismatch]:
    theirs = {argument.name: argument for argument in host.captures if argument.capture is not Capture.WRAPPER}
    pairs = [(theirs[ours.name], ours) for ours in device.captures if ours.name in theirs]
    for hosts, ours in pairs:
        first, second = hosts.layout, ours.layout
        is_pointed_to = first.kind is second.kind is TypeKind.POINTER
        if is_pointed_to and first.element and second.element:
            first, second = first.element, second.element
        if found := _difference(f"{ours.name}{'[]' * is_pointed_to}", first, second):
            yield LayoutMismatch(device.span, device.name, *found, is_pointed_to)
    # A lambda's list is compared on each keystroke. A functor's members are left.
    if device.closure and host.closure and device.closure.introducer is None and not device.behind_pointer:
        for hosts, ours in pairs:
            if hosts.offset != ours.offset and hosts.offset is not None and ours.offset is not None:
                yield LayoutMismatch(
                    device.span, device.name, ours.name, ours.span, "offset", hosts.offset, ours.offset
                )
        if (sizes := (host.closure.size or 0, device.closure.size or 0))[0] != sizes[1]:
            yield LayoutMismatch(device.span, device.name, device.name, None, "size", *sizes)


def _difference(name: str, host: Layout, device: Layout) -> tuple[str, Span | None, str, int, int] | None:
    """Compares the members that both sides have, and the size. Others may be one side's view of the same bytes."""
    theirs = {(path, field.name or field.layout.name): field for path, field in host.members(name)}
    for path, field in device.members(name):
        other = theirs.get((path, field.name or field.layout.name))
        if other and other.offset is not None and field.offset is not None and other.offset != field.offset:
            return path, field.span, "offset", other.offset, field.offset
        if other and other.layout.size and field.layout.size and other.layout.size != field.layout.size:
            return _difference(path, other.layout, field.layout)
    if host.size and device.size and host.size != device.size:
        return name, device.span, "size", host.size, device.size
    return None


def _identity(kernel: Kernel) -> object:
    """A lambda goes by its end, since it can have two openings under an `#if`. A functor can have two definitions."""
    closure = kernel.closure
    if closure and closure.introducer is None:
        return kernel.name, closure.instance
    return kernel.extent.path, kernel.extent.end, closure and closure.instance


def _captures(kernel: Kernel) -> tuple[tuple[str, int], ...] | None:
    if kernel.closure is None or kernel.closure.unknown:
        return None
    own = (argument for argument in kernel.captures if argument.capture is not Capture.WRAPPER)
    return tuple((argument.name, argument.layout.size or 0) for argument in own)
