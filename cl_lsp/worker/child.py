"""The worker process: one session, answering queries in turn."""

import contextlib
import faulthandler
import gc
import logging
import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import IO, NoReturn

from cl_lsp.analysis.session.session import Session
from cl_lsp.worker import logs
from cl_lsp.worker.channel import receive, send
from cl_lsp.worker.warm_up import warm_up

# Clang recurses once for each level of an expression, and a default stack ends after a few thousand.
_STACK_BYTES = 255 << 20  # Windows allows less than 256 MiB
_RECURSION_LIMIT = 20_000

_log = logging.getLogger(__name__)


def main(*, kept_files: int, warm: bool) -> NoReturn:
    """Reads queries on this thread, so that the parent's end is noticed even while a parse hangs."""
    incoming, outgoing = _take_pipes()
    logging.basicConfig(format=logs.FORMAT)
    faulthandler.enable()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    queries: SimpleQueue[bytes] = SimpleQueue()
    threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    threading.Thread(target=_answer_all, args=(queries, outgoing, Session(kept_files), warm), daemon=True).start()
    with contextlib.suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            queries.put(receive(incoming))
    os._exit(0)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Moves the pipes off the standard streams, where a stray print or `#include "/dev/stdin"` would reach them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):
        os.dup2(nothing, stream)
    return pipes


def _answer_all(queries: SimpleQueue[bytes], outgoing: IO[bytes], session: Session, warm: bool) -> NoReturn:
    try:
        if warm:
            warm_up(while_idle=queries.empty)
        gc.freeze()  # collection was off for the imports
        gc.enable()
        gc.set_threshold(50_000, 20, 20)  # the model holds few cycles, and a full collection costs a keystroke
        send(outgoing, (os.getpid(), threading.get_native_id()))
        while True:
            _answer(queries.get(), session, outgoing)
    finally:
        os._exit(1)


def _answer(message: bytes, session: Session, outgoing: IO[bytes]) -> None:
    try:
        query, deadline = pickle.loads(message)
        if sys.platform != "win32":  # ends this process if the parent dies while a hang holds the interpreter's lock
            signal.setitimer(signal.ITIMER_PROF, 2 * deadline + 5)
        send(outgoing, (session.run(query), None))
    except Exception as error:
        _log.exception("a query failed")
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        send(outgoing, (None, f"failed ({type(error).__name__}: {error}, in {place}; --log FILE keeps the traceback)"))
