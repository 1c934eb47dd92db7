"""Reading only what an edit can have changed. The results are those of a fresh read."""

from bisect import bisect_right
from dataclasses import replace
from operator import attrgetter

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import needs_flow_analysis, undeclared_name
from cl_lsp.analysis.frontend.opencl.incremental.impact import macro_definitions, untouched_functions
from cl_lsp.analysis.frontend.opencl.incremental.state import ReadState
from cl_lsp.analysis.frontend.opencl.parsing import inference
from cl_lsp.analysis.frontend.opencl.parsing.compilation import Compilation, diagnose
from cl_lsp.analysis.frontend.opencl.parsing.flags import Assumptions
from cl_lsp.analysis.frontend.opencl.whole_read import Reuse
from cl_lsp.analysis.frontend.outline import PlacedFunction, holder, with_replacements
from cl_lsp.analysis.frontend.summaries import summarise
from cl_lsp.analysis.model import Language, Span
from cl_lsp.analysis.model.shifting import shifted
from cl_lsp.analysis.model.unit import BodyChange
from cl_lsp.base.edits import Difference
from cl_lsp.base.lexer import IDENTIFIER

_MAX_HISTORY = 1000
_start = attrgetter("start")
# Parsed after the edited function: it is declared at file scope only if the parser has come out of the body in step.
_SENTINEL = " typedef int __cl_lsp_end;"


def read_body(compilation: Compilation, state: ReadState, edit: Difference) -> BodyChange | None:
    """Updates `state` for an edit between one function's braces. On None, `state` is as it was."""
    path, text = compilation.program.path, compilation.program.text
    delta = edit.new_end - edit.old_end
    old = holder(state.outline, Span(path, edit.start - 1, edit.start), path)
    if old is None or edit.old_end >= old.end or len(state.history) >= _MAX_HISTORY:
        return None
    new = PlacedFunction(replace(old.text, body=text[old.body_start : old.end + delta]), old.start)
    key, replaced = old.text.key, old.body(path)
    callers = _callers(key, state.callees)
    if not (old.text.is_separable and new.text.is_separable) or not callers.isdisjoint(state.callees[key]):
        return None

    attempts: dict[Assumptions, list[Diagnostic]] = {}
    for assumptions, expected in zip(state.attempts, [*list(state.attempts)[1:], state.assumptions], strict=True):
        unit, inside = _parse_alone(compilation, assumptions, state, new)
        outside = [diagnostic for diagnostic in state.attempts[assumptions] if not old.holds(diagnostic.token, path)]
        attempts[assumptions] = [*shifted(tuple(outside), replaced, delta), *inside]
        if inference.with_evident_language(assumptions, attempts[assumptions], compilation.program) != expected:
            return None
    cursor = _definition(unit, new)
    if cursor is None:
        return None

    previous = state.summaries[key]
    state.summaries.remove(key)
    summaries = summarise(unit, [cursor], state.summaries, Language.OPENCL)
    is_called = len(callers) > 1
    if (is_called and summaries[key].traits != previous.traits) or any(
        not callers.isdisjoint(summary.callees) for summary in summaries.values()
    ):
        state.summaries.put(key, previous)
        return None

    state.history.append((replaced, delta))
    for summary in summaries.values():
        state.summaries.put(summary.key, summary)
        state.callees[summary.key] = summary.callees
    for function in state.outline:
        function.start += delta if function.start >= replaced.end else 0
    old.text = new.text
    state.text = state.compiled_text = text
    state.attempts = attempts
    if new.end > state.first_fault:
        state.silenced.add(key)
    state.includes = shifted(state.includes, replaced, delta)
    kernels = tuple(state.kernels[index] for index, name in enumerate(state.kernel_keys) if name in callers)
    return BodyChange(key, replaced, delta, callers, kernels)


def reusable(compilation: Compilation, state: ReadState, edit: Difference) -> Reuse | None:
    """What still holds after any other edit; None if nothing is sure to."""
    program = compilation.program
    if state.defines_header_prototype or any(span.end >= edit.start for _, span in state.includes if span.end):
        return None
    if state.header_macros is None:
        texts = [compilation.files.get(header) or program.sources.text(header) or "" for header in state.headers]
        defines = [f"#define {define.replace('=', ' ', 1)}" for define in program.settings.defines]
        state.header_macros = macro_definitions([*texts, *defines])
    functions = untouched_functions(state.text, program.text, edit, state.outline, state.header_macros)
    if functions is None:
        return None
    functions = [function for function in functions if function.text.key not in state.silenced]
    replaced, delta = Span(program.path, edit.start, max(edit.old_end, edit.start + 1)), edit.new_end - edit.old_end
    keys = {function.text.key for function in functions}
    old_places = [function for function in state.outline if function.text.key in keys]
    diagnostics = {
        assumptions: [
            shifted(diagnostic, replaced, delta)
            for diagnostic in found
            if holder(old_places, diagnostic.token, program.path)
        ]
        for assumptions, found in state.attempts.items()
    }
    # Moved all at once, so that the layouts which they share are walked once.
    kept = tuple(
        summary for key, summary in state.summaries.items() if key in keys or summary.span.path != program.path
    )
    kept, kernels = shifted(
        (kept, tuple(kernel for kernel in state.kernels if kernel.function in keys)), replaced, delta
    )
    summaries = {summary.key: summary for summary in kept}
    called = {key for summary in summaries.values() for key in summary.callees} - summaries.keys()
    return Reuse(
        functions,
        diagnostics,
        summaries,
        {key: state.summaries[key].traits for key in called if key in state.summaries},
        [kernel for kernel in state.kernels if kernel.span.path != program.path],
        {kernel.function: kernel for kernel in kernels},
    )


def _callers(key: str, callees: dict[str, frozenset[str]]) -> frozenset[str]:
    found = {key}
    while more := {name for name, called in callees.items() if name not in found and not found.isdisjoint(called)}:
        found |= more
    return frozenset(found)


def _parse_alone(
    compilation: Compilation, assumptions: Assumptions, state: ReadState, edited: PlacedFunction
) -> tuple[TranslationUnit, list[Diagnostic]]:
    """Parses up to the end of `edited`, with no other body, and without the kernels that it does not name."""
    path, text = compilation.program.path, compilation.program.text
    earlier = [function for function in state.outline if function.start < edited.start and function.text.is_separable]
    needed = {*IDENTIFIER.findall(edited.text.head + edited.text.body)}
    faults = [
        diagnostic.token.start
        for diagnostic in state.attempts[assumptions]
        if diagnostic.is_error and diagnostic.token.path == path
    ]
    before_faults = ((earlier[at - 1], fault) for fault in faults if (at := bisect_right(earlier, fault, key=_start)))
    faulty_heads = {function.text.name for function, fault in before_faults if fault < function.body_start}
    droppable = {function.text.name for function in earlier if function.text.is_kernel} - faulty_heads
    while True:
        dropped = droppable - needed
        forms = (
            (function.start, function.text.absent if function.text.name in dropped else function.text.emptied)
            for function in earlier
        )
        unit = compilation.parse(assumptions, with_replacements(text[: edited.end], forms) + _SENTINEL)
        found = diagnose(unit)
        missed = dropped.intersection(map(undeclared_name, found))  # called through a macro, or from a kept body
        if not missed:
            break
        needed |= missed
    inside = [diagnostic for diagnostic in found if edited.holds(diagnostic.token, path)]
    has_errors = any(diagnostic.is_error for diagnostic in inside)
    return unit, [diagnostic for diagnostic in inside if not (has_errors and needs_flow_analysis(diagnostic))]


def _definition(unit: TranslationUnit, edited: PlacedFunction) -> Cursor | None:
    """The edited function, if the parser has left it where its text ends."""
    sentinel = unit.cursor_at(unit.path, edited.end + _SENTINEL.index("__"))
    scope = sentinel.parent if sentinel and sentinel.kind == Kind.TYPEDEF_DECL else None
    if scope is None or scope.kind != Kind.TRANSLATION_UNIT:
        return None
    function = unit.cursor_at(unit.path, edited.end - 1)
    function = function.parent if function and function.kind == Kind.COMPOUND_STMT else None
    return (
        function if function and function.key == edited.text.key and unit.extent(function).end == edited.end else None
    )
