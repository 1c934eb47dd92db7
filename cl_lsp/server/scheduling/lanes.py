"""Queues of work for worker processes, in which nothing waits long behind a job that may have hung."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query
from cl_lsp.worker import AnalysisFailure, Worker, WorkerClosed, limits

Result = TypeVar("Result")

OVERTAKE_SECONDS = 0.5  # after which another worker may take the next job
_POLL_SECONDS = 0.05


@dataclass(eq=False, slots=True)
class Job(Generic[Result]):
    work: Callable[[Worker], Result]  # runs on a thread
    path: str = ""  # the file that it is about
    is_stale: Callable[[], bool] = lambda: False
    first_parse_seconds: float = OVERTAKE_SECONDS  # in its place, while the worker has not parsed the file
    priority: int = 0  # the lowest goes first
    is_guest: bool = False  # it uses the parse of a lane that is not its own, so it gets as long as a first parse


@dataclass(eq=False, slots=True)
class _Slot:
    worker: Worker
    job: Job[Any] | None = None
    seen: set[str] = field(default_factory=set)  # the files that the worker has parsed
    notices: list[Query[Any]] = field(default_factory=list)
    generation: int = 0  # the worker's, when the job started

    def is_overdue(self, *, same_file: bool) -> bool:
        if self.job and same_file and (self.job.is_guest or self.job.path not in self.seen):
            return self.worker.busy_seconds > self.job.first_parse_seconds
        return self.worker.busy_seconds > OVERTAKE_SECONDS


class Lane:
    """Normally one worker, doing one job after another.

    A job that is overdue is overtaken by a further worker, but it runs on: it may be only a slow first
    parse. Whichever of two jobs on one file ends first stops the other, if that is stale.
    """

    def __init__(self, new_worker: Callable[[], Worker], most_workers: int, first: Worker | None = None) -> None:
        self._new_worker = new_worker
        self._most_workers = most_workers
        self._slots = [_Slot(first)] if first else []
        self._waiting: dict[Job[Any], asyncio.Future[Any]] = {}
        self._threads = ThreadPoolExecutor(2 * most_workers)
        self._timer: asyncio.TimerHandle | None = None
        self._closed = False

    def submit(self, job: Job[Result]) -> "asyncio.Future[Result | None]":
        """The future gives None if the job became stale first."""
        future = self._waiting[job] = asyncio.get_running_loop().create_future()
        self._dispatch()
        return future

    def has_parsed(self, path: str) -> bool:
        return any(path in slot.seen for slot in self._slots)

    def tell(self, notice: Query[Any]) -> None:
        """Has each worker run `notice` before its next job."""
        for slot in self._slots:
            slot.notices.append(notice)
        self._dispatch()

    def close(self) -> None:
        self._closed = True
        for slot in self._slots:
            slot.worker.close()
        self._threads.shutdown()

    def _dispatch(self) -> None:
        if self._closed:
            return
        for job, future in sorted(self._waiting.items(), key=lambda waiting: waiting[0].priority):
            if future.done() or job.is_stale():
                _resolve(self._waiting.pop(job), None)
            elif slot := self._slot_for(job):
                self._start(slot, job, self._waiting.pop(job))
        for slot in self._idle():
            if slot.notices:
                self._start(slot, Job(lambda _: None), None)
        if self._waiting and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_POLL_SECONDS, self._look_again)

    def _look_again(self) -> None:
        self._timer = None
        self._dispatch()

    def _slot_for(self, job: Job[Any]) -> _Slot | None:
        on_file = self._running(job.path) if job.path else []
        if not all(slot.is_overdue(same_file=True) for slot in on_file):
            return None
        if len(on_file) > 1 and not self._stop_one(on_file[1:]):  # the oldest goes on, as it may be nearly done
            return None
        if idle := self._idle():
            return max(idle, key=lambda slot: job.path in slot.seen)
        if not all(slot.is_overdue(same_file=False) for slot in self._slots):
            return None
        return self._add_slot() if len(self._slots) < self._most_workers or self._stop_one(self._slots) else None

    def _start(self, slot: _Slot, job: Job[Any], future: "asyncio.Future[Any] | None") -> None:
        notices, slot.notices, slot.job = slot.notices, [], job
        slot.generation = slot.worker.generation
        running = asyncio.get_running_loop().run_in_executor(self._threads, _perform, slot.worker, notices, job)
        running.add_done_callback(partial(self._finish, slot, job, future))

    def _finish(
        self, slot: _Slot, job: Job[Any], future: "asyncio.Future[Any] | None", running: "asyncio.Future[Any]"
    ) -> None:
        slot.job = None
        if future and not future.done() and (error := running.exception()):
            future.set_exception(error)
        elif not running.exception():
            _resolve(future, running.result())
        if slot in self._slots and not self._closed:
            slot.seen = slot.seen | {job.path} if slot.generation == slot.worker.generation else set()
            while job.path and self._stop_one(self._running(job.path)):
                pass
            for spare in sorted(self._idle(), key=lambda idle: (len(idle.seen), idle is slot))[:-1]:
                self._retire(spare)
        self._dispatch()

    def _running(self, path: str) -> list[_Slot]:
        """The longest-running first."""
        running = [slot for slot in self._slots if slot.job and slot.job.path == path]
        return sorted(running, key=lambda slot: -slot.worker.busy_seconds)

    def _idle(self) -> list[_Slot]:
        return [slot for slot in self._slots if slot.job is None]

    def _stop_one(self, slots: list[_Slot]) -> bool:
        """Stops the first of these whose job is stale."""
        stopped = next((slot for slot in slots if slot.job and slot.job.is_stale()), None)
        if stopped:
            self._retire(stopped)
        return stopped is not None

    def _add_slot(self) -> _Slot:
        self._slots.append(_Slot(self._new_worker()))
        return self._slots[-1]

    def _retire(self, slot: _Slot) -> None:
        self._slots.remove(slot)
        self._threads.submit(slot.worker.close)


class Lanes(NamedTuple):
    checking: Lane  # the check after each edit
    queries: Lane  # what the editor asks for
    background: Lane  # at low priority: hosts, and slow sources of findings


def first_parse_seconds(request: Request) -> float:
    return 1.0 if limits.is_opencl(request) else 4.0


def _perform(worker: Worker, notices: list[Query[Any]], job: Job[Result]) -> Result | None:
    try:
        for notice in notices:
            with contextlib.suppress(AnalysisFailure):  # a new session has nothing to forget
                worker.run(notice)
        return job.work(worker)
    except WorkerClosed:
        return None


def _resolve(future: "asyncio.Future[Any] | None", result: object) -> None:
    if future and not future.done():
        future.set_result(result)
