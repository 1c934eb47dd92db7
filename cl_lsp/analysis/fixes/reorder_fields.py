"""Sorts a struct's fields by alignment, where that takes out padding.

Before:  struct Ray { char hit; float4 from; char done; };
After:   struct Ray { float4 from; char hit; char done; };
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from cl_lsp.analysis.fixes.arguments.offering import Rewrite, kernel_fixer
from cl_lsp.analysis.fixes.arguments.prediction import packed_size
from cl_lsp.analysis.fixes.arguments.sharing import after_field_change, changeable_record, own_records, record_changes
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import Argument, Edit, Field, Kernel, Language, Layout, Span
from cl_lsp.analysis.text.lines import indent_at, line_end, line_start, newline_of
from cl_lsp.analysis.text.masking import IDENTIFIER

_SEMICOLON = re.compile(r"\s*;")
_TRAILING_COMMENTS = re.compile(r"(?:[ \t]*/\*(?:(?!\*/).)*\*/)*(?:[ \t]*//[^\r\n]*)?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Line:
    """One declaration, of one field or several, with the comments above it and behind it."""

    span: Span
    fields: tuple[Field, ...]


def reorder(kernel: Kernel, chosen: tuple[Argument, ...], context: FixContext) -> Iterator[Rewrite]:
    records = {record.span: record for argument in chosen for record in own_records(argument.layout)}
    for record in records.values():
        if rewrite := _reordered(kernel, record, context):
            yield rewrite


def _reordered(kernel: Kernel, record: Layout, context: FixContext) -> Rewrite | None:
    lines = _lines(record, context) or []
    ordered = sorted(lines, key=lambda line: -max(field.layout.align or 1 for field in line.fields))
    fields = [field for line in ordered for field in line.fields]
    if not fields or packed_size([field.layout for field in fields]) >= (record.size or 0):
        return None
    if not _order_is_free(record, lines, context):
        return None
    rank = {field.span: index for index, field in enumerate(fields)}

    def change(one: Layout) -> tuple[Field, ...]:
        return tuple(sorted(one.fields, key=lambda field: rank[field.span])) if one.span == record.span else one.fields

    after, interface = after_field_change(kernel, change, context), record_changes(change, context)
    if after is None or interface is None:
        return None
    edits = tuple(_move(line, slot, context) for slot, line in zip(lines, ordered, strict=True) if line is not slot)
    return Rewrite(f"Reorder the fields of `{(*record.aliases, record.name)[0]}`", edits, after, interface)


def _lines(record: Layout, context: FixContext) -> list[_Line] | None:
    """None unless the declarations follow one another with only comments between them."""
    if record.declaration is None or not all(field.name and field.declaration for field in record.fields):
        return None
    path = record.declaration.path
    text, code = context.text(path), context.code(path)
    lines: list[_Line] = []
    for start, group in groupby(record.fields, key=lambda field: field.declaration.start if field.declaration else 0):
        fields = tuple(group)
        semicolon = fields[-1].declaration and _SEMICOLON.match(code, fields[-1].declaration.end)
        if not semicolon or not all(field.span and context.code_at(field.span) == field.name for field in fields):
            return None
        previous = lines[-1].span.end if lines else len(code[:start].rstrip())
        if previous > start or code[previous:start].strip() or (code[previous - 1] not in ";{:} \t/" and not lines):
            return None
        comments = _TRAILING_COMMENTS.match(text, semicolon.end())
        end = comments.end() if comments else semicolon.end()
        lines.append(_Line(Span(path, _first_comment(text, previous, start), end), fields))
    return lines


def _first_comment(text: str, previous: int, start: int) -> int:
    """Where the comments above a declaration begin. One on the line of the opening brace is the struct's."""
    opening = (
        min(line_end(text, previous), start)
        if "//" in text[previous : min(line_end(text, previous), start)]
        else previous
    )
    above = text[opening:start]
    return start - len(above.lstrip())


def _order_is_free(record: Layout, lines: list[_Line], context: FixContext) -> bool:
    """Whether no initialiser, constructor, comparison or declaration depends on the order."""
    assert record.declaration and record.span
    names = {field.name for field in record.fields}
    for line in lines:
        code = context.code_at(line.span)
        declares_type = "{" in code[: line.fields[0].span.start - line.span.start] if line.fields[0].span else True
        if (
            declares_type
            or "#" in code
            or names.intersection(IDENTIFIER.findall(code)) - {one.name for one in line.fields}
        ):
            return False
    if re.search(r"\)\s*(?:noexcept\s*)?:(?!:)|<=>", context.code_at(record.declaration)):
        return False
    if re.search(
        rf"\b{context.code_at(record.span)}\s*\([^;]*;", context.code_at(record.declaration)
    ) and context.unit.std[:3] in ("", "CLC"):
        return False
    uses = changeable_record(record, context)
    is_cpp = context.unit.language is Language.SYCL or "++" in context.unit.std  # where designators must be in order
    return uses is not None and not uses.positional and not (is_cpp and uses.designated)


def _move(line: _Line, slot: _Line, context: FixContext) -> Edit:
    path, _, end = slot.span
    text = context.text(path)
    moved = text[line.span.start : line.span.end]
    if "//" in moved[line_start(moved, len(moved)) :] and text[end : line_end(text, end)].strip():
        moved += newline_of(text) + indent_at(text, slot.span.start)
    return Edit(slot.span, moved)


FIXER = kernel_fixer("reorder-fields", reorder, order=20)
