import sys
import threading

import psutil
import pytest

from cl_lsp.worker import AnalysisFailure, Worker, WorkerClosed, process, watchdog
from tests.worker import troubles


def test_a_crash_costs_one_query(worker):
    first = worker.run(troubles.Pid())
    with pytest.raises(AnalysisFailure, match="crashed"):
        worker.run(troubles.Crash())
    assert worker.run(troubles.Pid()) != first


def test_an_exception_is_described_in_a_line_and_keeps_the_session(worker):
    first = worker.run(troubles.Pid())
    with pytest.raises(AnalysisFailure, match=r"^failed \(KeyError: 'lost', in troubles.py:\d+\)$"):
        worker.run(troubles.Raise())
    assert worker.run(troubles.Pid()) == first


def test_a_hang_is_stopped_at_the_deadline(worker):
    hung = worker.run(troubles.Pid())
    with pytest.raises(AnalysisFailure, match=r"did not finish within 0.2 s"):
        worker.run(troubles.Spin(), deadline=0.2)
    assert not psutil.pid_exists(hung)


def test_without_psutil_the_clock_is_the_deadline(worker, monkeypatch):
    monkeypatch.setitem(sys.modules, "psutil", None)
    with pytest.raises(AnalysisFailure, match="did not finish"):
        worker.run(troubles.Sleep(), deadline=0.2)


def test_a_query_that_stands_still_is_stopped_before_the_deadline(worker, monkeypatch):
    monkeypatch.setattr(watchdog, "_STALL_SECONDS", 0.3)
    with pytest.raises(AnalysisFailure, match="stood still"):
        worker.run(troubles.Sleep(), deadline=100)


def test_a_query_that_waits_for_a_busy_child_does_not_stand_still(worker, monkeypatch):
    monkeypatch.setattr(watchdog, "_STALL_SECONDS", 1.0)
    assert worker.run(troubles.Delegate(), deadline=100) == 0


def test_runaway_memory_is_stopped(worker, monkeypatch):
    monkeypatch.setenv("CL_LSP_MEMORY_MB", "200")
    with pytest.raises(AnalysisFailure, match="more than 200 MB"):
        worker.run(troubles.Hoard())


def test_closing_ends_a_running_query(worker):
    pid = worker.run(troubles.Pid())
    threading.Timer(0.1, worker.close).start()
    with pytest.raises(WorkerClosed):
        worker.run(troubles.Spin())
    assert not psutil.pid_exists(pid)


def test_a_worker_that_died_while_idle_is_replaced_without_a_failure(worker):
    child = psutil.Process(worker.run(troubles.Pid()))
    child.kill()
    worker._process.wait()
    assert worker.run(troubles.Pid()) != child.pid


def test_the_standard_streams_do_not_reach_the_pipes_and_pygls_is_not_imported(worker):
    assert worker.run(troubles.Chatter()) == b""
    assert not {"pygls", "lsprotocol"} & worker.run(troubles.Modules())


def test_a_worker_that_cannot_start_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    with Worker() as worker, pytest.raises(AnalysisFailure, match="could not start"):
        worker.run(troubles.Pid())


def test_on_windows_no_console_opens_and_no_posix_option_is_used(monkeypatch):
    flags = {"CREATE_NO_WINDOW": 0x08000000, "CREATE_NEW_PROCESS_GROUP": 0x200, "BELOW_NORMAL_PRIORITY_CLASS": 0x4000}
    for name, value in flags.items():
        monkeypatch.setattr(process.subprocess, name, value, raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert process._platform_options(low_priority=True) == {"creationflags": 0x08004200}
