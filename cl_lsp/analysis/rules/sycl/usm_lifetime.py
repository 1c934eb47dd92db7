"""The host uses USM on the wrong side, before a wait or after a free, or frees it too early or in the wrong way.

## Why

A submission returns at once, and its command runs later. Until something has waited for it, its results are not there,
and its memory may neither be freed nor go out of scope. Memory from `sycl::malloc_device` is never the host's to read.
These mistakes often work on a CPU device, or with small inputs, and fail on a GPU.

A missing wait is a warning, since the command may happen to be done. The rest are errors. The host's code is
[followed](sycl.md#memory-on-the-host) through its functions, classes and kernels, and only what holds on every path is
reported.

## Example

```cpp
#include <sycl/sycl.hpp>

int first(sycl::queue &q) {
  int *numbers = sycl::malloc_shared<int>(64, q);
  q.parallel_for(sycl::range<1>(64), [=](sycl::id<1> i) { numbers[i] = i; });
  return numbers[0];
}
```

## Remedy

Wait for the command's event or for the queue. Copy device memory to the host with `memcpy`. Free USM with `sycl::free`,
and nothing else with it.

```cpp
#include <sycl/sycl.hpp>

int first(sycl::queue &q) {
  int *numbers = sycl::malloc_shared<int>(64, q);
  q.parallel_for(sycl::range<1>(64), [=](sycl::id<1> i) { numbers[i] = i; }).wait();
  return numbers[0];
}
```
"""

from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.model import Finding, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.sycl import Misuse, UsmFault
from cl_lsp.analysis.rules.rule import Rule

CODE = "usm-lifetime"


class _Wording(NamedTuple):
    severity: Severity
    message: str
    note: str  # at the fault's other place


_WAIT = "Wait for its event or for the queue first."
_UNWAITED = "nothing waits for this {detail}"
_WORDINGS = {
    Misuse.ON_HOST: _Wording(
        Severity.ERROR,
        "the host {detail} '{name}', which is device memory. Copy it with memcpy, or use sycl::malloc_shared.",
        "it is allocated here",
    ),
    Misuse.READ_EARLY: _Wording(
        Severity.WARNING, "the host reads '{name}' while a {detail} may still be writing it. " + _WAIT, _UNWAITED
    ),
    Misuse.WRITTEN_EARLY: _Wording(
        Severity.WARNING, "the host writes '{name}' while a {detail} may still be using it. " + _WAIT, _UNWAITED
    ),
    Misuse.FREED_EARLY: _Wording(
        Severity.WARNING, "'{name}' is freed while a {detail} may still be using it. " + _WAIT, _UNWAITED
    ),
    Misuse.ENDS_EARLY: _Wording(
        Severity.WARNING, "'{name}' goes out of scope while a {detail} may still be using it. " + _WAIT, _UNWAITED
    ),
    Misuse.AFTER_FREE: _Wording(
        Severity.ERROR, "{detail} uses '{name}' after it was freed. Free it after its last use.", "it is freed here"
    ),
    Misuse.FREED_TWICE: _Wording(Severity.ERROR, "'{name}' is freed twice. Free it once.", "it is first freed here"),
    Misuse.WRONG_FREE: _Wording(
        Severity.ERROR, "'{name}' is USM, which {detail} cannot release. Use sycl::free.", "it is allocated here"
    ),
    Misuse.NOT_USM: _Wording(
        Severity.ERROR, "'{name}' points to {detail}, and sycl::free releases only USM.", "it comes from here"
    ),
}


def check(context: Context) -> Iterator[Finding]:
    for fault in context.slow_facts():
        if isinstance(fault, Finding):  # what could not be followed
            yield fault
        elif isinstance(fault, UsmFault):
            severity, message, note = _WORDINGS[fault.misuse]
            related = [Related(fault.other, note.format(detail=fault.detail))] if fault.other else []
            if fault.called_at != fault.span:
                related.append(Related(fault.called_at, "on the way from here"))
            message = message.format(name=fault.name, detail=fault.detail)
            yield Finding(CODE, severity, fault.span, message, tuple(related), subject=fault.name)


RULE = Rule(CODE, unit=check, slow=True)
