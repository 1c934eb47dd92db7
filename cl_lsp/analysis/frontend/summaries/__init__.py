"""Function bodies to summaries, for both languages."""

from collections.abc import Iterable, Mapping

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.summaries.declarations import Declarations
from cl_lsp.analysis.frontend.summaries.doubles import double_uses
from cl_lsp.analysis.frontend.summaries.extractors import facts_of
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.frontend.summaries.lowering import lower_up_to
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.frontend.summaries.traits import Marks, mark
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
    declarations = Declarations(unit, known, language)
    scans: dict[str, Scan] = {}
    pending = [(function_key(unit, root), root) for root in roots]
    for key, function in pending:
        if key not in scans:
            scan = scans[key] = Scan(function, declarations)
            pending += [(callee.key, callee.definition) for callee in scan.callees.values() if callee.definition]
    marks = mark(scans, known)
    return {key: _summary(scan, marks[key]) for key, scan in scans.items()}


def _summary(scan: Scan, marks: Marks) -> FunctionSummary:
    calls = scan.calls()
    return FunctionSummary(
        scan.key,
        scan.function.name,
        scan.unit.name_span(scan.function),
        scan.unit.extent(scan.function),
        callees=frozenset(call.callee for call in calls),
        traits=marks.traits,
        variables=scan.variables(),
        globals=scan.globals(),
        calls=calls,
        facts=facts_of(scan),
        doubles=double_uses(scan),
        code=None if marks.last is None else lower_up_to(scan, marks.last),
        has_unions=marks.has_unions,
        size=len(scan.cursors),
    )
