"""Which SYCL implementation builds a program, and whose headers give the sizes."""

import re
from typing import NamedTuple

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.installed import Installation, installation_in
from cl_lsp.base.lexer import macro_name

DPCPP, ADAPTIVECPP = "DPC++", "AdaptiveCpp"

_ADAPTIVECPP_HEADER = re.compile(r"(?:hipSYCL|AdaptiveCpp)/")
_NO_ROUNDING = "__SYCL_DISABLE_PARALLEL_FOR_RANGE_ROUNDING__"


class Toolchain(NamedTuple):
    compiler: str
    headers: str  # the shipped declarations count as DPC++'s
    rounds_ranges: bool
    least_limit: float  # on the bytes of arguments, among the devices


def toolchain_of(graph: SyclFiles, program: Program, read_with: Installation | None) -> Toolchain:
    settings = program.settings
    defined = {*map(macro_name, settings.defines), *(line.macro for line in graph.facts[graph.path].directives)}
    installed = installation_in(settings.sycl_include)
    names_adaptivecpp = any(
        _ADAPTIVECPP_HEADER.match(include.directive.header) and not include.directive.conditions
        for include in graph.tree.includes
    )
    is_adaptivecpp = names_adaptivecpp or (installed is not None and installed.name == ADAPTIVECPP)
    return Toolchain(
        ADAPTIVECPP if is_adaptivecpp else DPCPP,
        read_with.name if read_with else DPCPP,
        _NO_ROUNDING not in defined,
        least_limit(program),
    )


def least_limit(program: Program) -> float:
    return min(filter(None, (device.max_parameter_size for device in program.devices)), default=float("inf"))
