"""Which fixes can be applied with no person choosing, and which of them together."""

import os
from collections.abc import Iterable

from cl_lsp.analysis.model import Finding, Fix, Span


def usable_fixes(finding: Finding, *, unsafe: bool = False) -> list[Fix]:
    """The best first. A fix that only helps is left to a person's choice."""
    return [fix for fix in finding.fixes if fix.edits and fix.complete and (fix.safe or unsafe)]


def is_inside(path: str, folder: str) -> bool:
    """Whether the file is still below the folder once links are followed."""
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """Those that touch no earlier one. The others must be built afresh on the edited text."""
    chosen: list[Fix] = []
    taken: list[Span] = []
    for fix in fixes:
        if not any(edit.span.touches(span) for edit in fix.edits for span in taken):
            chosen.append(fix)
            taken += [edit.span for edit in fix.edits]
    return chosen
