"""Function bodies to summaries, for both languages."""

from collections.abc import Iterable, Mapping

from cl_lsp.analysis.frontend.clang.cursor import Cursor
from cl_lsp.analysis.frontend.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.summaries.extractors import facts_of
from cl_lsp.analysis.frontend.summaries.scan import Scan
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
        scan = Scan(unit, function, language)
        calls = [(call, callee) for call, callee in scan.calls() if call.callee in known or callee.definition]
        found[function.key] = FunctionSummary(
            function.key,
            function.name,
            unit.name_span(function),
            unit.extent(function),
            frozenset(call.callee for call, _ in calls),
            variables=scan.variables(),
            globals=scan.globals(),
            calls=tuple(call for call, _ in calls),
            facts=facts_of(scan),
        )
        pending += [body for call, callee in calls if call.callee not in known and (body := callee.definition)]
    return found
