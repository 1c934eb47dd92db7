"""A vendor's compiler spills registers, or keeps a private array in scratch memory.

## Why

Scratch memory lies in the device's main memory, so each use costs about as much as a global access. A compiler puts an
array there when its index depends on data, and spills when more values are alive than there are registers. This finding
comes from [the vendors' compilers](registers.md): in the editor where one is installed, and from `check --compile`.

## Example

```toml
devices = ["intel-arc-a770"]
```

```opencl
__kernel void count(__global const uchar *in, __global int *out, int n) {
  int bins[256] = {0};
  for (int i = 0; i < n; i++) bins[in[get_global_id(0) + i]]++;
  out[get_global_id(0)] = bins[in[get_global_id(0)]];
}
```

## Remedy

Index the array with constants, for example by unrolling; move it to local memory; or do without it.

```opencl
__kernel void count(__global const uchar *in, __global int *out, int n) {
  int same = 0;
  for (int i = 0; i < n; i++) same += in[get_global_id(0) + i] == in[get_global_id(0)];
  out[get_global_id(0)] = same;
}
```
"""

from cl_lsp.analysis.rules.rule import Rule

RULE = Rule("register-spill")  # `backends` makes these findings
