import os
import shutil
import sysconfig
from pathlib import Path

import pytest

from tests.editors.together import HOSTS, IN_A_STRING, IN_RUST

PROGRAMS = Path(__file__).parents[1] / "hosts" / "programs"


@pytest.fixture
def workspace(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "workspace", tmp_path / "kernels"))


@pytest.fixture
def hosts(workspace):
    """Adds the files that the steps in together.py need."""
    for name in ("mix.cl", *HOSTS):
        shutil.copy(PROGRAMS / name, workspace)
    for name, text in {"cl-lsp.toml": "", "main.rs": IN_RUST, "strings.py": IN_A_STRING}.items():
        (workspace / name).write_text(text)


@pytest.fixture
def editor_environment(tmp_path, monkeypatch):
    """An editor started from here finds this environment's server, and none of the user's configuration."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("CL_LSP_DEVICES", str(tmp_path / "devices.toml"))
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
