"""Puts the device's type in place of one from the host's API.

Before:  __kernel void fill(__global cl_float *out)
After:   __kernel void fill(__global float *out)
"""

from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix
from cl_lsp.analysis.rules.arguments.host_type import CODE, device_type

_POINTEES = ("float", "int", "uchar")


def use_device_type(finding: Finding, context: FixContext) -> Iterator[Fix]:
    span, name = finding.origin or finding.span, finding.subject
    text = context.text(span.path)
    if text[span.start : span.end] != name:
        return
    if name == "cl_mem":  # only a person can say what the buffer holds
        with_space = span._replace(end=span.end + text.startswith(" ", span.end))
        for pointer in (f"__global {pointee} *" for pointee in _POINTEES):
            edits = (Edit(with_space, pointer),)
            yield Fix("device-type", f"Replace `cl_mem` with `{pointer}`", edits, complete=False)
    elif substitute := device_type(name):
        safe = "half" not in name  # a `half` value needs its extension
        yield Fix("device-type", f"Replace `{name}` with `{substitute}`", (Edit(span, substitute),), safe)


FIXER = Fixer(codes=(CODE,), for_finding=use_device_type, order=5)
