"""A kernel prints more than the printf buffer, or its `sycl::stream`, can hold.

## Why

All the work-items of a launch print into one buffer, of which OpenCL promises 1 MiB. What does not fit vanishes without
an error, so the output seems to say that work-items never ran.

The calls of one work-item are worked out from the bounds of the loops around each print, in helpers too. A call's size
is that of the vendor's record: its text on PoCL, its arguments and a header on AMD and Intel, and 4 bytes plus its
arguments elsewhere. So the figure is an estimate. A `sycl::stream` is held against the two sizes that it was made with,
with one character for each number.

It warns where a known launch overflows, or, with no launch known, where every work-item prints in a loop. A print under
a condition counts only if the condition is a bounds check, or picks work-items by their id.

## Example

```opencl
__kernel void show(__global const int *table) {
  int id = get_global_id(0);
  for (int i = id * 32; i < (id + 1) * 32; ++i)
    printf("%d\\n", table[i]);
}
```

## Remedy

Print from one work-item, as the fix `print-from-one` does, or write the values to a buffer and print them on the host.

```opencl
__kernel void show(__global const int *table) {
  int id = get_global_id(0);
  for (int i = id * 32; i < (id + 1) * 32; ++i)
    if (get_global_id(0) == 0) printf("%d\\n", table[i]);
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.flow.following import follow_kernel
from cl_lsp.analysis.flow.prints import Sink, Volume, has_size, sinks, volume, work_items
from cl_lsp.analysis.flow.trace import Printing, call_notes
from cl_lsp.analysis.model import Finding, Kernel, Launch, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.analysis.rules._devices import unknown_value
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.devices.device import PORTABLE, Device

CODE = "printf-buffer"
ONE_ITEM = "one work-item"  # the subject of a finding that printing from fewer work-items would not mend


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    yield from follow_kernel(kernel, context, Trait.PRINTS).gaps
    for sink in sinks(kernel, context):
        launches = [launch for launch in context.launches(kernel) if has_size(launch)]
        devices = [device for device in context.devices if sink.capacity(device) is not None]
        if devices and (found := (_overflow if launches else _risk)(kernel, sink, devices, launches)):
            yield found
        unknown = [device for device in context.devices if device not in devices and not sink.stream]
        if unknown and (risk := (_overflow if launches else _risk)(kernel, sink, [PORTABLE], launches)):
            yield from (unknown_value(device, "printf_buffer_size", risk.span) for device in unknown)
        yield from _overlong(sink, context.devices[0])


def _overflow(kernel: Kernel, sink: Sink, devices: list[Device], launches: list[Launch]) -> Finding | None:
    totals = [(volume(sink.prints, device, launch), device, launch) for device in devices for launch in launches]
    total, device, launch = max(totals, key=lambda entry: entry[0].bytes - (sink.capacity(entry[1]) or 0))
    if total.bytes <= (sink.capacity(device) or 0):
        return None
    message = (
        f"kernel '{kernel.name}' makes {_calls(sink, total)} in a launch of {work_items(launch)} work-items, "
        f"an estimated {total.bytes} bytes; {_room(sink, device)}, and the rest is lost without an error."
    )
    prints = sorted(sink.prints, key=lambda printing: -volume([printing], device, launch).bytes)
    return _finding(prints, message, kernel.name, Related(launch.span, "the kernel is launched here"))


def _risk(kernel: Kernel, sink: Sink, devices: list[Device], _launches: list[Launch]) -> Finding | None:
    looped = [printing for printing in sink.by_everyone if _repeats(printing)]
    if not looped:
        return None
    device = min(
        devices, key=lambda target: (sink.capacity(target) or 0) / max(volume(sink.by_everyone, target).bytes, 1)
    )
    each = volume(sink.by_everyone, device)
    if not each.bytes:
        return None
    items = (sink.capacity(device) or 0) // each.bytes
    message = (
        f"every work-item of kernel '{kernel.name}' prints in a loop: {_calls(sink, each)} each, an estimated "
        f"{each.bytes} bytes; {_room(sink, device)}, enough for {'' if each.is_exact else 'at most '}{items} "
        "work-items, and the rest is lost without an error."
    )
    return _finding(
        [*looped, *(printing for printing in sink.by_everyone if not _repeats(printing))], message, kernel.name
    )


def _overlong(sink: Sink, device: Device) -> Iterator[Finding]:
    """A stream also limits what one work-item writes between two flushes."""
    if not (sink.prints and sink.stream and sink.stream.stream_sizes and (room := sink.stream.stream_sizes[1])):
        return
    longest = max(sink.prints, key=lambda printing: printing.site.characters)
    pending = longest.site.characters
    if not sink.is_flushed:
        pending = max(
            volume(sink.by_everyone, device).bytes, *(volume([printing], device).bytes for printing in sink.prints)
        )
    if pending > room:
        message = (
            f"a work-item writes an estimated {pending} characters to '{sink.stream.name}' before it flushes; the "
            f"stream holds {room} for each, and the rest is lost. Raise its second size, or flush with sycl::endl."
        )
        yield _finding([longest], message, ONE_ITEM, Related(sink.stream.span, "the stream is made here"))


def _repeats(printing: Printing) -> bool:
    counts = [loop.count for loop in printing.loops]
    return 0 not in counts and any(count != 1 for count in counts)


def _calls(sink: Sink, amount: Volume) -> str:
    noun = ("stream write" if sink.stream else "printf call") + ("" if amount.calls == 1 else "s")
    return f"{'' if amount.is_exact else 'at least '}{amount.calls} {noun}"


def _room(sink: Sink, device: Device) -> str:
    holder = f"the stream '{sink.stream.name}'" if sink.stream else f"the printf buffer of {device.name}"
    return f"{holder} holds {sink.capacity(device)}"


def _finding(prints: list[Printing], message: str, subject: str, *notes: Related) -> Finding:
    first = prints[0]
    others = dict.fromkeys(printing.site.span for printing in prints if printing.site.span != first.site.span)
    related = (*call_notes(first.calls), *(Related(span, "this prints too") for span in others), *notes)
    return Finding(CODE, Severity.WARNING, first.site.span, message, related, subject=subject)


RULE = Rule(CODE, kernel=check)
