"""The wheel, installed in a new environment and run outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from benchmarks.compilers import ENVIRONMENT
from tests.backends.support import needs
from tests.recording.test_record import PROGRAMS, host
from tests.recording.test_record import pytestmark as needs_driver

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Returns the environment's folders. It borrows the dependencies from this one, so nothing is downloaded."""
    prefix = tmp_path_factory.mktemp("environment")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", prefix], cwd=REPOSITORY, check=True
    )
    venv.create(prefix)
    paths = sysconfig.get_paths("venv", {"base": prefix, "platbase": prefix})
    pip = [sys.executable, "-m", "pip", "--python", prefix, "install", "-q", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, *prefix.glob("*.whl")], check=True)
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return paths


@pytest.fixture
def cl_lsp(installed, tmp_path):
    def run(*arguments):
        command = [shutil.which("cl-lsp", path=installed["scripts"]), *arguments]
        environment = os.environ | ENVIRONMENT | {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    return run


def test_every_file_of_the_package_is_installed(installed):
    def files(root):
        found = (path for path in Path(root, "cl_lsp").rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {path.relative_to(root) for path in found}

    assert files(installed["purelib"]) == files(REPOSITORY)


def test_the_readmes_commands_work(cl_lsp, tmp_path):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    reported = cl_lsp("report", "examples")
    assert (reported.returncode, reported.stderr, "8008" in reported.stdout) == (0, "", True)
    assert "unsafe fix: Pass `spectrum` in device memory" in cl_lsp("check", "--show-fixes", "examples/sycl").stdout


@needs_driver
def test_record_builds_its_library(cl_lsp, tmp_path):
    shutil.copytree(PROGRAMS, tmp_path, dirs_exist_ok=True)
    assert "1 kernel launched" in cl_lsp("record", "--", *host(tmp_path, "c"), "1").stderr


@needs("nvidia")
def test_a_vendors_compiler_gets_its_files(cl_lsp, tmp_path):
    (tmp_path / "cl-lsp.toml").write_text('devices = ["nvidia-a100"]')
    (tmp_path / "a.cl").write_text("kernel void a(global float *out) { out[get_global_id(0)] = sin(out[0]); }")
    (kernel,) = json.loads(cl_lsp("report", "--compile", "--format", "json").stdout)["kernels"]
    assert kernel["devices"][0]["compiled"]["registers"] > 0
