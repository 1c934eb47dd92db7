"""Queries about an open document, run in a worker of their own so that they never delay its diagnostics."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from lsprotocol import types

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query
from cl_lsp.server.checks import Checks, Verdict, first_patience
from cl_lsp.server.documents import Document
from cl_lsp.server.files import Files
from cl_lsp.server.lanes import Job, Lane
from cl_lsp.worker import AnalysisFailure, Worker

Result = TypeVar("Result")

BRIEF_WAIT = 1.0  # seconds for which a hover or a completion waits when there is nothing to answer from


@dataclass(frozen=True, slots=True)
class Answer(Generic[Result]):
    value: Result
    files: Files  # turns the value's spans into the client's ranges


class Answers:
    """Each method gives None where there is no answer: the query failed, or its text has been replaced."""

    def __init__(self, lane: Lane, checks: Checks, prepare: Callable[[Document], tuple[Request, Files]]) -> None:
        self._lane = lane
        self._checks = checks
        self._prepare = prepare

    async def checked(
        self, document: Document, query: Callable[[Request], Query[Result]], lane: Lane | None = None
    ) -> Answer[Result] | None:
        """On the present text, once its check has shown that it is safe. For hints, symbols, fixes and the like."""
        asked = document.snapshot
        verdict = await self._checks.settled(document)
        if not (verdict and verdict.request) or document.snapshot is not asked:
            return None
        request, files = self._prepare(document)  # with other buffers as they are now
        if verdict.request.portable:
            request = verdict.request
        job = self._job(request, query(request), verdict, priority=1)
        job.obsolete = lambda: document.snapshot is not asked
        value = await (lane or self._lane).submit(job)
        return None if value is None else Answer(value, files)

    async def at(
        self, document: Document, position: types.Position, query: Callable[[Request, int], Query[Result]]
    ) -> Answer[Result] | None:
        """About an offset in the last text that was checked, so that no running check is waited for. For hover."""
        verdict = self._checks.last(document) or await within(BRIEF_WAIT, self._checks.settled(document))
        offset = verdict.files.offset(document.path, position) if verdict else None
        if not (verdict and verdict.request) or offset is None:
            return None
        job = self._job(verdict.request, query(verdict.request, offset), verdict, priority=0)
        value = await self._lane.submit(job)
        return None if value is None else Answer(value, verdict.files)

    @staticmethod
    def _job(request: Request, query: Query[Result], verdict: Verdict | None, priority: int) -> Job[Result | None]:
        failed = verdict.failed_queries if verdict else set()

        def work(worker: Worker) -> Result | None:
            generation = worker.generation
            result = None if type(query) in failed else run_or_log(worker, query)
            if result is None and worker.generation != generation:
                failed.add(type(query))
            return result

        return Job(work, request.path, first_patience=first_patience(request), priority=priority)


def run_or_log(worker: Worker, query: Query[Result]) -> Result | None:
    try:
        return worker.run(query)
    except AnalysisFailure:
        return None


async def within(seconds: float, waited: Awaitable[Result]) -> Result | None:
    try:
        return await asyncio.wait_for(waited, seconds)
    except TimeoutError:
        return None
