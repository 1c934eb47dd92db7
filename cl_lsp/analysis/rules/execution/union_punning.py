"""A member of a union is read that is wider than any that was written.

## Why

The extra bytes hold whatever was in that memory, so the result changes between devices and between runs. The usual
cause is code from a 32-bit or Windows host: there `unsigned long` is as wide as `float`; in OpenCL C it has 8 bytes.

The rule follows a work-item's own variables, also into helpers that get them by value or through a pointer. It is quiet
if a wide enough member may have been written, and on unions in global or local memory.

## Example

```opencl
typedef union { float real; unsigned long bits; } Word;

__kernel void is_zero(__global const float *in, __global int *out) {
  Word word;
  word.real = in[get_global_id(0)];
  out[get_global_id(0)] = word.bits == 0;
}
```

## Remedy

Give the members the same size, or use `as_uint` in OpenCL C and `sycl::bit_cast` in SYCL, which refuse any other.

```opencl
__kernel void is_zero(__global const float *in, __global int *out) {
  out[get_global_id(0)] = as_uint(in[get_global_id(0)]) == 0;
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.flow.following import follow
from cl_lsp.analysis.flow.reach import in_headers
from cl_lsp.analysis.flow.trace import Punning, call_notes
from cl_lsp.analysis.model import Finding, FunctionSummary, Related, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.rule import Rule

CODE = "union-punning"


def check(function: FunctionSummary, context: Context) -> Iterator[Finding]:
    if not function.has_unions:
        return
    # One finding for each write that falls short, however often it is read.
    by_write: dict[Span, list[Punning]] = {}
    trace = follow(function, context)
    yield from trace.gaps
    for event in trace.events:
        if isinstance(event, Punning):
            by_write.setdefault(event.written.span, []).append(event)
    for (read, written, calls), *others in by_write.values():
        further = dict.fromkeys(event.read.span for event in others if event.read.span != read.span)
        yield Finding(
            CODE,
            Severity.WARNING,
            read.span,
            f"'{read.name}' reads {read.size} bytes of the union, but only '{written.name}' has been written, which "
            f"has {written.size}; the rest is undefined. Give both members the same size.",
            (
                Related(written.span, f"'{written.name}' is written here"),
                *call_notes(calls),
                *(Related(span, "this reads too much as well") for span in further),
            ),
        )


RULE = Rule(CODE, function=check, kernel=in_headers(check))
