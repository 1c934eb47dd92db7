"""The names in a lambda's text, and the local variables that they can mean."""

import re

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import code_only

_FREE_NAME = re.compile(r"(?<![\w.])(?<!->)(?<!::)(?!\d)\w+")
_SCOPES = frozenset({Kind.COMPOUND_STMT, Kind.LAMBDA_EXPR, Kind.FOR_STMT, Kind.CXX_FOR_RANGE_STMT, Kind.IF_STMT})


def free_names(unit: TranslationUnit, span: Span) -> dict[str, int]:
    """Each name that is no member's or namespace's, and where it first stands."""
    names: dict[str, int] = {}
    for match in _FREE_NAME.finditer(code_only(unit.text(span.path)[span.start : span.end])):
        names.setdefault(match[0], span.start + match.start())
    return names


def visible_variables(unit: TranslationUnit, found: FunctionObject) -> dict[str, Cursor]:
    """The local variables and parameters that are in scope where the object is written."""
    place = unit.name_span(found.record)
    visible: dict[str, Cursor] = {}

    def note(cursor: Cursor, _parent: Cursor) -> bool:
        if cursor.kind in (Kind.VAR_DECL, Kind.PARM_DECL):
            extent = unit.extent(cursor)
            if extent.end <= place.start and not cursor.has_global_storage:
                visible[cursor.name] = cursor
            return extent.contains(place)
        if cursor.kind in _SCOPES or Kind.UNEXPOSED_EXPR <= cursor.kind < Kind.UNEXPOSED_STMT:
            return unit.extent(cursor).contains(place)
        return True

    for scope in reversed(found.scopes):
        if scope.kind in FUNCTIONS or scope.kind == Kind.FUNCTION_TEMPLATE:
            # An instance that an error has cost its body is read through its template.
            ((scope.is_invalid and scope.template) or scope).visit(note)
    return visible
