"""Clang's diagnostics as findings, with those that follow from something missing folded into one each."""

import os
import re
from collections import Counter
from dataclasses import replace

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.frontend.includes import doubtful_guesses
from cl_lsp.analysis.frontend.opencl.diagnostics.cascade import without_cascade
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import (
    is_about_the_stand_in_target,
    needs_flow_analysis,
    optional_parts,
    undeclared_name,
)
from cl_lsp.analysis.frontend.opencl.diagnostics.missing import explain_missing
from cl_lsp.analysis.frontend.opencl.diagnostics.placeholders import Placeholder, without_consequences
from cl_lsp.analysis.frontend.opencl.diagnostics.run_time import run_time_notes
from cl_lsp.analysis.frontend.opencl.diagnostics.targets import target_findings, with_reason
from cl_lsp.analysis.frontend.opencl.incremental.state import ReadState
from cl_lsp.analysis.frontend.opencl.parsing.flags import WIDE_VECTORS
from cl_lsp.analysis.frontend.outline import holder
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Edit, Finding, Fix, Related, Severity, Span
from cl_lsp.analysis.model.summary import vendors_code
from cl_lsp.base.finding import not_checked
from cl_lsp.devices.language import FP64_MACROS, refuses

MAX_COMPILE_FINDINGS = 100
_PER_HEADER = 3
_MAX_NOTES = 5
_SEPARATE_USES = 3
_HIGH_LANE = re.compile(r"illegal vector component name '[g-v]'")


def reading_findings(program: Program, state: ReadState, placeholders: list[Placeholder]) -> tuple[Finding, ...]:
    found = sorted(
        state.diagnostics,
        key=lambda diagnostic: (diagnostic.token.path == program.path, diagnostic.token, diagnostic.message),
    )
    target_only = [diagnostic.span for diagnostic in found if is_about_the_stand_in_target(diagnostic)]
    found = [diagnostic for diagnostic in found if not is_about_the_stand_in_target(diagnostic)]
    found = [diagnostic for diagnostic in found if diagnostic.is_error or diagnostic.span.path == program.path]
    fault = state.first_fault
    found = [
        diagnostic for diagnostic in found if not (needs_flow_analysis(diagnostic) and diagnostic.token.start > fault)
    ]
    found = [
        diagnostic
        for diagnostic in found
        if not _is_unused_global(diagnostic, state) and not _is_about_shared(diagnostic, program)
    ]
    notes = list(doubtful_guesses(state.assumptions.folders, dict(state.includes), program))
    notes += run_time_notes(program, state)
    notes += (vendors_code(span if span.path == program.path else Span(program.path, 0, 0)) for span in target_only)
    if WIDE_VECTORS in state.assumptions.used and (
        lanes := [error for error in found if _HIGH_LANE.match(error.message)]
    ):
        message = f"the code that uses lanes past .sf, which {WIDE_VECTORS} adds, is not checked. Use .lo and .hi."
        notes.append(not_checked(lanes[0].span, "wide vectors", message))
        found = without_cascade(found, lanes, program)
    if placeholders:
        found = without_consequences(found, placeholders, program)
        notes.append(_template_note(placeholders[0].span, program))
    missing, rest = explain_missing(found, program, state)
    # What stands in the file that includes this one is reported there.
    shown = {program.path, "", *(path for path, _ in state.includes)}
    kept, cut = _capped(
        [
            diagnostic
            for diagnostic in _once_for_each_cause(rest, program)
            if diagnostic.span.path in shown or diagnostic.system
        ],
        program.path,
    )
    if cut:
        notes.append(_cut_note(cut, program.path))
    return (
        *notes,
        *missing,
        *target_findings(program, state),
        *(
            with_reason(_finding(diagnostic, program), diagnostic, program, state.assumptions.std)
            for diagnostic in kept
        ),
    )


def _template_note(span: Span, program: Program) -> Finding:
    written = program.text_of(span.path)[span.start : span.end].strip().splitlines()[0]
    message = (
        f"'{written}' is taken for a template's placeholder, so the code that depends on placeholders is not checked. "
        "Check the filled-in text, or pass the values with -D."
    )
    return not_checked(span, "template", message)


def _capped(found: list[Diagnostic], path: str) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """Returns those that are shown and those that are cut. Errors get the places first."""
    counts: Counter[str] = Counter()
    kept: list[Diagnostic] = []
    cut: list[Diagnostic] = []
    for diagnostic in sorted(found, key=lambda diagnostic: not diagnostic.is_error):
        counts[diagnostic.span.path] += 1
        limit = MAX_COMPILE_FINDINGS if diagnostic.span.path == path else _PER_HEADER
        (kept if counts[diagnostic.span.path] <= limit else cut).append(diagnostic)
    return kept, cut


def _cut_note(cut: list[Diagnostic], path: str) -> Finding:
    errors = sum(diagnostic.is_error for diagnostic in cut)
    message = (
        f"{len(cut)} more of the compiler's findings are not shown, {errors or 'none'} of them errors. The limit is "
        f"{MAX_COMPILE_FINDINGS} in a file and {_PER_HEADER} in each header: mend those that are shown to see the rest."
    )
    return not_checked(cut[0].span if cut[0].span.path == path else Span(path, 0, 0), "too many findings", message)


def compiler_fixes(diagnostic: Diagnostic, program: Program) -> tuple[Fix, ...]:
    """Clang's fix-its are guesses, so none is safe. A variable's first value is a person's choice."""
    complete = not diagnostic.option.endswith("uninitialized")
    return tuple(
        Fix("compiler-fix", _title(source, source is not diagnostic, program.text), source.edits, complete=complete)
        for source in (diagnostic, *diagnostic.notes)
        if source.edits and all(edit.span.path == program.path for edit in source.edits)
    )


def _once_for_each_cause(found: list[Diagnostic], program: Program) -> list[Diagnostic]:
    """A name that is unknown in many places is one fault, and so is all that one missing extension brings about."""
    uses: dict[tuple[str, str], list[Diagnostic]] = {}
    for diagnostic in found:
        macros = optional_parts(diagnostic) if diagnostic.is_error else ()
        lacked = (macro for macro in macros for device in program.devices if refuses(device, macro))
        if name := next((macro for macro in lacked if macro not in FP64_MACROS), None) or undeclared_name(diagnostic):
            uses.setdefault((diagnostic.span.path, name), []).append(diagnostic)
    folded = {id(diagnostic): group for group in uses.values() if len(group) > _SEPARATE_USES for diagnostic in group}
    kept = []
    for diagnostic in found:
        first, *others = folded.get(id(diagnostic), [diagnostic])
        if first is diagnostic:
            notes = tuple(replace(diagnostic, message="also used here") for diagnostic in others[:_MAX_NOTES])
            kept.append(replace(first, notes=(*first.notes, *notes)) if notes else first)
    return kept


def _finding(diagnostic: Diagnostic, program: Program) -> Finding:
    span, message = diagnostic.span, readable(diagnostic.message, keep_private="address space" in diagnostic.message)
    message = message or "an #error is reached here"
    if not span.path:
        span, message = Span(program.path, 0, 0), f"in the build options: {message}"
    elif diagnostic.system and span.path != program.path:
        span, message = Span(program.path, 0, 0), f"a define breaks the compiler's own header: {message}"
    elif span.path != program.path:
        message = f"in {os.path.basename(span.path)}: {message}"
    # Each overload of a built-in is declared at the call itself.
    notes = [note for note in diagnostic.notes if note.span.path and not note.system and note.token != diagnostic.token]
    return Finding(
        "compile",
        Severity.ERROR if diagnostic.is_error else Severity.WARNING,
        span,
        message,
        tuple(Related(note.span, readable(note.message)) for note in notes[:_MAX_NOTES]),
        compiler_fixes(diagnostic, program),
        subject=undeclared_name(diagnostic) or "",
        unnecessary=diagnostic.option == "-Wunused-variable",
    )


def _is_unused_global(diagnostic: Diagnostic, state: ReadState) -> bool:
    """Program-scope constants are often there for other builds of the same file."""
    if diagnostic.option != "-Wunused-variable":
        return False
    return holder(state.outline, diagnostic.token, diagnostic.token.path) is None


def _is_about_shared(diagnostic: Diagnostic, program: Program) -> bool:
    """Clang takes a `__local` variable for uninitialised when it is another work-item that sets it."""
    name = re.search(r"variable '(\w+)'", diagnostic.message) if diagnostic.option.endswith("uninitialized") else None
    return bool(name and re.search(rf"\b(?:(?:__)?local|LOCAL\w*)\s[^;(){{}}]*\b{name[1]}\b", program.text))


def _title(source: Diagnostic, is_note: bool, text: str) -> str:
    title = readable(source.message) if is_note else " and ".join(_describe(edit, text) for edit in source.edits[:2])
    return title[:1].upper() + title[1:]


def _describe(edit: Edit, text: str) -> str:
    old, new = " ".join(text[edit.span.start : edit.span.end].split()), edit.text.strip()
    if old and new:
        return f"replace '{old}' with '{new}'"
    return f"remove '{old}'" if old else f"insert '{new}'"
