import os
import signal
import subprocess
import sys

import pytest

from cl_lsp.base.saving import Replacement, replace_files


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def failing(monkeypatch, *failed_calls):
    real, calls = os.replace, []

    def replace(source, target):
        calls.append(target)
        if len(calls) in failed_calls:
            raise PermissionError(1, "Operation not permitted")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


@pytest.fixture
def replacements(tmp_path):
    for name in ("a", "c"):
        (tmp_path / name).write_bytes(b"old")
    olds = {"a": b"old", "b": None, "c": b"old"}
    return {str(tmp_path / name): Replacement(old, b"new") for name, old in olds.items()}


@pytest.mark.parametrize("call", [1, 2, 3])
def test_a_failed_rename_puts_the_other_files_back(tmp_path, monkeypatch, replacements, call):
    failing(monkeypatch, call)
    with pytest.raises(PermissionError) as raised:
        replace_files(replacements)
    assert raised.value.filename == list(replacements)[call - 1]
    assert contents(tmp_path) == {"a": b"old", "c": b"old"}


def test_a_file_that_cannot_be_put_back_keeps_its_old_text_beside_it(tmp_path, monkeypatch, replacements):
    failing(monkeypatch, 2, 3)
    with pytest.raises(PermissionError, match="could not be put back") as raised:
        replace_files(replacements)
    (backup,) = tmp_path.glob(".cl-lsp-*")
    assert backup.read_bytes() == b"old" and backup.name in raised.value.strerror


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_waits_until_all_files_are_replaced(tmp_path, name):
    for file in "ab":
        (tmp_path / file).write_bytes(b"old")
    program = f"""
import os, signal, threading, time
from cl_lsp.base.saving import Replacement, replace_files
signal.signal(signal.{name}, signal.SIG_DFL)
threading.Thread(target=time.sleep, args=(30,), daemon=True).start()
real = os.replace
os.replace = lambda *names: (real(*names), os.kill(os.getpid(), signal.{name}))
replace_files(dict.fromkeys("ab", Replacement(b"old", b"new")))
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -getattr(signal, name)
    assert contents(tmp_path) == {"a": b"new", "b": b"new"}


def test_extended_attributes_are_kept_and_the_time_is_new(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    os.utime(path, (1000, 1000))
    try:
        os.setxattr(path, "user.origin", b"lab")
    except (AttributeError, OSError):
        pytest.skip("needs extended attributes")
    replace_files({str(path): Replacement(b"old", b"new")})
    assert os.getxattr(path, "user.origin") == b"lab"
    assert path.stat().st_mtime > 1000
