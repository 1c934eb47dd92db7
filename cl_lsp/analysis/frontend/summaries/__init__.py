"""Function bodies to summaries, for both languages."""

from collections.abc import Iterable, Mapping

from cl_lsp.analysis.frontend.clang.cursor import Cursor
from cl_lsp.analysis.frontend.clang.kinds import FUNCTIONS, Kind
from cl_lsp.analysis.frontend.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.model import FunctionSummary, Language


def summarise(
    unit: TranslationUnit,
    roots: Iterable[Cursor],
    known: Mapping[str, FunctionSummary],
    language: Language,
) -> dict[str, FunctionSummary]:
    """Summarises the root definitions, and the project's functions that they reach and that are not `known`.

    A known function's body may have been left out of this parse. A summary depends only on its own function's text,
    on declarations, and on its callees' `traits`.
    """
    found: dict[str, FunctionSummary] = {}
    pending = list(roots)
    while pending:
        function = pending.pop()
        if function.key in found:
            continue
        callees = {
            callee.key: callee
            for call in function.descendants({Kind.CALL_EXPR})
            if (callee := call.referenced) and callee.kind in FUNCTIONS
            if callee.key in known or (callee.definition and not callee.location.in_system_header)
        }
        found[function.key] = FunctionSummary(
            function.key, function.name, unit.name_span(function), unit.extent(function), frozenset(callees)
        )
        pending += [body for key, callee in callees.items() if key not in known and (body := callee.definition)]
    return found
