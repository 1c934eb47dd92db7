"""`cl-lsp record` on a real driver."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
BUILDS = {
    "c": ["gcc", "-w", "host.c", "-lOpenCL"],
    "dlopen": ["gcc", "-w", "-DOPENED", "host.c"],
    "c++": ["g++", "-w", "host.cpp", "-lOpenCL"],
}
LAUNCH = {
    "kernel": "scale",
    "arguments": [
        {"kind": "buffer", "size": 8, "bytes": 256, "access": "read_write", "flags": 33},
        {"kind": "null", "size": 64},
        {"kind": "value", "size": 4, "value": 60},
    ],
    "global_size": [64],
    "local_size": [16],
}

pytestmark = pytest.mark.skipif(
    not (shutil.which("g++") and os.path.exists("/usr/include/CL/opencl.hpp") and os.path.isdir("/etc/OpenCL/vendors")),
    reason="needs g++, the OpenCL headers and a driver",
)


@pytest.fixture
def project(tmp_path):
    folder = Path(shutil.copytree(PROGRAMS, tmp_path / "project"))
    (folder / "cl-lsp.toml").touch()
    return folder


def cl_lsp(folder, *arguments, **environment):
    command = [sys.executable, "-m", "cl_lsp", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | environment)


def host(folder, kind):
    if kind == "python":
        pytest.importorskip("pyopencl")
        return [sys.executable, "host.py"]
    subprocess.run([*BUILDS[kind], "-o", "app"], cwd=folder, check=True)
    return ["./app"]


def recorded(folder):
    return json.loads((folder / "cl-lsp.record.json").read_text())["programs"]


@pytest.mark.parametrize("kind", ["c", "dlopen", "c++", "python"])
def test_a_run_is_saved_and_left_as_it_is(project, kind):
    finished = cl_lsp(project, "record", "--", *host(project, kind), "1")
    assert (finished.returncode, finished.stdout) == (7, "24691\n")
    [program] = recorded(project)
    assert program["sources"] == [{"text": "#define FACTOR 2.0f\n"}, {"file": "scale.cl"}]
    assert program["options"].split()[:2] == ["-DTILE=16", "-Iinclude"]
    assert program["launches"] == [LAUNCH]
    text = (project / "cl-lsp.record.json").read_text()
    assert str(project) not in text
    assert not any(word.startswith(("/", "-I/")) for word in program["options"].split())


def test_a_million_launches_and_a_crash_leave_a_small_record(project):
    finished = cl_lsp(project, "record", "--", *host(project, "c"), "1000000", "abort")
    assert finished.returncode == 128 + signal.SIGABRT
    assert recorded(project)[0]["launches"][0] == LAUNCH
    assert (project / "cl-lsp.record.json").stat().st_size < 4096


def test_what_cannot_be_watched_says_why_and_keeps_the_last_record(project):
    (project / "cl-lsp.record.json").write_text("earlier")
    (project / "static.c").write_text("int main(void) { return 3; }")
    subprocess.run(["gcc", "-static", "static.c", "-o", "static"], cwd=project, check=True)
    for command, status, reason in (
        (["./static"], 3, "linked statically"),
        (["true"], 0, "built no OpenCL program"),
        (["./absent"], 2, "could not be run"),
        ([], 2, "name the program"),
    ):
        finished = cl_lsp(project, "record", "--", *command)
        assert (finished.returncode, finished.stdout) == (status, "")
        assert reason in finished.stderr
    assert "needs a C compiler" in cl_lsp(project, "record", "--", "true", CC="no-such-compiler").stderr
    assert (project / "cl-lsp.record.json").read_text() == "earlier"
