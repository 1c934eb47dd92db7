"""A kernel requires a sub-group size that a device lacks.

## Why

Each device runs sub-groups of only a few sizes: NVIDIA's have 32 work-items, AMD's Instinct cards 64, and Intel's 16 or
32, with 8 on the older GPUs. Code that was migrated from CUDA often requires 32. A SYCL kernel with a size that the
device lacks throws `kernel_not_supported` when it is submitted, and Intel's OpenCL compiler refuses to build one.

An OpenCL compiler without `cl_intel_required_subgroup_size` ignores the attribute and runs its own size. That is a
warning, since only a kernel that relies on the size goes wrong.

## Example

```toml
devices = ["intel-max-1550"]
```

```opencl
__attribute__((intel_reqd_sub_group_size(8)))
__kernel void total(__global float *data) { data[get_global_id(0)] = sub_group_reduce_add(data[get_global_id(0)]); }
```

## Remedy

Require a size that every target has, or leave the attribute out and ask for the size with `get_sub_group_size()`.

```opencl
__attribute__((intel_reqd_sub_group_size(16)))
__kernel void total(__global float *data) { data[get_global_id(0)] = sub_group_reduce_add(data[get_global_id(0)]); }
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel, Language, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules._devices import unknown_value
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.shortfalls import Shortfall, worded
from cl_lsp.devices.language import has

CODE = "sub-group-size"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    size = kernel.sub_group_size
    if not size:
        return
    for device in context.devices:
        if device.sub_group_sizes is None and not device.assume_optional:
            yield unknown_value(device, "sub_group_sizes", kernel.span)
    lacking = [
        device
        for device in context.devices
        if device.sub_group_sizes is not None and size not in device.sub_group_sizes
    ]
    if not lacking:
        return
    shortfalls = tuple(
        Shortfall("sub_group_sizes", device.name, " or ".join(map(str, device.sub_group_sizes or ())) or "none")
        for device in lacking
    )
    is_ignored = kernel.language is Language.OPENCL and all(
        has(device, "cl_intel_required_subgroup_size") is False for device in lacking
    )
    yield Finding(
        CODE,
        Severity.WARNING if is_ignored else Severity.ERROR,
        kernel.span,
        f"kernel '{kernel.name}' requires sub-groups of {size} work-items; {worded(shortfalls)}."
        + (" The attribute is ignored there." if is_ignored else ""),
        tuple(Related(launch.span, "the kernel is launched here") for launch in kernel.launches),
        subject=kernel.name,
        shortfalls=shortfalls,
    )


RULE = Rule(CODE, kernel=check)
