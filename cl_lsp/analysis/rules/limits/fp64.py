"""Device code needs double precision, and a device has none.

## Why

`double` is optional. Intel's Arc A series and Iris Xe, Apple and most mobile GPUs lack it. There an OpenCL program
that names the type does not build, and a SYCL kernel that uses it throws `kernel_not_supported` when it is submitted.

A literal such as `0.5` is a `double` too, and makes the float arithmetic around it double. In SYCL that is enough to
have the kernel refused, as is a call such as `std::pow(x, 2)`. An OpenCL compiler takes the literal as a float, with a
warning. Types are errors here, and the others are warnings.

The rule speaks only for devices with `fp64 = false`. It is quiet on host code, on code behind `#ifdef cl_khr_fp64`, and
on literals that are folded at compile time, as in `float half_pi = 3.14159 / 2`. In a SYCL file that asks the device
for `aspect::fp64`, it takes the `double` types as meant, and reports only the rest.

## Example

```toml
devices = ["laptop"]

[device.laptop]
base = "portable"
fp64 = false
```

```opencl
__kernel void halve(__global float *data) {
  data[get_global_id(0)] *= 0.5;
}
```

## Remedy

Write `0.5f`: the fix `float-literal` does so for one expression, and `float-literals` for the whole file. Use `float`
for types, or choose the type under `#ifdef cl_khr_fp64`.

```opencl
__kernel void halve(__global float *data) {
  data[get_global_id(0)] *= 0.5f;
}
```
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.flow.reach import in_headers
from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel, Language, Related, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.doubles import double_member, is_double
from cl_lsp.analysis.model.summary import DoubleKind, DoubleUse
from cl_lsp.analysis.rules._devices import unknown_value
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.lexer import code_only
from cl_lsp.base.shortfalls import Shortfall, worded

CODE = "fp64"
_MAX_RELATED = 20
_ASKS_DEVICE = re.compile(r"\baspect\s*::\s*fp64\b|\bdouble_fp_config\b")
# What the OpenCL headers declare only for a device with fp64.
_MISSING_NAME = re.compile(
    r"(?:unknown type name|undeclared (?:identifier|function)|implicit declaration of function) '("
    r"(?:convert_|as_|atomic_)?double\d*(?:_rt[eznp])?|DBL_\w+)'"
)
_FOLLOWS = f"{_MISSING_NAME.pattern}|is ambiguous|no matching function|greater rank|double"

_Lacking = tuple[Shortfall, ...]


def check_function(function: FunctionSummary, context: Context) -> Iterator[Finding]:
    if not function.doubles:
        return
    for device in context.devices:
        if device.fp64 is None and not _asks_device(context):
            yield unknown_value(device, "fp64", function.doubles[0].span)
    if not (lacking := _lacking(context)):
        return
    # All that one typedef or member makes double is one fault.
    types: dict[Span, list[DoubleUse]] = {}
    for use in function.doubles:
        if use.kind is DoubleKind.TYPE:
            types.setdefault(use.origin or use.span, []).append(use)
        else:
            yield _promotion(use, lacking, context.unit.language)
    if types and not _asks_device(context):
        for first, *others in types.values():
            yield _type(first, [one.span for one in others], lacking, function.extent)


def check_kernel(kernel: Kernel, context: Context) -> Iterator[Finding]:
    if all(device.fp64 for device in context.devices):
        return
    yield from in_headers(check_function)(kernel, context)
    lacking = _lacking(context)
    if not lacking or (kernel.language is Language.OPENCL and kernel.function in context.unit.functions):
        return  # its parameters are in its summary
    summary = context.unit.functions.get(kernel.function)
    reported = {use.origin for use in summary.doubles if use.kind is DoubleKind.TYPE} if summary else set()
    for argument in kernel.behind_pointer or kernel.arguments:
        layout, member = argument.layout, double_member(argument.layout)
        if (is_double(layout) or member) and not _asks_device(context):
            described = f"'{layout.spelling}'" + (f", whose member '{member[0]}' is double" if member else "")
            origin = member[1].span if member else argument.declaration
            use = DoubleUse(DoubleKind.TYPE, argument.span, f"'{argument.name}'", described, origin)
            if not (member and origin in reported):
                yield _type(use, [span for span in argument.uses if span != argument.span], lacking)


def check_file(context: Context) -> Iterator[Finding]:
    """An OpenCL compiler also refuses a struct that nothing uses, and lacks the names that go with `double`."""
    unit = context.unit
    if unit.language is not Language.OPENCL or not (lacking := _lacking(context)):
        return
    for error in unit.findings:
        if error.code == "compile" and (match := _MISSING_NAME.search(error.message)):
            message = f"'{match[1]}' exists only with fp64, which {worded(lacking)}. Use its float form."
            yield Finding(CODE, Severity.ERROR, error.span, message, shortfalls=lacking)
    members = {one.span: one for _, record in unit.records for one in record.fields if is_double(one.layout)}
    reported = {use.origin for one in unit.functions.values() for use in one.doubles} if members else set()
    for span, member in members.items():
        if span and span not in reported and unit.functions:
            use = DoubleUse(DoubleKind.TYPE, span, f"the member '{member.name}'", f"'{member.layout.spelling}'")
            yield _type(use, [], lacking)


def _lacking(context: Context) -> _Lacking:
    return tuple(Shortfall(CODE, device.name) for device in context.devices if device.fp64 is False)


def _asks_device(context: Context) -> bool:
    text = (context.sources.text(context.unit.path) or "") if context.unit.language is Language.SYCL else ""
    return bool(_ASKS_DEVICE.search(text) and _ASKS_DEVICE.search(code_only(text)))


def _type(use: DoubleUse, others: list[Span], lacking: _Lacking, function: Span | None = None) -> Finding:
    related = [Related(use.origin, "it is declared here")] if use.origin else []
    related += [Related(span, "this needs fp64 too") for span in others[:_MAX_RELATED]]
    message = f"{use.subject} has the type {use.type}: that needs fp64, which {worded(lacking)}. Use float."
    covers = (function,) if function else ()
    return Finding(CODE, Severity.ERROR, use.span, message, tuple(related), covers=covers, shortfalls=lacking)


def _promotion(use: DoubleUse, lacking: _Lacking, language: Language) -> Finding:
    if use.kind is DoubleKind.CALL:
        fact, remedy = f"'{use.subject}' computes in double here", "Call SYCL's own function, with float arguments."
    else:
        fact = f"'{use.subject}' is a double, and makes this arithmetic double"
        remedy = "Give it the suffix f." if use.subject[:1] in "0123456789." else "Make it a float."
    effect = "the kernel is refused there" if language is Language.SYCL else "its compiler takes it as a float"
    return Finding(
        CODE,
        Severity.WARNING,
        use.span,
        f"{fact}; that needs fp64, which {worded(lacking)}, so {effect}. {remedy}",
        related=(Related(use.origin, "it is declared here"),) if use.origin else (),
        subject=use.subject,
        covers=(use.expression,) if use.expression else (),
        shortfalls=lacking,
    )


RULE = Rule(CODE, function=check_function, kernel=check_kernel, unit=check_file, replaces=_FOLLOWS)
