"""Analysing a program again with some edits made, to see whether they mend a fault and bring no other."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import Edit, Finding, Fix, Kernel, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.proofs.verdict import Verdict, prove
from cl_lsp.analysis.proofs.witnesses import Fault, Race
from cl_lsp.analysis.rules.execution import divergent_barrier
from cl_lsp.base.cache import Cache
from cl_lsp.base.edits import apply_edits
from cl_lsp.base.lines import indent_at, line_start, newline_of
from cl_lsp.base.sources import Sources

_FIX_BYTES = 4096
_offered = Cache[object, list[Fix]]()

FaultKey = tuple[type, frozenset[tuple[str, int]]]  # a fault's kind, and where its accesses start before any edit


def key_of(fault: Fault, edits: Iterable[Edit] = ()) -> FaultKey:
    """`edits` have been made to the text in which the fault was found."""
    spans = fault.spans if isinstance(fault, Race) else (fault.place.span,)
    return type(fault), frozenset(
        (span.path, _before(span, sorted(edits, key=lambda edit: edit.span))) for span in spans
    )


def _before(span: Span, edits: list[Edit]) -> int:
    start = span.start
    for edit in edits:
        if edit.span.path == span.path and edit.span.start + len(edit.text) <= start:
            start -= len(edit.text) - (edit.span.end - edit.span.start)
    return start


class Trial:
    """For the kernel that drew a finding, with all its instances."""

    def __init__(self, finding: Finding, context: FixContext) -> None:
        self._name, self._program = finding.subject, context.part.program
        self._context, self._reader = context.part.context, type(context.part.reader)()
        self.kernels = self._kernels(self._context)
        self._faults = self._faults_in(self._context, ())
        self._divergences = _divergences(self._context)

    def faults_after(self, edits: tuple[Edit, ...]) -> set[FaultKey] | None:
        """Returns the faults that are left; None if the edits bring a new one, or keep the kernel from being run."""
        program = self._program
        texts = {
            path: apply_edits(program.sources.text(path) or "", [edit for edit in edits if edit.span.path == path])
            for path in {edit.span.path for edit in edits}
        }
        text = apply_edits(program.text, [edit for edit in edits if edit.span.path == program.path])
        sources = Sources({**program.sources.overlays, **texts})
        unit = self._reader.read(replace(program, text=text, sources=sources))
        context = replace(self._context, unit=unit, sources=sources, entry=self._reader.entry, memo={})
        verdicts = [prove(kernel, context) for kernel in self._kernels(context)]
        if len(verdicts) != len(self.kernels) or not all(map(_was_run, verdicts)):
            return None
        faults = self._faults_in(context, edits)
        return faults if faults <= self._faults and _divergences(context) <= self._divergences else None

    def close(self) -> None:
        self._reader.close()

    def _kernels(self, context: Context) -> list[Kernel]:
        return [kernel for kernel in context.unit.kernels if kernel.name == self._name]

    def _faults_in(self, context: Context, edits: tuple[Edit, ...]) -> set[FaultKey]:
        verdicts = (prove(kernel, context) for kernel in self._kernels(context))
        return {key_of(fault, edits) for verdict in verdicts for fault, _ in verdict.faults.values()}


def tried(build: Callable[[Finding, FixContext, Trial], Iterator[Fix]]) -> Callable[[Finding, FixContext], list[Fix]]:
    """Makes a fixer of a function that tries its edits. An editor asks at each move of the cursor, so they are kept."""

    def fixes(finding: Finding, context: FixContext) -> list[Fix]:
        program, analysis = context.part.program, context.analysis
        others = [(path, program.sources.revision(path)) for path in sorted(analysis.dependencies)]
        key = build, finding.span, finding.message
        revision = program.text, program.settings, context.part.context.uses, others
        if (kept := _offered.get(key, revision)) is not None:
            return kept
        with closing(Trial(finding, context)) as trial:
            return _offered.put(
                key, list(build(finding, context, trial)), revision, size=_FIX_BYTES + len(program.text)
            )

    return fixes


def statement_before(place: Span, statement: str, context: FixContext, indent: str = "") -> Edit:
    """Inserts a statement: on a line of its own, further indented by `indent`, if the place starts a line."""
    text, start = context.part.program.sources.text(place.path) or "", place.start
    is_in_string = context.embedded and place.path == context.part.program.path
    if is_in_string or text[line_start(text, start) : start].strip():
        return Edit(Span(place.path, start, start), f"{statement} ")
    return Edit(Span(place.path, start, start), f"{indent}{statement}{newline_of(text)}{indent_at(text, start)}")


def _was_run(verdict: Verdict) -> bool:
    return not (verdict.reason or verdict.unread or verdict.is_exhausted) and all(
        run.is_finished for run in verdict.runs
    )


def _divergences(context: Context) -> int:
    """In all the kernels, since they may share the function that is edited."""
    findings = (finding for kernel in context.unit.kernels for finding in divergent_barrier.check(kernel, context))
    return sum(1 + len(finding.related) for finding in findings)
