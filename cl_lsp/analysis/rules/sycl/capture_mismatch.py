"""A SYCL lambda captures one thing for the host and another for the device.

## Why

DPC++ compiles a file twice, and copies the bytes of the host's lambda into the device's. With `[=]`, captures lie in
the order in which the body first names them. Code under `#ifdef __SYCL_DEVICE_ONLY__`, or a macro that depends on it,
can change that order or add a capture on one side. If the sizes then differ, the build fails. If they agree, the kernel
silently gets one variable's value for another.

## Example

```cpp
#include <sycl/sycl.hpp>

void blend(sycl::queue &q, float *out, float gain, float bias) {
  q.single_task([=] {
#ifdef __SYCL_DEVICE_ONLY__
    *out = sycl::fma(gain, *out, bias);
#else
    *out = bias + gain * *out;
#endif
  });
}
```

## Remedy

List the captures, which fixes their order for both sides.

```cpp
#include <sycl/sycl.hpp>

void blend(sycl::queue &q, float *out, float gain, float bias) {
  q.single_task([out, gain, bias] {
#ifdef __SYCL_DEVICE_ONLY__
    *out = sycl::fma(gain, *out, bias);
#else
    *out = bias + gain * *out;
#endif
  });
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.sycl import CaptureMismatch
from cl_lsp.analysis.rules.rule import Rule

CODE = "capture-mismatch"


def check(context: Context) -> Iterator[Finding]:
    for fact in context.unit.facts:
        if isinstance(fact, CaptureMismatch):
            yield Finding(CODE, Severity.ERROR, fact.kernel, f"kernel '{fact.name}' {_difference(fact)}")


def _difference(fact: CaptureMismatch) -> str:
    host, device = dict(fact.host), dict(fact.device)
    if list(host) != list(device):
        return (
            f"captures [{', '.join(host)}] for the host and [{', '.join(device)}] for the device, so the device would "
            f"misread them. List the captures: [{', '.join(device | host)}]."
        )
    name, host_bytes, device_bytes = next(
        (name, size, other) for (name, size), (_, other) in zip(fact.host, fact.device, strict=False) if size != other
    )
    return (
        f"captures '{name}' as {host_bytes} bytes for the host and {device_bytes} for the device. "
        "Give it one type for both."
    )


RULE = Rule(CODE, unit=check)
