"""SYCL source to the model."""

from collections.abc import Callable
from dataclasses import replace

from cl_lsp.analysis.frontend.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.cpp_flags import has_system_library
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.summaries import summarise
from cl_lsp.analysis.frontend.sycl.compilation import Compilation
from cl_lsp.analysis.frontend.sycl.damage import Damage, broken_alias
from cl_lsp.analysis.frontend.sycl.detection import compiled_files
from cl_lsp.analysis.frontend.sycl.facts import Reading, facts_of
from cl_lsp.analysis.frontend.sycl.function_kernels import function_kernels
from cl_lsp.analysis.frontend.sycl.include_graph import IncludeGraph
from cl_lsp.analysis.frontend.sycl.incremental import plan_edit
from cl_lsp.analysis.frontend.sycl.installed import Installation, installation_in
from cl_lsp.analysis.frontend.sycl.kernels import kernels_of, root_function
from cl_lsp.analysis.frontend.sycl.plain_functions import PlainFunctions, plain_functions
from cl_lsp.analysis.frontend.sycl.records import records_in
from cl_lsp.analysis.frontend.sycl.sites import KernelSite, find_sites
from cl_lsp.analysis.frontend.sycl.variables import with_sycl_spaces
from cl_lsp.analysis.model import FunctionSummary, Kernel, Language, Span, Unit
from cl_lsp.analysis.text.lines import line_end, line_start


class SyclReader:
    def __init__(self) -> None:
        self._compilations: dict[tuple[str, Installation | None], Compilation] = {}
        self._readings: list[Reading] = []  # empty after a parse that left bodies out
        self._graphs: list[IncludeGraph] = []
        self._inputs: object = None
        self._last: tuple[Program, Unit] | None = None
        self._plain: PlainFunctions | None = None  # None where an edit must be read whole

    def read(self, program: Program) -> Unit:
        graphs = compiled_files(program)
        includers = [program.sources.revision(graph.path) for graph in graphs if graph.path != program.path]
        inputs = (program.settings, includers)
        is_same = list(map(id, graphs)) == list(map(id, self._graphs)) and inputs == self._inputs
        last, self._last = self._last if is_same else None, None
        self._graphs, self._inputs = graphs, inputs
        if last and last[0].text == program.text:
            unit = last[1]
        else:
            unit = (last and self._read_edit(program, *last)) or self._read_whole(program)
        self._last = program, unit
        return unit

    def dependencies(self) -> frozenset[str]:
        return frozenset(path for graph in self._graphs for path in graph.outlines)

    def translation_unit(self) -> TranslationUnit | None:
        if self._last and not self._readings:
            self._readings = self._parse(self._last[0])
        return self._readings[0].unit if self._readings else None

    def describe(self) -> tuple[tuple[str, str], ...]:
        return self._last[1].notes if self._last else ()

    def close(self) -> None:
        for compilation in self._compilations.values():
            compilation.close()
        self._compilations, self._readings, self._last = {}, [], None

    def _read_whole(self, program: Program) -> Unit:
        self._readings = self._parse(program)
        is_alone = [graph.path for graph in self._graphs] == [program.path]
        self._plain = plain_functions(self._readings[0].unit) if is_alone and _is_contained(self._readings[0]) else None
        return _unit(program, self._graphs, self._readings)

    def _read_edit(self, program: Program, before: Program, last: Unit) -> Unit | None:
        plan = self._plain and plan_edit(last, self._plain, before.text, program.text)
        if not plan:
            return None
        self._readings = []
        (reading,) = self._parse(replace(program, text=plan.compiled(program.text)), plan.carries)
        roots = filter(None, (root_function(site) for _, site in reading.kernels))
        read = summarise(reading.unit, roots, plan.known, Language.SYCL)
        kernels = [kernel for kernel, _ in reading.kernels]
        is_enough = _is_contained(reading) and plan.was_enough(plain_functions(reading.unit), kernels, read.values())
        if not is_enough or facts_of(reading):
            return None
        kernels = sorted([*plan.kernels, *kernels], key=lambda kernel: kernel.extent)
        functions = plan.summaries | {key: with_sycl_spaces(one, self._graphs[0].outlines) for key, one in read.items()}
        unit = replace(last, kernels=tuple(kernels), functions=functions)
        self._plain = plan.plain
        return replace(
            unit,
            functions={one.key: one for kernel in kernels for one in unit.reachable(kernel.function)},
            records=tuple(records_in(program.path, kernels)),
            includes=_includes(program, self._graphs),
        )

    def _parse(self, program: Program, is_known: Callable[[Span], bool] | None = None) -> list[Reading]:
        """Without the kernels at the places that are known."""
        unused, self._compilations = self._compilations, {}
        readings = [self._read_best(graph, program, unused, is_known) for graph in self._graphs]
        for compilation in unused.values():
            compilation.close()
        return readings

    def _read_best(
        self,
        graph: IncludeGraph,
        program: Program,
        unused: dict[tuple[str, Installation | None], Compilation],
        is_known: Callable[[Span], bool] | None,
    ) -> Reading:
        """With the shipped declarations, unless installed headers are asked for or know what those lack."""

        def read_with(installation: Installation | None) -> Reading:
            key = (graph.path, installation)
            self._compilations[key] = unused.pop(key) if key in unused else Compilation(installation)
            return _reading(self._compilations[key], graph, program, is_known)

        settings = program.settings
        installation = installation_in(settings.sycl_include) if settings.sycl_headers != "shipped" else None
        if installation and settings.sycl_headers == "installed":
            return read_with(installation)
        shipped = read_with(None)
        if not installation or (shipped.kernels and not _inexact(shipped)):
            return shipped
        if not installation.may_resolve(error.message for error in shipped.errors):
            return shipped
        installed = read_with(installation)
        return installed if len(installed.errors) < len(shipped.errors) else shipped


def _reading(
    compilation: Compilation, graph: IncludeGraph, program: Program, is_known: Callable[[Span], bool] | None
) -> Reading:
    unit = compilation.parse(graph, program)
    damage = Damage(unit)
    sites = find_sites(unit, compilation.launching_files, program.settings.sycl_wrappers, damage.errors)
    if not damage.errors and any(site.handed.type.size is None for site in sites):
        # A generic lambda that only a library calls, such as std::for_each, has no instance while bodies are skipped.
        if not compilation.needs_library_bodies:
            compilation.needs_library_bodies = True
            return _reading(compilation, graph, program, is_known)
        sites = [site for site in sites if site.handed.type.size is not None]
    if graph.path != program.path:  # the includer's other kernels are its own affair
        sites = [site for site in sites if _concerns(site, program.path)]
    if is_known:
        sites = [site for site in sites if not is_known(unit.extent(site.user.expression or site.user.record))]
    implementation = compilation.installation.name if compilation.installation else ""
    kernels = kernels_of(sites, damage, implementation or "DPC++")
    functions = [
        one for one in function_kernels(unit, graph, damage) if program.path in (graph.path, one.kernel.span.path)
    ]
    return Reading(program, unit, kernels, damage.errors, implementation, functions)


def _is_contained(reading: Reading) -> bool:
    """Whether no error or launch bears on other functions' sizes, and no error has decided which headers were read."""
    return (
        not (reading.implementation or reading.function_kernels) and broken_alias(reading.errors, reading.unit) is None
    )


def _concerns(site: KernelSite, path: str) -> bool:
    return any(site.unit.place(one.record.location)[0] == path for one in (site.user, site.handed))


def _inexact(reading: Reading) -> bool:
    return any(kernel.closure and kernel.closure.unknown for kernel, _ in reading.kernels)


def _unit(program: Program, graphs: list[IncludeGraph], readings: list[Reading]) -> Unit:
    kernels: list[Kernel] = []
    functions: dict[str, FunctionSummary] = {}
    facts: list[object] = []
    for reading in readings:
        earlier = {_identity(kernel) for kernel in kernels}
        kernels += [one for one, _ in (*reading.kernels, *reading.function_kernels) if _identity(one) not in earlier]
        roots = [root for _, site in reading.kernels if (root := root_function(site))]
        roots += [one.definition for one in reading.function_kernels]
        functions = {**summarise(reading.unit, roots, {}, Language.SYCL), **functions}
        facts += facts_of(reading)
    files = {path for graph in graphs for path in graph.outlines}
    return Unit(
        program.path,
        Language.SYCL,
        kernels=tuple(kernels),
        functions={key: with_sycl_spaces(function, files) for key, function in functions.items()},
        records=tuple(records_in(program.path, kernels)),
        includes=_includes(program, graphs),
        facts=tuple(facts),
        notes=_notes(program, graphs, readings),
    )


def _identity(kernel: Kernel) -> object:
    closure = kernel.closure
    return kernel.span, closure and (closure.written_at, closure.instance, closure.size)


def _includes(program: Program, graphs: list[IncludeGraph]) -> tuple[tuple[str, Span], ...]:
    graph = next((graph for graph in graphs if graph.path == program.path), None)
    if graph is None:
        return ()
    text = program.text
    lines = {}
    for directive in set(graph.entered_by.values()):
        at = max(0, text.find(directive.rest))
        lines[directive] = Span(program.path, line_start(text, at), min(line_end(text, at), at + len(directive.rest)))
    return tuple((path, lines[directive]) for path, directive in graph.entered_by.items())


def _notes(program: Program, graphs: list[IncludeGraph], readings: list[Reading]) -> tuple[tuple[str, str], ...]:
    notes = [("language", "SYCL")]
    for graph, reading in zip(graphs, readings, strict=True):
        if graph.path != program.path:
            notes.append(("includer", f"read as part of {graph.path}"))
        if reading.implementation:
            notes.append(("SYCL headers", f"{reading.implementation}'s, in {', '.join(program.settings.sycl_include)}"))
        else:
            wanted = "; no installed ones were found" if program.settings.sycl_headers == "installed" else ""
            notes.append(("SYCL headers", f"the shipped declarations, with DPC++'s sizes{wanted}"))
        notes.append(("standard library", "the system's" if has_system_library() else "the bundled libc++"))
        notes += [("include", f"{folder}, found by searching the workspace") for folder in graph.inferred_folders]
        notes += [("C++ error", _located(reading, index)) for index in range(min(3, len(reading.errors)))]
    return tuple(dict.fromkeys(notes))


def _located(reading: Reading, index: int) -> str:
    error = reading.errors[index]
    path, start, _ = error.token
    line = reading.unit.text(path).count("\n", 0, start) + 1
    return f"{path}:{line}: {error.message}" if path else error.message
