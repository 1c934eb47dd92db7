"""A work-item reads local memory that nothing has written, and the value reaches a result.

## Why

Local memory starts with whatever the last work-group left there. On some devices that is mostly zeros, so a sum that
was never cleared is right in a test and wrong in use.

The rule reports a read only if its value goes on into a buffer or an image: reading a tile's unused corner does no
harm. It is an error where the launch is known, and otherwise a warning that says what was assumed.

## Example

```opencl
__kernel void add_up(__global const int *in, __global int *out) {
  __local int sums[64];
  size_t lane = get_local_id(0);
  for (int row = 0; row < 4; row++) sums[lane] += in[row * 64 + lane];
  out[lane] = sums[lane];
}
```

## Remedy

Write it first.

```opencl
__kernel void add_up(__global const int *in, __global int *out) {
  __local int sums[64];
  size_t lane = get_local_id(0);
  sums[lane] = 0;
  for (int row = 0; row < 4; row++) sums[lane] += in[row * 64 + lane];
  out[lane] = sums[lane];
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel, Related
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.proofs.witnesses import Race, UnsetRead
from cl_lsp.analysis.proofs.wording import actor, element, launch_notes, way_there
from cl_lsp.analysis.rules.execution._witnessed import faults_of, severity, witnessed
from cl_lsp.analysis.rules.rule import Rule

CODE = "uninitialized-read"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    reported = {
        span for race, _ in faults_of(Race, kernel, context) for span in race.spans
    }  # the write only comes late
    for read, run in faults_of(UnsetRead, kernel, context):
        if read.place.span in reported:
            continue
        notes = [Related(read.used.span, "the value leaves the kernel here")] if read.used else []
        who, what = actor(read.item, run, is_local=True), element(read.region, read.offset)
        parts = f"{who} reads '{what}', which nothing has written", "Local memory does not start at zero: set it first."
        notes += [*way_there(read.place), *launch_notes(run)]
        yield witnessed(CODE, severity(run), read.place.span, parts, notes, kernel, run)


RULE = Rule(CODE, kernel=check, slow=True)
