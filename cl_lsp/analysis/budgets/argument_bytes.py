"""How many bytes of arguments a kernel passes, and whether a device takes them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from cl_lsp.analysis.model import Kernel, Layout
from cl_lsp.analysis.model.layout import round_up
from cl_lsp.devices.device import Device


class Overflow(NamedTuple):
    device: Device
    total: int
    at_least: bool
    # certain: the device gets more than it allows. sizeof: only the whole SYCL object is too large, not the sum that
    # DPC++ may pass. rounding: only DPC++'s range-rounding twin is.
    cause: Literal["certain", "sizeof", "rounding"]


def argument_total(kernel: Kernel, device: Device) -> tuple[int | None, bool]:
    """The bytes as `device` counts them, None if they are unknown, and whether they are only a lower bound."""
    if closure := kernel.closure:
        return closure.size, closure.at_least and closure.size is not None
    layouts = [argument.layout for argument in kernel.arguments]
    if any(layout.size is None for layout in layouts):
        return None, False
    return _count(layouts, device), False


def overflow(kernel: Kernel, device: Device) -> Overflow | None:
    """How the kernel passes the device's limit, if it does. The arguments of known size can be enough for that."""
    limit = device.max_parameter_size
    if limit is None:
        return None
    total, at_least = argument_total(kernel, device)
    closure = kernel.closure
    if total is None:
        layouts = [argument.layout for argument in kernel.arguments]
        total = sum(layout.size or 0 for layout in layouts) if closure else _count(layouts, device)
        at_least = True
    passed = total if closure is None or closure.passed_size is None else closure.passed_size
    if total > limit:
        return Overflow(device, total, at_least, "certain" if passed > limit else "sizeof")
    if closure and passed + closure.rounding_bytes > limit:
        return Overflow(device, total, at_least, "rounding")
    return None


def _count(layouts: Iterable[Layout], device: Device) -> int:
    """Padding between arguments counts where the device aligns them; none follows the last."""
    total = 0
    for layout in layouts:
        if layout.size is not None:
            total = (round_up(total, layout.align) if device.counting == "aligned" else total) + layout.size
    return total
