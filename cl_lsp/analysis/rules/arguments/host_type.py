"""Device code names a type of the host's API, such as `cl_int` or `cl_mem`.

## Why

The `cl_` types come from the host's `CL/cl.h`, which a kernel's compiler never sees. They slip in when a struct or a
parameter list is copied from the host. A program that defines these names itself is left alone.

## Example

```opencl
__kernel void fill(__global cl_float *out, cl_float value) {
  out[get_global_id(0)] = value;
}
```

## Remedy

Drop the prefix: `cl_float4` is `float4` on the device. A `cl_mem` arrives as a `__global` pointer or as an image.
The fix `device-type` puts the device's type in.

```opencl
__kernel void fill(__global float *out, float value) {
  out[get_global_id(0)] = value;
}
```
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel, Language, Layout, Severity, Span, TypeKind
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.rule import Rule

CODE = "host-type"

_NUMBER = r"(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?"
_RENAMED = {"cl_bool": "uint", "cl_bitfield": "ulong", "cl_sampler": "sampler_t"}
_HOST_ONLY = r"platform_id|device_id|context|command_queue|program|kernel|event"
HOST_TYPE = re.compile(rf"\bcl_(?:{_NUMBER}|bool|bitfield|sampler|mem|{_HOST_ONLY})\b")

_UNKNOWN_NAME = re.compile(r"(?:unknown type name|undeclared identifier) '(\w+)'")
_DECLARATORS = re.compile(r"(?:^|,)[\s*]*(?:(?:const|volatile|restrict)\b[\s*]*)*(\w+)")


def check_unknown_names(context: Context) -> Iterator[Finding]:
    unit = context.unit
    if unit.language is not Language.OPENCL:
        return
    unknown = [(match[1], one.span) for one in unit.findings if (match := _UNKNOWN_NAME.search(one.message))]
    for name, span in unknown:
        if HOST_TYPE.fullmatch(name):
            yield _finding(name, span, _lost_variables(span, unknown, context))


def check_arguments(kernel: Kernel, context: Context) -> Iterator[Finding]:
    """The portable front end reports no unknown names, but leaves such types without a size."""
    for argument in kernel.arguments if kernel.language is Language.OPENCL else ():
        target = argument.layout.element or argument.layout
        if target.size is not None:
            continue
        fields = [(field.layout, field.declaration) for _, field in target.members()]
        for layout, place in ((argument.layout, argument.declaration), *fields):
            match = HOST_TYPE.search(context.sources.slice(place)) if place and _is_unknown(layout) else None
            if place and match and match[0] in layout.spelling and not _is_defined(match[0], context):
                yield _finding(match[0], Span(place.path, place.start + match.start(), place.start + match.end()))


def _finding(name: str, span: Span, covers: tuple[Span, ...] = ()) -> Finding:
    message = f"'{name}' is a type of the host's API; {_advice(name)}."
    return Finding(CODE, Severity.ERROR, span, message, subject=name, covers=covers)


def _is_unknown(layout: Layout) -> bool:
    return _is_unknown(layout.element) if layout.element else layout.kind is TypeKind.OTHER


def _is_defined(name: str, context: Context) -> bool:
    """Then the declaration is broken for another reason, such as the length of its array."""
    definition = re.compile(rf"\b(?:typedef\b[^;]*\b{name}\s*;|define\s+{name}\b)")
    paths = (context.unit.path, *context.settings.prelude, *(path for path, _ in context.unit.includes))
    return any(definition.search(context.sources.text(path) or "") for path in paths)


def device_type(name: str) -> str | None:
    plain = name.removeprefix("cl_")
    return plain if re.fullmatch(_NUMBER, plain) else _RENAMED.get(name)


def _advice(name: str) -> str:
    if name == "cl_mem":
        return "a kernel receives it as a __global pointer or an image"
    substitute = device_type(name)
    return f"device code calls it '{substitute}'" if substitute else "device code has no such thing"


def _lost_variables(span: Span, unknown: list[tuple[str, Span]], context: Context) -> tuple[Span, ...]:
    """Clang drops `cl_int x;` in a body, and then misses `x` wherever it is used."""
    function = next((one.extent for one in context.unit.functions.values() if one.extent.contains(span)), None)
    if function is None:
        return ()
    statement = context.sources.slice(function._replace(start=span.end)).partition(";")[0]
    names = set(_DECLARATORS.findall(re.sub(r"\([^()]*\)|\{[^{}]*\}", "", statement)))
    return tuple(place for name, place in unknown if name in names and span.end <= place.start <= function.end)


RULE = Rule(CODE, kernel=check_arguments, unit=check_unknown_names, replaces=_UNKNOWN_NAME.pattern)
