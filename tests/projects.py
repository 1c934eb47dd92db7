"""Helpers that lay out a project on disk, resolve its settings and run the command line in it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cl_lsp.project.resolver import Resolver

COMMAND = [sys.executable, "-P", "-m", "cl_lsp"]


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Keeps a module's tests clear of the user's saved devices, and of what CI sets."""
    monkeypatch.setenv("CL_LSP_DEVICES", str(tmp_path_factory.mktemp("user") / "cl-lsp" / "devices.toml"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))
    for name in ("GITHUB_WORKSPACE", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def resolve(folder, files, path="kernel.cl", **layers):
    write(folder, files)
    return Resolver(**layers).resolve(str(folder / path))


def run(folder, *arguments, files=None, env=None, **options):
    """The real program. Its output is text, unless `encoding=None` asks for bytes."""
    write(folder, files or {})
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 120, **options}
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, env={**os.environ, "PYTHONUTF8": "1", **(env or {})}, **options
    )


def diagnostics(finished):
    return json.loads(finished.stdout)["diagnostics"]


def mutated(random, data, splinters):
    """`data` after a few random cuts, copies and insertions."""
    for _ in range(random.randint(1, 4)):
        start = random.randrange(len(data) + 1)
        end = min(len(data), start + random.choice((0, 1, 2, 8, 60)))
        other = random.randrange(len(data) + 1)
        middle = random.choice((b"", random.choice(splinters), data[other : other + 30], random.randbytes(2)))
        data = data[:start] + middle + (data[end:] if random.random() > 0.05 else b"")
    return data
