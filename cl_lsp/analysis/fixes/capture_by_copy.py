"""Makes a kernel capture copies where it captured references.

Before:  [&](sycl::id<1> i) { out[i] = gain * in[i]; }
After:   [out, gain, in](sycl::id<1> i) { out[i] = gain * in[i]; }
"""

from collections.abc import Iterator

from cl_lsp.analysis.fixes.arguments.captures import UNCHANGING, capture_list, is_conditional
from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.frontend.uses.names import outer_variable_uses
from cl_lsp.analysis.model import Argument, Capture, Edit, Finding, Fix, Kernel, Span

# These have no copy constructor, or one that the device cannot use.
_HOST_ONLY = ("std::", "sycl::buffer<", "sycl::queue", "sycl::handler", "sycl::host_accessor<")


def capture_by_copy(finding: Finding, context: FixContext) -> Iterator[Fix]:
    kernel = next((one for one in context.unit.kernels if one.span == (finding.origin or finding.span)), None)
    captures = capture_list(kernel, context) if kernel and not finding.subject else None
    if kernel is None or captures is None:
        return
    referenced = [argument for argument in kernel.captures if argument.capture is Capture.REFERENCE]
    if not all(_copy_will_do(argument, kernel, context) for argument in referenced):
        return
    written = [captures.entries[argument.name] for argument in referenced if argument.name in captures.entries]
    if captures.default and context.code_at(captures.default) == "=":  # under `=`, a copy may not be listed
        spans = [captures.default, *captures.entries.values()]
        if any("=" in context.code_at(span) for span in written):
            return
        edits = [Edit(span._replace(start=spans[spans.index(span) - 1].end), "") for span in written]
    else:
        edits = [Edit(Span(span.path, span.start, span.start + 1), "") for span in written]
        if captures.default:
            if is_conditional(kernel, context) and captures.entries:
                return
            implicit = [one.name for one in kernel.captures if one.capture in (Capture.REFERENCE, Capture.THIS)]
            listed = ", ".join(name for name in implicit if name not in captures.entries)
            edits.append(Edit(captures.default, "=" if is_conditional(kernel, context) else listed))
    names = ", ".join(f"`{argument.name}`" for argument in referenced)
    yield Fix("capture-by-copy", f"Capture {names} by copy", tuple(edits))


def _copy_will_do(argument: Argument, kernel: Kernel, context: FixContext) -> bool:
    """A copy is const, and what is written to it would be lost."""
    target = argument.layout.element
    if target is None or kernel.body is None or (target.name.startswith(_HOST_ONLY) and "array<" not in target.name):
        return False
    uses = context.syntax(outer_variable_uses, argument.name, kernel.body)
    return uses is not None and all(use.access in UNCHANGING for use in uses)


FIXER = Fixer(codes=("capture-by-reference",), for_finding=capture_by_copy)
