"""Lets only the first work-item print.

Before:  printf("%d", i);
After:   if (get_global_id(0) == 0) printf("%d", i);
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.flow.following import follow_kernel
from cl_lsp.analysis.flow.prints import sinks
from cl_lsp.analysis.flow.trace import Printing
from cl_lsp.analysis.ir import WorkItemFunction
from cl_lsp.analysis.model import Edit, Finding, Fix, Kernel, Language, Span
from cl_lsp.analysis.model.summary import Trait

_SEMICOLON = re.compile(r"\s*;")
_DIMENSIONS = range(3)


def print_from_one(finding: Finding, context: FixContext) -> Iterator[Fix]:
    place = finding.origin or finding.span
    for kernel in (kernel for kernel in context.unit.kernels if kernel.name == finding.subject):
        for sink in sinks(kernel, context.part.context):
            guarded = {printing.site.span: _guarded(printing, kernel, context) for printing in sink.by_everyone}
            if guarded.get(place):
                edits = tuple(edit for edits in guarded.values() for edit in edits)
                yield Fix("print-from-one", "Print from the first work-item only", edits)
                return


def _guarded(printing: Printing, kernel: Kernel, context: FixContext) -> tuple[Edit, ...]:
    statement = printing.site.statement
    condition = (
        _opencl_test(kernel, context) if kernel.language is Language.OPENCL else _sycl_test(printing, kernel, context)
    )
    if statement is None or not condition:
        return ()
    path, start, end = statement
    if printing.site.in_block:
        return (Edit(Span(path, start, start), f"if ({condition}) "),)
    semicolon = _SEMICOLON.match(context.code(path), end)
    if semicolon is None:
        return ()
    # Without the braces, an `else` that follows would belong to the new `if`.
    end = semicolon.end()
    return Edit(Span(path, start, start), f"{{ if ({condition}) "), Edit(Span(path, end, end), " }")


def _opencl_test(kernel: Kernel, context: FixContext) -> str:
    rules = context.part.context
    asked = follow_kernel(kernel, rules, Trait.PRINTS).ids
    axes = {
        0,
        *(
            axis
            for function, axis in asked
            if function in (WorkItemFunction.GLOBAL_ID, WorkItemFunction.LOCAL_ID, WorkItemFunction.GROUP_ID)
        ),
    }
    axes.update(axis for launch in rules.launches(kernel) for axis in range(len(launch.global_size or ())))
    return " && ".join(f"get_global_id({axis}) == 0" for axis in _DIMENSIONS if axis in axes)


def _sycl_test(printing: Printing, kernel: Kernel, context: FixContext) -> str:
    """A helper's `item` is the work-item's own, but its `id` may be any."""
    code = context.unit.functions[printing.calls[-1].callee if printing.calls else kernel.function].code
    test = code.first_item if code else ""
    return test if not printing.calls or "linear_id" in test else ""


FIXER = Fixer(codes=("printf-buffer",), for_finding=print_from_one)
