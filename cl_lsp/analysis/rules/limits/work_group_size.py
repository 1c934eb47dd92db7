"""A work-group is larger than a device allows, is not the size that its kernel requires, or does not divide the range.

## Why

Such a launch fails: OpenCL returns `CL_INVALID_WORK_GROUP_SIZE`, and SYCL throws. The sizes come from
`reqd_work_group_size`, a constant `nd_range`, a linked host's launch, or a `[[launch]]` table.

- A device limits the product of all dimensions, to 256 on many AMD, Apple and Intel GPUs. AMD's allow 1024 in SYCL, and
  for a kernel that requires its size.
- It also limits each dimension. NVIDIA's allow only 64 in OpenCL's third dimension, which is SYCL's first.
- The local size must equal the kernel's `reqd_work_group_size`. A dimension that is left out counts as 1. A launch
  that gives no local size is not compared.
- The global size must be a multiple of the local size. OpenCL lifts that only for a program that is built as 2.0 or
  later, on a device with non-uniform work-groups. The rule is quiet where the host first tests a remainder.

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

from cl_lsp.analysis.model import Finding, Kernel, Language, Related, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.host import Sizes
from cl_lsp.analysis.rules._devices import Excess, excess, unknown_limits, unknown_value
from cl_lsp.analysis.rules.limits._launches import CODE, check_host, check_own_launches, shape
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.devices.device import Device

_TOTAL, _BY_DIMENSION = "max_work_group_size", "max_work_item_sizes"
_COMMON_EXTENTS = (256, 64)  # in the second and third dimension, every built-in device allows these


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    required = list(_too_large(kernel, "requires", kernel.work_group_size, kernel.work_group_span, context))
    yield from required
    for launch in () if required else context.launches(kernel):
        span = launch.local_size_span or launch.span
        yield from _too_large(kernel, "is launched in", launch.local_size, span, context)
    yield from check_own_launches(kernel, context)


def _too_large(kernel: Kernel, verb: str, size: Sizes | None, span: Span | None, context: Context) -> Iterator[Finding]:
    if not size:
        return
    span, total = span or kernel.span, prod(filter(None, size))
    amount = f"at least {total}" if None in size else str(total)
    written = f" ({shape(size)})" if len(size) > 1 else ""
    related = (Related(kernel.span, f"kernel '{kernel.name}'"),)
    # A group that is too large in all is mostly so in a dimension too, which is not worth a second finding.
    others = [device for device in context.devices if total <= _allowed(kernel, device, total)]
    for over in (_in_all(kernel, total, context), _by_dimension(kernel, size, others)):
        if over:
            message = f"kernel '{kernel.name}' {verb} work-groups of {amount} work-items{written}; {over.clause}."
            yield Finding(CODE, over.severity, span, message, related, subject=kernel.name, shortfalls=over.shortfalls)
    yield from unknown_limits(total, _TOTAL, context.devices, span)
    if _exceeds(kernel, size, (total, *_COMMON_EXTENTS)):
        yield from (unknown_value(device, _BY_DIMENSION, span) for device in others if not device.max_work_item_sizes)


def _allowed(kernel: Kernel, device: Device, default: int) -> int:
    may_be_larger = kernel.language is Language.SYCL or kernel.work_group_size
    limit = (may_be_larger and device.max_required_work_group_size) or device.max_work_group_size
    return default if limit is None else limit


def _in_all(kernel: Kernel, total: int, context: Context) -> Excess | None:
    passed = [(device, allowed) for device in context.devices if total > (allowed := _allowed(kernel, device, total))]
    over = excess(passed, _TOTAL, total)
    if over and any(total > (device.max_required_work_group_size or total) for device, _ in passed):
        return over._replace(severity=Severity.ERROR)  # no attribute raises a limit that far
    return over


def _by_dimension(kernel: Kernel, size: Sizes, devices: list[Device]) -> Excess | None:
    limits = ((device, (device.max_work_item_sizes or ())[: len(size)]) for device in devices)
    passed = [
        (device, shape(_as_written(kernel, allowed))) for device, allowed in limits if _exceeds(kernel, size, allowed)
    ]
    return excess(passed, _BY_DIMENSION)


def _exceeds(kernel: Kernel, size: Sizes, allowed: Sizes) -> bool:
    return any((extent or 0) > (limit or 0) for extent, limit in zip(_as_written(kernel, size), allowed, strict=False))


def _as_written(kernel: Kernel, size: Sizes) -> Sizes:
    """Converts between OpenCL's order of dimensions and the kernel's own, either way."""
    return size[::-1] if kernel.language is Language.SYCL else size


RULE = Rule(CODE, kernel=check, host=check_host)
