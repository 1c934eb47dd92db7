"""Lambdas that the host compiler and the device compiler see differently.

DPC++ compiles a file twice, and copies the bytes of the host's lambda into the device's.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.incremental.slicing import Macros
from cl_lsp.analysis.frontend.sycl.kernels.scopes import visible_variables
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.recipe import DEVICE_MACROS
from cl_lsp.analysis.frontend.sycl.parsing.toolchain import DPCPP
from cl_lsp.analysis.model import Capture, Kernel, Span
from cl_lsp.analysis.model.sycl import CaptureMismatch
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import IDENTIFIER, Directive, branches_at, code_only, directives

_USE = re.compile(r"(\w+)(\s*\()?")


class Sides:
    """Tells from the text which lambdas are worth a second parse, as the host sees them."""

    def __init__(self, graph: SyclFiles, defines: tuple[str, ...]) -> None:
        self._graph, self._defines = graph, defines

    def may_differ(self, kernel: Kernel, site: KernelSite) -> bool:
        """Whether a variable is first named, or is declared, in code that only one side has."""
        if not (site.user.expression and kernel.closure and kernel.closure.compiler == DPCPP):
            return False
        unit, extent = site.unit, kernel.extent
        code = code_only(unit.text(extent.path))
        for start, end in self._one_sided(unit.text(extent.path), extent):
            new = self._macros.names_in(code[start:end]) - set(IDENTIFIER.findall(code, extent.start, start))
            if not new.isdisjoint(visible_variables(unit, site.user)):
                return True
        declared = (argument.declaration for argument in kernel.captures if argument.capture is Capture.COPY)
        branches = (branch for span in declared if span for branch in branches_at(unit.text(span.path), span.start))
        return any(self._tests_side(branch, self._side_macros) for branch in branches)

    def _one_sided(self, text: str, extent: Span) -> Iterator[tuple[int, int]]:
        """Yields the conditionals that test the side, and the uses of the macros that depend on it."""
        code, macros = code_only(text), self._side_macros
        for line in directives(text):
            if line.name == "endif" and extent.start < line.start < extent.end and self._tests_side(line, macros):
                yield max(line.branches[0].start, extent.start), line.end
        for use in _USE.finditer(code, extent.start, extent.end):
            if use[1] in macros:
                yield use.start(), (closing_bracket(code, use.end() - 1) or extent.end) if use[2] else use.end()

    @staticmethod
    def _tests_side(branch: Directive, macros: set[str]) -> bool:
        return any(not macros.isdisjoint(IDENTIFIER.findall(test.rest)) for test in branch.branches)

    @cached_property
    def _side_macros(self) -> set[str]:
        """The compiler's own, and those that are defined with them or under a test of them."""
        users: dict[str, set[str]] = {}
        for line in (line for facts in self._graph.facts.values() for line in facts.directives if line.macro):
            tests = (test.rest for condition in line.conditions for test in condition.branches)
            for name in IDENTIFIER.findall(" ".join((line.rest, *tests))):
                users.setdefault(name, set()).add(line.macro)
        pending = list(DEVICE_MACROS)
        for name in pending:
            pending += users.pop(name, ())
        return set(pending)

    @cached_property
    def _macros(self) -> Macros:
        return Macros(self._graph, self._defines)


def mismatches(kernels: list[Kernel], host: Reading) -> Iterator[CaptureMismatch]:
    """Compares the device's kernels with the host's. One that an error has touched on either side is passed over."""
    on_host = {_identity(kernel): _captures(kernel) for kernel, _ in host.with_parts}
    for kernel in kernels:
        ours, theirs = _captures(kernel), on_host.get(_identity(kernel))
        if ours is not None and theirs is not None and ours != theirs:
            yield CaptureMismatch(kernel.span, kernel.name, theirs, ours)


def _identity(kernel: Kernel) -> object:
    """The extent's end, since a lambda can have two openings under an `#if`."""
    return kernel.extent.path, kernel.extent.end, kernel.closure and kernel.closure.instance


def _captures(kernel: Kernel) -> tuple[tuple[str, int], ...] | None:
    if kernel.closure is None or kernel.closure.unknown:
        return None
    own = (argument for argument in kernel.captures if argument.capture is not Capture.WRAPPER)
    return tuple((argument.name, argument.layout.size or 0) for argument in own)
