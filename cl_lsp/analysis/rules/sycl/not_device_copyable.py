"""A SYCL kernel is given an object that cannot be copied to a device.

## Why

Arguments reach the device as plain bytes. That is wrong for a type with its own copy constructor or destructor, such as
`std::vector`, `std::string`, `sycl::buffer` or `sycl::queue`, even where a vector's storage is USM. A specialisation of
`sycl::is_device_copyable` is honoured.

## Example

```cpp
#include <sycl/sycl.hpp>
#include <vector>

using Shared = sycl::usm_allocator<float, sycl::usm::alloc::shared>;

void copy(sycl::queue &q, std::vector<float, Shared> &in, float *out) {
  q.parallel_for(sycl::range<1>(64), [=](sycl::id<1> i) { out[i] = in[i]; });
}
```

## Remedy

Capture a USM pointer or an accessor, and any sizes as plain numbers. For a vector in USM the fix captures `data()`.

```cpp
#include <sycl/sycl.hpp>
#include <vector>

using Shared = sycl::usm_allocator<float, sycl::usm::alloc::shared>;

void copy(sycl::queue &q, std::vector<float, Shared> &in, float *out) {
  q.parallel_for(sycl::range<1>(64), [=, in = in.data()](sycl::id<1> i) { out[i] = in[i]; });
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel, Layout, Related, Severity, TypeKind
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.rule import Rule

CODE = "not-device-copyable"

_REMEDIES = {
    "std::vector<": "Capture a pointer to its data in USM, or use a buffer and an accessor.",
    "std::basic_string<": "Capture a character array, or a pointer to USM.",
    "sycl::buffer<": "Capture an accessor to it.",
    "sycl::host_accessor<": "Use an accessor that is made with the handler.",
    "std::function<": "Capture the lambda or functor itself.",
    "std::shared_ptr<": "Capture a plain pointer to USM.",
    "sycl::queue": "Capture only the values that the kernel needs of it.",
}
_OTHERWISE = "Capture only the plain data that the kernel needs, or specialise sycl::is_device_copyable."


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    for argument in kernel.arguments:
        if argument.device_copyable is not False or argument.layout.kind is TypeKind.REFERENCE:
            continue
        held = (("", argument.layout), *((path, field.layout) for path, field in argument.layout.members()))
        path, remedy = next(((path, found) for path, one in held if (found := _remedy(one))), ("", _OTHERWISE))
        type_name = argument.layout.spelling.removeprefix("const ")
        cause = f" because of its member '{path}'" if path else ""
        fault = f"'{type_name}' is not device copyable{cause}"
        message = f"kernel '{kernel.name}' copies '{argument.name}', but {fault}. {remedy}"
        related = [Related(kernel.span, f"kernel '{kernel.name}'")]
        related += [Related(use, "used here") for use in argument.uses[:1] if use != argument.span]
        yield Finding(CODE, Severity.ERROR, argument.span, message, tuple(related), subject=argument.name)


def _remedy(layout: Layout) -> str | None:
    return next((remedy for start, remedy in _REMEDIES.items() if layout.name.startswith(start)), None)


RULE = Rule(CODE, kernel=check)
