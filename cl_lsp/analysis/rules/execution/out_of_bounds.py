"""A work-item reads or writes past an array or a buffer.

## Why

No GPU checks bounds. A write past the end changes whatever lies there, which may be another buffer or another
work-group's memory, and a read gives what happens to be there. The usual cause is a launch that is rounded up to whole
groups, with a bounds check that is missing or covers only some accesses.

The rule checks arrays, and the buffers, `__local` arguments and accessors whose size the launch gives. It runs the
first groups, the last, and the group in which a bounds check starts to fail. It never rests on a guessed launch: with
none known, it reports only what happens under every launch. A list that work-items append to through an atomic counter
draws a warning if they could overfill it. [Races and bounds](races.md) tells what is covered.

## Example

```toml
[[launch]]
kernel = "scale"
local = [64]
global = [1024]
args = { data = 4000, size = 1000 }
```

```opencl
__kernel void scale(__global float *data, int size) {
  int i = get_global_id(0);
  data[i] *= 2.0f;
}
```

## Remedy

Check the index, as the fix `guard-access` does, or make the buffer large enough.

```opencl
__kernel void scale(__global float *data, int size) {
  int i = get_global_id(0);
  if (i < size) data[i] *= 2.0f;
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Finding, Kernel, Related
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.witnesses import Overrun, Region
from cl_lsp.analysis.proofs.wording import actor, element, launch_notes, way_there
from cl_lsp.analysis.rules.execution._witnessed import faults_of, gaps, severity, witnessed
from cl_lsp.analysis.rules.rule import Rule

CODE = "out-of-bounds"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    yield from gaps(kernel, context)
    for overrun, run in faults_of(Overrun, kernel, context):
        region = overrun.region
        notes = way_there(overrun.place)
        if region.declared:
            notes.append(Related(region.declared, f"'{region.name}' is declared here"))
        parts = (
            _witness(overrun, run),
            "Check the index, or make it larger." if overrun.offset >= 0 else "Check the index.",
        )
        level = severity(run, needs_data=overrun.needs_data)
        yield witnessed(CODE, level, overrun.place.span, parts, [*notes, *launch_notes(run, region)], kernel, run)


def _witness(overrun: Overrun, run: Run) -> str:
    region = overrun.region
    who = actor(overrun.item, run, is_local=region.space is ir.AddressSpace.LOCAL)
    what = f"'{element(region, overrun.offset)}'"
    if overrun.offset >= 0 and region.size is not None and overrun.offset < region.size:
        what = f"{overrun.width} bytes from {what}"
    limit = f"before the start of '{region.name}'" if overrun.offset < 0 else f"but '{region.name}' has {_room(region)}"
    condition = "if all the work-items that can append do so, " if overrun.needs_data else ""
    return f"{condition}{who} {'writes' if overrun.writes else 'reads'} {what}, {limit}"


def _room(region: Region) -> str:
    type_, size = region.type, region.size or 0
    if type_.sort not in (ir.Sort.ARRAY, ir.Sort.POINTER) or size % type_.stride:
        return f"{size} bytes"
    count = size // type_.stride
    return f"{count} element{'' if count == 1 else 's'}"


RULE = Rule(CODE, kernel=check, slow=True)
