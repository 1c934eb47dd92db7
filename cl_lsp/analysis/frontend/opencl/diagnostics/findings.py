"""Clang's diagnostics as findings, with those that follow from something missing folded into one each."""

import os
import re
from collections import Counter
from dataclasses import replace

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import needs_flow_analysis, undeclared_name
from cl_lsp.analysis.frontend.opencl.diagnostics.missing import explain_missing
from cl_lsp.analysis.frontend.opencl.diagnostics.placeholders import unfilled_placeholder
from cl_lsp.analysis.frontend.opencl.incremental.state import State
from cl_lsp.analysis.frontend.outline import holder
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Edit, Finding, Fix, Related, Severity, Span
from cl_lsp.base.finding import not_checked

MAX_COMPILE_FINDINGS = 100
_PER_HEADER = 3
_MAX_NOTES = 5
_SEPARATE_USES = 3
_TO_PLAIN_POINTER = re.compile(
    r"(?:initializing|parameter of type|' to(?: type)?|result type) '[^'*]*__private[^'*]*\*.* changes address space"
)


def reading_findings(program: Program, state: State) -> tuple[Finding, ...]:
    shown = {program.path, "", *(path for path, _ in state.includes)}
    found = sorted(state.diagnostics, key=lambda one: (one.token.path == program.path, one.token, one.message))
    found = [one for one in found if one.is_error or one.span.path == program.path]
    fault = state.first_fault
    found = [one for one in found if not (needs_flow_analysis(one) and one.token.start > fault)]
    found = [one for one in found if not _is_unused_global(one, state) and not _is_about_shared(one, program)]
    if placeholder := unfilled_placeholder(found, program):
        start = max(0, program.text.find(placeholder))
        message = f"'{placeholder}' looks like a placeholder, which hides compile errors. Check the filled-in text."
        return (not_checked(Span(program.path, start, start + len(placeholder)), "template", message),)
    missing, rest = explain_missing(found, program, state)
    per_file: Counter[str] = Counter()
    findings = []
    for diagnostic in _once_for_each_name(rest):
        path = diagnostic.span.path
        per_file[path] += 1
        if path in shown and per_file[path] <= (MAX_COMPILE_FINDINGS if path == program.path else _PER_HEADER):
            findings.append(_with_version_hint(_finding(diagnostic, program), program, state))
    return (*missing, *findings)


def compiler_fixes(diagnostic: Diagnostic, program: Program) -> tuple[Fix, ...]:
    """Clang's fix-its are guesses at what was meant, so none is safe."""
    return tuple(
        Fix("compiler-fix", _title(source, source is not diagnostic, program.text), source.edits)
        for source in (diagnostic, *diagnostic.notes)
        if source.edits and all(edit.span.path == program.path for edit in source.edits)
    )


def _once_for_each_name(found: list[Diagnostic]) -> list[Diagnostic]:
    """A name that is unknown in many places is one fault."""
    uses: dict[tuple[str, str], list[Diagnostic]] = {}
    for diagnostic in found:
        if name := undeclared_name(diagnostic):
            uses.setdefault((diagnostic.span.path, name), []).append(diagnostic)
    folded = {id(one): group for group in uses.values() if len(group) > _SEPARATE_USES for one in group}
    kept = []
    for diagnostic in found:
        first, *others = folded.get(id(diagnostic), [diagnostic])
        if first is diagnostic:
            notes = tuple(replace(one, message="also used here") for one in others[:_MAX_NOTES])
            kept.append(replace(first, notes=(*first.notes, *notes)) if notes else first)
    return kept


def _finding(diagnostic: Diagnostic, program: Program) -> Finding:
    span, message = diagnostic.span, readable(diagnostic.message, keep_private="address space" in diagnostic.message)
    message = message or "an #error is reached here"
    if not span.path:
        span, message = Span(program.path, 0, 0), f"in the build options: {message}"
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


def _with_version_hint(finding: Finding, program: Program, state: State) -> Finding:
    """From 2.0, a plain pointer takes any address but a `__constant` one. The host may well build with that."""
    is_default = not program.settings.std and state.assumptions.std == "CL1.2"
    if not is_default or not _TO_PLAIN_POINTER.search(finding.message) or "__constant" in finding.message:
        return finding
    hint = 'Name the address space, or set `std = "CL2.0"` in cl-lsp.toml if the host builds with that'
    return replace(finding, message=f"{finding.message}. {hint}")


def _is_unused_global(diagnostic: Diagnostic, state: State) -> bool:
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
