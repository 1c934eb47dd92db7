"""What to do by hand about an oversized SYCL kernel that no fix can mend. It is worked out in a pause of the typing."""

from dataclasses import replace

from cl_lsp.analysis.model import Finding
from cl_lsp.analysis.queries.fixes import AddAdvice, AddFixes
from cl_lsp.base.finding import Advice
from cl_lsp.server.scheduling.tasks import Outcome, Result, Run, Task, run_or_none
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files
from cl_lsp.worker import Worker
from cl_lsp.worker.checking import may_need_advice


def with_advice(finding: Finding, files: Files, advised: Result[tuple[Finding, ...]] | None) -> Finding:
    """Adds the last advice that was given for this place, so that a message stays the same while one types."""
    if advised is None:
        return finding
    for old in advised.value:
        if old.code == finding.code and advised.files.surviving_range(old.span) == files.range(finding.span):
            return replace(finding, related=(*finding.related, *_advice_of(old)))
    return finding


def _advice_of(finding: Finding) -> list[Advice]:
    return [note for note in finding.related if isinstance(note, Advice)]


def _applies(_document: Document, check: Result[Outcome]) -> bool:
    return check.value.is_readable and bool(may_need_advice(check.request, check.value.checked.findings))


async def _advise(run: Run[tuple[Finding, ...]]) -> tuple[Finding, ...] | None:
    """Returns the findings that have advice. On the way, it readies the worker for a person's request for fixes."""
    oversized = may_need_advice(run.request, run.check.value.checked.findings if run.check else ())

    def work(worker: Worker) -> tuple[Finding, ...]:
        run_or_none(worker, AddFixes(run.request, oversized[:1]))
        return tuple(filter(_advice_of, run_or_none(worker, AddAdvice(run.request, oversized)) or ()))

    return await run.on(run.lanes.queries, work, priority=2)


ADVICE: Task[tuple[Finding, ...]] = Task(_advise, _applies)
