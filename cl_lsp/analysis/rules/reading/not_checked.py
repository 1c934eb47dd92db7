"""A part of the file was skipped, cut short or guessed, so a fault in it may go unreported.

## Why

Silence should mean that the code was checked. Wherever it was not, this note gives the reason and the remedy, once for
each cause in a file. It is only a note in the editor, and it fails `cl-lsp check --strict`.

## Example

```opencl
__kernel void scale(__global float *data) { data[get_global_id(0)] *= ${factor}; }
```

## Remedy

Do what the message says. Where you accept the gap, silence the note with `// cl-lsp: ignore[not-checked]`.

```opencl
__kernel void scale(__global float *data, float factor) { data[get_global_id(0)] *= factor; }
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import Assembly, vendors_code
from cl_lsp.analysis.model.sycl import BrokenCode
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.finding import NOT_CHECKED, not_checked


def unread_device_code(kernel: Kernel, context: Context) -> Iterator[Finding]:
    # OpenCL's compile errors are findings themselves. So is an error that has cost a SYCL kernel its size.
    are_errors_silent = kernel.closure is not None and not kernel.closure.unknown
    for function in context.unit.reachable(kernel.function):
        for fact in function.facts:
            if isinstance(fact, Assembly):
                yield vendors_code(fact.span if fact.span.path == kernel.span.path else kernel.span)
            elif isinstance(fact, BrokenCode) and are_errors_silent:
                message = f"device code is not checked here, since it does not compile: {fact.reason}. {fact.remedy}."
                yield not_checked(fact.span, "broken device code", message)


RULE = Rule(NOT_CHECKED, kernel=unread_device_code)  # whatever else skips a part reports that itself
