"""Two work-items reach the same place with no barrier between them, and one of them writes.

## Why

Nothing orders the two accesses, so the result depends on how the device schedules its work-items. Such a kernel is
often right on one vendor's GPU and wrong on the next. A barrier orders only the memory that its flags name, and only
within one work-group. An atomic operation races with a plain access, but not with another atomic.

The rule runs the kernel's address arithmetic, and names two work-items and the element that they meet at. It is an
error where the launch is known. It is a warning where the launch was guessed, or where the race needs certain data; the
message then says what was assumed. Work-items that all store the same value are not reported. [Races and
bounds](races.md) tells what is covered.

## Example

```opencl
__kernel void reverse(__global float *data) {
  __local float tile[64];
  size_t i = get_global_id(0), lane = get_local_id(0);
  tile[lane] = data[i];
  data[i] = tile[63 - lane];
}
```

## Remedy

Put a barrier between the two, as the fix `add-barrier` does, or give the barrier the flag that it lacks, as
`widen-fence` does. Between work-groups, use atomics or two launches.

```opencl
__kernel void reverse(__global float *data) {
  __local float tile[64];
  size_t i = get_global_id(0), lane = get_local_id(0);
  tile[lane] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = tile[63 - lane];
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.proofs.account import account
from cl_lsp.analysis.proofs.verdict import prove
from cl_lsp.analysis.proofs.witnesses import Race
from cl_lsp.analysis.rules.execution._races import notes, races_of, witness
from cl_lsp.analysis.rules.execution._witnessed import gaps, severity, witnessed
from cl_lsp.analysis.rules.rule import Rule

CODE = "data-race"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    yield from gaps(kernel, context)
    for races in races_of(kernel, context):
        race, run = races.first, races.run
        if not races.lock_step:
            cause, remedy = _cause(race)
            parts = f"{witness(races)}{cause}", remedy
            level = severity(run, needs_data=race.needs_data)
            yield witnessed(CODE, level, race.second.place.span, parts, notes(races), kernel, run)


def _cause(race: Race) -> tuple[str, str]:
    if race.is_between_groups:
        return (
            ", and nothing orders them",
            "Use an atomic operation, or two launches: no barrier reaches across groups.",
        )
    if race.weak_barrier:
        return f", and the barrier between them does not fence {race.region.space} memory", "Widen its fence."
    if not (race.first.item.local and race.second.item.local):
        return ", and nothing orders them", "Put a barrier before the copy, and wait for it before its data is used."
    if race.is_one_store:
        return " at once", "Give each its own element, let only one of them write, or use an atomic operation."
    return ", and no barrier stands between them", "Add one, or use atomic operations."


RULE = Rule(CODE, kernel=check, notes=lambda kernel, context: account(prove(kernel, context)), slow=True)
