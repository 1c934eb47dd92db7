"""Where a SYCL function's variables live, as far as their declarations do not say it."""

from collections.abc import Container
from dataclasses import replace

from cl_lsp.analysis.model import FunctionSummary
from cl_lsp.analysis.model.sycl import GroupVariable


def with_sycl_spaces(function: FunctionSummary, project_files: Container[str]) -> FunctionSummary:
    """The group's variables become local memory, and a library's constants, such as `sycl::endl`, are left out."""
    shared = {fact.variable.span: fact.variable for fact in function.facts if isinstance(fact, GroupVariable)}
    globals_ = tuple(one for one in function.globals if one.span.path in project_files)
    if not shared and globals_ == function.globals:
        return function
    others = (one for one in function.variables if one.span not in shared)
    return replace(function, variables=(*others, *shared.values()), globals=globals_)
