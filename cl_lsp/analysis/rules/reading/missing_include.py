"""A header cannot be found, or the file uses what a neighbouring file defines.

## Why

Hosts pass include folders as build options, and many join several sources into one program. cl-lsp searches the
workspace for a missing header, and uses the closest one. This finding is left when there is none, when equally close
ones differ, or when the header cannot be read. It stands in for the errors about unknown names that would follow.

## Example

```opencl
#include "weights.h"

__kernel void weigh(__global float *data) { data[get_global_id(0)] *= weight(3); }
```

## Remedy

Add the header's folder to `include` in `cl-lsp.toml`, or list the sources that the host puts in front under `prelude`.
The fixes do either. Or define what is missing.

```opencl
float weight(int step) { return 1.0f / step; }

__kernel void weigh(__global float *data) { data[get_global_id(0)] *= weight(3); }
```
"""

from cl_lsp.analysis.rules.rule import Rule

RULE = Rule("missing-include")  # the front end makes these findings
