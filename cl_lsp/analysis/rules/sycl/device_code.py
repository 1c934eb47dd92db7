"""A SYCL kernel, or a function that it calls, does what device code may not.

## Why

SYCL bans allocation, exceptions, virtual calls, function pointers, variadic functions such as C's `printf`, run-time
type information, and variables with static storage that are not const. A kernel's lambda may not be `mutable`, and a
functor's call operator must be `const`. A `local_accessor` needs work-groups: with `single_task` or a plain `range` the
program compiles, and the launch throws.

## Example

```cpp
#include <sycl/sycl.hpp>

float gain = 2.0f;

void scale(sycl::queue &q, float *data) {
  q.parallel_for(sycl::range<1>(64), [=](sycl::id<1> i) { data[i] *= gain; });
}
```

## Remedy

Do it on the host, and hand the kernel the result.

```cpp
#include <sycl/sycl.hpp>

float gain = 2.0f;

void scale(sycl::queue &q, float *data) {
  q.parallel_for(sycl::range<1>(64), [=, gain = gain](sycl::id<1> i) { data[i] *= gain; });
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.sycl import BannedUse
from cl_lsp.analysis.rules.rule import Rule

CODE = "device-code"
_WITHOUT_GROUPS = {"range": "over a plain range", "single_task": "by single_task"}


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    closure = kernel.closure
    if closure is None:
        return
    # A wrapper may call its own copy of a mutable lambda.
    if closure.is_mutable and not closure.is_wrapped:
        fault = "is a mutable lambda" if closure.introducer else "has a call operator that is not const"
        message = f"kernel '{kernel.name}' {fault}, which SYCL does not allow. Change a local copy instead."
        related = tuple(Related(launch.span, "it is launched here") for launch in kernel.launches)
        yield Finding(CODE, Severity.ERROR, kernel.span, message, related)
    yield from _local_accessors(kernel)
    for function in context.unit.reachable(kernel.function):
        for use in function.facts:
            if isinstance(use, BannedUse):
                related = (Related(kernel.span, f"this runs in kernel '{kernel.name}'"),)
                yield Finding(
                    CODE, Severity.ERROR, use.span, f"device code may not {use.action}. {use.remedy}", related
                )


def _local_accessors(kernel: Kernel) -> Iterator[Finding]:
    launch = next((launch for launch in kernel.launches if launch.form in _WITHOUT_GROUPS), None)
    for argument in kernel.arguments:
        if launch and argument.layout.is_local_accessor:
            message = (
                f"kernel '{kernel.name}' uses the local_accessor '{argument.name}', but is launched "
                f"{_WITHOUT_GROUPS[launch.form]}, which throws. Launch it over an nd_range."
            )
            related = (Related(launch.span, "it is launched here"),)
            yield Finding(CODE, Severity.ERROR, argument.span, message, related, subject=argument.name)


RULE = Rule(CODE, kernel=check)
