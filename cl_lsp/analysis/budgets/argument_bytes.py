"""How many bytes of arguments a kernel passes, and whether a device takes them."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from cl_lsp.analysis.model import Kernel, Layout, TypeKind
from cl_lsp.analysis.model.layout import round_up
from cl_lsp.devices.device import Device

_SIZED_BY_IMPLEMENTATION = re.compile(r"(?:hipsycl::)?sycl::(?:\w*accessor<|stream$)")


class Overflow(NamedTuple):
    device: Device
    total: int
    at_least: bool
    # certain: the device gets more than it allows. The others are SYCL's. sizeof: only the whole object is too large,
    # not the sum that DPC++ may pass. unused: it fits once the optimiser has dropped what is not used. added: it is
    # too large only with what DPC++ adds in some builds. foreign: the sizes are not those of the compiler in use.
    cause: Literal["certain", "sizeof", "unused", "added", "foreign"]


def argument_total(kernel: Kernel, device: Device) -> tuple[int | None, bool]:
    """The bytes as `device` counts them, None if they are unknown, and whether they are only a lower bound."""
    if closure := kernel.closure:
        return closure.size, closure.size is not None and (closure.at_least or closure.reduction_bytes > 0)
    layouts = [argument.layout for argument in kernel.arguments]
    if any(layout.size is None for layout in layouts):
        return None, False
    return _count(layouts, device), False


def overflow(kernel: Kernel, device: Device) -> Overflow | None:
    """How the kernel passes the device's limit, if it does. The arguments of known size can be enough for that."""
    limit, closure = device.max_parameter_size, kernel.closure
    if limit is None or (closure and closure.guard):
        return None
    total, at_least = argument_total(kernel, device)
    if total is None:
        layouts = [argument.layout for argument in kernel.arguments]
        total = sum(layout.size or 0 for layout in layouts) if closure else _count(layouts, device)
        at_least = True
    if closure is None:
        return Overflow(device, total, at_least, "certain") if total > limit else None
    passed = (total if closure.passed_size is None else closure.passed_size) + closure.reduction_bytes
    total += closure.reduction_bytes
    if total <= limit:
        is_over = passed + closure.rounding_bytes + closure.handler_bytes > limit
        return Overflow(device, total, at_least, "added") if is_over else None
    open_bytes = sum(implementation_bytes(argument.layout) for argument in kernel.arguments)
    if closure.compiler != closure.implementation and total - open_bytes <= limit:
        return Overflow(device, total, at_least, "foreign")
    if passed <= limit:
        return Overflow(device, total, at_least, "sizeof")
    return Overflow(device, total, at_least, "unused" if passed - unused_bytes(kernel) <= limit else "certain")


def unused_bytes(kernel: Kernel) -> int:
    return sum(argument.unused_bytes for argument in kernel.arguments)


def remarks(kernel: Kernel) -> list[str]:
    """Returns sentences on how a SYCL kernel's arguments may differ from the size of its object."""
    closure, found = kernel.closure, []
    if closure is None:
        return []
    if closure.guard:
        found.append(f"This launch stands in a branch that `{closure.guard}` rules out, so it is never made.")
    if closure.compiler != closure.implementation:
        found.append(f"These are {closure.implementation}'s sizes. {closure.compiler}'s accessors are smaller.")
    if closure.passed_size not in (None, closure.size):
        found.append(f"DPC++ may split the object and pass {closure.passed_size} B.")
    if unused := unused_bytes(kernel):
        found.append(f"When it optimises, DPC++ may drop {unused} B that the kernel never uses.")
    if closure.reduction_bytes:
        found.append(f"The reductions add at least {closure.reduction_bytes} B.")
    if closure.handler_bytes:
        found.append(f"The kernel_handler may add {closure.handler_bytes} B.")
    return found


def implementation_bytes(layout: Layout) -> int:
    """Returns how much of a type is SYCL's accessors and streams, whose sizes the specification leaves open."""
    if layout.system and _SIZED_BY_IMPLEMENTATION.match(layout.name):
        return layout.size or 0
    if layout.kind is TypeKind.ARRAY and layout.element:
        return (layout.count or 0) * implementation_bytes(layout.element)
    return sum(implementation_bytes(field.layout) for field in layout.fields)


def _count(layouts: Iterable[Layout], device: Device) -> int:
    """Padding between arguments counts where the device aligns them; none follows the last."""
    total = 0
    for layout in layouts:
        if layout.size is not None:
            total = (round_up(total, layout.align) if device.counting == "aligned" else total) + layout.size
    return total
