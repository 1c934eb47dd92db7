"""A kernel passes more bytes of arguments than a device allows.

## Why

Arguments travel in one small block: OpenCL promises only 1024 bytes, and Intel GPUs stop at 2048. A struct passed by
value counts in full, and so does everything that a SYCL lambda captures, even if the kernel reads one element of it.
The code builds on the author's machine, and fails on a device with a lower limit.

It is an error where the device's driver enforces the limit, and a warning elsewhere. In SYCL, reductions count. It is
only a warning there if the kernel [may fit after all](sycl.md#sizes): once DPC++ has split the object or dropped the
members that are never used, or without what DPC++ adds for range rounding or a `kernel_handler`.

## Example

```opencl
typedef struct { float weight[512]; } Filter;

__kernel void apply(__global float *out, Filter filter) {
  out[get_global_id(0)] *= filter.weight[get_global_id(0) % 512];
}
```

## Remedy

Put large data in device memory and pass a pointer, or pass only the fields that the kernel uses. The fixes
`pass-by-pointer`, `split-struct`, `reorder-fields` and `narrow-type` each say how many bytes are left.

```opencl
typedef struct { float weight[512]; } Filter;

__kernel void apply(__global float *out, __global const Filter *filter) {
  out[get_global_id(0)] *= filter->weight[get_global_id(0) % 512];
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.budgets.argument_bytes import Overflow, overflow, unused_bytes
from cl_lsp.analysis.model import Argument, Closure, Finding, Kernel, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules._devices import unknown_value
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.shortfalls import Shortfall, worded
from cl_lsp.devices.device import PORTABLE

CODE = "argument-size"
_LARGEST_SHOWN = 3


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    found = [over for device in context.devices if (over := overflow(kernel, device))]
    unknown = [device for device in context.devices if device.max_parameter_size is None]
    if unknown and overflow(kernel, PORTABLE):
        yield from (unknown_value(device, "max_parameter_size", kernel.span) for device in unknown)
    if not found:
        return
    found.sort(key=lambda over: (not _is_refused(over), over.cause == "added", over.device.max_parameter_size))
    largest = _largest(kernel)
    yield Finding(
        CODE,
        Severity.ERROR if _is_refused(found[0]) else Severity.WARNING,
        kernel.span,
        " ".join(filter(None, (_facts(kernel, found), _shares(largest), _caveat(kernel, found)))),
        related=tuple(_related(kernel, largest, context)),
        subject=kernel.name,
        shortfalls=_shortfalls(found),
    )


def _is_refused(over: Overflow) -> bool:
    return over.cause == "certain" and "max_parameter_size" in over.device.enforced


def _largest(kernel: Kernel) -> list[Argument]:
    """The few arguments that are worth shrinking: none is dwarfed by the largest."""
    ranked = sorted(kernel.arguments, key=lambda argument: -(argument.layout.size or 0))[:_LARGEST_SHOWN]
    sizes = [argument.layout.size or 0 for argument in ranked]
    return [argument for argument, size in zip(ranked, sizes, strict=True) if size and size * 16 >= sizes[0]]


def _shortfalls(found: list[Overflow]) -> tuple[Shortfall, ...]:
    return tuple(
        Shortfall("max_parameter_size", over.device.name, str(over.device.max_parameter_size), over.total)
        for over in found
    )


def _facts(kernel: Kernel, found: list[Overflow]) -> str:
    first = found[0]
    instance = f" ({kernel.closure.instance})" if kernel.closure and kernel.closure.instance else ""
    total = f"at least {first.total}" if first.at_least else str(first.total)
    return f"kernel '{kernel.name}'{instance} passes {total} bytes of arguments; {worded(_shortfalls(found))}."


def _shares(largest: list[Argument]) -> str:
    if not largest:
        return ""
    first, *rest = largest
    others = "".join(f", '{argument.name}' {argument.layout.size}" for argument in rest)
    return f"'{first.name}' takes {first.layout.size}{others}."


def _caveat(kernel: Kernel, found: list[Overflow]) -> str:
    closure, causes = kernel.closure, {over.cause for over in found}
    if closure is None:
        return ""
    passed = (closure.passed_size or closure.size or 0) + closure.reduction_bytes
    sentences = [f"Its reductions take at least {closure.reduction_bytes}."] if closure.reduction_bytes else []
    if closure.compiler != closure.implementation:
        sentences.append(f"These are {closure.implementation}'s sizes.")
    if "foreign" in causes:
        sentences.append(f'{closure.compiler} has smaller accessors: set `sycl_headers = "installed"` for its own.')
    elif "added" in causes:
        sentences.append(_additions(closure, passed))
    elif "sizeof" in causes:
        sentences.append(f"DPC++ may split the object and pass only {passed}.")
    elif "unused" in causes:
        unused = max(kernel.arguments, key=lambda argument: argument.unused_bytes)
        share = "" if unused.unused_bytes == unused.layout.size else "parts of "
        sentences.append(
            f"The kernel never uses {share}'{unused.name}', so an optimising build may pass only "
            f"{passed - unused_bytes(kernel)}."
        )
    elif closure.passed_size not in (None, closure.size):
        sentences.append(f"Even split up by DPC++ it is {passed}.")
    return " ".join(sentences)


def _additions(closure: Closure, passed: int) -> str:
    total = passed + closure.rounding_bytes + closure.handler_bytes
    if not closure.rounding_bytes:
        return f"Its kernel_handler may add {closure.handler_bytes} bytes, which makes {total}."
    handler = f" and the kernel_handler {closure.handler_bytes}" if closure.handler_bytes else ""
    return (
        f"DPC++'s range rounding adds {closure.rounding_bytes} bytes{handler}, which makes {total}; "
        "a launch over an nd_range adds none."
    )


def _related(kernel: Kernel, largest: list[Argument], context: Context) -> Iterator[Related]:
    for argument in largest:
        yield Related(argument.span, f"'{argument.name}' takes {argument.layout.size} bytes")
    names = {argument.name for argument in largest}
    for launch in context.launches(kernel):
        if kernel.closure:
            yield Related(launch.span, "the kernel is launched here")
        for name, site in launch.argument_sites:
            if name in names:
                yield Related(site, f"the host passes '{name}' here")


RULE = Rule(CODE, kernel=check)
