"""A function's own cursors in one flat list, at the least cost per node."""

from ctypes import CFUNCTYPE, c_int, c_uint, py_object

from cl_lsp.analysis.frontend.clang.cursor import Cursor
from cl_lsp.analysis.frontend.clang.kinds import RECORDS, Kind
from cl_lsp.analysis.frontend.clang.library import function

_CONTINUE, _RECURSE = 1, 2
_TABLE_CHARACTERS = 4096
# A lambda's or a local class's code is a function of its own, and the operand of `sizeof` is never run.
CLOSED = frozenset({Kind.LAMBDA_EXPR, Kind.CXX_UNARY_EXPR, Kind.STATIC_ASSERT, Kind.ENUM_DECL, *RECORDS})
_SPECIAL = CLOSED | {Kind.INIT_LIST_EXPR}


def own_cursors(definition: Cursor) -> list[Cursor]:
    """In source order, so that a cursor's first child comes right after it."""
    found: list[Cursor] = []
    _visit(definition, _collector, found)
    return found


def _is_table(initializer: Cursor) -> bool:
    extent = initializer.extent
    return extent.raw_end - extent.raw_start > _TABLE_CHARACTERS and not (extent.raw_start | extent.raw_end) >> 31


def _collect(cursor: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    if cursor.kind in _SPECIAL and (cursor.kind in CLOSED or _is_table(cursor)):
        return _CONTINUE
    return _RECURSE


_Visitor = CFUNCTYPE(c_int, Cursor, Cursor, py_object)
_collector = _Visitor(_collect)
_visit = function("visitChildren", c_uint, Cursor, _Visitor, py_object)
