"""A name is used that only a `-D` build option can supply.

## Why

Hosts often pass tile sizes and types as build options. Without them the compiler gives an error at every use, and more
for all that depends on those. cl-lsp gives one finding for the name and goes on with the rest of the file. Sizes that
depend on the name are unknown. `cl-lsp doctor FILE` also lists the macros that a file tests but never defines.

## Example

```opencl
__kernel void clear(__global float *out) { out[get_global_id(0) * WIDTH] = 0.0f; }
```

## Remedy

Add the name to `defines` in `cl-lsp.toml`, with a value that the host passes; the fix starts that entry for you. Or
give it a default in the source.

```opencl
#ifndef WIDTH
#define WIDTH 16
#endif

__kernel void clear(__global float *out) { out[get_global_id(0) * WIDTH] = 0.0f; }
```
"""

from cl_lsp.analysis.rules.rule import Rule

RULE = Rule("missing-define")  # the front end makes these findings
