"""A struct that comes from the host holds a pointer.

## Why

Without shared virtual memory a host has no address that means anything on the device, and a `cl_mem` is a handle,
not a pointer. OpenCL C 1.2 rejects such a struct passed by value. Behind a `__global` or `__constant` pointer, drivers
build it without a word, and the kernel then follows a wild pointer. In a host, the finding stands where a struct that
holds a `cl_mem` is sent to the device.

The rule is quiet for devices with `svm`, where a linked host allocates shared virtual memory, for structs in private
or local memory, and for a buffer whose pointers the kernel sets itself or only overlays in a union. In SYCL such
structs are legal: `host-pointer` checks where their pointers come from.

## Example

```opencl
typedef struct { __global float *samples; float gain; } Clip;

__kernel void amplify(Clip clip) {
  clip.samples[get_global_id(0)] *= clip.gain;
}
```

## Remedy

Give each buffer an argument of its own, as the fix `split-struct` does. Within one buffer, store offsets.

```opencl
__kernel void amplify(__global float *clip_samples, float clip_gain) {
  clip_samples[get_global_id(0)] *= clip_gain;
}
```
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.model import (
    AddressSpace,
    Argument,
    Field,
    Finding,
    Kernel,
    Language,
    Layout,
    Related,
    Severity,
    TypeKind,
)
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules._devices import unknown_value, without_svm
from cl_lsp.analysis.rules.hosts._handles import handles_in_structs
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.lexer import IDENTIFIER, code_only
from cl_lsp.base.shortfalls import worded

CODE = "pointer-in-struct"
_SHARED_MEMORY = re.compile(r"\b(?:clSVMAlloc|SVMAlloca\w+|allocate_svm|cl\w+MemAllocINTEL|[cf]?svm_empty\w*)")


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    if kernel.language is not Language.OPENCL or all(device.svm for device in context.devices):
        return
    for argument in kernel.arguments:
        record = host_record(argument.layout)
        pointers = pointer_fields(record) if record else []
        if record and pointers and record is not argument.layout:
            code = _code_of(kernel, context)
            harmless = _set_by_kernel(code, pointers) | _unused_alternatives(code, record)
            pointers = [(path, field) for path, field in pointers if field.name not in harmless]
        is_refused = record is argument.layout and context.unit.version < 200
        if not pointers or (not is_refused and _host_shares_memory(kernel, context)):
            continue
        if is_refused or any(device.svm is False for device in context.devices):
            yield _finding(argument, record is argument.layout, pointers, context)
        else:
            yield from (unknown_value(device, "svm", argument.span) for device in context.devices if not device.svm)


def host_record(layout: Layout) -> Layout | None:
    """The struct or union that a host fills for an argument of this type."""
    target = layout.element if layout.kind is TypeKind.POINTER else None
    if target and target.space in (AddressSpace.GLOBAL, AddressSpace.CONSTANT) and target.is_aggregate:
        return target
    return layout if layout.is_record else None


def pointer_fields(record: Layout) -> list[tuple[str, Field]]:
    return [(path, field) for path, field in record.members() if _holds_pointer(field.layout)]


def _holds_pointer(layout: Layout) -> bool:
    if layout.kind is TypeKind.ARRAY and layout.element:
        return _holds_pointer(layout.element)
    return layout.kind is TypeKind.POINTER


def _code_of(kernel: Kernel, context: Context) -> str:
    """With that of the functions that it calls."""
    extents = {kernel.extent, *(function.extent for function in context.unit.reachable(kernel.function))}
    return ";".join(code_only(context.sources.slice(extent)) for extent in extents)


def _unused_alternatives(code: str, record: Layout) -> set[str]:
    """Members of a union that the code never names: a host's pointer may share its place with the device's index."""
    layouts = (record, *(field.layout for _, field in record.members()))
    unions = [one for one in layouts if one.kind is TypeKind.UNION and len(pointer_fields(one)) < len(one.fields)]
    return {field.name for union in unions for field in union.fields} - set(IDENTIFIER.findall(code))


def _set_by_kernel(code: str, pointers: list[tuple[str, Field]]) -> set[str]:
    """The names of the pointers that the kernel gives an address of its own."""
    names = "|".join(re.escape(field.name) for _, field in pointers)
    # Clearing a pointer, or copying one from the same data, makes no new address.
    borrowed = re.compile(rf"(?:\.|->)\s*(?:{names})\b|^\s*(?:0|NULL|nullptr)\s*$")
    assignments = re.findall(rf"(?:\.|->)\s*({names})\s*((?:\[[^\]]*\]\s*)*)=(?!=)([^;]*);", code)
    # With more subscripts than the field has dimensions, it is what the pointer leads to that is assigned.
    ranks = {field.name: _rank(field.layout) for _, field in pointers}
    return {
        name for name, indexes, value in assignments if indexes.count("]") == ranks[name] and not borrowed.search(value)
    }


def _rank(layout: Layout) -> int:
    return 1 + _rank(layout.element) if layout.kind is TypeKind.ARRAY and layout.element else 0


def _host_shares_memory(kernel: Kernel, context: Context) -> bool:
    hosts = {launch.span.path for launch in context.launches(kernel)} | {kernel.span.path}
    return any(_SHARED_MEMORY.search(context.sources.text(path) or "") for path in hosts)


def _finding(argument: Argument, by_value: bool, pointers: list[tuple[str, Field]], context: Context) -> Finding:
    refused = by_value and context.unit.version < 200
    names = ", ".join(f"'{path}'" for path, _ in pointers)
    lacking = () if refused else without_svm(context.devices)
    reason = f"{worded(lacking)} shared virtual memory" if lacking else "OpenCL C forbids that before 2.0"
    return Finding(
        CODE,
        Severity.ERROR if refused else Severity.WARNING,
        argument.span,
        f"'{argument.name}' {'is' if by_value else 'points to'} a struct that holds the "
        f"pointer{'s' * (len(pointers) > 1)} {names}, which the host cannot fill in: {reason}. "
        "Give each buffer its own argument, or store offsets.",
        related=tuple(Related(field.span, f"'{path}' is a pointer") for path, field in pointers if field.span),
        subject=argument.name,
        covers=(argument.declaration,) if argument.declaration else (),
        shortfalls=lacking,
    )


RULE = Rule(CODE, kernel=check, host=handles_in_structs, replaces=r"kernel parameters may not contain pointers")
