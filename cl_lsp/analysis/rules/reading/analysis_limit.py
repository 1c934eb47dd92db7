"""The file could not be analysed in full: it is too large or unreadable, or the compiler crashed or hung on it.

## Why

Analysis runs in a separate process, under a deadline and a memory cap, so a bad input costs one analysis and nothing
else. The message says what happened. For OpenCL C the portable front end then supplies the sizes and the argument
rules. One plain typo sends clang into an endless loop: a struct that holds itself, passed to a kernel.

## Example

```opencl
struct Node { int value; struct Node next; };

__kernel void first(__global int *out, struct Node node) { out[0] = node.value; }
```

## Remedy

Look at the last edit. The file is analysed again as soon as it changes.

```opencl
struct Node { int value; int next; };

__kernel void first(__global int *out, struct Node node) { out[0] = node.value; }
```
"""

from cl_lsp.analysis.rules.rule import Rule

RULE = Rule("analysis-limit")  # the worker's guard makes these findings
