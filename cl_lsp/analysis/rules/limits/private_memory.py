"""A kernel declares more private arrays than a work-item can be expected to hold.

## Why

Every work-item has its own copy of each array, and what does not fit in registers spills to a stack of limited size.
Past it, the build or the launch fails, or the driver crashes. OpenCL has no query for that size, so the limit is the
profile's `private_mem_limit`, 64 KiB by default. The figure adds the declared arrays along the call chain that holds
the most; an optimiser may need less.

## Example

```opencl
__kernel void pick(__global float *data, uint at) {
  float sums[100000];
  for (uint i = 1; i < 100000; ++i) sums[i] = sums[i - 1] + data[i];
  data[0] = sums[at];
}
```

## Remedy

Keep only the values that are needed, or give each work-item a slice of a `__global` buffer.

```opencl
__kernel void pick(__global float *data, uint at) {
  float sum = 0.0f;
  for (uint i = 1; i <= at; ++i) sum += data[i];
  data[0] = sum;
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.budgets.memory import largest_first, private_memory
from cl_lsp.analysis.model import Finding, Kernel
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.limits._memory import memory_findings
from cl_lsp.analysis.rules.rule import Rule

CODE = "private-memory"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    memory = private_memory(kernel, context)
    need = "declares {} bytes of private arrays for each work-item"
    for largest in largest_first(memory)[:1]:
        yield from memory_findings(CODE, "private_mem_limit", kernel, memory, context, need=need, span=largest.span)


RULE = Rule(CODE, kernel=check)
