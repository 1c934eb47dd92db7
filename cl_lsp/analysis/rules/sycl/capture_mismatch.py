"""A SYCL kernel's data is one thing for the host and another for the device.

## Why

DPC++ compiles a file twice, and copies the bytes of the host's lambda into the device's. With `[=]`, captures lie in
the order in which the body first names them. Code under `#ifdef __SYCL_DEVICE_ONLY__`, or a macro that depends on it,
can change that order or add a capture on one side. If the sizes then differ, the build fails. If they agree, the kernel
silently gets one variable's value for another.

The same happens if such code changes the members of a functor or of a captured struct, or a type or a constant that
they use. If it changes a struct that the kernel only points to, the finding is a warning.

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

List the captures, which fixes their order for both sides. Give a struct the same members on both.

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

from cl_lsp.analysis.model import Finding, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.sycl import CaptureMismatch, LayoutMismatch
from cl_lsp.analysis.rules.rule import Rule

CODE = "capture-mismatch"


def check(context: Context) -> Iterator[Finding]:
    for fact in context.unit.facts:
        if isinstance(fact, CaptureMismatch):
            yield Finding(CODE, Severity.ERROR, fact.kernel, f"kernel '{fact.name}' {_difference(fact)}")


def check_layouts(context: Context) -> Iterator[Finding]:
    reported = {fact.kernel for fact in context.unit.facts if isinstance(fact, CaptureMismatch)}
    for fact in context.slow_facts():
        if isinstance(fact, LayoutMismatch) and fact.kernel not in reported:
            reported.add(fact.kernel)
            amount = f"starts at byte {fact.host}" if fact.measure == "offset" else f"takes {fact.host} bytes"
            message = (
                f"kernel '{fact.name}' would misread its data: '{fact.part}' {amount} for the host and {fact.device} "
                "for the device. Declare it the same way for both."
            )
            related = (Related(fact.declared_at, "the device's declaration"),) if fact.declared_at else ()
            yield Finding(
                CODE, Severity.WARNING if fact.is_pointed_to else Severity.ERROR, fact.kernel, message, related
            )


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


RULE = Rule(CODE, unit=check, slow_unit=check_layouts)
