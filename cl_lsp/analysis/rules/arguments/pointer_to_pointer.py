"""A kernel takes a pointer to a pointer.

## Why

A host has handles to buffers, not their addresses on the device, so it cannot fill a table of pointers. OpenCL C
forbids such an argument up to version 1.2. From 2.0 it is legal, but works only with shared virtual memory: it is then
a warning for a device without `svm`.

## Example

```opencl
__kernel void clear_rows(__global float *__global *rows) {
  rows[get_global_id(0)][0] = 0.0f;
}
```

## Remedy

Put all rows in one buffer, and find each by its width or by a table of offsets. A few buffers can also be arguments
of their own.

```opencl
__kernel void clear_rows(__global float *cells, __global const uint *row_start) {
  cells[row_start[get_global_id(0)]] = 0.0f;
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import AddressSpace, Finding, Kernel, Language, Layout, Severity, TypeKind
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules._devices import unknown_value, without_svm
from cl_lsp.analysis.rules.arguments.argument_type import HOST_VISIBLE
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.shortfalls import worded

CODE = "pointer-to-pointer"
_REMEDY = "Pass one flat buffer with a row width or a table of offsets, or each buffer as an argument of its own."


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    if kernel.language is not Language.OPENCL:
        return
    for argument in kernel.arguments:
        levels = _targets(argument.layout)
        if len(levels) < 2:
            continue
        fault, lacking = _fault(levels, context), without_svm(context.devices)
        if not fault and levels[0].space is AddressSpace.LOCAL:  # the kernel fills local memory itself
            continue
        if not fault and not lacking:
            yield from (unknown_value(device, "svm", argument.span) for device in context.devices if not device.svm)
        else:
            severity = Severity.ERROR if fault else Severity.WARNING
            reason = fault or f"which a host can fill only with shared virtual memory; {worded(lacking)} that"
            message = f"'{argument.name}' is a pointer to a pointer, {reason}. {_REMEDY}"
            covers = (argument.declaration,) if argument.declaration else ()
            yield Finding(
                CODE,
                severity,
                argument.span,
                message,
                subject=argument.name,
                covers=covers,
                shortfalls=() if fault else lacking,
            )


def _targets(layout: Layout) -> list[Layout]:
    """What each level of a pointer leads to."""
    return [layout.element, *_targets(layout.element)] if layout.kind is TypeKind.POINTER and layout.element else []


def _fault(levels: list[Layout], context: Context) -> str:
    if context.unit.version < 200:
        return "which a kernel cannot take before OpenCL C 2.0"
    if any(level.space not in HOST_VISIBLE for level in levels):
        return "and each level must be __global, __constant or __local"
    return ""


RULE = Rule(CODE, kernel=check, replaces=r"pointer to a pointer|pointer arguments to kernel functions must reside")
