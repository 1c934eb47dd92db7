"""A local union is initialised with braces. Off by default.

## Why

The code is correct, but it crashed the OpenCL compiler of AMD APP SDK 2.3. Turn the rule on if your kernels must still
build with that compiler.

## Example

```toml
[rules]
union-initializer = "warning"
```

```opencl
__kernel void bits(__global const float *in, __global uint *out) {
  union { float real; uint bits; } word = {in[get_global_id(0)]};
  out[get_global_id(0)] = word.bits;
}
```

## Remedy

Declare the union, then assign its member, as the fix `declare-then-assign` does.

```opencl
__kernel void bits(__global const float *in, __global uint *out) {
  union { float real; uint bits; } word;
  word.real = in[get_global_id(0)];
  out[get_global_id(0)] = word.bits;
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.flow.reach import in_headers
from cl_lsp.analysis.model import Finding, FunctionSummary, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import BracedUnion
from cl_lsp.analysis.rules.rule import Rule

CODE = "union-initializer"


def check(function: FunctionSummary, _context: Context) -> Iterator[Finding]:
    for fact in function.facts:
        if isinstance(fact, BracedUnion):
            yield Finding(
                CODE,
                Severity.WARNING,
                fact.span,
                f"the union '{fact.name}' is initialised with braces, which crashes the compiler of AMD APP SDK 2.3. "
                "Declare it, then assign its member.",
                subject=fact.name,
            )


RULE = Rule(CODE, function=check, kernel=in_headers(check), enabled=False)
