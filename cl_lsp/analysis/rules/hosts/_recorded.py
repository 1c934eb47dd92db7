"""Holding a kernel to the arguments that a recorded run gave it."""

from collections.abc import Iterator

from cl_lsp.analysis.model import Finding, Kernel, Related, Severity
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.recorded import misfits

_REMEDY = "Change the host to match; if you have, run `cl-lsp record` again."


def check_recorded(kernel: Kernel, context: Context) -> Iterator[Finding]:
    launches = context.launches(kernel)
    counts = {len(use.sites) for use in context.uses.get(kernel.name, ()) if use.sites}
    if counts == {len(kernel.arguments)}:
        return  # the hosts were followed, so they are checked as they are now
    for launch in launches:
        for argument, given in misfits(launch, kernel):
            if argument:
                size = f" ({argument.layout.size} bytes)" if argument.layout.size else ""
                fault = f"'{argument.name}' of kernel '{kernel.name}' is {argument.layout.spelling}{size}"
            else:
                fault = f"kernel '{kernel.name}' takes {len(kernel.arguments)} arguments"
            message = f"{fault}, but the recorded run passed {given}. {_REMEDY}"
            related = (Related(launch.span, "the recorded launch"),)
            yield Finding("set-arg", Severity.ERROR, (argument or kernel).span, message, related)
