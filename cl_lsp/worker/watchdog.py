"""Stops a query that computes too long, stands still or takes too much memory. The clock alone never stops one."""

import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

_INTERVAL = 0.1
_STALL_SECONDS = 4.0


class Identity(NamedTuple):
    pid: int  # on Windows, the process that was started may be only an environment's launcher
    thread: int  # the one that answers queries


@dataclass(slots=True)
class Watch:
    """One running query."""

    worker: Identity
    deadline: float
    memory_cap: int
    started: float
    memory: int = 0
    breach: str = ""  # why it was stopped
    _first_cpu: float | None = None
    _last_cpu: float = 0.0
    _still_for: float = 0.0

    def inspect(self) -> str:
        """Returns which limit the query has passed, if any."""
        if time.monotonic() - self.started < _INTERVAL:
            return ""
        import psutil  # only a slow query pays for the import

        try:
            process = psutil.Process(self.worker.pid)
            cpu, self.memory = sum(process.cpu_times()[:2]), process.memory_info().rss
            # Linux can keep a thread of low priority waiting for seconds, but tells that from one that is blocked.
            is_blocked = (
                sys.platform != "linux" or psutil.Process(self.worker.thread).status() == psutil.STATUS_SLEEPING
            )
        except psutil.NoSuchProcess:  # the pipe tells of its end
            return ""
        if self._first_cpu is None:
            self._first_cpu = cpu
        self._still_for = self._still_for + _INTERVAL if is_blocked and cpu == self._last_cpu else 0.0
        self._last_cpu = cpu
        if self.memory > self.memory_cap:
            return f"needed more than {self.memory_cap >> 20} MB of memory (CL_LSP_MEMORY_MB sets the limit)"
        if cpu - self._first_cpu > self.deadline:
            return f"did not finish within {self.deadline:g} s of processor time (CL_LSP_DEADLINE sets the limit)"
        if self._still_for > _STALL_SECONDS:
            return "stood still, waiting for a file that may be a pipe or a device"
        return ""


class Watchdog:
    """One thread, which sleeps while no query runs."""

    def __init__(self, kill: Callable[[], None]) -> None:
        self.watch: Watch | None = None
        self._kill = kill
        self._changed = threading.Condition()
        self._closed = False
        threading.Thread(target=self._patrol, name="watchdog", daemon=True).start()

    def follow(self, watch: Watch | None) -> None:
        with self._changed:
            self.watch = watch
            if watch:
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _patrol(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.watch or self._closed)
                if self._closed:
                    return
            time.sleep(_INTERVAL)
            if (watch := self.watch) and (breach := watch.inspect()):
                with self._changed:
                    if watch is self.watch:
                        watch.breach = breach
                        self._kill()
