"""A SYCL kernel follows a pointer to ordinary host memory.

## Why

A device can reach USM and buffers, but not the host's variables, nor memory from `new`, `malloc` or an ordinary
`std::vector`. No compiler objects, and the program works on a CPU device. It is reported only where the pointer's
origin is certain, also through a functor's members and the parameters of functions that are called in the same file.
It is a warning, since a few systems do share all memory; a file that asks for `usm_system_allocations` or
`get_pointer_type` is left alone.

## Example

```cpp
#include <sycl/sycl.hpp>

void count(sycl::queue &q) {
  int *numbers = new int[64];
  q.parallel_for(sycl::range<1>(64), [=](sycl::id<1> i) { numbers[i] = i; }).wait();
  delete[] numbers;
}
```

## Remedy

Allocate with `sycl::malloc_shared` or `sycl::malloc_device`, or use a buffer.

```cpp
#include <sycl/sycl.hpp>

void count(sycl::queue &q) {
  int *numbers = sycl::malloc_shared<int>(64, q);
  q.parallel_for(sycl::range<1>(64), [=](sycl::id<1> i) { numbers[i] = i; }).wait();
  sycl::free(numbers, q);
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.sycl import HostPointer
from cl_lsp.analysis.rules.rule import Rule

CODE = "host-pointer"


def check(context: Context) -> Iterator[Finding]:
    for fact in context.unit.facts:
        if isinstance(fact, HostPointer):
            message = (
                f"the kernel follows '{fact.name}', which points to {fact.source}. A GPU cannot reach that: "
                "use sycl::malloc_shared, sycl::malloc_device or a buffer."
            )
            related = (Related(fact.origin, "the pointer comes from here"), Related(fact.kernel, "the kernel"))
            yield Finding(CODE, Severity.WARNING, fact.use, message, related, subject=fact.name)


RULE = Rule(CODE, unit=check)
