"""A work-group has more work-items than a device allows.

## Why

The limit holds for the product of all dimensions, so each can look harmless alone. It is 256 on many AMD, Apple and
Intel GPUs. The size comes from `reqd_work_group_size`, from a constant `nd_range`, or from a linked host's launch.
The `portable` profile sets no limit, since the specification promises only 1.

## Example

```toml
devices = ["small"]

[device.small]
base = "portable"
max_work_group_size = 256
```

```opencl
__attribute__((reqd_work_group_size(32, 32, 1)))
__kernel void clear(__global float *out) { out[get_global_id(0)] = 0.0f; }
```

## Remedy

Use a smaller group, and let each work-item do more.

```opencl
__attribute__((reqd_work_group_size(32, 8, 1)))
__kernel void clear(__global float *out) { out[get_global_id(0)] = 0.0f; }
```
"""

from collections.abc import Iterator
from math import prod

from cl_lsp.analysis.model import Finding, Kernel, Related, Span
from cl_lsp.analysis.rules.memory_limits import exceeded
from cl_lsp.analysis.rules.rule import Context, Rule

CODE = "work-group-size"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    required = list(_too_large(kernel, "requires", kernel.work_group_size, kernel.work_group_span, context))
    yield from required
    for launch in () if required else context.launches(kernel):
        yield from _too_large(
            kernel, "is launched in", launch.local_size, launch.local_size_span or launch.span, context
        )


def _too_large(
    kernel: Kernel, verb: str, size: tuple[int | None, ...] | None, span: Span | None, context: Context
) -> Iterator[Finding]:
    total = prod(filter(None, size or ()))
    if size and (over := exceeded(total, "max_work_group_size", context)):
        severity, clause = over
        amount = f"at least {total}" if None in size else str(total)
        shape = f" ({' × '.join(str(extent or '?') for extent in size)})" if len(size) > 1 else ""
        message = f"kernel '{kernel.name}' {verb} work-groups of {amount} work-items{shape}; {clause}."
        related = (Related(kernel.span, f"kernel '{kernel.name}'"),)
        yield Finding(CODE, severity, span or kernel.span, message, related, subject=kernel.name)


RULE = Rule(CODE, kernel=check)
