"""Under a known launch, an index or a count does not fit its type.

## Why

An `int` ends at 2,147,483,647, which a large volume or a large model's weights pass. The index then wraps to a negative
or a small number, and the kernel skips its work or writes to the wrong place. Small tests never show it.

The rule reports signed arithmetic that overflows, a product of two unsigned sizes that wraps, and a conversion that
cuts a value short, where the result is used as an index, or a count that was cut short is compared. Hashes that
overflow on purpose are quiet. It never rests on a guessed launch.

## Example

```toml
[[launch]]
kernel = "clear"
global = [65536, 65536]
args = { width = 65536 }
```

```opencl
__kernel void clear(__global uchar *image, int width) {
  int x = get_global_id(0), y = get_global_id(1);
  image[y * width + x] = 0;
}
```

## Remedy

Compute it in 64 bits.

```opencl
__kernel void clear(__global uchar *image, int width) {
  size_t x = get_global_id(0), y = get_global_id(1);
  image[y * width + x] = 0;
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.proofs.witnesses import Overflow
from cl_lsp.analysis.proofs.wording import actor, launch_notes, way_there
from cl_lsp.analysis.rules.execution._witnessed import faults_of, witnessed
from cl_lsp.analysis.rules.rule import Rule

CODE = "index-overflow"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    for overflow, run in faults_of(Overflow, kernel, context):
        type_ = f"{'a signed' if overflow.type.is_signed else 'an unsigned'} {8 * overflow.type.size}-bit integer"
        who = actor(overflow.item, run, is_local=False)
        parts = f"in {who}, this is {overflow.value}, which {type_} holds as {overflow.wrapped}", "Use a 64-bit type."
        notes = (
            [Related(overflow.used.span, "the result is used here"), *way_there(overflow.used)] if overflow.used else []
        )
        notes += [*way_there(overflow.place), *launch_notes(run)]
        yield witnessed(CODE, Severity.ERROR, overflow.place.span, parts, notes, kernel, run)


RULE = Rule(CODE, kernel=check, slow=True)
