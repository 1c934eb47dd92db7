"""An OpenCL kernel's whole code, from a parse that holds every body."""

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.opencl.declarations import declarations, is_kernel
from cl_lsp.analysis.frontend.summaries.lowering.module import Module
from cl_lsp.analysis.model import Kernel, Language, Span
from cl_lsp.analysis.model.context import Entry


def entry(unit: TranslationUnit, kernel: Kernel, errors: list[Span]) -> Entry | None:
    if entry not in unit.memo:
        unit.memo[entry] = _module(unit, errors)
    module, kernels = unit.memo[entry]
    return Entry(module, module.root(kernels[kernel.function])) if kernel.function in kernels else None


def _module(unit: TranslationUnit, errors: list[Span]) -> tuple[Module, dict[str, Cursor]]:
    declared = declarations(unit)
    functions = [*declared.functions, *declared.header_functions]
    extents = [unit.extent(function) for function in functions] if errors else []
    if not all(any(map(error.touches, extents)) for error in errors):  # a type or a macro may be wrong anywhere
        errors = extents
    kernels = {function.key: function for function in functions if is_kernel(function)}
    return Module(unit, Language.OPENCL, errors), kernels
