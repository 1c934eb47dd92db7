"""Publishing a document's diagnostics: the present check's findings, and the last ones of each slow source."""

import asyncio
from functools import partial
from itertools import filterfalse

from lsprotocol import types

from cl_lsp.analysis.queries.checks import Checked
from cl_lsp.base.finding import Finding, is_lack, not_checked
from cl_lsp.server.features.findings.advice import ADVICE, with_advice
from cl_lsp.server.features.findings.conversion import SUPPORT, diagnostic
from cl_lsp.server.features.hosts.usages import awaits_hosts
from cl_lsp.server.features.speed.compiles import COMPILES
from cl_lsp.server.language_server import Server
from cl_lsp.server.scheduling.tasks import CHECK, Outcome, Result, Run, Task
from cl_lsp.server.state.documents import Document
from cl_lsp.worker.slow_sources import SLOW_SOURCES, SlowSource

_WAIT_FOR_HOSTS = 3.0  # seconds for which first diagnostics are kept back, rather than show errors that then vanish


def register(server: Server) -> None:
    scheduler = server.scheduler
    shown: dict[Document, list[types.Diagnostic]] = {}

    def publish(document: Document, *, only_news: bool = False, is_overdue: bool = False) -> None:
        check = scheduler.last(document, CHECK)
        if not (check and scheduler.is_checked(document)):
            return
        findings = check.value.checked.findings
        if awaits_hosts(document, check):
            if document not in shown and not is_overdue:
                later = partial(publish, document, only_news=True, is_overdue=True)
                asyncio.get_running_loop().call_later(_WAIT_FOR_HOSTS, later)
                return
            findings = _without_lacks(findings)
        advised = scheduler.last(document, ADVICE)
        quick = (with_advice(finding, check.files, advised) for finding in findings)
        found = [diagnostic(finding, check.files, server.client) for finding in quick]
        for slow in slow_results(server, document):
            # Until the source has run on the present text, its findings move with the edits, and go with their code.
            kept = (finding for finding in slow.value.findings if slow.files.surviving_range(finding.span))
            found += [diagnostic(finding, slow.files, server.client) for finding in kept]
        if not (only_news and found == shown.get(document)):
            shown[document] = found
            version = document.version if server.client.capability(f"{SUPPORT}.version_support") else None
            server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, found, version))

    def clear(document: Document) -> None:
        shown.pop(document, None)
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))

    scheduler.add(CHECK, publish)
    for task in _SLOW_TASKS:
        scheduler.add(task, partial(publish, only_news=True))
    scheduler.add(ADVICE, partial(publish, only_news=True))
    scheduler.add(COMPILES, partial(publish, only_news=True))
    server.on_closed.append(clear)


def _without_lacks(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    message = "the hosts may supply what this file lacks, and are still being read. Its errors are shown after that."
    first = next(filter(is_lack, findings))
    return (not_checked(first.span, "hosts pending", message), *filterfalse(is_lack, findings))


def slow_results(server: Server, document: Document) -> list[Result[Checked]]:
    results = [result for task in _SLOW_TASKS if (result := server.scheduler.last(document, task))]
    compiles = server.scheduler.last(document, COMPILES)
    return [*results, Result(compiles.value.checked, compiles.request, compiles.files)] if compiles else results


def _slow_task(source: SlowSource) -> Task[Checked]:
    async def compute(run: Run[Checked]) -> Checked | None:
        assert run.check
        quick = run.check.value.checked
        return await run.on(run.lanes.background, lambda worker: source.run(worker, run.request, quick), priority=1)

    def applies(_document: Document, check: Result[Outcome]) -> bool:
        return check.value.is_readable and source.applies(check.request, check.value.checked)

    return Task(compute, applies)


_SLOW_TASKS = [_slow_task(source) for source in SLOW_SOURCES]
