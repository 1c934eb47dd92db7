import os
import sys
import threading
import time

import psutil
import pytest

from cl_lsp.worker import AnalysisFailure, Worker, WorkerClosed, process, watchdog
from tests.worker import troubles
from tests.worker.troubles import Call


def test_a_crash_costs_one_query(worker):
    first = worker.run(Call(os.getpid))
    with pytest.raises(AnalysisFailure, match="crashed"):
        worker.run(Call(os.abort))
    assert worker.run(Call(os.getpid)) != first


def test_an_exception_is_described_in_a_line_and_keeps_the_session(worker):
    first = worker.run(Call(os.getpid))
    with pytest.raises(AnalysisFailure, match=r"^failed \(KeyError: 'lost', in troubles.py:\d+; --log"):
        worker.run(Call(troubles.fail))
    assert worker.run(Call(os.getpid)) == first


def test_a_hang_is_stopped_at_the_deadline(worker, monkeypatch):
    monkeypatch.setenv("CL_LSP_DEADLINE", "0.2")
    hung = worker.run(Call(os.getpid))
    with pytest.raises(AnalysisFailure, match=r"did not finish within 0.2 s of processor time"):
        worker.run(Call(troubles.spin))
    assert not psutil.pid_exists(hung)


def test_a_query_that_stands_still_is_stopped_before_the_deadline(worker, monkeypatch):
    monkeypatch.setattr(watchdog, "_STALL_SECONDS", 0.3)
    with pytest.raises(AnalysisFailure, match="stood still"):
        worker.run(Call(troubles.sleep))


def test_a_query_that_is_kept_from_the_processor_is_not_stopped(worker, monkeypatch):
    monkeypatch.setenv("CL_LSP_DEADLINE", "0.4")
    monkeypatch.setattr(watchdog, "_STALL_SECONDS", 0.5 if sys.platform == "linux" else 100)
    child = psutil.Process(worker.run(Call(os.getpid)))
    child.suspend()
    threading.Timer(2, child.resume).start()
    started = time.monotonic()
    assert worker.run(Call(troubles.compute_briefly)) == "done"
    assert time.monotonic() - started > 1.9


def test_the_log_keeps_the_traceback_of_an_exception_and_of_a_crash(worker, monkeypatch, tmp_path):
    monkeypatch.setenv("CL_LSP_LOG", str(log := tmp_path / "log"))
    for function in (troubles.fail, os.abort):
        with pytest.raises(AnalysisFailure):
            worker.run(Call(function))
    exception, _, crash = log.read_text().partition("Fatal Python error")
    assert 'raise KeyError("lost")' in exception
    assert "in call" in crash


def test_runaway_memory_is_stopped(worker, monkeypatch):
    monkeypatch.setenv("CL_LSP_MEMORY_MB", "200")
    with pytest.raises(AnalysisFailure, match="more than 200 MB"):
        worker.run(Call(troubles.hoard))


def test_closing_ends_a_running_query(worker):
    pid = worker.run(Call(os.getpid))
    threading.Timer(0.1, worker.close).start()
    with pytest.raises(WorkerClosed):
        worker.run(Call(troubles.spin))
    assert not psutil.pid_exists(pid)


def test_a_worker_that_died_while_idle_is_replaced_without_a_failure(worker):
    child = psutil.Process(worker.run(Call(os.getpid)))
    child.kill()
    worker._process.wait()
    assert worker.run(Call(os.getpid)) != child.pid


def test_the_standard_streams_do_not_reach_the_pipes_and_pygls_is_not_imported(worker):
    assert worker.run(Call(troubles.chatter)) == b""
    assert not {"pygls", "lsprotocol"} & worker.run(Call(troubles.modules))


def test_a_worker_that_cannot_start_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    with Worker() as worker, pytest.raises(AnalysisFailure, match="could not start"):
        worker.run(Call(os.getpid))


def test_on_windows_no_console_opens_and_no_posix_option_is_used(monkeypatch):
    flags = {"CREATE_NO_WINDOW": 0x08000000, "CREATE_NEW_PROCESS_GROUP": 0x200, "BELOW_NORMAL_PRIORITY_CLASS": 0x4000}
    for name, value in flags.items():
        monkeypatch.setattr(process.subprocess, name, value, raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert process._platform_options(low_priority=True) == {"creationflags": 0x08004200}
