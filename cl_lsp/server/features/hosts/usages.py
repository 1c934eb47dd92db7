"""Finding the hosts of open kernel files in the background, so that no keystroke waits for one to be read."""

import asyncio
from functools import partial

from cl_lsp.analysis.model.usage import Usage
from cl_lsp.base.finding import is_lack
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.server.features.progress import Progress
from cl_lsp.server.language_server import Server
from cl_lsp.server.scheduling.tasks import CHECK, Outcome, Result, Run, Task
from cl_lsp.server.state.documents import Document
from cl_lsp.worker.usages import can_have_usages, find_usages, forget_failures


def register(server: Server) -> None:
    scheduler = server.scheduler
    searched_roots: set[str | None] = set()

    async def compute(run: Run[tuple[Usage, ...]]) -> tuple[Usage, ...] | None:
        root, loop = run.request.settings.root, asyncio.get_running_loop()
        progress = Progress(server, "Finding OpenCL hosts", is_wanted=root not in searched_roots)
        searched_roots.add(root)

        def report(done: int, total: int) -> None:
            loop.call_soon_threadsafe(progress.report, done, total)

        async with progress:
            work = partial(find_usages, request=run.request, on_progress=report)
            return await run.on(run.lanes.background, work, priority=0)

    task = Task(compute, lambda _document, check: can_have_usages(check.request), outlives_edits=True)

    def take(document: Document) -> None:
        found, check = scheduler.last(document, task), scheduler.last(document, CHECK)
        was_awaited = check and awaits_hosts(document, check)
        document.has_sought_hosts = True
        if found and (found.value != document.usages or was_awaited):
            document.usages = found.value
            scheduler.recheck(document)

    def after_check(document: Document) -> None:
        if (check := scheduler.last(document, CHECK)) and check.value.follows_edit:
            after_change(document)

    def after_change(document: Document) -> None:
        """The known hosts are dependencies of their kernel files, but this file may have just become one."""
        if document.kind not in (FileKind.OPENCL, FileKind.OTHER):
            scheduler.rerun(task)

    def after_saving(_paths: tuple[str, ...]) -> None:
        forget_failures(usage for document in server.documents for usage in document.usages)
        scheduler.rerun(task)

    scheduler.add(task, take)
    scheduler.add(CHECK, after_check)
    server.on_closed.append(after_change)
    server.on_files_changed.append(after_saving)


def awaits_hosts(document: Document, check: Result[Outcome]) -> bool:
    """Whether the file lacks a macro or a header that its hosts, which are not read yet, may supply."""
    if document.has_sought_hosts or not can_have_usages(check.request):
        return False
    return any(is_lack(finding) and finding.code != "compile" for finding in check.value.checked.findings)
