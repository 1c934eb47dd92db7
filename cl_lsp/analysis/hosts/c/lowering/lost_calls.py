"""The calls on kernels that a host's text holds, but that a compile error has kept from being followed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cl_lsp.analysis.clang.diagnostics import ERROR, Diagnostic, diagnostics
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.hosts.c.code import File
from cl_lsp.analysis.model import Finding, Related, Span
from cl_lsp.base.brackets import top_level_part
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import branches_at, without_directives

_CALL = re.compile(
    r"(?<!int )(?<!void )\b(?:clSetKernelArg|setArg|clEnqueueNDRangeKernel|enqueueNDRangeKernel)(?=\s*\()"
)
_OUTSIDE_FUNCTIONS = (Kind.TRANSLATION_UNIT, Kind.NAMESPACE)


def lost_calls(unit: TranslationUnit, file: File) -> Iterator[Finding]:
    """Yields a note on each call that was not lowered, where an error stands in its function or has cost that."""
    errors = diagnostics(unit, ERROR)
    code = without_directives(unit.text(unit.path)) if errors else ""
    followed = bytearray(len(code))
    calls = (call for function in file.functions for call in function.calls) if errors else ()
    for path, start, end in (call.span for call in calls if _CALL.match(f"{call.name}(")):
        if path == unit.path:
            followed[start:end] = b"\1" * (end - start)
    by_part = {
        top_level_part(code, error.token.start).start: error for error in errors[::-1] if error.token.path == unit.path
    }
    for call in _CALL.finditer(code):
        if followed[call.start()]:
            continue
        if error := by_part.get(top_level_part(code, call.start()).start) or _swallowing(unit, call.start(), errors):
            message = (
                f"this call is not checked, since the code around it does not compile here: {error.message}. "
                "Mend that, or add the host's include folders to `include` in cl-lsp.toml."
            )
            note = not_checked(Span(unit.path, *call.span()), "host error", message)
            yield replace(note, related=(Related(error.span, error.message),) if error.span.path else ())


def _swallowing(unit: TranslationUnit, offset: int, errors: list[Diagnostic]) -> Diagnostic | None:
    """Returns the last error before a place that is missing from the tree, unless an `#if` can explain that."""
    holder = unit.cursor_at(unit.path, offset)
    if holder and holder.kind not in _OUTSIDE_FUNCTIONS:
        return None
    if not all(branch.is_guard for branch in branches_at(unit.text(unit.path), offset)):
        return None
    return next(
        (error for error in reversed(errors) if error.token.path != unit.path or error.token.start < offset), None
    )
