"""Captures the storage of a vector that is in USM, in place of the vector.

Before:  [=](sycl::id<1> i) { out[i] = prices[i]; }
After:   [=, prices = prices.data()](sycl::id<1> i) { out[i] = prices[i]; }
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.fixes.arguments.captures import capture_list
from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Capture, Edit, Finding, Fix

_USM_VECTOR = re.compile(r"std::vector<(?!bool\b).*\bsycl::usm_allocator<")
_INDEXED = re.compile(r"\s*\[")


def capture_data(finding: Finding, context: FixContext) -> Iterator[Fix]:
    place = finding.origin or finding.span
    found = ((kernel, one) for kernel in context.unit.kernels for one in kernel.arguments if one.span == place)
    kernel, argument = next(found, (None, None))
    if not (kernel and argument and argument.capture is Capture.COPY and _USM_VECTOR.match(argument.layout.name)):
        return
    captures = capture_list(kernel, context)
    if captures is None or not all(_INDEXED.match(context.code(use.path), use.end) for use in argument.uses):
        return
    # An outer lambda's own copy of the vector would be gone before the kernel runs.
    if not all(context.code_at(outer).replace(" ", "") == "[&]" for outer in captures.site.outer_introducers):
        return
    name = argument.name
    entry = f"{name} = {name}.data()"
    edit = Edit(captures.entries[name], entry) if name in captures.entries else Edit(captures.end, f", {entry}")
    yield Fix("capture-data", f"Capture `{name}.data()` instead of the vector", (edit,))


FIXER = Fixer(codes=("not-device-copyable",), for_finding=capture_data)
