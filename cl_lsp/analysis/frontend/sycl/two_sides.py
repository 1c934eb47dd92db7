"""Kernels whose data the host compiler and the device compiler see differently.

DPC++ compiles a file twice, and copies the bytes of the host's kernel object into the device's.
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
from cl_lsp.analysis.frontend.sycl.type_sources import TypeSources
from cl_lsp.analysis.model import Capture, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.sycl import CaptureMismatch, LayoutMismatch
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import IDENTIFIER, Directive, branches_at, code_only, directive_at, directives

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


def mismatches(kernels: list[Kernel], host: Reading) -> Iterator[CaptureMismatch]:
    """Compares the device's kernels with the host's. One that an error has touched on either side is passed over."""
    on_host = {_identity(kernel): _captures(kernel) for kernel, _ in host.with_parts}
    for kernel in kernels:
        ours, theirs = _captures(kernel), on_host.get(_identity(kernel))
        if ours is not None and theirs is not None and ours != theirs:
            yield CaptureMismatch(kernel.span, kernel.name, theirs, ours)


def layout_mismatches(device: Reading, host: Reading) -> Iterator[LayoutMismatch]:
    """Yields the first difference in each kernel's captures, or else in the data that they point to."""
    on_host = {_identity(kernel): kernel for kernel, _ in host.with_parts}
    for kernel, _ in device.with_parts:
        other = on_host.get(_identity(kernel))
        if other and _captures(kernel) is not None and _captures(other) is not None:
            yield from sorted(_differences(other, kernel), key=lambda found: found.is_pointed_to)[:1]


def _differences(host: Kernel, device: Kernel) -> Iterator[LayoutMismatch]:
    theirs = {argument.name: argument for argument in host.captures if argument.capture is not Capture.WRAPPER}
    pairs = [(theirs[ours.name], ours) for ours in device.captures if ours.name in theirs]
    for hosts, ours in pairs:
        first, second = hosts.layout, ours.layout
        is_pointed_to = first.kind is second.kind is TypeKind.POINTER
        if is_pointed_to and first.element and second.element:
            first, second = first.element, second.element
        if found := _difference(f"{ours.name}{'[]' * is_pointed_to}", first, second):
            yield LayoutMismatch(device.span, device.name, *found, is_pointed_to)
    # A lambda's list is compared on each keystroke. A functor's members are left.
    if device.closure and host.closure and device.closure.introducer is None and not device.behind_pointer:
        for hosts, ours in pairs:
            if hosts.offset != ours.offset and hosts.offset is not None and ours.offset is not None:
                yield LayoutMismatch(
                    device.span, device.name, ours.name, ours.span, "offset", hosts.offset, ours.offset
                )
        if (sizes := (host.closure.size or 0, device.closure.size or 0))[0] != sizes[1]:
            yield LayoutMismatch(device.span, device.name, device.name, None, "size", *sizes)


def _difference(name: str, host: Layout, device: Layout) -> tuple[str, Span | None, str, int, int] | None:
    """Compares the members that both sides have, and the size. Others may be one side's view of the same bytes."""
    theirs = {(path, field.name or field.layout.name): field for path, field in host.members(name)}
    for path, field in device.members(name):
        other = theirs.get((path, field.name or field.layout.name))
        if other and other.offset is not None and field.offset is not None and other.offset != field.offset:
            return path, field.span, "offset", other.offset, field.offset
        if other and other.layout.size and field.layout.size and other.layout.size != field.layout.size:
            return _difference(path, other.layout, field.layout)
    if host.size and device.size and host.size != device.size:
        return name, device.span, "size", host.size, device.size
    return None


def _identity(kernel: Kernel) -> object:
    """A lambda goes by its end, since it can have two openings under an `#if`. A functor can have two definitions."""
    closure = kernel.closure
    if closure and closure.introducer is None:
        return kernel.name, closure.instance
    return kernel.extent.path, kernel.extent.end, closure and closure.instance


def _captures(kernel: Kernel) -> tuple[tuple[str, int], ...] | None:
    if kernel.closure is None or kernel.closure.unknown:
        return None
    own = (argument for argument in kernel.captures if argument.capture is not Capture.WRAPPER)
    return tuple((argument.name, argument.layout.size or 0) for argument in own)
