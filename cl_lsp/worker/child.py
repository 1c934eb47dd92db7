"""The worker process: one session, answering queries in turn."""

import contextlib
import faulthandler
import gc
import os
import pickle
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import IO, NoReturn

from cl_lsp.analysis.session.session import KEPT_FILES, Session
from cl_lsp.worker.channel import receive, send
from cl_lsp.worker.warm_up import warm_up

# Clang recurses once for each level of an expression, and a default stack ends after a few thousand.
_STACK_SIZES = (255 << 20, 64 << 20, 16 << 20)  # Windows allows less than 256 MiB
_RECURSION_LIMIT = 20_000
_FEW_FILES = 3


def main() -> NoReturn:
    """Reads queries on this thread, so that the parent's end is noticed even while a parse hangs."""
    incoming, outgoing = _take_pipes()
    queries: SimpleQueue[bytes] = SimpleQueue()
    _forbid_core_files()
    _start_analysis_thread(queries, outgoing, warm="--warm" in sys.argv)
    with contextlib.suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            queries.put(receive(incoming))
    os._exit(0)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Moves the pipes off the standard streams, where a stray print or `#include "/dev/stdin"` would reach them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    return pipes


def _forbid_core_files() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _start_analysis_thread(queries: SimpleQueue[bytes], outgoing: IO[bytes], *, warm: bool) -> None:
    for size in (*_STACK_SIZES, 0):
        with contextlib.suppress(ValueError, RuntimeError):  # the system may refuse a stack this large
            threading.stack_size(size)
            sys.setrecursionlimit(_RECURSION_LIMIT if size >= _STACK_SIZES[1] else 1000)
            threading.Thread(target=_answer_all, args=(queries, outgoing, warm), daemon=True).start()
            return


def _answer_all(queries: SimpleQueue[bytes], outgoing: IO[bytes], warm: bool) -> NoReturn:
    try:
        if warm:
            warm_up(while_idle=queries.empty)
        session = Session(_FEW_FILES if "--keep-few" in sys.argv else KEPT_FILES)
        gc.freeze()  # collection was off for the imports
        gc.enable()
        gc.set_threshold(50_000, 20, 20)  # the model holds few cycles, and a full collection costs a keystroke
        send(outgoing, os.getpid())
        while True:
            _answer(queries.get(), session, outgoing)
    finally:
        os._exit(1)


def _answer(message: bytes, session: Session, outgoing: IO[bytes]) -> None:
    try:
        query, seconds = pickle.loads(message)
        # The last resort if the parent has died while this thread holds the interpreter's lock.
        faulthandler.dump_traceback_later(seconds, exit=True, file=2)
        send(outgoing, (query.run(session), None))
    except Exception as error:
        send(outgoing, (None, _describe(error)))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _describe(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error}, in {os.path.basename(frame.filename)}:{frame.lineno}"
