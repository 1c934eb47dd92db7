"""A kernel argument has a type that a host cannot pass.

## Why

The sizes of `bool`, `size_t`, `ptrdiff_t`, `intptr_t` and `uintptr_t` are the device's own choice, so OpenCL C bans
them as arguments, alone or in a struct passed by value. `half` needs the extension `cl_khr_fp16`. Events and ranges
exist only on the device, and a pointer must lead to `__global`, `__constant` or `__local` memory. Some drivers build
such a kernel all the same, and then read the wrong bytes. SYCL has none of these limits.

## Example

```opencl
__kernel void clear(__global float *out, size_t count, bool negative) {
  if (get_global_id(0) < count) out[get_global_id(0)] = negative ? -0.0f : 0.0f;
}
```

## Remedy

Pass a type of fixed size. The fix `passable-type` puts it in.

```opencl
__kernel void clear(__global float *out, ulong count, uchar negative) {
  if (get_global_id(0) < count) out[get_global_id(0)] = negative ? -0.0f : 0.0f;
}
```
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.model import AddressSpace, Argument, Finding, Kernel, Language, Layout, Related, Severity, TypeKind
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.shortfalls import Shortfall, worded
from cl_lsp.devices.language import refuses

CODE = "argument-type"
HOST_VISIBLE = (AddressSpace.GLOBAL, AddressSpace.CONSTANT, AddressSpace.LOCAL)

_POINTER_SIZED = {"size_t": "ulong", "uintptr_t": "ulong", "ptrdiff_t": "long", "intptr_t": "long"}
_DEVICE_ONLY = ("event_t", "clk_event_t", "ndrange_t", "reserve_id_t")
_REFUSED = r"cannot be used as the type of a kernel parameter|declaring function parameter of type '[^']*half"
_ENABLES_HALF = re.compile(r"EXTENSION\s+cl_khr_fp16\s*:\s*enable")


class Fault(NamedTuple):
    reason: str  # follows the type's name
    substitute: str = ""


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    if kernel.language is Language.OPENCL:
        for argument in kernel.arguments:
            if finding := _without_address_space(argument) or _unpassable(argument, context):
                yield finding


def fault_of(layout: Layout) -> Fault | None:
    """Why a value of this type cannot be passed. That of `half` holds only without its extension."""
    names = (*layout.aliases, layout.name, layout.spelling)
    if layout.kind is TypeKind.ARRAY and layout.element:
        return fault_of(layout.element)
    if layout.kind is TypeKind.BOOL:
        return Fault("has no fixed size", "uchar")
    if substitute := next((_POINTER_SIZED[name] for name in names if name in _POINTER_SIZED), ""):
        return Fault("can differ in size between host and device", substitute)
    if any(name in _DEVICE_ONLY for name in names):
        return Fault("exists only on the device")
    return Fault("needs cl_khr_fp16 to be enabled", "float") if layout.name == "half" else None


def _without_address_space(argument: Argument) -> Finding | None:
    target = argument.layout.element
    if argument.layout.kind is not TypeKind.POINTER or target is None:
        return None
    if target.space in HOST_VISIBLE or target.kind in (TypeKind.POINTER, TypeKind.OTHER):
        return None
    message = f"'{argument.name}' must point to __global, __constant or __local memory: a host can pass no other."
    return _finding(argument, message)


def _unpassable(argument: Argument, context: Context) -> Finding | None:
    parts = [("", argument.layout, None), *((path, one.layout, one.span) for path, one in argument.layout.members())]
    for path, layout, span in parts:
        fault = fault_of(layout)
        if fault is None or (layout.name.partition("[")[0] == "half" and _half_is_allowed(argument, context)):
            continue
        holder = f"its field '{path}' is" if path else "it is"
        lacking = _without_half(context) if layout.name.partition("[")[0] == "half" else ()
        reason = f"needs cl_khr_fp16; {worded(lacking)} that" if lacking else fault.reason
        remedy = f" Use '{fault.substitute}'." if fault.substitute else ""
        message = f"'{argument.name}' cannot be a kernel argument: {holder} '{layout.spelling}', which {reason}."
        related = (Related(span, f"'{path}' is declared here"),) if span else ()
        return replace(_finding(argument, message + remedy, related), shortfalls=lacking)
    return None


def _without_half(context: Context) -> tuple[Shortfall, ...]:
    return tuple(Shortfall("cl_khr_fp16", device.name) for device in context.devices if refuses(device, "cl_khr_fp16"))


def _half_is_allowed(argument: Argument, context: Context) -> bool:
    unit, place = context.unit, argument.declaration or argument.span
    if any(finding.span.touches(place) and re.search(_REFUSED, finding.message) for finding in unit.findings):
        return False
    paths = (unit.path, *context.settings.prelude, *(path for path, _ in unit.includes))
    # Where the compiler has read the bodies, its silence settles it: the pragma may come from a macro.
    return bool(unit.functions) or any(_ENABLES_HALF.search(context.sources.text(path) or "") for path in paths)


def _finding(argument: Argument, message: str, related: tuple[Related, ...] = ()) -> Finding:
    covers = (argument.declaration,) if argument.declaration else ()
    return Finding(CODE, Severity.ERROR, argument.span, message, related, subject=argument.name, covers=covers)


RULE = Rule(CODE, kernel=check, replaces=f"{_REFUSED}|pointer arguments to kernel functions must reside")
