"""Gives a kernel copies of the members that it reached through `this`.

Before:  [=](sycl::id<1> i) { out[i] *= this->gain; }
After:   [=, gain = gain](sycl::id<1> i) { out[i] *= gain; }
"""

from collections.abc import Iterator

from cl_lsp.analysis.fixes.arguments.captures import capture_list, member_copies
from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix


def copy_members(finding: Finding, context: FixContext) -> Iterator[Fix]:
    place = finding.origin or finding.span
    kernel = next((kernel for kernel in context.unit.kernels if kernel.extent.contains(place)), None)
    captures = kernel and capture_list(kernel, context)
    copies = kernel and captures and member_copies(kernel, context)
    if not captures or not copies:
        return
    members, edits = copies
    listed = ", ".join(member.entry for member in members)
    entry = Edit(captures.entries["this"], listed) if "this" in captures.entries else Edit(captures.end, f", {listed}")
    title = f"Capture a copy of {', '.join(f'`{member.name}`' for member in members)} instead of `this`"
    yield Fix("copy-members", title, (entry, *edits))


FIXER = Fixer(codes=("capture-this",), for_finding=copy_members)
