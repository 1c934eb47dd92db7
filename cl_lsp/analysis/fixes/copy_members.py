"""Gives a kernel copies of the members that it reached through `this`.

Before:  [=](sycl::id<1> i) { out[i] *= this->gain; }
After:   [=, gain = gain](sycl::id<1> i) { out[i] *= gain; }
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.fixes.arguments.captures import UNCHANGING, capture_list, is_conditional
from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.frontend.uses.members import member_uses
from cl_lsp.analysis.model import Edit, Finding, Fix, Kernel, TypeKind
from cl_lsp.analysis.model.uses import MemberUse


def copy_members(finding: Finding, context: FixContext) -> Iterator[Fix]:
    place = finding.origin or finding.span
    kernel = next((one for one in context.unit.kernels if one.extent.contains(place)), None)
    captures = capture_list(kernel, context) if kernel and not is_conditional(kernel, context) else None
    uses = context.syntax(member_uses, kernel.body) if kernel and kernel.body and captures else None
    if not (kernel and captures and uses) or not all(_copy_will_do(use, kernel, uses, context) for use in uses):
        return
    qualified = {use.name for use in uses if context.code_at(use.span) != use.name}
    names = list(dict.fromkeys(use.name for use in uses))
    listed = ", ".join(f"{name} = {'this->' if name in qualified else ''}{name}" for name in names)
    entry = Edit(captures.entries["this"], listed) if "this" in captures.entries else Edit(captures.end, f", {listed}")
    edits = dict.fromkeys(Edit(use.span, use.name) for use in uses if context.code_at(use.span) != use.name)
    title = f"Capture a copy of {', '.join(f'`{name}`' for name in names)} instead of `this`"
    yield Fix("copy-members", title, (entry, *edits))


def _copy_will_do(use: MemberUse, kernel: Kernel, uses: tuple[MemberUse, ...], context: FixContext) -> bool:
    """An array would decay to a host pointer, and another variable of the same name would be hidden."""
    mentions = re.compile(rf"(?<![.>\w]){use.name}\b|\bthis\s*->\s*{use.name}\b").findall(
        context.code_at(kernel.extent)
    )
    is_alone = len(mentions) == len({one.span for one in uses if one.name == use.name})
    return is_alone and use.access in UNCHANGING and bool(use.device_copyable) and use.layout.kind is not TypeKind.ARRAY


FIXER = Fixer(codes=("capture-this",), for_finding=copy_members)
