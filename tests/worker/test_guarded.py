import os
from functools import partial

import pytest

from cl_lsp.analysis.model import Severity
from cl_lsp.worker import limits, watchdog
from cl_lsp.worker.checking import check
from cl_lsp.worker.guarded import attempt
from tests.support import codes, request_for
from tests.worker import troubles

LARGE = "typedef struct { float w[512]; } Big;\nkernel void large(global float *out, Big big) { *out = big.w[1]; }\n"
FORGOTTEN_STAR = "struct S { int a; struct S s; };\nkernel void k(struct S s) {}\n"

needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes among its files")


def test_a_crash_gives_one_finding_and_a_portable_second_try(worker, tmp_path):
    attempted = attempt(worker, request_for(tmp_path, LARGE), partial(troubles.Call, troubles.crash_unless_portable))
    (finding,) = attempted.limits
    assert (finding.code, finding.severity) == ("analysis-limit", Severity.ERROR)
    assert "crashed" in finding.message
    assert attempted.request.portable
    assert worker.generation == 1


def test_there_is_no_third_try(worker, tmp_path):
    attempted = attempt(worker, request_for(tmp_path, LARGE), partial(troubles.Call, troubles.crash))
    assert (codes(attempted.limits), attempted.result, worker.generation) == (["analysis-limit"], None, 2)


def test_a_struct_that_holds_itself_leaves_the_other_kernels_checked(worker, tmp_path, monkeypatch):
    assert codes(check(worker, request_for(tmp_path, LARGE)).findings) == ["argument-size"]
    monkeypatch.setenv("CL_LSP_DEADLINE", "1")
    found = codes(check(worker, request_for(tmp_path, FORGOTTEN_STAR + LARGE)).findings)
    assert found.count("analysis-limit") == found.count("argument-size") == 1


def test_expressions_that_overflow_a_default_stack_are_read(worker, tmp_path):
    for body in ("*a = " + "!" * 5000 + "*a;", "*a = " + "(" * 1000 + "1" + ")" * 1000 + ";"):
        found = check(worker, request_for(tmp_path, f"kernel void k(global int *a) {{ {body} }}")).findings
        assert [finding.subject for finding in found] == ["lowering"] * ("!" in body)  # too deep to be run for races


def test_too_large_a_file_is_refused_without_a_parse(worker, tmp_path):
    request = request_for(tmp_path, " " * (limits.MAX_CHARACTERS + 1))
    (finding,) = check(worker, request).findings
    assert "the limit is 8 MiB" in finding.message
    assert finding.severity is Severity.ERROR
    assert worker._process is None


def test_too_large_a_file_is_an_error_only_if_it_holds_kernel_code(worker, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 50)
    table = "int table[] = {" + "0, " * 20 + "};\n"
    files = {"gpu.hpp": "#include <sycl/sycl.hpp>\n"}
    assert check(worker, request_for(tmp_path, table, "plain.cpp")).findings == ()
    checked = check(worker, request_for(tmp_path, f'#include "gpu.hpp"\n{table}', "k.cpp", files))
    assert (codes(checked.findings), list(checked.coverage.files.values())) == (["analysis-limit"], [False])


def test_a_silenced_limit_still_counts_against_the_coverage(worker, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 50)
    for request in (
        request_for(tmp_path, LARGE, rules=(("analysis-limit", None),)),
        request_for(tmp_path, f"// cl-lsp: ignore[analysis-limit]\n{LARGE}"),
    ):
        checked = check(worker, request)
        assert (checked.findings, list(checked.coverage.files.values())) == ((), [False])


def test_a_source_that_gets_sycl_through_its_own_header_is_an_error_when_cut_short(worker, tmp_path, monkeypatch):
    monkeypatch.setenv("CL_LSP_DEADLINE", "0.01")
    files = {"gpu.hpp": "#include <sycl/sycl.hpp>\n#include <regex>\nusing namespace sycl;\n"}
    text = '#include "gpu.hpp"\nvoid f(queue &q, int *p) { q.single_task([=] { *p = 1; }); }\n'
    (finding,) = check(worker, request_for(tmp_path, text, "a.cpp", files)).findings
    assert (finding.code, finding.severity) == ("analysis-limit", Severity.ERROR)


def test_brackets_that_nest_too_deeply_are_an_error(worker, tmp_path):
    text = "kernel void k(global int *a) { *a = " + "(" * 3000 + "1" + ")" * 3000 + "; }"
    assert Severity.ERROR in [finding.severity for finding in check(worker, request_for(tmp_path, text)).findings]


def test_a_pragma_leaves_no_temporary_file(worker, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    text = f"{LARGE}#pragma clang module build Built\nmodule Built {{}}\n#pragma clang module endbuild\n"
    assert "argument-size" in codes(check(worker, request_for(tmp_path, text)).findings)
    assert list(temporary.iterdir()) == []


@needs_pipes
@pytest.mark.parametrize("name", ["pipe.h", os.devnull])
def test_an_include_of_a_pipe_or_a_device_is_marked_and_the_rest_is_checked(worker, tmp_path, name):
    os.mkfifo(tmp_path / "pipe.h")
    text = f'#include "{name}"\n{LARGE}'
    findings = check(worker, request_for(tmp_path, text)).findings
    assert findings[0].span.end <= text.index("\n")
    assert "not a regular file" in findings[0].message
    assert "argument-size" in codes(findings)


@needs_pipes
def test_a_pipe_behind_a_macro_does_not_hang(worker, tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "_STALL_SECONDS", 0.5)
    os.mkfifo(tmp_path / "pipe.h")
    findings = check(worker, request_for(tmp_path, f'#define NAME "pipe.h"\n#include NAME\n{LARGE}')).findings
    assert {"analysis-limit", "argument-size"} <= set(codes(findings))
