"""Gives an argument that a host cannot pass a type of fixed size.

Before:  __kernel void clear(size_t count, bool negative)
After:   __kernel void clear(ulong count, uchar negative)
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.fixes.arguments.parameters import QUALIFIERS, parameter_uses, plain_signature
from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Argument, Edit, Finding, Fix, Kernel, Span
from cl_lsp.analysis.model.uses import Access
from cl_lsp.analysis.rules.arguments.argument_type import fault_of

_TYPE = re.compile(rf"{QUALIFIERS}(\w+)\b")


def substitute(finding: Finding, context: FixContext) -> Iterator[Fix]:
    for kernel in context.unit.kernels:
        for argument in kernel.arguments:
            if argument.span == (finding.origin or finding.span) and (fix := _fix(kernel, argument, context)):
                yield fix


def _fix(kernel: Kernel, argument: Argument, context: FixContext) -> Fix | None:
    fault = fault_of(argument.layout)
    signature = plain_signature(kernel, argument, context) if fault and fault.substitute else None
    if fault is None or signature is None:
        return None
    # The compiler drops the uses of a `half` that it has refused, so there are none to look at.
    uses = () if argument.layout.name == "half" else parameter_uses(kernel, argument, context)
    if uses is None or any(use.access is not Access.READ for use in uses):
        return None
    edits = []
    for path, start, end in (spans[kernel.arguments.index(argument)] for spans in signature.declarations):
        written = _TYPE.match(context.code(path), start, end)
        if written is None or written[1] not in (*argument.layout.aliases, argument.layout.name):
            return None
        edits.append(Edit(Span(path, *written.span(1)), fault.substitute))
    return Fix("passable-type", f"Pass `{argument.name}` as `{fault.substitute}`; the host must match", tuple(edits))


FIXER = Fixer(("argument-type",), substitute)
