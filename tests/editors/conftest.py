import os
import shutil
import sysconfig
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[1] / "hosts" / "programs"


@pytest.fixture
def workspace(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "workspace", tmp_path / "kernels"))


@pytest.fixture
def hosts(workspace):
    """Adds mix.cl, and a host for it in each of C, C++ and Python."""
    names = ["host.c", "host.cpp", "host.py"]
    for name in ("mix.cl", *names):
        shutil.copy(PROGRAMS / name, workspace)
    (workspace / "cl-lsp.toml").touch()
    return [workspace / name for name in names]


@pytest.fixture
def editor_environment(tmp_path, monkeypatch):
    """An editor started from here finds this environment's server, and none of the user's configuration."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("CL_LSP_DEVICES", str(tmp_path / "devices.toml"))
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
