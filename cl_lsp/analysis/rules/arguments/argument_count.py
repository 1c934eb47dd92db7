"""A kernel has more arguments, or more of one kind, than a device allows.

## Why

Apart from their bytes, devices limit the number of `__constant` pointers (OpenCL promises 8), of images that are read,
written or both, and of samplers. The number of all arguments is capped at 128 on a device with the minimum parameter
size of 1024 bytes, and at 255 on any other. Past a limit, the build or the launch fails on that device alone.

Some devices, such as Intel's Max series and the MI300X, have no images at all.

Samplers count whether they are passed or declared. The limit on read-write images takes in the write-only ones. A
compiler may also pass each `__constant` array or struct that a kernel uses as an argument of its own. AMD's, Intel's,
NVIDIA's and PoCL's do not, so those tables count only for other devices, and for `portable`.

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

Make some `__constant` pointers `__global const`, join tables into one buffer, use image arrays, share samplers
between images, or group scalars in a struct.

```opencl
__kernel void blend(__global float *out, __constant float *a, __constant float *b, __global const float *c) {
  out[0] = a[0] + b[0] + c[0];
}
```
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cl_lsp.analysis.model import AddressSpace, Argument, Finding, Kernel, Language, Layout, Related, Severity, TypeKind
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import ProgramSampler, Variable
from cl_lsp.analysis.rules._devices import Excess, exceeded, excess, unknown_limits
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.shortfalls import Shortfall, worded
from cl_lsp.devices.device import Device

CODE = "argument-count"
_MINIMUM_PARAMETER_SIZE = 1024
_JOIN_CONSTANTS = ("amd", "intel", "nvidia", "pocl")  # their compilers keep constant variables out of the arguments
_JOIN_IMAGES = "Join some in an image array, or use buffers."


class _Count(NamedTuple):
    what: str
    limit: str  # the device's field
    counted: Sequence[Argument | Variable | ProgramSampler]
    remedy: str
    devices: Sequence[Device]


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    # What a SYCL object becomes is the implementation's choice: often a single argument.
    if kernel.language is not Language.OPENCL:
        return
    caps = (
        (device, 128 if device.max_parameter_size == _MINIMUM_PARAMETER_SIZE else 255) for device in context.devices
    )
    if over := excess([(device, cap) for device, cap in caps if len(kernel.arguments) > cap], "arguments"):
        yield _finding(kernel, _Count("arguments", "", kernel.arguments, "Group the scalars in a struct.", ()), over)
    yield from _without_images(kernel, context)
    for count in _counts(kernel, context):
        yield from unknown_limits(len(count.counted), count.limit, count.devices, kernel.span)
        if over := exceeded(len(count.counted), count.limit, count.devices):
            yield _finding(kernel, count, over)


def is_constant_pointer(layout: Layout) -> bool:
    return (
        layout.kind is TypeKind.POINTER and layout.element is not None and layout.element.space is AddressSpace.CONSTANT
    )


def _without_images(kernel: Kernel, context: Context) -> Iterator[Finding]:
    image = next((argument for argument in kernel.arguments if argument.layout.kind is TypeKind.IMAGE), None)
    lacking = tuple(Shortfall("images", device.name) for device in context.devices if device.max_read_image_args == 0)
    if image and lacking:
        message = f"kernel '{kernel.name}' takes images, which {worded(lacking)}. Use buffers there."
        related = (Related(image.span, f"'{image.name}' is an image"),)
        yield Finding(CODE, Severity.ERROR, kernel.span, message, related, subject=kernel.name, shortfalls=lacking)


def _counts(kernel: Kernel, context: Context) -> Iterator[_Count]:
    devices = context.devices
    functions = context.unit.reachable(kernel.function)
    variables = {
        (variable.name, variable.span): variable
        for function in functions
        for variable in (*function.variables, *function.globals)
        if variable.space is AddressSpace.CONSTANT or variable.layout.kind is TypeKind.SAMPLER
    }.values()

    pointers = [argument for argument in kernel.arguments if is_constant_pointer(argument.layout)]
    tables = [variable for variable in variables if variable.layout.is_aggregate]  # a scalar is folded into the code
    apart = [device for device in devices if tables and device.vendor not in _JOIN_CONSTANTS]
    others = [device for device in devices if device not in apart]
    yield _Count("__constant arguments", "max_constant_args", pointers, "Make the others '__global const'.", others)
    remedy = "A compiler may pass each table as an argument: join some, or make them '__global const'."
    yield _Count("__constant arguments and tables", "max_constant_args", [*pointers, *tables], remedy, apart)

    devices = tuple(device for device in devices if device.max_read_image_args != 0)
    images = [argument for argument in kernel.arguments if argument.layout.kind is TypeKind.IMAGE]
    written = [image for image in images if "write_only" in image.layout.name]
    both = [image for image in images if "read_write" in image.layout.name]
    read = [image for image in images if "write" not in image.layout.name]
    yield _Count("read-only images", "max_read_image_args", read, _JOIN_IMAGES, devices)
    yield _Count("write-only images", "max_write_image_args", written, _JOIN_IMAGES, devices)
    if both:
        what = "read-write and write-only images" if written else "read-write images"
        yield _Count(what, "max_read_write_image_args", [*written, *both], _JOIN_IMAGES, devices)

    holders: list[Argument | Variable] = [*kernel.arguments, *variables]
    samplers = [holder for holder in holders if holder.layout.kind is TypeKind.SAMPLER]
    shared = dict.fromkeys(
        fact for function in functions for fact in function.facts if isinstance(fact, ProgramSampler)
    )
    yield _Count("samplers", "max_samplers", [*samplers, *shared], "Share them between images.", devices)


def _finding(kernel: Kernel, count: _Count, over: Excess) -> Finding:
    shortfalls = tuple(sorted(over.shortfalls, key=lambda shortfall: int(shortfall.allows)))
    least = int(shortfalls[0].allows)
    first_extra = count.counted[least]
    return Finding(
        CODE,
        over.severity if least else Severity.ERROR,  # the device has no such thing
        kernel.span,
        f"kernel '{kernel.name}' has {len(count.counted)} {count.what}; {worded(shortfalls)}. {count.remedy}",
        related=(Related(first_extra.span, "this is the first past the limit"),),
        subject=kernel.name,
        shortfalls=shortfalls,
    )


RULE = Rule(CODE, kernel=check)
