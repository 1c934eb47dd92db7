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


def findings(folder, *arguments):
    found = json.loads(cl_lsp(folder, "check", "--format", "json", *arguments, "scale.cl").stdout)["diagnostics"]
    return [(finding["severity"], finding["code"]) for finding in found]


def test_a_record_says_what_no_host_shows_and_an_edited_kernel_is_held_to_it(project):
    cl_lsp(project, "record", "--", *host(project, "c"), "1")
    for name in ("host.c", "host.cpp", "host.py"):
        (project / name).unlink()
    kernel = project / "scale.cl"
    text = kernel.read_text()
    assert findings(project) == []
    for old, new, code in (
        ("int count", "long count", "set-arg"),
        ("int count", "int count, int more", "set-arg"),
        ("__local float *scratch", "__global float *scratch", "set-arg"),
        ("data[id] = F", "data[id + 64] = F", "out-of-bounds"),
        ("tile[TILE]", "tile[TILE / 2]", "out-of-bounds"),
        ("__kernel", "__kernel __attribute__((reqd_work_group_size(8, 1, 1)))", "work-group-size"),
    ):
        kernel.write_text(text.replace(old, new))
        assert set(findings(project)) == {("error", code)}, new


def test_a_record_in_a_build_folder_settles_a_value_that_the_host_works_out(project):
    (project / "host.c").unlink()
    (project / "host.cpp").unlink()
    assert findings(project) == [("information", "not-checked")]
    (project / "build").mkdir()
    script = "import os, runpy; os.chdir('..'); runpy.run_path('host.py')"
    cl_lsp(project / "build", "record", "--", *host(project, "python")[:1], "-c", script, TILE="32")
    assert findings(project) == []
    [kernel] = json.loads(cl_lsp(project, "report", "--format", "json", "scale.cl").stdout)["kernels"]
    assert kernel["local_bytes"] == 32 * 4 + 64


@pytest.mark.parametrize(
    "text", ["", '{"schema": 1, "programs": [{"sources": 3}]}', '{"schema": 9}', "[" * 5000], ids=range(4)
)
def test_a_damaged_record_is_an_error_that_names_it(project, text):
    (project / "cl-lsp.record.json").write_text(text)
    finished = cl_lsp(project, "check", "scale.cl")
    assert (finished.returncode, "cl-lsp.record.json is not used, since" in finished.stdout) == (1, True)


def test_a_recorded_kernel_no_longer_draws_a_note_on_its_launch(project):
    cl_lsp(project, "record", "--", *host(project, "python"))
    for name in ("host.c", "host.cpp", "scale.cl"):
        (project / name).unlink()
    assert "launch are not checked" not in cl_lsp(project, "check", "host.py").stdout
    (project / "cl-lsp.record.json").unlink()
    assert "launch are not checked" in cl_lsp(project, "check", "host.py").stdout


def test_a_record_gives_kernels_in_strings_the_macros_and_switches_of_its_run(tmp_path):
    pytest.importorskip("pyopencl")
    (tmp_path / "cl-lsp.toml").touch()
    (tmp_path / "strings.py").write_text(
        '''SOURCE = """
#define STEP 1
__kernel void fill(__global int *out
#ifdef EXTRA
    , int extra
#endif
) { __local int tile[TILE]; tile[get_local_id(0) * STEP] = 1; out[get_global_id(0)] = tile[get_local_id(0) * STEP]; }
#ifdef EXTRA
__kernel void more(__global int *out) {}
#endif
"""'''
    )
    (tmp_path / "host.py").write_text(
        """import os, runpy
import pyopencl as cl
def fill(): pass
settings = "#define TILE " + os.environ["TILE"] + "\\n" + ("#define EXTRA\\n" if "EXTRA" in os.environ else "")
queue = cl.CommandQueue(context := cl.create_some_context(False))
program = cl.Program(context, settings + runpy.run_path("strings.py")["SOURCE"]).build()
getattr(program, fill.__name__)(queue, (16,), (16,), cl.Buffer(context, 1, 64)).wait()
"""
    )
    cl_lsp(tmp_path, "record", "--", sys.executable, "host.py", TILE="16")
    assert cl_lsp(tmp_path, "check", "--strict", "strings.py").returncode == 0
    strings = tmp_path / "strings.py"
    strings.write_text(strings.read_text().replace("STEP 1", "STEP 2"))
    assert "'tile' has 16 elements" in cl_lsp(tmp_path, "check", "strings.py").stdout
