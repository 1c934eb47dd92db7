"""Rules on single functions, extended to the headers."""

from collections.abc import Callable, Iterable, Iterator

from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel
from cl_lsp.analysis.model.context import Context


def in_headers(
    check: Callable[[FunctionSummary, Context], Iterable[Finding]],
) -> Callable[[Kernel, Context], Iterator[Finding]]:
    """A check on kernels that runs `check` on the functions in other files that they reach."""

    def check_kernel(kernel: Kernel, context: Context) -> Iterator[Finding]:
        for function in context.unit.reachable(kernel.function):
            if function.span.path != context.unit.path:
                yield from check(function, context)

    return check_kernel
