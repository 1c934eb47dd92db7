"""Queries that are run once, for one request. They have a lane of their own, so they do not delay diagnostics."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from lsprotocol import types

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query
from cl_lsp.analysis.queries.hosts import FindHosts, ReadUsage
from cl_lsp.server.scheduling.lanes import Job, Lanes, first_parse_seconds
from cl_lsp.server.scheduling.scheduler import BRIEF_WAIT, Scheduler, within
from cl_lsp.server.scheduling.tasks import CHECK, Outcome, Result, run_or_none
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files
from cl_lsp.worker import Worker
from cl_lsp.worker.limits import is_opencl

Value = TypeVar("Value")


class Answers:
    """Each method gives None where there is no answer: the query failed, or its text has been replaced."""

    def __init__(
        self, lanes: Lanes, scheduler: Scheduler, prepare: Callable[[Document], tuple[Request, Files]]
    ) -> None:
        self._lane, self._checking = lanes.queries, lanes.checking
        self._scheduler, self._prepare = scheduler, prepare

    async def checked(
        self, document: Document, query: Callable[[Request], Query[Value]], *, urgent: bool = False
    ) -> Result[Value] | None:
        """Asks about the present text, once its check has shown that it is safe to read.

        The first parse of C++ takes seconds. Until that is done, an `urgent` query goes to the worker that checked it.
        """
        asked = document.snapshot
        check = await self._scheduler.current(document, CHECK)
        if not (check and check.value.is_readable) or document.snapshot is not asked:
            return None
        request, files = self._prepare(document)  # with other buffers as they are now
        request = replace(request, portable=check.value.is_portable)
        job = _job(request, query(request), check.value, priority=1)
        job.is_stale = lambda: document.snapshot is not asked
        job.is_guest = urgent and not is_opencl(request) and not self._lane.has_parsed(request.path)
        value = await (self._checking if job.is_guest else self._lane).submit(job)
        return None if value is None else Result(value, request, files)

    async def at(
        self, document: Document, position: types.Position, query: Callable[[Request, int], Query[Value]]
    ) -> Result[Value] | None:
        """Asks about a place in the last text that was checked, so that no running check is waited for."""
        scheduler = self._scheduler
        check = scheduler.last(document, CHECK) or await within(BRIEF_WAIT, scheduler.current(document, CHECK))
        offset = check.files.offset(document.path, position) if check else None
        if not (check and check.value.is_readable) or offset is None:
            return None
        request = replace(check.request, portable=check.value.is_portable)
        value = await self._lane.submit(_job(request, query(request, offset), check.value, priority=0))
        return None if value is None else Result(value, request, check.files)

    async def run(self, query: Query[Value]) -> Value | None:
        """Asks about no one document, such as in a search of the workspace."""
        return await self._lane.submit(Job(partial(run_or_none, query=query), priority=1))

    async def run_after_hosts(self, query: Query[Value], request: Request, kernel: str) -> Value | None:
        """First has the worker read each host under a time limit of its own. Together they may exceed the query's."""

        def work(worker: Worker) -> Value | None:
            while (search := run_or_none(worker, FindHosts(request, kernel))) and search.searched < search.total:
                pass
            for host in search.hosts if search else ():
                run_or_none(worker, ReadUsage(request, host))
            return run_or_none(worker, query)

        return await self._lane.submit(Job(work, priority=1))


def _job(request: Request, query: Query[Value], check: Outcome, priority: int) -> Job[Value | None]:
    def work(worker: Worker) -> Value | None:
        if type(query) in check.failed_queries:
            return None
        generation = worker.generation
        value = run_or_none(worker, query)
        if value is None and worker.generation != generation:
            check.failed_queries.add(type(query))
        return value

    return Job(work, request.path, first_parse_seconds=first_parse_seconds(request), priority=priority)
