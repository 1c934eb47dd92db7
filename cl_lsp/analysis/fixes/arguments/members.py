"""Following `.field`, `->field` and `[2]` after a variable's name, through its layout.

The text is read rather than the syntax tree, which has no fields where a generic lambda makes an expression dependent.
"""

import re
from typing import NamedTuple

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import Layout, Span, TypeKind
from cl_lsp.analysis.model.interface import MemberPath

_MEMBER = re.compile(r"\s*\.\s*(\w+)")
_ARROW = re.compile(r"\s*->\s*(\w+)")
_INDEX = re.compile(r"\s*\[\s*(0|[1-9]\d*)\s*\]")
_PLAIN_VALUE = re.compile(r"(\*\s*)?(\w+(?:\s*(?:\.|->)\s*\w+|\s*\[[\w\s]*\])*)")
_MUTABLE = re.compile(r"\bmutable\b")


class Step(NamedTuple):
    path: MemberPath
    layout: Layout
    span: Span  # from the variable's name to the end of this step
    offset: int  # within the variable


def steps_after(name: Span, layout: Layout, code: str) -> list[Step]:
    """The variable itself, then each smaller part of it that the text goes on to name. A union is not entered."""
    through_pointer = layout.kind is TypeKind.POINTER
    steps = [Step((), layout.element if through_pointer and layout.element else layout, name, 0)]
    while step := _next(steps[-1], code, _ARROW if through_pointer and len(steps) == 1 else _MEMBER):
        steps.append(step)
    return steps


def written_path(path: MemberPath) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)


def plain_value(code: str) -> str | None:
    """Returns the expression, ready for a `.field`, if it has no side effects and so may be written several times."""
    value = _PLAIN_VALUE.fullmatch(code)
    return value and (f"(*{value[2]})" if value[1] else value[2])


def parts_of(layout: Layout) -> list[Layout]:
    """Returns the type and all that it holds by value."""
    parts = [layout]
    for part in parts:
        is_array = part.kind is TypeKind.ARRAY
        parts += [part.element] if is_array and part.element else [field.layout for field in part.fields]
    return parts


def has_mutable_field(layout: Layout, context: FixContext) -> bool:
    fields = (field for part in parts_of(layout) if not part.system for field in part.fields)
    return any(is_mutable(field.declaration, context) for field in fields)


def is_mutable(declaration: Span | None, context: FixContext) -> bool:
    return declaration is not None and bool(_MUTABLE.search(context.code_at(declaration)))


def is_address_taken(span: Span, code: str) -> bool:
    """Also true after a binary `&` that follows a bracket, which cannot be told from a cast."""
    before = code[max(0, span.start - 80) : span.start].rstrip("( \t\r\n")
    return before.endswith("&") and not re.search(r"(?:&|(?<!\breturn)(?<=\w)\b\s*|\]\s*)&$", before)


def _next(step: Step, code: str, member: re.Pattern[str]) -> Step | None:
    layout = step.layout
    if layout.kind is TypeKind.ARRAY and layout.element and (match := _INDEX.match(code, step.span.end)):
        index, span = int(match[1]), step.span._replace(end=match.end())
        if index < (layout.count or 0):
            return Step((*step.path, index), layout.element, span, step.offset + index * (layout.element.size or 0))
    if layout.kind is TypeKind.STRUCT and not layout.system and (match := member.match(code, step.span.end)):
        field = next((field for field in layout.fields if field.name == match[1] and field.bits is None), None)
        if field:
            span = step.span._replace(end=match.end())
            return Step((*step.path, field.name), field.layout, span, step.offset + (field.offset or 0))
    return None
