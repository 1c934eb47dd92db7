"""A work-group has more work-items than a device allows, or is not the size that its kernel requires.

## Why

The limit holds for the product of all dimensions, so each can look harmless alone. It is 256 on many AMD, Apple and
Intel GPUs. The size comes from `reqd_work_group_size`, from a constant `nd_range`, or from a linked host's launch.
The `portable` profile sets no limit, since the specification promises only 1.

An OpenCL launch whose local size differs from the kernel's `reqd_work_group_size` fails on every device, with
`CL_INVALID_WORK_GROUP_SIZE`. That is reported in the host, where both sizes are constants. A dimension that the launch
leaves out counts as 1. A launch with no local size is not reported.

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
from itertools import zip_longest
from math import prod

from cl_lsp.analysis.model import Finding, Kernel, Related, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.host import HostLaunch, Link, Linkage, Sizes
from cl_lsp.analysis.rules.limits._memory import exceeded
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.sources import Sources

CODE = "work-group-size"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    required = list(_too_large(kernel, "requires", kernel.work_group_size, kernel.work_group_span, context))
    yield from required
    for launch in () if required else context.launches(kernel):
        yield from _too_large(
            kernel, "is launched in", launch.local_size, launch.local_size_span or launch.span, context
        )


def _too_large(kernel: Kernel, verb: str, size: Sizes | None, span: Span | None, context: Context) -> Iterator[Finding]:
    total = prod(filter(None, size or ()))
    if size and (over := exceeded(total, "max_work_group_size", context)):
        severity, clause = over
        amount = f"at least {total}" if None in size else str(total)
        shape = f" ({_shape(size)})" if len(size) > 1 else ""
        message = f"kernel '{kernel.name}' {verb} work-groups of {amount} work-items{shape}; {clause}."
        related = (Related(kernel.span, f"kernel '{kernel.name}'"),)
        yield Finding(CODE, severity, span or kernel.span, message, related, subject=kernel.name)


def check_host(linkage: Linkage, _sources: Sources) -> Iterator[Finding]:
    verdicts = [(launch, _not_as_required(launch, linkage)) for launch in linkage.host.launches]
    fitting = [launch for launch, finding in verdicts if finding is None and launch.span in linkage.host.conditional]
    # A condition may well keep a call from the sizes, or a size from the kernels, that do not fit.
    calls = {launch.span for launch in fitting}
    sizes = {launch.local_size for launch in fitting if _required(launch, linkage)}
    for launch, finding in verdicts:
        is_excused = launch.span in calls or (launch.span in linkage.host.conditional and launch.local_size in sizes)
        yield from [finding] if finding and not is_excused else []


def _required(launch: HostLaunch, linkage: Linkage) -> Link | None:
    link = linkage.links.get(launch.kernel) if launch.kernel else None
    return link if link and link.required_size else None


def _not_as_required(launch: HostLaunch, linkage: Linkage) -> Finding | None:
    link = _required(launch, linkage)
    if not (link and link.required_size and launch.local_size):
        return None
    extents = zip_longest(launch.local_size, link.required_size, fillvalue=1)
    if not any(given and required and given != required for given, required in extents):
        return None
    kernel = link.kernel
    message = (
        f"kernel '{kernel.name}' requires work-groups of {_shape(link.required_size)}, but this launch gives "
        f"{_shape(launch.local_size)}, so it fails with CL_INVALID_WORK_GROUP_SIZE."
    )
    related = (Related(kernel.work_group_span or kernel.span, "the size is required here"),)
    return Finding(CODE, Severity.ERROR, launch.local_size_span or launch.span, message, related)


def _shape(size: Sizes) -> str:
    return " × ".join(str(extent or "?") for extent in size)


RULE = Rule(CODE, kernel=check, host=check_host)
