"""A kernel writes a buffer that the host made read-only, or reads one that it made write-only.

## Why

`CL_MEM_READ_ONLY` and `CL_MEM_WRITE_ONLY` say what kernels may do, and a kernel that does otherwise has undefined
behaviour. Most drivers let it pass. One that keeps a read-only buffer in a cache of its own, or never copies a
write-only one to the device, gives stale data. The C++ bindings' `cl::Buffer(context, begin, end, true)` makes a
read-only buffer.

It is an error where the access is sure to happen, and a warning where it depends on the data.

## Example

```python
import numpy as np
import pyopencl as cl

context = cl.create_some_context()
queue = cl.CommandQueue(context)
program = cl.Program(context, "__kernel void twice(__global float *x) { x[get_global_id(0)] *= 2; }").build()
data = cl.Buffer(context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones(64, np.float32))
program.twice(queue, (64,), None, data)
```

## Remedy

Make the buffer with `CL_MEM_READ_WRITE`.

```python
import numpy as np
import pyopencl as cl

context = cl.create_some_context()
queue = cl.CommandQueue(context)
program = cl.Program(context, "__kernel void twice(__global float *x) { x[get_global_id(0)] *= 2; }").build()
data = cl.Buffer(context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones(64, np.float32))
program.twice(queue, (64,), None, data)
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.kernel import BufferAccess
from cl_lsp.analysis.proofs.witnesses import ForbiddenAccess
from cl_lsp.analysis.proofs.wording import actor, element, launch_notes, way_there
from cl_lsp.analysis.rules.execution._witnessed import faults_of, severity, witnessed
from cl_lsp.analysis.rules.rule import Rule

CODE = "buffer-access"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    for access, run in faults_of(ForbiddenAccess, kernel, context):
        region = access.region
        verb = "writes" if region.access is BufferAccess.READ_ONLY else "reads"
        what = element(region, access.offset) if access.offset >= 0 else region.name
        who = ("for some data, " if access.needs_data else "") + actor(access.item, run, is_local=False)
        parts = f"{who} {verb} '{what}', but the host made that buffer {region.access}", "Make it CL_MEM_READ_WRITE."
        notes = [*launch_notes(run, region), *way_there(access.place)]
        yield witnessed(CODE, severity(run, needs_data=access.needs_data), access.place.span, parts, notes, kernel, run)


RULE = Rule(CODE, kernel=check, slow=True)
