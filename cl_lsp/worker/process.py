"""The parent's side of a worker process."""

import contextlib
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from typing import IO, TYPE_CHECKING, Any, Protocol, Self, TypeVar, cast

from cl_lsp.worker.channel import receive, send
from cl_lsp.worker.logs import log_path
from cl_lsp.worker.watchdog import Identity, Watch, Watchdog

# The server starts its first worker before it imports anything else of size, the model included.
if TYPE_CHECKING:
    from cl_lsp.analysis.queries import Query

Result = TypeVar("Result")

_HERE = os.path.dirname(os.path.abspath(__file__))
# The child runs this very copy of the package, even from a checkout that is not installed.
_BOOTSTRAP = """import gc, sys
gc.disable()
if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])
from cl_lsp.worker.child import main
main(kept_files={kept_files}, warm={warm})"""

_log = logging.getLogger(__name__)


class AnalysisFailure(Exception):
    """A query crashed, hung, ran out of memory or raised. Its text completes "the analysis …"."""


class WorkerClosed(Exception):
    """The worker was closed before it could answer."""


class Runner(Protocol):
    """Answers queries: a worker in another process, or a session in this one."""

    def run(self, query: "Query[Result]") -> Result: ...


class Worker:
    """A child process that holds one session. It starts on demand, and again after a failure.

    One thread at a time may `run`; any thread may `close`.
    """

    def __init__(self, *, warm: bool = False, low_priority: bool = False, kept_files: int = 6) -> None:
        self.generation = 0  # how many sessions have been lost
        self._program = _BOOTSTRAP.format(kept_files=kept_files, warm=warm)
        self._low_priority = low_priority
        self._process: subprocess.Popen[bytes] | None = None
        self._identity: Identity | None = None
        self._closed = False
        self._running = threading.Lock()
        self._watchdog = Watchdog(self._kill)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Starts the process now, without waiting for it."""
        if self._process and self._process.poll() is not None:
            self._discard()
        if self._process is None:
            self._process = _spawn(self._program, low_priority=self._low_priority)

    def run(self, query: "Query[Result]") -> Result:
        from cl_lsp.worker import limits

        with self._running:
            try:
                result, error = self._exchange(query, limits.deadline(query), limits.memory_cap())
            except AnalysisFailure as failure:
                result, error = None, str(failure)
                self._discard()
            except BaseException:  # the pipes are out of step, whatever the cause
                self._discard()
                raise
        if error:
            subject = getattr(getattr(query, "request", None), "path", "")
            _log.warning("%s of %s %s", type(query).__name__, subject or "the workspace", error)
            raise AnalysisFailure(error)
        return cast(Result, result)

    def close(self) -> None:
        self._closed = True
        self._watchdog.close()
        self._kill()
        with self._running:
            self._discard()

    @property
    def busy_seconds(self) -> float:
        """How long the present query has run, not counting the start of the process."""
        watch = self._watchdog.watch
        return time.monotonic() - watch.started if watch else 0.0

    def _exchange(self, query: "Query[Any]", deadline: float, memory_cap: int) -> tuple[Any, str | None]:
        watch = None
        try:
            to_child, from_child = self._pipes()
            send(to_child, (query, deadline))
            self._identity = self._identity or Identity(*pickle.loads(receive(from_child)))
            watch = Watch(self._identity, deadline, memory_cap, time.monotonic())
            self._watchdog.follow(watch)
            answer = receive(from_child)
        except (EOFError, OSError) as error:
            if self._closed:
                raise WorkerClosed from None
            raise AnalysisFailure((watch and watch.breach) or self._cause_of_death(error)) from None
        finally:
            self._watchdog.follow(None)
        if watch.breach or watch.memory > 0.75 * watch.memory_cap:  # the next query must not pay for this one
            self._discard()
        return cast(tuple[Any, str | None], pickle.loads(answer))

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        if not self._closed:
            self.start()
        if self._closed or not (self._process and self._process.stdin and self._process.stdout):
            raise WorkerClosed
        return self._process.stdin, self._process.stdout

    def _cause_of_death(self, error: Exception) -> str:
        if self._process is None:
            return f"could not start ({error})"
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        cause = signal.strsignal(-status) if -signal.NSIG < status < 0 else f"exit status {status}"
        return f"crashed ({cause})" if self._identity else f"could not start ({cause})"

    def _kill(self) -> None:
        if process := self._process:
            with contextlib.suppress(OSError):
                process.kill()

    def _discard(self) -> None:
        self._kill()
        process, self._process, self._identity = self._process, None, None
        if process:
            self.generation += 1
            with contextlib.suppress(OSError), process:  # closes the pipes and collects the exit status
                pass


def _spawn(program: str, *, low_priority: bool) -> "subprocess.Popen[bytes]":
    """`-P` and a working directory of our own keep the user's folder off the import path."""
    package_parent = os.path.dirname(os.path.dirname(_HERE))
    command = [sys.executable, "-P", "-c", program, package_parent]
    environment = {**os.environ, "LIBCLANG_NOTHREADS": "1"}  # parse on our thread, with its large stack
    if os.path.exists(chosen := environment.get("CL_LSP_LIBCLANG", "")):
        environment["CL_LSP_LIBCLANG"] = os.path.abspath(chosen)
    # A pragma can make clang write temporary files, which nothing would remove. It needs none.
    environment |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), os.devnull)
    with open(log_path() or os.devnull, "ab") as log:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=_HERE,
            env=environment,
            **_platform_options(low_priority),
        )
    if low_priority and sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 15)
    return process


def _platform_options(low_priority: bool) -> dict[str, Any]:
    """Either way the child gets no Ctrl-C from the terminal: its parent decides when it ends."""
    if sys.platform == "win32":
        priority = subprocess.BELOW_NORMAL_PRIORITY_CLASS if low_priority else 0
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | priority}
    return {"process_group": 0}
