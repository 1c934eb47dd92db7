"""Silences one finding with a comment.

Before:  float big[99999];
After:   // cl-lsp: ignore[private-memory]
         float big[99999];
"""

from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import Fixer
from cl_lsp.analysis.frontend.analysed import Analysis
from cl_lsp.analysis.model import Edit, Finding, Fix, Span
from cl_lsp.base.ignores import IGNORE_COMMENT
from cl_lsp.base.lexer import COMMENT_OR_LITERAL
from cl_lsp.base.lines import indent_at, line_end, line_start, newline_of
from cl_lsp.project.file_kinds import FileKind, file_kind


def ignore(finding: Finding, analysis: Analysis) -> Iterator[Fix]:
    path, start, _ = finding.span
    text = analysis.sources.text(path) or ""
    if insertion := _extended(text, start, finding.code) or _added(text, finding, analysis):
        offset, inserted = insertion
        edit = Edit(Span(path, offset, offset), inserted)
        yield Fix("ignore", f"Ignore {finding.code} on this line", (edit,), complete=False)


def _extended(text: str, start: int, code: str) -> tuple[int, str] | None:
    """A second comment above the line would part the first from it."""
    first = line_start(text, start)
    match = IGNORE_COMMENT.search(text, first, line_end(text, start))
    if not match and first:
        above = line_start(text, first - (2 if text.endswith("\r\n", 0, first) else 1))
        match = IGNORE_COMMENT.search(text, above, first)
        if match and text[above : match.start()].strip() not in ("//", "/*", "#"):
            return None
    return (match.end("codes"), f", {code}" if match["codes"].strip() else code) if match else None


def _added(text: str, finding: Finding, analysis: Analysis) -> tuple[int, str] | None:
    start, part = finding.span.start, analysis.part_of(finding)
    is_embedded = part is not None and part.program.embedded
    comment, first = f"cl-lsp: ignore[{finding.code}]", line_start(text, start)
    request = analysis.request
    continued = text.endswith(("\\\n", "\\\r\n", "\\\r"), 0, first)
    if not is_embedded and file_kind(request.path, request.language_id) is FileKind.PYTHON:
        return None if continued else (first, f"{indent_at(text, start)}# {comment}{newline_of(text)}")
    if is_embedded or continued or _is_inside_token(text, first):
        return start, f"/* {comment} */ "
    return first, f"{indent_at(text, start)}// {comment}{newline_of(text)}"


def _is_inside_token(text: str, offset: int) -> bool:
    return any(match.start() < offset < match.end() for match in COMMENT_OR_LITERAL.finditer(text))


FIXER = Fixer(for_file_finding=ignore, order=100, editor_only=True)
