"""What the tests of every editor share.

In workspace/, `shade` passes 1140 bytes and the SYCL lambda 1608: more than the 1024 of the default device, and less
than the 2048 of an Arc A770. The sizes are those of PoCL and DPC++.
"""

import os
import shutil
import time
from pathlib import Path

import psutil
import pytest

REPOSITORY = Path(__file__).parents[2]
PATIENCE_SECONDS = 60
TWO_SMALL_DEVICES = 'devices = ["portable", "lab"]\n[device.lab]\nbase = "portable"\nmax_parameter_size = 1100\n'


def missing(what):
    reason = f"{what}; .ci/editors installs it"
    if os.environ.get("CL_LSP_REQUIRE_EDITORS"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(f"{names[0]} is not on PATH")


def crash_server(editor):
    """Kills the server that the editor's process has started."""
    (server,) = [child for child in editor.children(recursive=True) if _is_server(child)]
    server.kill()


def _is_server(process):
    try:
        return any(Path(word).name == "cl-lsp" for word in process.cmdline()[:2])
    except psutil.NoSuchProcess:
        return False


def wait_for(read, holds=bool):
    """Returns the first value of `read()` that `holds`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds(value := read()):
        assert time.monotonic() < deadline, f"gave up waiting; the last value was {value!r}"
        time.sleep(0.05)
    return value
