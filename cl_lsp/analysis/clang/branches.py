"""The branches that a constant condition rules out."""

from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, Kind

BRANCHING = frozenset({Kind.IF_STMT, Kind.CONDITIONAL_OPERATOR})


class Branches(NamedTuple):
    condition: Cursor
    when_true: Cursor
    when_false: Cursor | None


def branches_of(branching: Cursor) -> Branches | None:
    """Returns the parts of an `if` or a `?:`; None for one that declares a variable."""
    parts = branching.children()
    if len(parts) not in (2, 3) or parts[0].kind not in EXPRESSIONS:
        return None
    return Branches(parts[0], parts[1], parts[2] if len(parts) == 3 else None)


def dead_code(function: Cursor) -> set[tuple[int | None, int | None]]:
    """Returns the `identity` of all that stands in a branch which is never taken."""
    found: set[tuple[int | None, int | None]] = set()

    def note(cursor: Cursor, _parent: Cursor) -> bool:
        found.add(identity(cursor))
        return True

    for branches in filter(None, map(branches_of, function.descendants(BRANCHING))):
        value = branches.condition.evaluate()
        if value is not None and (dead := branches.when_false if value else branches.when_true):
            note(dead, dead)
            dead.visit(note)
    return found


def identity(cursor: Cursor) -> tuple[int | None, int | None]:
    """A statement's first half is the declaration that it was reached from, which differs between walks."""
    return (None, cursor.statement) if cursor.kind >= Kind.UNEXPOSED_EXPR else (cursor.declared, None)
