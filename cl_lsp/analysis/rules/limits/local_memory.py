"""A kernel needs more local memory than a device has.

## Why

A work-group's `__local` variables, the `__local` arguments that the host sizes, and SYCL's `local_accessor`s share one
small memory: OpenCL promises 32 KiB. Some drivers build such a kernel without a word and refuse only its launch.
Drivers add a few bytes of their own, so the figure is a floor.

## Example

```opencl
__kernel void reverse(__global float4 *data) {
  __local float4 tile[4096];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[4095 - get_local_id(0)];
}
```

## Remedy

Use smaller tiles, or work through the data in several passes.

```opencl
__kernel void reverse(__global float4 *data) {
  __local float4 tile[256];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[255 - get_local_id(0)];
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.budgets.memory import local_memory
from cl_lsp.analysis.model import Finding, Kernel
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.limits._memory import memory_findings
from cl_lsp.analysis.rules.rule import Rule

CODE = "local-memory"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    memory = local_memory(kernel, context)
    return memory_findings(CODE, "local_mem_size", kernel, memory, context, need="needs {} bytes of local memory")


RULE = Rule(CODE, kernel=check)
