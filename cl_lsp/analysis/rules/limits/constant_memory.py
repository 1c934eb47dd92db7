"""A kernel's constant data is larger than a device's constant buffer.

## Why

OpenCL promises 64 KiB for each constant buffer, and NVIDIA GPUs have no more. A compiler may put all the `__constant`
variables that a kernel uses into one such buffer, so they are counted together. Each buffer that the host passes
for a `__constant` pointer is checked alone, where its size is known.

## Example

```opencl
__constant float table[20000] = {1.0f};

__kernel void look_up(__global float *out) { out[get_global_id(0)] = table[get_global_id(0)]; }
```

## Remedy

Pass the table in a `__global const` buffer.

```opencl
__kernel void look_up(__global float *out, __global const float *table) {
  out[get_global_id(0)] = table[get_global_id(0)];
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.budgets.memory import SET_BY_HOST, constant_memory
from cl_lsp.analysis.model import Finding, Kernel
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.report import Memory
from cl_lsp.analysis.rules.limits._memory import memory_findings
from cl_lsp.analysis.rules.rule import Rule

CODE = "constant-memory"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    items = constant_memory(kernel, context).items
    declared = tuple(item for item in items if item.note != SET_BY_HOST)
    for buffer in (declared, *((item,) for item in items if item.note == SET_BY_HOST)):
        sizes = [item.bytes for item in buffer]
        memory = Memory(sum(filter(None, sizes)), None in sizes, buffer)
        need = "needs a constant buffer of {} bytes"
        yield from memory_findings(CODE, "max_constant_buffer_size", kernel, memory, context, need=need)


RULE = Rule(CODE, kernel=check)
