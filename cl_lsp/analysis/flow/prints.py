"""How much a kernel prints. Every figure errs on the low side."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

from cl_lsp.analysis.flow.active import Dependence, Limit
from cl_lsp.analysis.flow.following import follow_kernel
from cl_lsp.analysis.flow.trace import Printing
from cl_lsp.analysis.ir import LINEAR, Buffer, Print, Printed, WorkItemFunction
from cl_lsp.analysis.model import Kernel, Launch
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.report import PrintEstimate
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.devices.device import Device


class Sink(NamedTuple):
    """The printf buffer or one stream, with the prints that are sure to go there."""

    stream: Buffer | None
    prints: tuple[Printing, ...]
    is_flushed: bool

    @property
    def by_everyone(self) -> list[Printing]:
        return [printing for printing in self.prints if not printing.active.limits]

    def capacity(self, device: Device) -> int | None:
        return self.stream.stream_sizes[0] if self.stream and self.stream.stream_sizes else device.printf_buffer_size


class Volume(NamedTuple):
    calls: int
    bytes: int
    is_exact: bool  # otherwise a loop of unknown length has been counted as one iteration


def print_estimate(kernel: Kernel, context: Context, device: Device) -> PrintEstimate | None:
    """What each work-item prints; None if the kernel has no print that all its work-items reach."""
    sink = next((sink for sink in sinks(kernel, context) if sink.by_everyone), None)
    if sink is None:
        return None
    span, each, capacity = sink.by_everyone[0].site.span, volume(sink.by_everyone, device), sink.capacity(device)
    if not each.is_exact:
        return PrintEstimate(span, None, None, None)
    return PrintEstimate(span, each.calls, each.bytes, capacity // each.bytes if capacity and each.bytes else None)


def sinks(kernel: Kernel, context: Context) -> list[Sink]:
    found: dict[Buffer | None, list[Printing]] = {}
    for event in follow_kernel(kernel, context, Trait.PRINTS).events:
        if isinstance(event, Printing) and (event.site.stream is None or (event.stream and event.stream.stream_sizes)):
            found.setdefault(event.stream, []).append(event)
    return [
        Sink(
            stream,
            tuple(printing for printing in prints if printing.active.dependence is Dependence.NONE),
            any(printing.site.flushes for printing in prints),
        )
        for stream, prints in found.items()
    ]


def volume(prints: Iterable[Printing], device: Device, launch: Launch | None = None) -> Volume:
    """Of a whole launch, or else of one work-item."""
    calls, size, is_exact = 0, 0, True
    for printing in prints:
        count = prod(1 if loop.count is None else loop.count for loop in printing.loops)
        count *= work_items(launch, printing.active.limits) if launch else 1
        calls += count
        size += count * record_bytes(printing.site, device)
        is_exact &= all(loop.count is not None for loop in printing.loops)
    return Volume(calls, size, is_exact)


def has_size(launch: Launch) -> bool:
    return launch.form == "single_task" or bool(launch.global_size and None not in launch.global_size)


def work_items(launch: Launch, limits: frozenset[Limit] = frozenset()) -> int:
    """How many of a launch's work-items are within the limits."""
    sizes = [size or 0 for size in launch.global_size or ()]
    groups = list(launch.local_size or ())
    counts = {axis: [size] for axis, size in enumerate(sizes)} | {LINEAR: [prod(sizes)]}
    for function, axis, values in limits:
        if axis not in counts:
            continue
        size = prod(sizes) if axis == LINEAR else sizes[axis]
        group = prod(extent or 0 for extent in groups or [0]) if axis == LINEAR else (groups[axis : axis + 1] or [0])[0]
        if group and function is WorkItemFunction.LOCAL_ID:
            values *= size // group
        elif group and function is WorkItemFunction.GROUP_ID:
            values *= group
        counts[axis].append(values)
    linear = counts.pop(LINEAR)
    return min([prod(min(values) for values in counts.values()), *linear])


def record_bytes(site: Print, device: Device) -> int:
    """What one call takes of the buffer. GPUs store the arguments, and format them on the host."""
    if site.stream is not None or device.vendor == "pocl":
        return site.characters
    if device.vendor == "intel":
        return 8 + sum(
            4 + 4 * (argument.elements > 1) + max(argument.element_bytes, 4) * argument.elements
            for argument in site.arguments
        )
    if device.vendor == "amd":
        return 4 + sum(map(_amd_bytes, site.arguments))
    return 4 + _in_words(sum(argument.element_bytes * argument.elements for argument in site.arguments))


def _amd_bytes(argument: Printed) -> int:
    if argument.text is not None:
        return _in_words(argument.text + 1)
    size = argument.element_bytes * argument.elements
    return 4 * argument.elements if size % 4 else size


def _in_words(size: int) -> int:
    return -(-size // 4) * 4
