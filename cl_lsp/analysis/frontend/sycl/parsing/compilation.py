"""One source file's translation unit, reparsed while its prelude stays the same."""

from collections.abc import Mapping
from dataclasses import replace

from cl_lsp.analysis.clang import pool
from cl_lsp.analysis.clang import translation_unit as clang
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.installed import Installation
from cl_lsp.analysis.frontend.sycl.parsing.layer import Layer
from cl_lsp.analysis.frontend.sycl.parsing.recipe import ENTRY, Recipe, entry_text, launching_files, recipe_for
from cl_lsp.analysis.frontend.sycl.parsing.top_level import PrecompiledDeclarations


class SyclCompilation:
    def __init__(self, installation: Installation | None, *, for_host: bool = False) -> None:
        self.installation, self._for_host = installation, for_host
        self.launching_files: frozenset[str] = frozenset()
        self.needs_library_bodies = False
        self._planned_for: tuple[object, ...] = ()
        self._plan: Recipe | None = None
        self._recipe: Recipe | None = None  # that of the unit
        self._needs_fresh_instances = False
        self._unit: TranslationUnit | None = None
        self._precompiled = PrecompiledDeclarations()
        self._layer: tuple[tuple[str, ...], Layer] | None = None  # with the types that it holds

    def parse(self, graph: SyclFiles, program: Program, abridged: Mapping[str, str]) -> TranslationUnit:
        if self._plan is None or self._planned_for[0] is not graph or self._planned_for[1] != program.settings:
            self._plan = recipe_for(graph, program, self.installation, for_host=self._for_host)
            self.launching_files = launching_files(graph, program)
            self._planned_for = (graph, program.settings)
        recipe = replace(self._plan, skips_bodies=False) if self.needs_library_bodies else self._plan
        precompiles_instances = not (recipe.skips_bodies or self._needs_fresh_instances)
        if precompiles_instances:
            recipe = recipe.with_instances_precompiled()
        if recipe != self._recipe:
            self.close()
        files = texts_for(recipe, graph, program, abridged)
        unit, self._unit = self._unit or pool.take(recipe), None
        if unit:
            unit.path, preamble = program.path, unit.preamble_path
            unit.reparse(files)
            if unit.preamble_path != preamble:
                self._close_layer()
        else:
            self._close_layer()
            options = clang.PREAMBLE_AT_ONCE | clang.KEEP_GOING
            options |= clang.SKIP_PREAMBLE_BODIES if recipe.skips_bodies else 0
            unit = TranslationUnit(program.path, recipe.arguments, files, options, entry=ENTRY, with_instances=True)
        self._recipe, self._unit = recipe, unit
        if recipe.precompiled:
            self._precompiled.restore(unit, graph, program, with_instances=not abridged)
            if precompiles_instances and self._precompiled.has_lost_launches:
                self._needs_fresh_instances = True
                return self.parse(graph, program, abridged)
        return unit

    def parse_lambdas(
        self, graph: SyclFiles, program: Program, abridged: Mapping[str, str], preface: str, types: tuple[str, ...]
    ) -> TranslationUnit:
        """Parses a text without launches, behind `preface`. Its lambdas use the `types`."""
        base, recipe = self._unit, self._recipe
        if not (base and recipe and base.preamble_path):
            return self.parse(graph, program, {**abridged, ENTRY: entry_text(graph.path, preface)})
        if not self._layer or self._layer[0] != types:
            self._close_layer()
            self._layer = types, Layer(base, base.preamble_path, types)
        return self._layer[1].parse(texts_for(recipe, graph, program, abridged), preface)

    def close(self) -> None:
        self._close_layer()
        if self._unit and self._recipe:
            # Files of one project mostly share a prelude, so this unit can serve the next file.
            # One with the project's headers is large, and of no use once any of them has changed.
            if self._recipe.skips_bodies:
                self._unit.memo.clear()  # it refers back to the unit
                pool.keep(self._recipe, self._unit)
            else:
                self._unit.close()
        self._recipe = self._unit = None

    def _close_layer(self) -> None:
        if self._layer:
            self._layer[1].close()
        self._layer = None


def texts_for(recipe: Recipe, graph: SyclFiles, program: Program, abridged: Mapping[str, str]) -> dict[str, str]:
    return {**program.sources.overlays, **recipe.files(graph.path), program.path: program.text, **abridged}
