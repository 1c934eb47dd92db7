"""The hook through which a rule's own module adds plain data to `Unit.facts` during a read.

Each module in `extractors/` has `extract(reading) -> Iterable[object]`, and is found without a list to edit.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl import extractors
from cl_lsp.analysis.frontend.sycl.kernels.function_kernels import FunctionKernel
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.model import Kernel


@dataclass(frozen=True, slots=True)
class Reading:
    """One parse and its kernels. A header is read once for each source that includes it."""

    program: Program
    unit: TranslationUnit
    kernels: list[tuple[Kernel, KernelSite]]
    errors: list[Diagnostic]
    implementation: str  # the installed implementation whose headers were read; empty for the shipped ones
    function_kernels: list[FunctionKernel]

    @property
    def with_parts(self) -> list[tuple[Kernel, KernelSite]]:
        """The kernels, each followed by its parts."""
        return [
            pair
            for kernel, site in self.kernels
            for pair in ((kernel, site), *zip(kernel.parts, site.parts, strict=True))
        ]


def facts_of(reading: Reading) -> list[object]:
    return [fact for extract in _extractors() for fact in extract(reading)]


@cache
def _extractors() -> list[Callable[[Reading], Iterable[object]]]:
    names = sorted(module.name for module in pkgutil.iter_modules(extractors.__path__))
    modules = [importlib.import_module(f"{extractors.__name__}.{name}") for name in names]
    return [module.extract for module in modules if hasattr(module, "extract")]
