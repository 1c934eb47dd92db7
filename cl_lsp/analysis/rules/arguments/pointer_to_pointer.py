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
from cl_lsp.analysis.rules.arguments.argument_type import HOST_VISIBLE
from cl_lsp.analysis.rules.rule import Rule

CODE = "pointer-to-pointer"
_REMEDY = "Pass one flat buffer with a row width or a table of offsets, or each buffer as an argument of its own."


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    if kernel.language is not Language.OPENCL:
        return
    for argument in kernel.arguments:
        levels = _targets(argument.layout)
        if len(levels) > 1 and (verdict := _verdict(levels, context)):
            severity, reason = verdict
            message = f"'{argument.name}' is a pointer to a pointer, {reason}. {_REMEDY}"
            covers = (argument.declaration,) if argument.declaration else ()
            yield Finding(CODE, severity, argument.span, message, subject=argument.name, covers=covers)


def _targets(layout: Layout) -> list[Layout]:
    """What each level of a pointer leads to."""
    return [layout.element, *_targets(layout.element)] if layout.kind is TypeKind.POINTER and layout.element else []


def _verdict(levels: list[Layout], context: Context) -> tuple[Severity, str] | None:
    if context.unit.version < 200:
        return Severity.ERROR, "which a kernel cannot take before OpenCL C 2.0"
    if any(level.space not in HOST_VISIBLE for level in levels):
        return Severity.ERROR, "and each level must be __global, __constant or __local"
    lacking = [device.name for device in context.devices if not device.svm]
    if not lacking or levels[0].space is AddressSpace.LOCAL:  # the kernel fills local memory itself
        return None
    return Severity.WARNING, f"which a host can fill only with shared virtual memory; {lacking[0]} has none"


RULE = Rule(CODE, kernel=check, replaces=r"pointer to a pointer|pointer arguments to kernel functions must reside")
