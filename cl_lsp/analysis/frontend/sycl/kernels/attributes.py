"""The required sizes of groups. Clang drops the attributes that only DPC++ knows, so they are read from the text."""

import re

from cl_lsp.analysis.clang.constants import integer_value
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.frontend.sycl.kernels.naming import template_arguments
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.parsing.top_level import top_level
from cl_lsp.analysis.model import Span
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import code_only, defined_macros

_WORK_GROUP_SIZE = re.compile(r"\breqd_work_group_size\s*\(")
_SUB_GROUP_SIZE = re.compile(r"\b(?:intel_)?reqd_sub_group_size\s*\(")
_MAX_MACRO_DEPTH = 8


def required_work_group_size(site: KernelSite, body: Span | None) -> tuple[tuple[int | None, ...] | None, Span | None]:
    """In the order written, which is that of the launch's range."""
    return _attribute(_WORK_GROUP_SIZE, site, body)


def required_sub_group_size(site: KernelSite, body: Span | None) -> int | None:
    values, _ = _attribute(_SUB_GROUP_SIZE, site, body)
    return values[0] if values else None


def _attribute(
    name: re.Pattern[str], site: KernelSite, body: Span | None
) -> tuple[tuple[int | None, ...] | None, Span | None]:
    holder = site.user.expression or site.user.call_operator
    if not holder or not body:
        return None, None
    text = site.unit.text(body.path)
    start = site.unit.extent(holder).start
    if not site.user.expression:  # an attribute before a method is outside its extent
        start = max(text.rfind(mark, 0, start) for mark in ";{}") + 1
    head = code_only(text[start : body.start])
    match = name.search(head)
    closing = closing_bracket(head, match.end() - 1) if match else None
    if not match or not closing:
        return None, None
    sizes = tuple(_value(part, site, 0) for part in head[match.end() : closing].split(","))
    return sizes, Span(body.path, start + match.start(), start + closing + 1)


def _value(expression: str, site: KernelSite, depth: int) -> int | None:
    return integer_value(" ".join(expression.split()), lambda name: _named_value(name, site, depth))


def _named_value(name: str, site: KernelSite, depth: int) -> int | None:
    """A macro, constant or template parameter. A name with several meanings in sight has no value."""
    unit = site.unit
    text = unit.text(unit.extent(site.user.record).path)
    macros = [definition.rest[len(name) :] for definition in defined_macros(text).get(name, ())]
    if macros:
        # One under `#ifndef` yields to the command line.
        is_certain = len(macros) == 1 and not any(re.match(rf"(-D)?{name}\b", flag) for flag in unit.arguments)
        return _value(macros[0], site, depth + 1) if is_certain and depth < _MAX_MACRO_DEPTH else None
    for scope in (site.user.record, *site.user.scopes):
        values = _template_value(name, scope) or _values(name, scope.descendants({Kind.VAR_DECL, Kind.PARM_DECL}))
        if values:
            return values[0] if len(values) == 1 else None
    values = _values(name, [cursor for cursor in top_level(unit) if cursor.kind == Kind.VAR_DECL])
    return values[0] if len(values) == 1 else None


def _values(name: str, variables: list[Cursor]) -> list[int | None]:
    values = [one.evaluate() if one.type.canonical.is_const else None for one in variables if one.name == name]
    return [value if isinstance(value, int) else None for value in values]


def _template_value(name: str, scope: Cursor) -> list[int | None]:
    template = scope.template
    kinds = (Kind.TEMPLATE_TYPE_PARAMETER, Kind.TEMPLATE_NON_TYPE_PARAMETER, Kind.TEMPLATE_TEMPLATE_PARAMETER)
    names = [child.name for child in template.children() if child.kind in kinds] if template else []
    if not template or name not in names:
        return []
    given = template_arguments(scope) if template.kind != Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION else []
    value = dict(zip(names, given, strict=False)).get(name)
    return [value if isinstance(value, int) else None]
