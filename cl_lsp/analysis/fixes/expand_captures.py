"""Writes out what `[=]` captures. It saves nothing, but shows what the kernel is given.

Before:  [=](sycl::id<1> i) { out[i] = gain * in[i]; }
After:   [out, gain, in](sycl::id<1> i) { out[i] = gain * in[i]; }
"""

from collections.abc import Iterator

from cl_lsp.analysis.fixes.arguments.captures import capture_list, is_conditional, sees_every_instance
from cl_lsp.analysis.fixes.arguments.offering import Rewrite, kernel_fixer
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.scopes import uses_project_macros
from cl_lsp.analysis.model import Argument, Capture, Edit, Kernel


def expand(kernel: Kernel, _chosen: tuple[Argument, ...], context: FixContext) -> Iterator[Rewrite]:
    if kernel.closure is None or kernel.closure.default_capture != "=" or kernel.body is None:
        return
    captures = None if is_conditional(kernel, context) else capture_list(kernel, context)
    if captures is None or captures.default is None:
        return
    # Fields follow the list, so any order but the closure's own could add padding.
    own = [argument.name for argument in kernel.arguments if argument.capture is not Capture.WRAPPER]
    names = [name for name in own if name.lstrip("*") not in captures.entries]
    if not names or not all(name.isidentifier() for name in names):
        return
    edits: tuple[Edit, ...]
    if first := next(iter(captures.entries.values()), None):
        edits = (Edit(captures.default._replace(end=first.start), ""), Edit(captures.end, ", " + ", ".join(names)))
    else:
        edits = (Edit(captures.default, ", ".join(names)),)
    # In another build, a macro may name variables that it leaves out in this one.
    uses_macros = context.syntax(uses_project_macros, kernel.body)
    safe = sees_every_instance(kernel, captures.site, context) and not uses_macros
    yield Rewrite("List the captures of `[=]`", edits, kernel, safe=safe, cosmetic=True)


FIXER = kernel_fixer("expand-captures", expand, order=90)
