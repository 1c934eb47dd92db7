"""Compiling in a process of its own, which is ended with all that it has started when its time is up."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cl_lsp.analysis.model.compiled import Bundle, Compiled
from cl_lsp.backends.tools import Tools
from cl_lsp.base import environment

_SECONDS = 120.0
_POLL_SECONDS = 0.05
_PACKAGE_HOME = str(Path(__file__).parents[2])

Figures = dict[str, list[Compiled]]  # by a kernel's name; for SYCL by `file:line:column`, with one for each instance


@dataclass(frozen=True, slots=True)
class Order:
    back_end: str  # amd, nvidia, intel, sycl or driver
    target: str  # the architecture; for a driver, its device's name
    bundle: Bundle
    tools: Tools


class CompilerFailure(Exception):
    """Its text names the compiler, and says what happened."""


class Abandoned(Exception):
    """The figures are no longer wanted."""


def compile_apart(order: Order, is_stale: Callable[[], bool]) -> Figures:
    seconds = environment.amount("CL_LSP_COMPILE_DEADLINE") or _SECONDS
    with tempfile.TemporaryDirectory(prefix="cl-lsp-", ignore_cleanup_errors=True) as folder:
        Path(folder, "order").write_bytes(pickle.dumps(order))
        start = f"import sys; sys.path.append({_PACKAGE_HOME!r}); import cl_lsp.backends.vendors.main"
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", start],
            cwd=folder,
            env={**os.environ, "TMPDIR": folder, "CUDA_CACHE_DISABLE": "1"},  # a cached build has no log
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            _wait(child, time.monotonic() + seconds, is_stale)
        except TimeoutError:
            raise CompilerFailure(f"the compiler did not finish in {seconds:g} s (CL_LSP_COMPILE_DEADLINE)") from None
        finally:
            if child.poll() is None:
                end_with_children(child.pid)
            child.communicate()
        if not Path(folder, "outcome").exists():
            raise CompilerFailure(f"the compiler crashed (exit status {child.returncode})")
        outcome: Figures | str = pickle.loads(Path(folder, "outcome").read_bytes())
    if isinstance(outcome, str):
        raise CompilerFailure(outcome)
    return outcome


def end_with_children(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (*parent.children(recursive=True), parent):
            with suppress(psutil.Error):
                process.kill()


def _wait(child: subprocess.Popen[bytes], deadline: float, is_stale: Callable[[], bool]) -> None:
    while child.poll() is None:
        if is_stale():
            raise Abandoned
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(_POLL_SECONDS)
