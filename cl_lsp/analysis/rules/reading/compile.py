"""An error or a warning from compiling OpenCL source.

## Why

A driver compiles kernels only when the program runs, and many hosts never show the build log. cl-lsp compiles them with
clang as you type. Of clang's warnings it keeps those that point at a fault, such as a missing return, an unused or
uninitialised variable, or a `printf` format that does not fit its argument. In C++ and Python files only kernels in
strings draw this finding.

## Example

```opencl
__kernel void scale(__global float *data, float factor) { data[get_global_id(0)] *= factr; }
```

## Remedy

Mend the code. Where clang can guess what was meant, its guess is offered as a fix.

```opencl
__kernel void scale(__global float *data, float factor) { data[get_global_id(0)] *= factor; }
```
"""

from cl_lsp.analysis.rules.rule import Rule

RULE = Rule("compile")  # the front end makes these findings
