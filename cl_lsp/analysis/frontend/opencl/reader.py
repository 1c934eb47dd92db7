"""The reader for OpenCL source: it picks the cheapest way to bring the last read up to date."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace

from cl_lsp.analysis.clang.pool import Parser
from cl_lsp.analysis.clang.translation_unit import MACRO_RECORD, TranslationUnit
from cl_lsp.analysis.frontend.includes import INCLUDERS_TRIED, has_opencl_keywords, is_header, kernel_includers
from cl_lsp.analysis.frontend.opencl.diagnostics.findings import reading_findings
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import missing_header
from cl_lsp.analysis.frontend.opencl.diagnostics.placeholders import unfilled_placeholders, without_templated
from cl_lsp.analysis.frontend.opencl.incremental.edits import read_body, reusable
from cl_lsp.analysis.frontend.opencl.incremental.state import ReadState
from cl_lsp.analysis.frontend.opencl.parsing.compilation import Compilation
from cl_lsp.analysis.frontend.opencl.parsing.surroundings import Surroundings, surroundings
from cl_lsp.analysis.frontend.opencl.whole_read import Reuse, StaleReuseError, read_whole
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Finding, Kernel, Language, Span, Unit
from cl_lsp.analysis.model.context import Entry
from cl_lsp.analysis.model.unit import BodyChange
from cl_lsp.base.edits import difference
from cl_lsp.base.finding import not_checked
from cl_lsp.base.wrapped import unwrapped


class OpenclReader:
    def __init__(self) -> None:
        self._parser = Parser()
        self._last: _Read | None = None
        self._complete: TranslationUnit | None = None
        self._no_includer: tuple[object, Surroundings] | None = None

    def read(self, program: Program) -> Unit:
        last = self._last if self._last and self._last.still_applies(program) else None
        if last and last.state.text == program.text:
            return last.unit
        if not last or last.state.has_broken_header:
            self._parser.close()  # clang would miss a header that is saved twice within a second
        self._complete = None
        around = last.around if last else self._surroundings(program)
        if not around.includers and is_header(program) and not has_opencl_keywords(program.text):
            self._last = None
            return _not_included(program, around.candidates)
        compilation = around.compilation(program, self._parser)
        change = None
        if last and last.state.is_incremental:
            state, edit = last.state, difference(last.state.text, program.text)
            change = read_body(compilation, state, edit)
            if change is None:
                state = _read_rest(compilation, last.state, reusable(compilation, state, edit))
        else:
            state = read_whole(compilation, Reuse())
        self._last = _Read(program, around, compilation, state, change)
        return self._last.unit

    def dependencies(self) -> frozenset[str]:
        return frozenset(self._last.revisions) if self._last else frozenset()

    def translation_unit(self) -> TranslationUnit | None:
        if self._last and not (self._complete and self._complete.handle):
            state = self._last.state
            self._complete = self._last.compilation.parse(state.assumptions, state.compiled_text, MACRO_RECORD)
        return self._complete

    def entry(self, kernel: Kernel) -> Entry | None:
        from cl_lsp.analysis.frontend.opencl.entries import entry  # a keystroke does without

        if self._last is None:
            return None
        state = self._last.state
        unit = self._last.compilation.parse_once(state.assumptions, state.compiled_text)
        return entry(unit, kernel, [found.token for found in state.diagnostics if found.is_error])

    def slow_facts(self) -> tuple[()]:
        return ()

    def describe(self) -> tuple[tuple[str, str], ...]:
        from cl_lsp.analysis.frontend.portable.preprocessor import preprocess

        if not self._last:
            return ()
        program, assumptions = self._last.compilation.program, self._last.state.assumptions
        origin = "the default" if assumptions.std < "CL2" else "inferred from what the file uses"
        if program.settings.std:
            is_hosts = f"-cl-std={program.settings.std}" in dict(program.settings.host_options)
            origin = "from the host" if is_hosts else "configured"
        arguments = [
            argument for argument in self._last.compilation.arguments(assumptions) if not argument.startswith("-W")
        ]
        with_folders = replace(program.settings, include=(*program.settings.include, *assumptions.folders))
        untested = preprocess(replace(program, settings=with_folders)).undefined
        placeholders = unfilled_placeholders(self._last.state.diagnostics, program)
        return (
            ("language", f"{assumptions.std} ({origin})"),
            ("front end", "libclang"),
            *(("read as part of", path) for path in self._last.around.includers[:1]),
            *(("include folder", f"{folder} (found in the workspace)") for folder in assumptions.folders),
            *((("tested but never defined", ", ".join(untested)),) if untested else ()),
            *(("template", f"the host fills in {program.sources.slice(span)}") for span, _ in placeholders[:1]),
            ("flags", shlex.join(arguments)),
        )

    def _surroundings(self, program: Program) -> Surroundings:
        """Finding that no candidate includes a header costs their parses, so that answer is kept."""
        revisions = [(path, program.sources.revision(path)) for path in kernel_includers(program)]
        if self._no_includer and self._no_includer[0] == (program.settings, revisions):
            return self._no_includer[1]
        around = surroundings(program)
        self._no_includer = None if around.includers else ((program.settings, revisions), around)
        return around

    def close(self) -> None:
        self._parser.close()
        self._last = self._complete = None


def _read_rest(compilation: Compilation, last: ReadState, reuse: Reuse | None) -> ReadState:
    if reuse:
        with suppress(StaleReuseError):
            state = read_whole(compilation, reuse)
            if state.is_incremental and not state.defines_header_prototype and _same_ground(last, state):
                state.header_macros = last.header_macros
                return state
    return read_whole(compilation, Reuse())


def _findings_in_includer(fragment: Program, includer: str) -> tuple[Finding, ...]:
    """A file that is included in the middle of a declaration can only be compiled as part of the whole."""
    text = fragment.sources.text(includer) or ""
    whole, parser = replace(fragment, path=includer, text=unwrapped(text) or text), Parser()
    try:
        state = read_whole(Surroundings(whole.settings).compilation(whole, parser), Reuse())
    finally:
        parser.close()
    findings = reading_findings(whole, state, unfilled_placeholders(state.diagnostics, whole))
    return tuple(finding for finding in findings if finding.span.path == fragment.path)


def _not_included(program: Program, candidates: tuple[str, ...]) -> Unit:
    """Returns the unit of a header that kernel files name, though none of those tried includes it when compiled."""
    message = (
        f"this header is not checked as OpenCL: the {len(candidates)} closest kernel files that name it leave it out "
        "with their defines, and no others were tried. Check a file that does include it."
    )
    is_cut = len(candidates) == INCLUDERS_TRIED
    notes = (not_checked(Span(program.path, 0, 0), "includers", message),) if is_cut else ()
    return Unit(program.path, Language.OPENCL, "CL1.2", findings=notes)


def _same_ground(old: ReadState, new: ReadState) -> bool:
    """Whether the reused bodies were compiled under the same conditions."""
    return (old.assumptions, old.headers) == (new.assumptions, new.headers)


class _Read:
    def __init__(
        self,
        program: Program,
        around: Surroundings,
        compilation: Compilation,
        state: ReadState,
        change: BodyChange | None,
    ) -> None:
        self.program, self.around, self.compilation, self.state = program, around, compilation, state
        missing = [
            name for diagnostic in state.diagnostics if diagnostic.is_error and (name := missing_header(diagnostic))
        ]
        folders = (os.path.dirname(program.path), *compilation.program.settings.include)
        awaited = {os.path.normpath(os.path.join(folder, name)) for name in missing for folder in folders}
        paths = {*state.headers, *compilation.in_front, *around.includers, *awaited}
        self.revisions = {path: program.sources.revision(path) for path in paths}
        self._holders = {name: program.workspace.folders_holding(name, program.path) for name in missing}
        placeholders = unfilled_placeholders(state.diagnostics, program)
        if around.is_fragment:
            findings = _findings_in_includer(compilation.program, around.includers[0])
        else:
            findings = reading_findings(compilation.program, state, placeholders)
        self.unit = Unit(
            program.path,
            Language.OPENCL,
            state.assumptions.std,
            without_templated(state.kernels, placeholders, program) if placeholders else state.kernels,
            state.summaries,
            state.records,
            findings,
            state.includes,
            change=change,
        )

    def still_applies(self, program: Program) -> bool:
        """Whether all but the text is as it was."""
        old = self.program
        return (
            (old.settings, old.devices, old.embedded) == (program.settings, program.devices, program.embedded)
            and all(program.sources.revision(path) == revision for path, revision in self.revisions.items())
            and all(program.workspace.folders_holding(name, old.path) == at for name, at in self._holders.items())
            and self.around.still_applies(program)
        )
