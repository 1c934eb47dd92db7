"""A function's own cursors in one flat list, at the least cost per node."""

from collections import defaultdict

from cl_lsp.analysis.clang.cursor import CONTINUE, RECURSE, Cursor, visit_raw
from cl_lsp.analysis.clang.kinds import RECORDS, Kind

_TABLE_CHARACTERS = 4096
# A lambda's or a local class's code is a function of its own, and the operand of `sizeof` is never run.
CLOSED = frozenset({Kind.LAMBDA_EXPR, Kind.CXX_UNARY_EXPR, Kind.STATIC_ASSERT, Kind.ENUM_DECL, *RECORDS})
_SPECIAL = CLOSED | {Kind.INIT_LIST_EXPR}


def own_cursors(definition: Cursor) -> tuple[list[Cursor], dict[int, list[int]]]:
    """In source order, so that a cursor's first child comes right after it; and the positions of each kind."""
    cursors: list[Cursor] = []
    positions: dict[int, list[int]] = defaultdict(list)

    def collect(cursor: Cursor, _parent: Cursor, _data: None) -> int:
        kind = cursor.kind
        positions[kind].append(len(cursors))
        cursors.append(cursor)
        return CONTINUE if kind in _SPECIAL and (kind in CLOSED or _is_table(cursor)) else RECURSE

    visit_raw(definition, collect)
    return cursors, positions


def _is_table(initializer: Cursor) -> bool:
    extent = initializer.extent
    return extent.raw_end - extent.raw_start > _TABLE_CHARACTERS and not (extent.raw_start | extent.raw_end) >> 31
