"""SYCL source to the model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.incremental.detaching import depends_only_on_captures
from cl_lsp.analysis.frontend.sycl.incremental.focus import Focus, focus_on, is_in_device_code
from cl_lsp.analysis.frontend.sycl.incremental.stretches import sliced
from cl_lsp.analysis.frontend.sycl.kernels.building import kernels_of
from cl_lsp.analysis.frontend.sycl.kernels.damage import Damage
from cl_lsp.analysis.frontend.sycl.kernels.function_kernels import function_kernels
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite, find_sites
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants
from cl_lsp.analysis.frontend.sycl.parsing.compilation import SyclCompilation
from cl_lsp.analysis.frontend.sycl.parsing.detection import compiled_files
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.installed import Installation, installation_in
from cl_lsp.analysis.frontend.sycl.parsing.toolchain import toolchain_of
from cl_lsp.analysis.frontend.sycl.two_sides.comparing import layout_mismatches, mismatches
from cl_lsp.analysis.frontend.sycl.two_sides.doubts import Sides
from cl_lsp.analysis.frontend.sycl.units import updated_unit, whole_unit
from cl_lsp.analysis.model import Kernel, Span, Unit
from cl_lsp.analysis.model.context import Entry
from cl_lsp.analysis.model.sycl import CaptureMismatch, LayoutMismatch
from cl_lsp.base.edits import Difference, difference

_LONGEST_PAUSE = 16


class _Part(NamedTuple):
    """What to read of a program."""

    texts: dict[str, str]  # the files in which something is left out
    is_known: Callable[[Span], bool]  # whether the kernel there is carried over
    changed_unseen: frozenset[Span] = frozenset()  # the variables that what is left out may change


class SyclReader:
    def __init__(self) -> None:
        self._compilations: dict[tuple[str, Installation | None], SyclCompilation] = {}
        self._host_compilations: dict[str, SyclCompilation] = {}
        self._sides: list[Sides] = []  # one for each graph
        self._readings: list[Reading] = []  # empty after a parse that left bodies out
        self._graphs: list[SyclFiles] = []
        self._inputs: object = None
        self._last: tuple[Program, Unit] | None = None
        self._is_whole = False  # whether the last unit was read in full
        self._is_separable = False  # whether parts of the file can be read on their own
        self._focus: Focus | None = None
        self._misses = 0  # how often in a row a focus was of no use
        self._pause = 0  # the edits that go by before another is tried

    def read(self, program: Program) -> Unit:
        graphs = compiled_files(program)
        includers = [program.sources.revision(graph.path) for graph in graphs if graph.path != program.path]
        inputs = (program.settings, includers)
        is_same = list(map(id, graphs)) == list(map(id, self._graphs)) and inputs == self._inputs
        last, self._last = self._last if is_same else None, None
        self._graphs, self._inputs = graphs, inputs
        if not is_same:
            self._sides = [Sides(graph, program.settings.defines) for graph in graphs]
        if last and last[0].text == program.text:
            unit = last[1]
        else:
            focus, self._focus = self._focus, None
            unit = (last and self._read_part(program, *last, focus)) or self._read_whole(program)
        self._last = program, unit
        return unit

    def dependencies(self) -> frozenset[str]:
        return frozenset(path for graph in self._graphs for path in graph.facts)

    def translation_unit(self) -> TranslationUnit | None:
        if self._last and not self._readings:
            self._readings = self._parse(self._last[0])
        return self._readings[0].unit if self._readings else None

    def entry(self, kernel: Kernel) -> Entry | None:
        from cl_lsp.analysis.frontend.sycl.entries import entry  # a keystroke does without

        return entry(self._readings, kernel) if self.translation_unit() else None

    def slow_facts(self) -> tuple[object, ...]:
        from cl_lsp.analysis.frontend.sycl.memory import memory_faults  # a keystroke does without

        readings = self._readings if self.translation_unit() else []
        faults = (fault for reading in readings for fault in memory_faults(reading))
        return tuple(dict.fromkeys((*faults, *self._layout_mismatches())))

    def describe(self) -> tuple[tuple[str, str], ...]:
        return self._last[1].notes if self._last else ()

    def close(self) -> None:
        for compilation in (*self._compilations.values(), *self._host_compilations.values()):
            compilation.close()
        self._compilations, self._host_compilations, self._readings, self._last = {}, {}, [], None

    def _read_whole(self, program: Program) -> Unit:
        self._readings = self._parse(program)
        is_alone = [graph.path for graph in self._graphs] == [program.path]
        self._is_separable, self._is_whole = is_alone and _is_contained(self._readings[0]), True
        unit = whole_unit(program, self._graphs, self._readings)
        return replace(unit, facts=(*unit.facts, *self._mismatches()))

    def _mismatches(self) -> Iterator[CaptureMismatch]:
        for graph, sides, reading in zip(self._graphs, self._sides, self._readings, strict=True):
            if doubtful := [kernel for kernel, site in reading.with_parts if sides.may_differ(kernel, site)]:
                yield from mismatches(doubtful, self._as_host(graph, reading))

    def _layout_mismatches(self) -> Iterator[LayoutMismatch]:
        for graph, sides, reading in zip(self._graphs, self._sides, self._readings, strict=False):
            memo = reading.unit.memo  # each slow rule asks
            if Sides not in memo:
                is_doubtful = sides.types_may_differ(reading)
                memo[Sides] = list(layout_mismatches(reading, self._as_host(graph, reading))) if is_doubtful else []
            yield from memo[Sides]

    def _as_host(self, graph: SyclFiles, reading: Reading) -> Reading:
        program = reading.program
        if graph.path not in self._host_compilations:
            installation = installation_in(program.settings.sycl_include) if reading.implementation else None
            self._host_compilations[graph.path] = SyclCompilation(installation, for_host=True)
        return _reading(self._host_compilations[graph.path], graph, program, None)

    def _read_part(self, program: Program, before: Program, last: Unit, focus: Focus | None) -> Unit | None:
        edit = difference(before.text, program.text)
        self._pause = max(0, self._pause - 1)
        if not self._is_separable or self._pause or not is_in_device_code(last, edit):
            return None
        if not (focus and focus.holds(edit)):
            if not self._is_whole:
                return None  # the next edit takes its focus from this whole read
            focus = focus_on(edit, last, self._readings[0], self._graphs[0])
        unit = self._read_focus(program, last, focus, edit) if focus else None
        self._misses = 0 if unit else self._misses + 1
        self._pause = min(self._misses, _LONGEST_PAUSE)
        return unit

    def _read_focus(self, program: Program, last: Unit, before: Focus, edit: Difference) -> Unit | None:
        focus, last = before.after(edit, last)
        if (left_out := focus.left_out(program.text)) is None:
            return None
        self._readings, self._is_whole = [], False
        reading, focus = self._parse_focus(program, last, focus, left_out)
        was_mismatched = any(isinstance(fact, CaptureMismatch) for fact in last.facts)
        if was_mismatched or any(self._sides[0].may_differ(*pair) for pair in reading.with_parts):
            return None
        update = focus.update(reading, last, left_out) if _is_contained(reading) else None
        if not update:
            return None
        self._focus = focus
        unit = updated_unit(last, update, program, self._graphs[0])
        return replace(unit, change=focus.change(before.body, last, unit, update))

    def _parse_focus(self, program: Program, last: Unit, focus: Focus, left_out: list[Span]) -> tuple[Reading, Focus]:
        """Reads the focus's kernels, without their launches if that is likely to do."""
        texts, kernels = sliced(program.text_of, left_out), focus.kernels_in(last)
        tries = focus.is_steady and all(depends_only_on_captures(kernel, program) for kernel in kernels)
        if tries and (reading := self._parse_detached(program, focus, kernels, texts)):
            return reading, focus
        (reading,) = self._parse(program, _Part(texts, focus.carries, focus.changed))
        return reading, focus.after_launches(reading, last, was_detached=tries)

    def _parse_detached(
        self, program: Program, focus: Focus, kernels: list[Kernel], texts: dict[str, str]
    ) -> Reading | None:
        path, compilation = program.path, self._compilations.get((program.path, None))
        if not (compilation and focus.detachment):
            return None
        around = focus.detachment.surroundings
        if (text := around.applied(texts.get(path, program.text), program.text, focus.macros)) is None:
            return None
        types = focus.detachment.library_types
        unit = compilation.parse_lambdas(self._graphs[0], program, {**texts, path: text}, around.preface, types)
        Constants.of(unit).changed_unseen = focus.changed | around.changed
        return focus.detachment.reading(unit, kernels, program, focus.body)

    def _parse(self, program: Program, part: _Part | None = None) -> list[Reading]:
        unused, self._compilations = self._compilations, {}
        readings = [self._read_best(graph, program, unused, part) for graph in self._graphs]
        for compilation in unused.values():
            compilation.close()
        return readings

    def _read_best(
        self,
        graph: SyclFiles,
        program: Program,
        unused: dict[tuple[str, Installation | None], SyclCompilation],
        part: _Part | None,
    ) -> Reading:
        """With the shipped declarations, unless installed headers are asked for or know what those lack."""

        def read_with(installation: Installation | None) -> Reading:
            key = (graph.path, installation)
            self._compilations[key] = unused.pop(key) if key in unused else SyclCompilation(installation)
            return _reading(self._compilations[key], graph, program, part)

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


def _reading(compilation: SyclCompilation, graph: SyclFiles, program: Program, part: _Part | None) -> Reading:
    unit = compilation.parse(graph, program, part.texts if part else {})
    damage = Damage(unit)
    sites = find_sites(unit, graph, compilation.launching_files, program.settings.sycl_wrappers, damage.errors)
    if not damage.errors and any(site.handed.type.size is None for site in sites):
        # A generic lambda that only a library calls, such as std::for_each, has no instance while bodies are skipped.
        if not compilation.needs_library_bodies:
            compilation.needs_library_bodies = True
            return _reading(compilation, graph, program, part)
        sites = [site for site in sites if site.handed.type.size is not None]
    if graph.path != program.path:  # the includer's other kernels are its own affair
        sites = [site for site in sites if _concerns(site, program.path)]
    if part:
        Constants.of(unit).changed_unseen = part.changed_unseen
        sites = [site for site in sites if not part.is_known(unit.extent(site.user.expression or site.user.record))]
    implementation = compilation.installation.name if compilation.installation else ""
    kernels = kernels_of(sites, damage, toolchain_of(graph, program, compilation.installation))
    functions = [
        found for found in function_kernels(unit, graph, damage) if program.path in (graph.path, found.kernel.span.path)
    ]
    reading = unit.memo[Reading] = Reading(program, unit, kernels, damage.errors, implementation, functions)
    return reading


def _is_contained(reading: Reading) -> bool:
    """Whether no launch bears on other functions' sizes, and no error has decided which headers were read."""
    return not (reading.implementation or reading.function_kernels)


def _concerns(site: KernelSite, path: str) -> bool:
    objects = (site.user, site.handed, *(part.user for part in site.parts))
    return any(site.unit.place(found.record.location)[0] == path for found in objects)


def _inexact(reading: Reading) -> bool:
    return any(kernel.closure and kernel.closure.unknown for kernel, _ in reading.kernels)
