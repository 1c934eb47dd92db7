"""A part of the file was skipped, cut short or guessed, so a fault in it may go unreported.

## Why

Silence should mean that the code was checked. Wherever it was not, this note gives the reason and the remedy, once for
each cause in a file. It is only a note in the editor, and it fails `cl-lsp check --strict`.

## Example

```opencl
__kernel void scale(__global float *data) { data[get_global_id(0)] *= ${factor}; }
```

## Remedy

Do what the message says. Where you accept the gap, silence the note with `// cl-lsp: ignore[not-checked]`.

```opencl
__kernel void scale(__global float *data, float factor) { data[get_global_id(0)] *= factor; }
```
"""

from cl_lsp.analysis.rules.rule import Rule

RULE = Rule("not-checked")  # whatever skips a part reports it, through `base.finding.not_checked`
