"""Pointers into two different buffers are subtracted, or ordered.

## Why

The distance between two buffers means nothing: a driver may move either between launches, and may address each through
a descriptor of its own. Code that adds the distance to one pointer to reach the other buffer works on one device, and
writes to the wrong place on the next.

In OpenCL, each pointer argument counts as a buffer, unless the program is OpenCL C 2.0 or later and every device has
shared virtual memory. In SYCL, each accessor does, and each captured pointer that comes straight from its own `malloc`.

## Example

```opencl
__kernel void mark(__global int *even, __global int *odd) {
  size_t i = get_global_id(0);
  even[i % 2 * (odd - even) + i / 2] = 1;
}
```

## Remedy

Choose between the pointers themselves, or put the data in one buffer and pass offsets.

```opencl
__kernel void mark(__global int *even, __global int *odd) {
  size_t i = get_global_id(0);
  __global int *side[2] = {even, odd};
  side[i % 2][i / 2] = 1;
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.flow.following import follow_kernel
from cl_lsp.analysis.flow.trace import CrossBuffer, call_notes
from cl_lsp.analysis.model import Finding, Kernel, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.analysis.rules.rule import Rule

CODE = "cross-buffer-pointer"
_SHARED_MEMORY_SINCE = 200


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    if context.unit.version >= _SHARED_MEMORY_SINCE and all(device.svm for device in context.devices):
        return
    trace = follow_kernel(kernel, context, Trait.COMPARES_POINTERS)
    yield from trace.gaps
    for event in trace.events:
        if isinstance(event, CrossBuffer):
            buffers = (event.left, event.right)
            yield Finding(
                CODE,
                Severity.WARNING,
                event.span,
                f"this {'subtracts' if event.operator == '-' else 'orders'} pointers into two different buffers, "
                f"'{event.left.name}' and '{event.right.name}', so its result is undefined. "
                "Keep the pointers themselves, or use offsets into one buffer.",
                (
                    *call_notes(event.calls),
                    *(Related(buffer.span, f"'{buffer.name}' is one buffer") for buffer in buffers),
                ),
            )


RULE = Rule(CODE, kernel=check)
