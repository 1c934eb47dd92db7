"""Stops a query that runs too long, stands still or takes too much memory."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

_INTERVAL = 0.1
_STALL_SECONDS = 4.0
WALL_FACTOR = 4  # a deadline counts processor time, so a busy machine stretches it, but only this far


@dataclass(slots=True)
class Watch:
    """One running query."""

    pid: int
    deadline: float
    memory_cap: int
    started: float
    memory: int = 0
    verdict: str = ""  # why it was stopped
    _first_cpu: float | None = None
    _last_cpu: float = 0.0
    _still_for: float = 0.0

    def inspect(self) -> str:
        """Which limit the query has passed, if any."""
        elapsed = time.monotonic() - self.started
        if elapsed < _INTERVAL:
            return ""
        usage = _usage(self.pid)
        cpu, self.memory = usage or (elapsed, 0)
        if self._first_cpu is None:
            self._first_cpu = cpu
        is_still = cpu == self._last_cpu and not (usage and _has_busy_child(self.pid))
        self._still_for = self._still_for + _INTERVAL if is_still else 0.0
        self._last_cpu = cpu
        if self.memory > self.memory_cap:
            return f"needed more than {self.memory_cap >> 20} MB of memory"
        if cpu - self._first_cpu > self.deadline or elapsed > WALL_FACTOR * self.deadline:
            return f"did not finish within {self.deadline:.3g} s"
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
            if (watch := self.watch) and (verdict := watch.inspect()):
                with self._changed:
                    if watch is self.watch:
                        watch.verdict = verdict
                        self._kill()


def _has_busy_child(pid: int) -> bool:
    """A worker may be waiting for one of its own, which reads a host under its own limits."""
    import psutil

    try:
        return any(child.status() == psutil.STATUS_RUNNING for child in psutil.Process(pid).children())
    except (psutil.Error, OSError):
        return False


def _usage(pid: int) -> tuple[float, int] | None:
    """Processor seconds and resident bytes; None where the system does not tell, which leaves the clock."""
    try:
        import psutil  # only a slow query pays for the import
    except (ImportError, NotImplementedError):
        return None
    try:
        process = psutil.Process(pid)
        times = process.cpu_times()
        return times.user + times.system, process.memory_info().rss
    except (psutil.Error, OSError):
        return None
