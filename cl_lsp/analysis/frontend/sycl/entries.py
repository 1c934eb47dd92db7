"""A SYCL kernel's whole code, and all that the host's code says of its launches."""

from cl_lsp.analysis.frontend.summaries.lowering.module import Module
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.kernels.building import root_function
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.arguments import launches_with_arguments
from cl_lsp.analysis.model import Kernel, Language
from cl_lsp.analysis.model.context import Entry


def entry(readings: list[Reading], kernel: Kernel) -> Entry | None:
    for reading in readings:
        if (site := site_of(reading, kernel)) and (root := root_function(site)):
            return Entry(_module(reading), _module(reading).root(root), launches_with_arguments(site))
        for found, definition in reading.function_kernels:
            if found.function == kernel.function:
                return Entry(_module(reading), _module(reading).root(definition))
    return None


def site_of(reading: Reading, kernel: Kernel) -> KernelSite | None:
    """`kernel` may come from a read of a part of the file, which names lambdas differently."""
    sites = [site for found, site in reading.with_parts if found.function == kernel.function]
    sites = sites or [site for found, site in reading.with_parts if _identity(found) == _identity(kernel)]
    return sites[0] if sites else None


def _identity(kernel: Kernel) -> object:
    closure = kernel.closure
    return kernel.span, kernel.name, closure and (closure.written_at, closure.instance)


def _module(reading: Reading) -> Module:
    memo = reading.unit.memo
    if Module not in memo:
        memo[Module] = Module(reading.unit, Language.SYCL, (error.token for error in reading.errors))
    module: Module = memo[Module]
    return module
