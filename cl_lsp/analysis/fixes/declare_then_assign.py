"""Replaces a union's initializer list with assignments.

Before:  Word word = {x};
After:   Word word;
         word.real = x;
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix, Span
from cl_lsp.analysis.model.summary import BracedUnion
from cl_lsp.base.lines import indent_at, line_end, newline_of

_CONST = re.compile(r"\bconst\s+")
_PLAIN_NAME = re.compile(r"\s*=\s*")


def declare_then_assign(finding: Finding, context: FixContext) -> Iterator[Fix]:
    facts = (fact for function in context.unit.functions.values() for fact in function.facts)
    place = finding.origin or finding.span
    union = next((fact for fact in facts if isinstance(fact, BracedUnion) and fact.span == place), None)
    if union and union.assignments and union.statement and union.braces:
        edits = _edits(union, union.statement, union.braces, context)
        if edits:
            # Compilers clear the bytes beyond the member, though they need not. C++ overloads on `const`.
            safe = union.fills_union and not (union.is_const and "++" in context.unit.std)
            yield Fix("declare-then-assign", f"Declare '{union.name}', then assign it", edits, safe)


def _edits(union: BracedUnion, statement: Span, braces: Span, context: FixContext) -> tuple[Edit, ...]:
    path = statement.path
    text, code = context.text(path), context.code(path)
    values = [span for _, span in union.assignments]
    starts, ends = (union.span.end, *(span.end for span in values)), (*(span.start for span in values), statement.end)
    loses_comment = any(text[start:end] != code[start:end] for start, end in zip(starts, ends, strict=True))
    is_whole = all(span.start < span.end and braces.contains(span) for span in values)
    if loses_comment or not is_whole or not _PLAIN_NAME.fullmatch(code, union.span.end, braces.start):
        return ()
    edits = [Edit(Span(path, union.span.end, braces.end), "")]
    if union.is_const:
        qualifiers = _qualifiers(code, statement.start, union.span.start)
        if len(qualifiers) != 1:
            return ()
        edits.append(Edit(Span(path, *qualifiers[0].span()), ""))
    last = line_end(text, statement.end)
    ends_line = (
        not context.embedded and not code[statement.end : last].strip() and "/*" not in text[statement.end : last]
    )
    gap = newline_of(text) + indent_at(text, statement.start) if ends_line else " "
    lines = "".join(f"{gap}{union.name}{part} = {text[span.start : span.end]};" for part, span in union.assignments)
    offset = last if ends_line else statement.end
    return (*edits, Edit(Span(path, offset, offset), lines))


def _qualifiers(code: str, start: int, end: int) -> list[re.Match[str]]:
    """Each `const` of the declaration, but for those within a union that it defines."""
    return [
        match
        for match in _CONST.finditer(code, start, end)
        if code.count("{", start, match.start()) == code.count("}", start, match.start())
    ]


FIXER = Fixer(codes=("union-initializer",), for_finding=declare_then_assign)
