"""A SYCL kernel follows a pointer to ordinary host memory.

## Why

A device can reach USM and buffers, but not the host's variables, nor memory from `new`, `malloc` or an ordinary
`std::vector`. No compiler objects, and the program works on a CPU device. It is reported only where the pointer's
origin is certain, also inside a struct, a span or an iterator, and through the parameters of the file's functions.
It is a warning, since a few systems do share all memory. It is no fault in a file that asks the device for
`usm_system_allocations`, nor where the code on the way to the launch asks `get_pointer_type`.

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
    return (_finding(fact) for fact in context.unit.facts if isinstance(fact, HostPointer))


def check_views(context: Context) -> Iterator[Finding]:
    """Adds the pointers that only a run through the host's code finds, such as those inside objects."""
    known = [fact for fact in context.unit.facts if isinstance(fact, HostPointer)]
    for fact in context.slow_facts():
        if isinstance(fact, HostPointer) and not any(_is_same(fact, other) for other in known):
            yield _finding(fact)


def _is_same(first: HostPointer, second: HostPointer) -> bool:
    is_alike = (first.name, first.source) == (second.name, second.source)
    return is_alike or first.use.touches(second.use) or first.origin.touches(second.origin)


def _finding(fact: HostPointer) -> Finding:
    message = (
        f"the kernel follows '{fact.name}', which points to {fact.source}. A GPU cannot reach that: "
        "use sycl::malloc_shared, sycl::malloc_device or a buffer."
    )
    related = (Related(fact.origin, "the pointer comes from here"), Related(fact.kernel, "the kernel"))
    return Finding(CODE, Severity.WARNING, fact.use, message, related, subject=fact.name)


RULE = Rule(CODE, unit=check, slow_unit=check_views)
