"""What the scheduler runs on each open document, and the first such task: the check after an edit."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, TypeVar

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query
from cl_lsp.analysis.queries.checks import Check, Checked
from cl_lsp.server.scheduling.lanes import Job, Lane, Lanes, first_parse_seconds
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files
from cl_lsp.worker import AnalysisFailure, Worker
from cl_lsp.worker.guarded import attempt

Value = TypeVar("Value")
Step = TypeVar("Step")


@dataclass(frozen=True, slots=True, eq=False)
class Result(Generic[Value]):
    value: Value
    request: Request
    files: Files  # the texts that its spans refer to; turns them into the client's present ranges
    begun_ns: int = 0  # by the clock that dates files
    seconds: float = 0.0  # that a worker spent on it


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of a check."""

    checked: Checked
    is_readable: bool  # if not, the text hangs or crashes every front end, or is too large
    is_portable: bool  # libclang has failed on the text, and is to be kept from it
    follows_edit: bool  # the document's own text has changed since the check before
    failed_queries: set[type] = field(default_factory=set)  # these are not tried on this text again


@dataclass(eq=False, slots=True)
class Run(Generic[Value]):
    """One task on one state of one document."""

    lanes: Lanes
    document: Document
    request: Request
    files: Files
    previous: Result[Value] | None
    check: Result[Outcome] | None  # of the same state; None in the check itself
    is_urgent: bool  # a person is waiting for it
    is_stale: bool = False
    seconds: float = 0.0
    ended: asyncio.Event = field(default_factory=asyncio.Event)  # or was replaced

    async def on(self, lane: Lane, work: Callable[[Worker], Step | None], priority: int) -> Step | None:
        """Does the work in one of the lane's workers. Returns None if this run goes stale first."""

        def timed(worker: Worker) -> Step | None:
            started = time.monotonic()
            value = work(worker)
            self.seconds += time.monotonic() - started
            return value

        job = Job(timed, self.request.path, lambda: self.is_stale, first_parse_seconds(self.request), priority)
        return await lane.submit(job)


@dataclass(frozen=True, slots=True, eq=False)
class Task(Generic[Value]):
    """Something that is kept up to date for each open document. It runs after the check, in a pause of the typing."""

    compute: Callable[[Run[Value]], Awaitable[Value | None]]
    applies: Callable[[Document, Result[Outcome]], bool] = lambda _document, check: check.value.is_readable
    outlives_edits: bool = False  # its result depends little on the document's text, so an edit does not stop a run


def run_or_none(worker: Worker, query: Query[Value]) -> Value | None:
    try:
        return worker.run(query)
    except AnalysisFailure:  # the worker has logged it
        return None


async def _check(run: Run[Outcome]) -> Outcome | None:
    path, last = run.document.path, run.previous
    follows_edit = last is None or last.files.snapshot(path) is not run.files.snapshot(path)
    work = partial(_outcome, request=run.request, last=last, follows_edit=follows_edit)
    return await run.on(run.lanes.checking, work, priority=0 if follows_edit else 1)


def _outcome(worker: Worker, request: Request, last: Result[Outcome] | None, follows_edit: bool) -> Outcome:
    attempted = attempt(worker, request, Check)
    checked = attempted.result or Checked(())
    dependencies = frozenset(map(os.path.normcase, checked.dependencies))
    if attempted.is_cut_short and last:  # the cause may lie in a header, and be mended there
        dependencies |= last.value.checked.dependencies
    checked = replace(checked, findings=attempted.limits + checked.findings, dependencies=dependencies)
    return Outcome(checked, attempted.request is not None, attempted.is_cut_short, follows_edit)


CHECK: Task[Outcome] = Task(_check)
