"""A host's struct or NumPy dtype is laid out differently from the kernel's type.

## Why

The device reads the host's bytes with its own idea of where each field is. Nothing checks that the two agree, so the
results are silently wrong. The usual causes:

- A `float3` takes 16 bytes, not 12, and every vector is aligned to its size.
- NumPy packs a structured dtype unless it is told otherwise, while OpenCL C aligns each field.
- A `bool`, `long` or `size_t` has another size on the host.
- Only one side is packed, or has had its fields changed.

The rule compares a struct that is passed by value, or copied to or from a buffer, with the parameter that receives it.

## Example

```opencl
typedef struct { float3 position; float mass; } Body;

__kernel void weigh(__global Body *bodies) { bodies[get_global_id(0)].mass *= 2.0f; }
```

```c
#include <CL/cl.h>

typedef struct { float position[3]; float mass; } Body;

void prepare(cl_context context, cl_program program, Body *bodies, size_t count) {
  cl_kernel kernel = clCreateKernel(program, "weigh", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(Body), bodies, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
}
```

## Remedy

Use the `cl_` types on the host. The fix `match-layout` rewrites the struct or dtype.

```opencl
typedef struct { float3 position; float mass; } Body;

__kernel void weigh(__global Body *bodies) { bodies[get_global_id(0)].mass *= 2.0f; }
```

```c
#include <CL/cl.h>

typedef struct { cl_float3 position; cl_float mass; } Body;

void prepare(cl_context context, cl_program program, Body *bodies, size_t count) {
  cl_kernel kernel = clCreateKernel(program, "weigh", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(Body), bodies, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.linking.comparison import Mismatch, mismatches, paired
from cl_lsp.analysis.model import Field, Finding, Related, Severity
from cl_lsp.analysis.model.host import HostLanguage, Linkage
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.sources import Sources


def check(linkage: Linkage, _sources: Sources) -> Iterator[Finding]:
    for mismatch in mismatches(linkage):
        name = "the dtype" if linkage.host.language is HostLanguage.PYTHON else f"'{mismatch.host.spelling}'"
        yield Finding(RULE.code, Severity.ERROR, mismatch.set.span, _message(name, mismatch), _related(mismatch))


def _message(name: str, mismatch: Mismatch) -> str:
    host, device = mismatch.host, mismatch.device
    theirs = f"'{(*device.aliases, device.name)[0]}' in kernel '{mismatch.kernel.name}'"
    if host.size == device.size:
        return f"{name} and {theirs} both take {host.size} bytes, but differ: {_cause(mismatch)}."
    return f"{name} takes {host.size} bytes, but {theirs} takes {device.size}: {_cause(mismatch)}."


def _cause(mismatch: Mismatch) -> str:
    path, ours, theirs = mismatch.difference
    if theirs is None:
        return (
            f"the kernel's type is aligned to {mismatch.device.align} bytes"
            if _is_shorter(mismatch)
            else "their fields differ"
        )
    if ours is None:
        return f"the kernel has '{path}' ({theirs.layout.spelling}) at offset {theirs.offset}, and the host does not"
    if ours.offset == theirs.offset:
        return _types(path, ours, theirs)
    moved = f"'{path}' is at offset {ours.offset} here and {theirs.offset} in the kernel"
    pairs = paired(mismatch.host, mismatch.device) or []
    earlier = [(a, b) for a, b in pairs if (b.offset or 0) < (theirs.offset or 0) and a.layout.size != b.layout.size]
    return f"{_types(earlier[0][1].name, *earlier[0])}, so {moved}" if earlier else moved


def _is_shorter(mismatch: Mismatch) -> bool:
    return (mismatch.host.size or 0) < (mismatch.device.size or 0)


def _types(path: str, ours: Field, theirs: Field) -> str:
    here, there = (f"{field.layout.spelling} ({field.layout.size} B)" for field in (ours, theirs))
    return f"'{path}' is {here} here and {there} in the kernel"


def _related(mismatch: Mismatch) -> tuple[Related, ...]:
    path, ours, theirs = mismatch.difference
    places = (
        (mismatch.host.span, "the host's type"),
        (ours and ours.span, f"the host's '{path}'"),
        (theirs and theirs.span, f"the kernel's '{path}'"),
        (mismatch.argument.span, f"parameter '{mismatch.argument.name}'"),
    )
    return tuple(Related(span, message) for span, message in places if span)


RULE = Rule("layout-mismatch", host=check)
