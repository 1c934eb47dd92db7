"""A SYCL kernel captures by reference, or is given an object that holds a reference.

## Why

A reference is the address of a host variable, which a device cannot follow. DPC++ refuses the kernel; other
implementations build it, and it works on a CPU and crashes on a GPU. The command-group lambda around a kernel is host
code, where `[&]` is fine.

## Example

```cpp
#include <sycl/sycl.hpp>

void scale(sycl::queue &q, float *data, float gain) {
  q.parallel_for(sycl::range<1>(64), [&](sycl::id<1> i) { data[i] *= gain; });
}
```

## Remedy

Capture by copy; the fix writes the list. Results go back through USM or an accessor.

```cpp
#include <sycl/sycl.hpp>

void scale(sycl::queue &q, float *data, float gain) {
  q.parallel_for(sycl::range<1>(64), [data, gain](sycl::id<1> i) { data[i] *= gain; });
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Capture, Finding, Kernel, Related, Severity, TypeKind
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.rule import Rule

CODE = "capture-by-reference"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    if kernel.closure is None:
        return
    if captured := [argument for argument in kernel.captures if argument.capture is Capture.REFERENCE]:
        names = ", ".join(f"'{argument.name}'" for argument in captured)
        message = (
            f"kernel '{kernel.name}' captures {names} by reference, so the device would get host addresses. "
            "Capture by copy."
        )
        related = tuple(Related(argument.span, f"'{argument.name}' is captured here") for argument in captured)
        yield Finding(CODE, Severity.ERROR, kernel.span, message, related)
    for argument in kernel.captures:
        references = [(path, one) for path, one in argument.layout.members() if one.layout.kind is TypeKind.REFERENCE]
        related = (Related(kernel.span, f"kernel '{kernel.name}'"),)
        if argument.capture is not Capture.REFERENCE and argument.layout.kind is TypeKind.REFERENCE:
            fault = f"'{argument.name}' is a reference"
        elif references:
            path, field = references[0]
            fault = f"'{argument.name}' holds " + (f"the reference '{path}'" if field.name else "a reference")
            related += (Related(field.span, "the reference"),) if field.span else ()
        else:
            continue
        message = f"{fault}, so kernel '{kernel.name}' would get a host address. Hold a copy, or a USM pointer."
        yield Finding(CODE, Severity.ERROR, argument.span, message, related, subject=argument.name)


RULE = Rule(CODE, kernel=check)
