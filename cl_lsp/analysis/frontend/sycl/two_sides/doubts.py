"""Which kernels are worth a second parse, as the host sees them."""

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
from cl_lsp.analysis.frontend.sycl.two_sides.type_sources import TypeSources
from cl_lsp.analysis.model import Capture, Kernel, Span
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import IDENTIFIER, Directive, branches_at, code_only, directive_at, directives

_USE = re.compile(r"(\w+)(\s*\()?")


class Sides:
    """Goes by the conditions and macros in the text."""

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

    def types_may_differ(self, reading: Reading) -> bool:
        """Whether the type of something that a kernel is given depends on code that only one side has."""
        macros, sources = self._side_macros, TypeSources(reading.unit)
        lines = (line for facts in self._graph.facts.values() for line in facts.directives)
        conditions = [line for line in lines if line.begins_branch or line.name == "pragma"]
        if not any(self._tests_side(line, macros) for line in conditions):
            return False
        packing = (line for line in conditions if line.name == "pragma" and "pack" in line.rest)
        if any(self._tests_side(branch, macros) for line in packing for branch in (line, *line.conditions)):
            return True
        sites = (site for kernel, site in reading.with_parts if kernel.closure and kernel.closure.compiler == DPCPP)
        return any(
            self._is_one_sided(reading.unit.text(span.path), span) for site in sites for span in sources.added_by(site)
        )

    def _is_one_sided(self, text: str, span: Span) -> bool:
        """Whether it stands in a branch for one side, or holds a test of the side or a macro that depends on that."""
        macros, uses = self._side_macros, _USE.finditer(code_only(text), span.start, span.end)
        if any(self._tests_side(branch, macros) for branch in branches_at(text, span.start)):
            return True
        lines = (directive_at(text, use.start()) for use in uses if use[1] in macros)
        return any(line is None or line.begins_branch for line in lines)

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
