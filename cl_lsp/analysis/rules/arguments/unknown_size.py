"""The size of a kernel's argument cannot be known, so its total is not checked.

## Why

A size that rests on a broken declaration, a missing header or an undefined macro would be a guess, and cl-lsp shows
none. This note says which argument is affected, and why. It is left out where an error on the same spot says as much.

## Example

```opencl
typedef struct { real weight[16]; } Filter;

__kernel void apply(__global float *out, Filter filter) { out[0] = 0.0f; }
```

## Remedy

Mend the declaration that the message names, or set the `defines` and `include` that the build passes.

```opencl
typedef float real;
typedef struct { real weight[16]; } Filter;

__kernel void apply(__global float *out, Filter filter) { out[0] = 0.0f; }
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.budgets.argument_bytes import overflow
from cl_lsp.analysis.model import Argument, Finding, Kernel, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.arguments.argument_type import fault_of
from cl_lsp.analysis.rules.arguments.host_type import HOST_TYPE
from cl_lsp.analysis.rules.rule import Rule

CODE = "unknown-size"
_REDUCTION_SPREAD = 2  # how many times their least share they were seen to add on top of it


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    unknown = [argument for argument in kernel.arguments if argument.layout.size is None]
    for argument in unknown:
        if not _is_explained(argument, kernel, context):
            message = f"the size of '{argument.name}' is unknown: {argument.layout.unknown}."
            yield Finding(CODE, Severity.INFORMATION, argument.span, message, subject=argument.name)
    closure = kernel.closure
    if (
        closure
        and (closure.size is None or closure.at_least)
        and not unknown
        and not _has_finding(kernel.span, context)
    ):
        known = "an unknown number of" if closure.size is None else f"at least {closure.size}"
        message = f"kernel '{kernel.name}' passes {known} bytes of arguments: {closure.unknown}."
        yield Finding(CODE, Severity.INFORMATION, kernel.span, message, subject=kernel.name)
    elif closure and closure.size is not None and closure.reduction_bytes:
        yield from _near_limit(kernel, closure.size + closure.reduction_bytes, closure.reduction_bytes, context)


def _near_limit(kernel: Kernel, least: int, reduction_bytes: int, context: Context) -> Iterator[Finding]:
    """What reductions add depends on their types, and on the build."""
    most = least + _REDUCTION_SPREAD * reduction_bytes
    near = [device for device in context.devices if least <= (device.max_parameter_size or 0) < most]
    if near and not any(overflow(kernel, device) for device in context.devices):
        message = (
            f"kernel '{kernel.name}' passes at least {least} bytes of arguments, and its reductions may add enough "
            f"to pass the {near[0].max_parameter_size} that {near[0].name} allows. Capture less."
        )
        yield Finding(CODE, Severity.INFORMATION, kernel.span, message, subject=kernel.name)


def _is_explained(argument: Argument, kernel: Kernel, context: Context) -> bool:
    if kernel.closure:
        return _has_finding(argument.span, context)
    layout = argument.layout
    has_own_rule = fault_of(layout) is not None or HOST_TYPE.search(layout.spelling) is not None
    return has_own_rule or _has_finding(argument.declaration or argument.span, context)


def _has_finding(span: Span, context: Context) -> bool:
    """Whether reading the file drew one there, other than an ordinary compiler warning."""
    return any(
        place.touches(span)
        for finding in context.unit.findings
        if finding.code != "compile" or finding.severity is Severity.ERROR
        for place in (finding.span, *finding.covers)
    )


RULE = Rule(CODE, kernel=check)
