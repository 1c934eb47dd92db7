"""Analysing many files on all cores, each core with a worker process of its own."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from queue import LifoQueue
from typing import Self, TypeVar

from cl_lsp.analysis.queries.checks import LibclangFault
from cl_lsp.cli.status import CommandError
from cl_lsp.worker import AnalysisFailure, Worker

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_BYTES_FOR_A_WORKER = 600 << 20
_FILES_WORTH_A_WORKER = 2  # starting one takes about as long as a small file does


class Pool:
    def __init__(self, jobs: int | None, files: int) -> None:
        count = max(1, min(jobs or _affordable_jobs(files // _FILES_WORTH_A_WORKER), files))
        self._workers = [Worker() for _ in range(count)]
        self._threads = ThreadPoolExecutor(count)
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        with self.worker() as worker:
            require_chosen_libclang(worker)
        return self

    def __exit__(self, *_: object) -> None:
        """Ending the workers also ends the threads that wait for them, so Ctrl-C takes effect at once."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        worker = self._idle.get()
        try:
            yield worker
        finally:
            self._idle.put(worker)

    def map(self, job: Callable[[Worker, _Item], _Result], items: Sequence[_Item], label: str) -> list[_Result]:
        def run(item: _Item) -> _Result:
            with self.worker() as worker:
                return job(worker, item)

        futures = [self._threads.submit(run, item) for item in items]
        with progress_bar(label, len(items)) as advance:
            for future in as_completed(futures):
                future.result()
                advance()
        return [future.result() for future in futures]


def require_chosen_libclang(worker: Worker) -> None:
    """Stops the command if the user has named a libclang that cannot be used."""
    with suppress(AnalysisFailure):  # each file will tell of it
        if os.environ.get("CL_LSP_LIBCLANG") and (fault := worker.run(LibclangFault())):
            raise CommandError(fault)


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(label, total=total)
        yield lambda: progress.advance(task)


def _affordable_jobs(wanted: int) -> int:
    if wanted < 2:
        return 1
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(wanted, cores, psutil.virtual_memory().available // _BYTES_FOR_A_WORKER)
