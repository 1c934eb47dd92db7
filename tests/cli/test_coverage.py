"""`check` says what it covered, and --strict passes only what was checked."""

import ctypes.util
import json
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.hosts.hosting import KERNELS, python_host
from tests.projects import diagnostics, isolated, run  # noqa: F401

CLEAN = "kernel void fill(global int *out) { out[0] = 1; }\n"


def test_coverage_counts_what_was_met_and_what_was_checked_in_full(tmp_path):
    launches = "program.scale(queue, (16,), None, data, np.float32(2), np.int32(16))\n"
    launches += "cl.enqueue_nd_range_kernel(queue, load_kernel(), (16,), None)"
    files = {
        "cl-lsp.toml": "",
        "k.cl": KERNELS,
        "half.cl": CLEAN + "kernel void broken(global int *out) { out[0] = ; }\n",
        "host.py": python_host(launches),
        "plain.c": "int main(void) { return 0; }\n",
    }
    assert json.loads(run(tmp_path, "check", "--format", "json", files=files).stdout)["coverage"] == {
        "files": {"met": 3, "checked": 1},
        "kernels": {"met": 7, "checked": 6},
        "launches": {"met": 2, "checked": 1},
    }
    last = run(tmp_path, "check").stdout.splitlines()[-1]
    assert last == "Checked in full: 1 of 3 files, 6 of 7 kernels, 1 of 2 launches."


@pytest.mark.parametrize(
    ("files", "flags", "env", "status"),
    [
        ({"a.cl": CLEAN}, [], {"CL_LSP_FRONTEND": "portable"}, 1),
        ({"a.cl": f"// cl-lsp: ignore[not-checked]\n{CLEAN}"}, [], {"CL_LSP_FRONTEND": "portable"}, 0),
        ({"a.cu": CLEAN}, [], {}, 1),
        ({"a.c": "int main(void) {}"}, [], {}, 1),
        ({"a.c": "int main(void) {}"}, ["--force-exclude", "a.c"], {}, 0),
    ],
)
def test_strict_fails_on_what_was_not_checked(tmp_path, files, flags, env, status):
    assert run(tmp_path, "check", "--strict", *flags, files=files, env=env).returncode == status


def test_an_unknown_size_fails_only_strict(tmp_path):
    source = "#include <sycl/sycl.hpp>\nvoid f(sycl::queue q, Lost p) { q.single_task([=] { p.use(); }); }\n"
    lenient = run(tmp_path, "check", files={"a.cpp": source})
    assert (lenient.returncode, "[unknown-size]" in lenient.stdout) == (0, True)
    assert run(tmp_path, "check", "--strict").returncode == 1


def test_a_file_that_is_too_large_fails_check_and_report(tmp_path):
    finished = run(tmp_path, "check", files={"a.cl": CLEAN + " " * (9 << 20)})
    assert (finished.returncode, "Checked 0 files: 1 error." in finished.stdout) == (1, True)
    assert run(tmp_path, "report").returncode == 2


def test_fixes_are_listed_only_on_request(tmp_path):
    source = "typedef struct { float w[600]; } W;\nkernel void k(global float *o, W w) { *o = w.w[0]; }\n"
    assert "unsafe fix: " not in run(tmp_path, "check", files={"a.cl": source}).stdout
    assert "unsafe fix: " in run(tmp_path, "check", "--show-fixes").stdout


def test_each_bad_variable_is_named(tmp_path):
    env = {"CL_LSP_MEMORY_MB": "4G", "CL_LSP_DEADLINE": "-1", "CL_LSP_FRONTEND": "pcpp", "CL_LSP_MEMORY": "100"}
    finished = run(tmp_path, "check", files={"a.cl": CLEAN}, env=env)
    assert (finished.returncode, len(finished.stderr.splitlines())) == (2, 4)
    assert "CL_LSP_MEMORY_MB is '4G'" in finished.stderr
    assert "did you mean CL_LSP_MEMORY_MB?" in finished.stderr


def test_a_library_that_is_no_recent_libclang_gives_one_message(tmp_path):
    env = {"CL_LSP_LIBCLANG": ctypes.util.find_library("m") or pytest.skip("no other library was found")}
    finished = run(tmp_path, "check", files={"a.cl": CLEAN, "b.cl": CLEAN}, env=env)
    (message,) = finished.stderr.splitlines()
    assert (finished.returncode, finished.stdout, "libclang 21 or later" in message) == (2, "", True)


def test_the_log_names_the_file_that_was_cut_short(tmp_path):
    files, env = {"a.cl": "struct S { struct S s; };\nkernel void k(struct S s) {}\n"}, {"CL_LSP_DEADLINE": "0.3"}
    assert run(tmp_path, "check", "--log", "log.txt", files=files, env=env).stderr == ""
    assert "a.cl did not finish" in (tmp_path / "log.txt").read_text()
    assert "cannot be written" in run(tmp_path, "devices", "list", "--log", "no/log.txt").stderr


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [("linux", "x86_64", True), ("win32", "AMD64", True), ("win32", "x86", False), ("linux", "arm", False)],
)
def test_libclang_is_required_only_where_it_has_a_wheel(system, machine, has_wheel):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    (libclang,) = (Requirement(line) for line in project["dependencies"] if line.startswith("libclang"))
    assert libclang.marker.evaluate({"sys_platform": system, "platform_machine": machine}) is has_wheel


def test_a_stray_first_character_does_not_make_a_kernel_lisp(tmp_path):
    files = {"a.cl": ";\nkernel void k(global int *o) { *o = nope; }", "b.cl": '; a kernel void here\n(print "x")'}
    assert [found["path"] for found in diagnostics(run(tmp_path, "check", "--format", "json", files=files))] == ["a.cl"]
