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
from cl_lsp.analysis.fixes.arguments.sharing import (
    after_field_change,
    changeable_record,
    is_cpp,
    own_records,
    record_changes,
)
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import Argument, Edit, Field, Kernel, Layout, Span
from cl_lsp.base.lexer import IDENTIFIER
from cl_lsp.base.lines import indent_at, line_end, line_start, newline_of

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
        if previous > start or code[previous:start].strip() or not (lines or code[previous - 1] in ";{:}"):
            return None
        comments = _TRAILING_COMMENTS.match(text, semicolon.end())
        end = comments.end() if comments else semicolon.end()
        lines.append(_Line(Span(path, _first_comment(text, previous, start), end), fields))
    return lines


def _first_comment(text: str, previous: int, start: int) -> int:
    """Where the comments above a declaration begin. One that ends the line of the opening brace is the struct's."""
    first_line_end = min(line_end(text, previous), start)
    above = text[first_line_end if "//" in text[previous:first_line_end] else previous : start]
    return start - len(above.lstrip())


def _order_is_free(record: Layout, lines: list[_Line], context: FixContext) -> bool:
    """Whether no initialiser, constructor, comparison or declaration depends on the order."""
    assert record.declaration and record.span
    constructor = rf"\b{re.escape(context.code_at(record.span))}\s*\("
    if re.search(f"{constructor}|<=>", context.code_at(record.declaration)):
        return False
    names = {field.name for field in record.fields}
    if not all(_stands_alone(line, names, context) for line in lines):
        return False
    uses = changeable_record(record, context)
    # C++ wants designators in the order of the fields.
    return uses is not None and not uses.positional and not (is_cpp(context.unit) and uses.designated)


def _stands_alone(line: _Line, names: set[str], context: FixContext) -> bool:
    """It defines no type that another field could use, and names no other field."""
    code = context.code_at(line.span)
    named = names.intersection(IDENTIFIER.findall(code))
    defines_type = re.search(r"\b(?:struct|union|enum|class)\b[^;]*\{|#", code)
    return not defines_type and named <= {field.name for field in line.fields}


def _move(line: _Line, slot: _Line, context: FixContext) -> Edit:
    path, _, end = slot.span
    text = context.text(path)
    moved = text[line.span.start : line.span.end]
    if "//" in moved[line_start(moved, len(moved)) :] and text[end : line_end(text, end)].strip():
        moved += newline_of(text) + indent_at(text, slot.span.start)
    return Edit(slot.span, moved)


FIXER = kernel_fixer("reorder-fields", reorder, order=20)
