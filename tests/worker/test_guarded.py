import os
import threading
from queue import SimpleQueue

import pytest

from cl_lsp.analysis.model import Severity
from cl_lsp.worker import child, limits, watchdog
from cl_lsp.worker.guarded import attempt, check, measure
from tests.support import codes, marked, request_for
from tests.worker import troubles

LARGE = "typedef struct { float w[512]; } Big;\nkernel void large(global float *out, Big big) { *out = big.w[1]; }\n"
FORGOTTEN_STAR = "struct S { int a; struct S s; };\nkernel void k(struct S s) {}\n"

needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes among its files")


def test_a_crash_gives_one_finding_and_a_portable_second_try(worker, tmp_path):
    attempted = attempt(worker, request_for(tmp_path, LARGE), troubles.CrashUnlessPortable)
    (finding,) = attempted.limits
    assert (finding.code, finding.severity) == ("analysis-limit", Severity.ERROR)
    assert "crashed" in finding.message
    assert attempted.request.portable
    assert worker.generation == 1


def test_there_is_no_third_try(worker, tmp_path):
    attempted = attempt(worker, request_for(tmp_path, LARGE), troubles.AlwaysCrash)
    assert (codes(attempted.limits), attempted.result, worker.generation) == (["analysis-limit"], None, 2)


def test_a_struct_that_holds_itself_leaves_the_other_kernels_checked(worker, tmp_path, monkeypatch):
    assert codes(check(worker, request_for(tmp_path, LARGE)).findings) == ["argument-size"]
    monkeypatch.setenv("CL_LSP_DEADLINE", "1")
    found = codes(check(worker, request_for(tmp_path, FORGOTTEN_STAR + LARGE)).findings)
    assert found.count("analysis-limit") == found.count("argument-size") == 1


def test_expressions_that_overflow_a_default_stack_are_read(worker, tmp_path):
    for body in ("*a = " + "!" * 5000 + "*a;", "*a = " + "(" * 1000 + "1" + ")" * 1000 + ";"):
        assert check(worker, request_for(tmp_path, f"kernel void k(global int *a) {{ {body} }}")).findings == ()


def test_a_smaller_stack_is_taken_where_a_large_one_is_refused(monkeypatch):
    asked, started = [], threading.Event()

    def stack_size(size):
        asked.append(size)
        if size > 16 << 20:
            raise ValueError(size)

    monkeypatch.setattr(threading, "stack_size", stack_size)
    monkeypatch.setattr(child.sys, "setrecursionlimit", lambda _: None)
    monkeypatch.setattr(child, "_answer_all", lambda *_: started.set())
    child._start_analysis_thread(SimpleQueue(), None, warm=False)
    assert started.wait(10)
    assert asked[-1] == 16 << 20


def test_too_large_a_file_is_refused_without_a_parse(worker, tmp_path):
    request = request_for(tmp_path, " " * (limits.MAX_CHARACTERS + 1))
    (finding,) = check(worker, request).findings
    assert "the limit is 8 MiB" in finding.message
    assert measure(worker, request).kernels == ()
    assert worker._process is None


def test_too_deep_a_nesting_is_refused_where_it_passes_the_limit(worker, tmp_path):
    head = "kernel void k(global int *a) { *a = "
    (finding,) = check(worker, request_for(tmp_path, head + "(" * 3000 + "1" + ")" * 3000 + "; }")).findings
    assert finding.span.start == len(head) + limits.MAX_NESTING - 1
    assert "1024 deep" in finding.message


@pytest.mark.parametrize("text", ["// " + "(" * 3000, f'constant char s[] = "{"[" * 3000}";', "(){}" * 3000])
def test_brackets_that_do_not_nest_are_not_refused(tmp_path, text):
    assert limits.too_deep(request_for(tmp_path, text)) is None


def test_a_file_without_kernels_or_with_the_rule_off_is_refused_in_silence(worker, tmp_path):
    deep = "(" * 3000
    assert check(worker, request_for(tmp_path, deep, "plain.cpp")).findings == ()
    assert check(worker, request_for(tmp_path, deep, rules=(("analysis-limit", None),))).findings == ()
    assert check(worker, request_for(tmp_path, deep + " // cl-lsp: ignore[analysis-limit]")).findings == ()
    assert codes(check(worker, request_for(tmp_path, "#include <sycl/sycl.hpp>\n" + deep, "k.cpp")).findings) == [
        "analysis-limit"
    ]


@needs_pipes
@pytest.mark.parametrize("name", ["pipe.h", os.devnull])
def test_an_include_of_a_pipe_or_a_device_is_marked_and_the_rest_is_checked(worker, tmp_path, name):
    os.mkfifo(tmp_path / "pipe.h")
    text = f'#include "{name}"\n{LARGE}'
    findings = check(worker, request_for(tmp_path, text)).findings
    assert marked(text, findings[0].span) == f'#include "{name}"'
    assert "a pipe or a device" in findings[0].message
    assert "argument-size" in codes(findings)


@needs_pipes
def test_a_pipe_behind_a_macro_does_not_hang(worker, tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "_STALL_SECONDS", 0.5)
    os.mkfifo(tmp_path / "pipe.h")
    findings = check(worker, request_for(tmp_path, f'#define NAME "pipe.h"\n#include NAME\n{LARGE}')).findings
    assert {"analysis-limit", "argument-size"} <= set(codes(findings))
