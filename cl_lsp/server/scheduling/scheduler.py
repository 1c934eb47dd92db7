"""Keeps each task's result up to date for each open document. The latest edit wins."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from cl_lsp.analysis.model.request import Request
from cl_lsp.server.protocol.faults import log_fault, notify_all
from cl_lsp.server.scheduling.lanes import Lanes
from cl_lsp.server.scheduling.tasks import CHECK, Result, Run, Task
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files

Value = TypeVar("Value")

PAUSE = 0.25  # seconds without an edit, after which the tasks other than the check run
BRIEF_WAIT = 1.0  # seconds for which a hover or a completion waits when there is nothing to answer from
# Files that include the edited one wait too, so that they do not stand before the next keystroke.
_DEPENDANT_PAUSE = 0.15


@dataclass(slots=True)
class _Entry(Generic[Value]):
    """One task of one document."""

    run: Run[Value] | None = None  # on the present state; None until it starts
    result: Result[Value] | None = None  # of that run
    last: Result[Value] | None = None  # of any run
    timer: asyncio.TimerHandle | None = None
    has_started: bool = False  # the first run waits for no pause

    def expire(self, *, stops_run: bool = True) -> None:
        if self.timer:
            self.timer.cancel()
        if self.run:
            self.run.is_stale = stops_run
            self.run.ended.set()
        self.run = self.result = self.timer = None


class Scheduler:
    def __init__(self, lanes: Lanes, prepare: Callable[[Document], tuple[Request, Files]]) -> None:
        self._lanes, self._prepare = lanes, prepare
        self._listeners: dict[Task[Any], list[Callable[[Document], object]]] = {CHECK: []}
        self._entries: dict[Document, dict[Task[Any], _Entry[Any]]] = {}
        self._running: set[asyncio.Task[None]] = set()

    def add(self, task: Task[Any], on_result: Callable[[Document], object] | None = None) -> None:
        """Has the task run on each document that is opened from now on. Each listener adds it again."""
        listeners = self._listeners.setdefault(task, [])
        if on_result:
            listeners.append(on_result)

    def edited(self, document: Document) -> None:
        """Checks a new or edited document at once."""
        if document not in self._entries:
            self._entries[document] = {task: _Entry() for task in self._listeners}
        self._expire_all(document)
        self._start(document, CHECK)

    def recheck(self, document: Document) -> None:
        """Checks a document again, after something else that bears on it has changed."""
        if document in self._entries:
            self._expire_all(document)
            last = self.last(document, CHECK)
            is_awaited = last is None or last.files.any_edited([document.path])
            self._start_later(document, CHECK, 0 if is_awaited else _DEPENDANT_PAUSE)

    def recheck_dependants(self, paths: Iterable[str]) -> None:
        changed = set(map(os.path.normcase, paths))
        for document in self._entries:
            if (check := self.last(document, CHECK)) and changed & check.value.checked.dependencies:
                self.recheck(document)

    def rerun(self, task: Task[Any]) -> None:
        """Runs one task again on every document, in the next pause."""
        for document, entries in self._entries.items():
            entries[task].expire(stops_run=not task.outlives_edits)
            self._start_later(document, task, PAUSE)

    def forget(self, document: Document) -> None:
        for entry in self._entries.pop(document).values():
            entry.expire()

    def last(self, document: Document, task: Task[Value]) -> Result[Value] | None:
        """Returns the newest result, which may be of an earlier text."""
        entries = self._entries.get(document)
        return entries[task].last if entries else None

    def last_request(self, document: Document) -> Request | None:
        """Returns that of the check which runs, or else of the last one."""
        entry = self._entries[document][CHECK]
        latest = entry.run or entry.last
        return latest.request if latest else None

    def is_current(self, document: Document, task: Task[Any]) -> bool:
        """Tells whether the newest result is of the present text and settings."""
        return document in self._entries and self._entries[document][task].result is not None

    def is_checked(self, document: Document) -> bool:
        """Tells whether the check of the present text and settings has ended."""
        run = self._entries[document][CHECK].run if document in self._entries else None
        return run is not None and run.ended.is_set()

    async def current(self, document: Document, task: Task[Value], *, urgent: bool = False) -> Result[Value] | None:
        """Waits for the result on the present text. None if the task fails or does not apply, or the file is closed."""
        while entries := self._entries.get(document):
            next_task: Task[Any] = task if self.is_checked(document) else CHECK
            run = entries[next_task].run or self._start(document, next_task, urgent=urgent)
            if run is None:
                return None
            await run.ended.wait()
            if next_task is task and entries[task].run is run:
                result: Result[Value] | None = entries[task].result
                return result
        return None

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Runs a coroutine that nobody awaits."""
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._reap)

    def _expire_all(self, document: Document) -> None:
        for task, entry in self._entries[document].items():
            entry.expire(stops_run=not task.outlives_edits)

    def _start_later(self, document: Document, task: Task[Any], seconds: float) -> None:
        entry = self._entries[document][task]
        if entry.timer:
            entry.timer.cancel()
        entry.timer = asyncio.get_running_loop().call_later(seconds, self._start, document, task)

    def _start(self, document: Document, task: Task[Value], *, urgent: bool = False) -> Run[Value] | None:
        """Returns the run on the present state; None if the task does not apply, or must wait for the check."""
        entries = self._entries[document]
        entry, check = entries[task], entries[CHECK].result
        if entry.run or (task is not CHECK and not (check and task.applies(document, check))):
            return entry.run
        request, files = self._prepare(document)
        if check and check.value.is_portable:
            request = replace(request, portable=True)
        entry.run = Run(self._lanes, document, request, files, entry.last, check, urgent)
        entry.has_started = True
        self.spawn(self._complete(task, entry, entry.run))
        return entry.run

    async def _complete(self, task: Task[Value], entry: _Entry[Value], run: Run[Value]) -> None:
        begun_ns = time.time_ns()
        try:
            value = await task.compute(run)
        finally:
            run.previous = None  # or two results would be kept
            run.ended.set()  # its waiters go on only after this function has stored the result
        if value is None or run.is_stale or run.document not in self._entries:
            return
        entry.last = Result(value, run.request, run.files, begun_ns, run.seconds)
        if entry.run is run:
            entry.result = entry.last
        if task is CHECK:
            self._after_check(run.document)
        else:
            notify_all(self._listeners[task], run.document)

    def _after_check(self, document: Document) -> None:
        entries = self._entries[document]
        check = entries[CHECK].last
        assert check
        if check.files.any_edited(check.value.checked.dependencies):  # before it was known that the document reads it
            self._expire_all(document)
            self._start(document, CHECK)
            return
        for task, entry in entries.items():
            if task is CHECK:
                continue
            if task.applies(document, check):
                self._start_later(document, task, PAUSE if entry.has_started else 0)
            else:
                entry.last = None
        notify_all(self._listeners[CHECK], document)

    def _reap(self, task: "asyncio.Task[None]") -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_fault(error)


async def within(seconds: float, waited: Awaitable[Value]) -> Value | None:
    try:
        return await asyncio.wait_for(waited, seconds)
    except TimeoutError:
        return None
