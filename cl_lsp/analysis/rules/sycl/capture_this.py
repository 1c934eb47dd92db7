"""A SYCL kernel uses a member of the host object around it.

## Why

In a member function, `[=]` does not copy the members that a lambda names. It copies `this`, the address of the host
object. DPC++ refuses that; other implementations build it, and it crashes on a GPU. A written `[this]` is a warning,
since the object itself may be in USM.

## Example

```cpp
#include <sycl/sycl.hpp>

struct Dimmer {
  float level;
  void apply(sycl::queue &q, float *pixels) {
    q.parallel_for(sycl::range<1>(64), [=](sycl::id<1> i) { pixels[i] *= level; });
  }
};
```

## Remedy

Copy the members that the kernel uses, as the fix does, or the whole object with `[*this]`.

```cpp
#include <sycl/sycl.hpp>

struct Dimmer {
  float level;
  void apply(sycl::queue &q, float *pixels) {
    q.parallel_for(sycl::range<1>(64), [=, level = level](sycl::id<1> i) { pixels[i] *= level; });
  }
};
```
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.model import Capture, Finding, Kernel, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.rule import Rule

CODE = "capture-this"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    introducer = kernel.closure.introducer if kernel.closure else None
    for argument in kernel.captures:
        if argument.capture is not Capture.THIS:
            continue
        is_written = re.search(r"\bthis\s*[,\]]", context.sources.slice(introducer or kernel.span))
        if is_written and not argument.uses:
            continue
        first, *others = argument.uses or (argument.span,)
        names = list(dict.fromkeys(context.sources.slice(use) for use in argument.uses))
        members = ", ".join(f"'{name}'" for name in names if name != "this") or "members"
        message = (
            f"kernel '{kernel.name}' reaches {members} through `this`, which is a host address. Capture copies instead."
        )
        related = (Related(kernel.span, "`this` is captured here"), *(Related(use, "also here") for use in others[:5]))
        yield Finding(CODE, Severity.WARNING if is_written else Severity.ERROR, first, message, related)


RULE = Rule(CODE, kernel=check)
