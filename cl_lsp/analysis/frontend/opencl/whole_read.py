"""Reading a file's declarations, and the bodies that an earlier read does not vouch for."""

from collections import Counter
from dataclasses import dataclass, field

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import ERROR, Diagnostic
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.opencl.declarations import body_of, declarations, is_kernel, kernel, records
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import is_syntax_error, needs_flow_analysis
from cl_lsp.analysis.frontend.opencl.incremental.history import History, Moving, MovingList
from cl_lsp.analysis.frontend.opencl.incremental.state import ReadState
from cl_lsp.analysis.frontend.opencl.parsing import inference
from cl_lsp.analysis.frontend.opencl.parsing.compilation import Compilation, diagnose
from cl_lsp.analysis.frontend.opencl.parsing.flags import Assumptions
from cl_lsp.analysis.frontend.opencl.parsing.recovery import Unfinished, cut_short, unfinished_definitions
from cl_lsp.analysis.frontend.outline import FunctionText, PlacedFunction, holder, with_empty_bodies
from cl_lsp.analysis.frontend.summaries import summarise
from cl_lsp.analysis.model import FunctionSummary, Kernel, Language, Span


class StaleReuseError(Exception):
    """What was to be reused turned out not to hold."""


@dataclass(frozen=True, slots=True)
class Reuse:
    """Results for bodies that stay out of the parse, and for the headers, already moved to their new places."""

    functions: list[PlacedFunction] = field(default_factory=list)
    diagnostics: dict[Assumptions, list[Diagnostic]] | None = None
    summaries: dict[str, FunctionSummary] = field(default_factory=dict)
    traits: dict[str, object] = field(default_factory=dict)  # of the functions that those call
    header_kernels: list[Kernel] | None = None
    kernels: dict[str, Kernel] = field(default_factory=dict)  # by function


def read_whole(compilation: Compilation, reuse: Reuse) -> ReadState:
    program = compilation.program
    text = program.text
    unit, attempts = _settle(compilation, with_empty_bodies(text, reuse.functions), reuse)
    assumptions, found = next(reversed(attempts.items()))
    unfinished = _left_open(unit, text) if any(map(is_syntax_error, found)) else []
    if unfinished:
        if reuse.diagnostics is not None:
            raise StaleReuseError
        text = cut_short(text, unfinished)
        unit = compilation.parse(assumptions, text)
        attempts[assumptions] = _with_unfinished(found, diagnose(unit), unfinished, program.path)
    state = _extract(unit, text, attempts, reuse, compilation)
    state.is_incremental &= not unfinished and not state.has_broken_header
    fault, reused = state.first_fault, {function.text.key for function in reuse.functions}
    state.silenced = {function.text.key for function in state.outline if function.end > fault} - reused
    if "++" not in assumptions.std:
        attempts[assumptions] = _with_later_warnings(compilation, state, reuse)
    return state


def _settle(
    compilation: Compilation, text: str, reuse: Reuse
) -> tuple[TranslationUnit, dict[Assumptions, list[Diagnostic]]]:
    """Parses until the diagnostics give no more reason to revise the assumptions, which only ever grow."""
    program = compilation.program
    assumptions = inference.first_assumptions(program)
    attempts: dict[Assumptions, list[Diagnostic]] = {}
    while True:
        unit = compilation.parse(assumptions, text)
        found = diagnose(unit)
        revised = inference.with_found_headers(assumptions, found, program)
        if revised == assumptions:
            if reuse.diagnostics is not None:
                if assumptions not in reuse.diagnostics:
                    raise StaleReuseError
                found = _outside(found, reuse.functions, program.path) + reuse.diagnostics[assumptions]
            attempts[assumptions] = found
            revised = inference.with_evident_language(assumptions, found, program)
            if revised == assumptions:
                return unit, attempts
        assumptions = revised


def _left_open(unit: TranslationUnit, text: str) -> list[Unfinished]:
    """Counting braces can be misled by macros, so a definition that the compiler saw end in time is finished."""
    suspects = unfinished_definitions(text)
    extents = [unit.extent(function) for function in declarations(unit).functions] if suspects else []
    return [suspect for suspect in suspects if not any(suspect.start < extent.end <= suspect.end for extent in extents)]


def _extract(
    unit: TranslationUnit,
    text: str,
    attempts: dict[Assumptions, list[Diagnostic]],
    reuse: Reuse,
    compilation: Compilation,
) -> ReadState:
    declared = declarations(unit)
    includes, headers = _includes(unit, compilation.program.settings.prelude)
    reused = {function.text.key: function for function in reuse.functions}
    outline, kernels, roots = [], [], []
    for cursor in declared.functions:
        function = reused.pop(cursor.key, None)
        if function is None:
            function = _locate(unit, cursor, text)
            roots.append(cursor)
        elif unit.extent(cursor)[1:] != (function.start, function.end):
            raise StaleReuseError
        if function:
            outline.append(function)
        if function.text.is_kernel if function else is_kernel(cursor):
            known = reuse.kernels.get(function.text.key) if function else None
            kernels.append(known or kernel(unit, cursor, function.body(unit.path) if function else None))

    header_kernels = reuse.header_kernels
    if header_kernels is None:
        shown = {path for path, span in includes if span.end}
        cursors = [
            cursor
            for cursor in declared.header_functions
            if is_kernel(cursor) and unit.place(cursor.location)[0] in shown
        ]
        header_kernels = [
            kernel(unit, cursor, unit.extent(body) if (body := body_of(cursor)) else None) for cursor in cursors
        ]
        roots += cursors
    summaries = {**reuse.summaries, **summarise(unit, roots, reuse.summaries, Language.OPENCL)}
    if reused or any(key not in summaries or summaries[key].traits != old for key, old in reuse.traits.items()):
        raise StaleReuseError

    repeated = {key for key, count in Counter(cursor.key for cursor in declared.functions).items() if count > 1}
    found = next(reversed(attempts.values()))
    unclosed = {
        note.token.start for diagnostic in found if diagnostic.message == "expected '}'" for note in diagnostic.notes
    }
    history: History = []
    kernels = [*header_kernels, *kernels]
    return ReadState(
        path=unit.path,
        text=compilation.program.text,
        compiled_text=text,
        attempts=attempts,
        outline=[
            function
            for function in outline
            if function.text.key not in repeated and function.body_start not in unclosed
        ],
        history=history,
        kernels=MovingList(kernels, history),
        kernel_keys=[entry.function for entry in kernels],
        summaries=Moving(summaries, history),
        callees={key: summary.callees for key, summary in summaries.items()},
        records=MovingList(records(unit, declared.types), history),
        includes=includes,
        headers=headers,
        is_incremental="++" not in next(reversed(attempts)).std and not repeated,
        defines_header_prototype=any(
            unit.place(cursor.first_declaration.location)[0] != unit.path for cursor in declared.functions
        ),
    )


def _locate(unit: TranslationUnit, cursor: Cursor, text: str) -> PlacedFunction | None:
    """None unless both braces of the body are written in the file."""
    body = body_of(cursor)
    if body is None:
        return None
    extent, braces = unit.extent(cursor), unit.extent(body)
    written = text[braces.start : braces.end]
    if unit.is_from_macro(body.location) or not extent.contains(braces) or not written.endswith("}"):
        return None
    head = text[extent.start : braces.start]
    return PlacedFunction(FunctionText(cursor.key, cursor.name, is_kernel(cursor), head, written), extent.start)


def _includes(unit: TranslationUnit, prelude: tuple[str, ...]) -> tuple[tuple[tuple[str, Span], ...], frozenset[str]]:
    """A prelude has no include line, so the very start of the file stands in for one."""
    sites: dict[str, Span] = {}
    inclusions = [inclusion for inclusion in unit.inclusions() if not inclusion.system]
    for path, stack, _ in inclusions:
        chain = [path, *(span.path for span in stack)]
        if stack[-1].path == unit.path:
            sites.setdefault(path, unit.include_line(stack[-1]))
        elif not set(prelude).isdisjoint(chain):
            sites.setdefault(path, Span(unit.path, 0, 0))
    return tuple(sorted(sites.items())), frozenset(inclusion.path for inclusion in inclusions) - {unit.path}


def _with_unfinished(
    swallowing: list[Diagnostic], cut: list[Diagnostic], unfinished: list[Unfinished], path: str
) -> list[Diagnostic]:
    """Inside an unfinished definition the first parse is right; elsewhere, the one that cut it short."""
    regions = [Span(path, definition.start, definition.end) for definition in unfinished]
    kept = [diagnostic for diagnostic in cut if not any(region.touches(diagnostic.token) for region in regions)]
    kept += [diagnostic for diagnostic in swallowing if diagnostic.is_error and regions[0].contains(diagnostic.token)]
    for _, end, brace in unfinished:
        last = Span(path, end - 1, end)
        opening = () if brace is None else (_note(Span(path, brace, brace + 1), "its body starts here"),)
        message = "this declaration is not finished" if brace is None else "expected '}' to end the function"
        kept.append(Diagnostic(ERROR, last, last, message, "", opening, (), False))
    return kept


def _note(span: Span, message: str) -> Diagnostic:
    return Diagnostic(1, span, span, message, "", (), (), False)


def _with_later_warnings(compilation: Compilation, state: ReadState, reuse: Reuse) -> list[Diagnostic]:
    """Clang gives up on flow warnings after an error. A parse without the faulty bodies brings the others' back."""
    path, found = compilation.program.path, state.diagnostics
    errors = [diagnostic for diagnostic in found if diagnostic.is_error]
    if not errors:
        return found
    faulty_keys = {
        function.text.key for diagnostic in errors if (function := holder(state.outline, diagnostic.token, path))
    }
    faulty = [function for function in state.outline if function.text.key in faulty_keys]
    known = faulty_keys | {function.text.key for function in reuse.functions}
    others = [function for function in state.outline if function.text.key not in known]
    if faulty and others:
        left_out = [function for function in state.outline if function.text.key in known and function.text.is_separable]
        again = diagnose(compilation.parse(state.assumptions, with_empty_bodies(state.compiled_text, left_out)))
        found = [
            diagnostic for diagnostic in found if diagnostic.is_error or holder(others, diagnostic.token, path) is None
        ]
        found += [
            diagnostic for diagnostic in again if not diagnostic.is_error and holder(others, diagnostic.token, path)
        ]
    return [
        diagnostic
        for diagnostic in found
        if not (needs_flow_analysis(diagnostic) and holder(faulty, diagnostic.token, path))
    ]


def _outside(found: list[Diagnostic], functions: list[PlacedFunction], path: str) -> list[Diagnostic]:
    return [diagnostic for diagnostic in found if holder(functions, diagnostic.token, path) is None]
