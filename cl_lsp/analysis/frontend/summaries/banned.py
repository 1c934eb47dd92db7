"""What the extractors of banned device code share."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.clang.branches import dead_code, identity
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model.sycl import BannedUse
from cl_lsp.base.brackets import open_brackets
from cl_lsp.base.lexer import code_only

Use = tuple[Cursor, str, str]  # the place, what device code may not do, and the remedy

ALLOCATE_OUTSIDE = "Allocate it before the launch, or use a fixed-size array."
_CONSTEXPR = re.compile(r"\bconst(?:expr|eval)\b")
_UNEVALUATED = re.compile(r"\b(?:decltype|noexcept)\s*\($")
_STATEMENT_CHARACTERS = 2000


def banned_uses(uses: list[Use], scan: Scan) -> Iterator[BannedUse]:
    """Leaves out those in code that is never run."""
    dead = dead_code(scan.function) if uses else set()
    for cursor, action, remedy in uses:
        if identity(cursor) not in dead and not _is_unevaluated(cursor, scan):
            yield BannedUse(scan.unit.name_span(cursor), action, remedy)


def is_constexpr(declaration: Cursor) -> bool:
    return bool(_CONSTEXPR.search(declaration.pretty().partition(" = ")[0]))


def _is_unevaluated(cursor: Cursor, scan: Scan) -> bool:
    path, start, _ = scan.unit.extent(cursor)
    code = code_only(scan.unit.text(path))
    brackets = open_brackets(code, start, max(0, start - _STATEMENT_CHARACTERS))
    return any(_UNEVALUATED.search(code, max(0, opening - 20), opening + 1) for opening, _ in brackets)
