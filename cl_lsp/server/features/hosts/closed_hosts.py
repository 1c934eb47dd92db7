"""Diagnostics for the hosts of open kernel files, where those hosts are not open themselves."""

from functools import partial

from lsprotocol import types

from cl_lsp.analysis.model import Finding
from cl_lsp.analysis.queries.checks import Check
from cl_lsp.base.brackets import without_bodies
from cl_lsp.base.finding import GAP_CODES
from cl_lsp.server.features.editing.subjects import request_for
from cl_lsp.server.features.findings.conversion import diagnostic
from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.uris import uri_of
from cl_lsp.server.scheduling.tasks import CHECK, Run, Task, run_or_none
from cl_lsp.server.state.documents import Document

_ByHost = dict[str, tuple[Finding, ...]]


def register(server: Server) -> None:
    scheduler = server.scheduler
    shown: dict[str, list[types.Diagnostic]] = {}
    inputs: dict[Document, object] = {}  # of each document's last result

    async def compute(run: Run[_ByHost]) -> _ByHost | None:
        request, hosts = run.request, [path for path in _hosts(run.document) if not server.documents.at(path)]
        # A host sees only the declarations, so typing in a body changes nothing for it.
        seen = hosts, without_bodies(request.text).split(), request.settings, request.overlays
        if run.previous and inputs.get(run.document) == seen:
            return None
        found: _ByHost = {}
        for path in hosts:
            work = partial(run_or_none, query=Check(request_for(server, path, request)))
            checked = await run.on(run.lanes.background, work, priority=2)
            found[path] = (
                tuple(finding for finding in checked.findings if finding.code not in GAP_CODES) if checked else ()
            )
        if not run.is_stale:
            inputs[run.document] = seen
        return found

    task = Task(compute, lambda document, check: check.value.is_readable and bool(_hosts(document)))

    def publish(_document: Document) -> None:
        results = filter(None, (scheduler.last(document, task) for document in server.documents))
        wanted = {
            path: [diagnostic(finding, result.files, server.client) for finding in findings]
            for result in sorted(results, key=lambda result: result.begun_ns)
            for path, findings in result.value.items()
        }
        for path in wanted.keys() | shown.keys():
            if server.documents.at(path):  # it has diagnostics of its own now
                shown.pop(path, None)
            elif wanted.get(path, []) != shown.get(path, []):
                shown[path] = wanted.get(path, [])
                server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri_of(path), shown[path]))

    def start_afresh(changed: Document | tuple[str, ...]) -> None:
        inputs.clear()
        scheduler.rerun(task)
        if isinstance(changed, Document):
            shown.pop(changed.path, None)
            publish(changed)

    def after_check(document: Document) -> None:
        if shown and not _hosts(document):
            publish(document)

    scheduler.add(task, publish)
    scheduler.add(CHECK, after_check)
    server.on_closed.append(start_afresh)
    server.on_files_changed.append(start_afresh)


def _hosts(document: Document) -> list[str]:
    """Returns the files that build or launch a document's kernels."""
    read = [usage for usage in document.usages if usage.option_sets and not usage.recorded]
    launches = (use.launch.span.path for usage in read for uses in usage.uses.values() for use in uses)
    return [path for path in dict.fromkeys((*(usage.origin for usage in read), *launches)) if path != document.path]
