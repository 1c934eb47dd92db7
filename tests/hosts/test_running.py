"""Hosts that a fix has edited still print what they did, on PoCL."""

import glob
import importlib.util
import os
import shutil
import subprocess
import sys
from functools import cache
from itertools import product
from pathlib import Path

import pytest

from tests.fixes.harness import CURSOR, apply_fix
from tests.hosts.hosting import python_host
from tests.hosts.test_required_size import ACCEPTED, FILES, REFUSED
from tests.projects import write
from tests.support import check

PROGRAMS = Path(__file__).parent / "programs"
KERNEL = (PROGRAMS / "mix.cl").read_text()
PRINTED = [f"{-2.5 * (i % 4 + 1) + 107:g}" for i in range(6)]
COMPILERS = {"host.c": ("cc", "CL/cl.h"), "host.cpp": ("c++", "CL/opencl.hpp")}
FIXES = ["split-struct", "narrow-type", "reorder-fields", "pass-by-pointer"]
POCL = next(iter(glob.glob("/etc/OpenCL/vendors/pocl*.icd")), None)

pytestmark = pytest.mark.skipif(POCL is None, reason="PoCL is not installed")


@cache
def missing_tool(name):
    if name not in COMPILERS:
        return None if importlib.util.find_spec("pyopencl") else "pyopencl"
    compiler, header = COMPILERS[name]
    if shutil.which(compiler) is None:
        return compiler
    probe = subprocess.run([compiler, "-E", "-xc++", "-"], input=f"#include <{header}>".encode(), capture_output=True)
    return header if probe.returncode else None


def printed(folder, name, files):
    if tool := missing_tool(name):
        pytest.skip(f"{tool} is not installed")
    write(folder, {**files, "vendors/pocl.icd": Path(POCL).read_text()})
    environment = {**os.environ, "OCL_ICD_VENDORS": str(folder / "vendors"), "PYOPENCL_NO_CACHE": "1"}
    commands = [[sys.executable, name]]
    if name in COMPILERS:
        commands = [[COMPILERS[name][0], name, "-o", "host", "-lOpenCL"], ["./host"]]
    for command in commands:
        finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)
        assert finished.returncode == 0, finished.stdout + finished.stderr + files[name]
    return finished.stdout.split()


@pytest.mark.parametrize("name", ["host.c", "host.py"])
def test_before_any_fix(tmp_path, name):
    assert printed(tmp_path, name, {"mix.cl": KERNEL, name: (PROGRAMS / name).read_text()}) == PRINTED


@pytest.mark.parametrize(("name", "fix"), [*product(["host.c", "host.py"], FIXES), ("host.cpp", "split-struct")])
def test_after_a_fix_to_the_kernel(tmp_path, name, fix):
    files = {name: (PROGRAMS / name).read_text()}
    fixed = apply_fix(tmp_path, KERNEL.replace("mix_in", CURSOR + "mix_in"), fix, "mix.cl", files=files)
    assert "the host must change" not in fixed.fix.title
    files = {"mix.cl": fixed.text, name: fixed.files[str(tmp_path / name)]}
    assert printed(tmp_path, name, files) == PRINTED
    assert check(tmp_path, files[name], name) == ()


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("host.c", "  int unused;\n", ""), ("host.py", ", align=True", "")]
)
def test_after_match_layout(tmp_path, name, right, wrong):
    text = (PROGRAMS / name).read_text().replace(right, wrong)
    fixed = apply_fix(tmp_path, text, "match-layout", name, files={"mix.cl": KERNEL})
    assert printed(tmp_path, name, {name: fixed.text}) == PRINTED


def test_the_local_sizes_that_are_reported_are_those_that_are_refused(tmp_path):
    host = python_host(f"""
for name, local in {ACCEPTED + REFUSED}:
    try:
        cl.Kernel(program, name)(queue, (16,) * len(local), local).wait()
        print(0)
    except cl.Error as error:
        print(cl.status_code.to_string(error.code))""")
    answers = printed(tmp_path, "host.py", {**FILES, "host.py": host})
    assert answers == ["0"] * len(ACCEPTED) + ["INVALID_WORK_GROUP_SIZE"] * len(REFUSED)
