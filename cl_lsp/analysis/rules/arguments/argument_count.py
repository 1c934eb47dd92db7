"""A kernel has more arguments, or more of one kind, than a device allows.

## Why

Apart from their bytes, devices limit the number of `__constant` pointers (OpenCL promises 8), of images that are read,
written or both, and of samplers. The number of all arguments is capped at 128 on a device with the minimum parameter
size of 1024 bytes, and at 255 on any other. Past a limit, the build or the launch fails on that device alone.

## Example

```toml
devices = ["small"]

[device.small]
base = "portable"
max_constant_args = 2
```

```opencl
__kernel void blend(__global float *out, __constant float *a, __constant float *b, __constant float *c) {
  out[0] = a[0] + b[0] + c[0];
}
```

## Remedy

Make some `__constant` pointers `__global const`, join tables into one buffer, use image arrays, declare samplers in
the program, or group scalars in a struct.

```opencl
__kernel void blend(__global float *out, __constant float *a, __constant float *b, __global const float *c) {
  out[0] = a[0] + b[0] + c[0];
}
```
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cl_lsp.analysis.model import AddressSpace, Finding, Kernel, Language, Layout, Related, Severity, TypeKind
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.rule import Rule, limit_severity
from cl_lsp.devices.device import Device

CODE = "argument-count"
_MINIMUM_PARAMETER_SIZE = 1024


class _Count(NamedTuple):
    what: str
    limit: str  # the device's field; empty for the cap that the specification sets
    counts: Callable[[Layout], bool]
    remedy: str


def is_constant_pointer(layout: Layout) -> bool:
    return (
        layout.kind is TypeKind.POINTER and layout.element is not None and layout.element.space is AddressSpace.CONSTANT
    )


def _images(access: str) -> Callable[[Layout], bool]:
    def has_access(layout: Layout) -> bool:
        if layout.kind is not TypeKind.IMAGE:
            return False
        return access == next((word for word in ("write_only", "read_write") if word in layout.name), "read_only")

    return has_access


_JOIN_IMAGES = "Join some in an image array, or use buffers."
_COUNTS = (
    _Count("arguments", "", lambda _: True, "Group the scalars in a struct."),
    _Count("__constant arguments", "max_constant_args", is_constant_pointer, "Make the others '__global const'."),
    _Count("read-only images", "max_read_image_args", _images("read_only"), _JOIN_IMAGES),
    _Count("write-only images", "max_write_image_args", _images("write_only"), _JOIN_IMAGES),
    _Count("read-write images", "max_read_write_image_args", _images("read_write"), _JOIN_IMAGES),
    _Count("samplers", "max_samplers", lambda layout: layout.kind is TypeKind.SAMPLER, "Share them between images."),
)


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    # What a SYCL object becomes is the implementation's choice: often a single argument.
    if kernel.language is not Language.OPENCL:
        return
    for count in _COUNTS:
        limits = [(limit, device) for device in context.devices if (limit := _limit(device, count)) is not None]
        if all(len(kernel.arguments) <= limit for limit, _ in limits):
            continue
        counted = [argument for argument in kernel.arguments if count.counts(argument.layout)]
        passed = sorted(((limit, device) for limit, device in limits if len(counted) > limit), key=lambda pair: pair[0])
        if not passed:
            continue
        refused = any(limit_severity(device, count.limit) is Severity.ERROR for _, device in passed)
        allowed = ", ".join(f"{device.name} allows {limit}" for limit, device in passed)
        first_extra = counted[passed[0][0]]
        yield Finding(
            CODE,
            Severity.ERROR if refused else Severity.WARNING,
            kernel.span,
            f"kernel '{kernel.name}' has {len(counted)} {count.what}; {allowed}. {count.remedy}",
            related=(Related(first_extra.span, f"'{first_extra.name}' is the first past the limit"),),
            subject=kernel.name,
        )


def _limit(device: Device, count: _Count) -> int | None:
    if count.limit:
        limit: int | None = getattr(device, count.limit)
        return limit
    return 128 if device.max_parameter_size == _MINIMUM_PARAMETER_SIZE else 255


RULE = Rule(CODE, kernel=check)
