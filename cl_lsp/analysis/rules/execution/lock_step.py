"""Work-items race with their neighbours only, so the code is right only where those run in step.

## Why

Older GPU code leaves out the last barriers of a reduction, because 32 or 64 neighbouring work-items ran each
instruction together. No standard promises that. Intel's sub-groups can be 8 wide, NVIDIA's threads have been scheduled
one by one since Volta, a CPU runs work-items one after another, and a compiler may keep a value in a register unless it
is `volatile`.

This is a [`data-race`](#data-race) in which every pair of work-items lies in one block of at most 32, or 64 where the
memory is `volatile` or a device has such sub-groups. It is a warning if a device's sub-groups can be narrower than that
block, or are not known, and otherwise information.

## Example

```opencl
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void total(__global int *data) {
  __local volatile int sums[64];
  size_t lane = get_local_id(0);
  sums[lane] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int reach = 32; reach > 0; reach /= 2) {
    if (lane < reach) sums[lane] += sums[lane + reach];
  }
  if (lane == 0) data[get_global_id(0)] = sums[0];
}
```

## Remedy

Put a barrier after each step, or use `sub_group_reduce_add` and the like.

```opencl
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void total(__global int *data) {
  __local int sums[64];
  size_t lane = get_local_id(0);
  sums[lane] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int reach = 32; reach > 0; reach /= 2) {
    if (lane < reach) sums[lane] += sums[lane + reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) data[get_global_id(0)] = sums[0];
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.execution._races import notes, races_of, witness
from cl_lsp.analysis.rules.execution._witnessed import witnessed
from cl_lsp.analysis.rules.rule import Rule

CODE = "lock-step"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    for races in races_of(kernel, context):
        if width := races.lock_step:
            doubt = _doubt(width, kernel, context)
            parts = (
                f"{witness(races)}, and no barrier stands between them",
                f"That is right only where {width} neighbours run in step{doubt}. Add a barrier.",
            )
            level = Severity.WARNING if doubt else Severity.INFORMATION
            yield witnessed(CODE, level, races.first.second.place.span, parts, notes(races), kernel, races.run)


def _doubt(width: int, kernel: Kernel, context: Context) -> str:
    """Names a target whose sub-groups can be narrower; empty if there is none."""
    if kernel.sub_group_size:
        return (
            f", and the kernel asks for sub-groups of {kernel.sub_group_size}" if kernel.sub_group_size < width else ""
        )
    for device in context.devices:
        if not device.sub_group_sizes:
            return f", which {device.name} is not known to do"
        if min(device.sub_group_sizes) < width:
            return f", and {device.name} has sub-groups of {min(device.sub_group_sizes)}"
    return ""


RULE = Rule(CODE, kernel=check, slow=True)
