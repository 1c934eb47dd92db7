"""Profiles for the devices of this machine, through the installed drivers."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

from cl_lsp.devices import query_drivers
from cl_lsp.devices.profiles import DeviceError, Profile
from cl_lsp.devices.properties import profiles_from

DEADLINE_SECONDS = 20.0


class Detected(NamedTuple):
    profiles: list[Profile]
    warning: str = ""  # why there may be more devices than these


def detect(deadline: float = DEADLINE_SECONDS) -> Detected:
    """Blocks for at most `deadline` seconds. Raises DeviceError where no device is found; `store.save` keeps them."""
    output, failure = _query(deadline)
    whole_lines = output.split(b"\n")[:-1]
    profiles = profiles_from((json.loads(line) for line in whole_lines if line.startswith(b"{")), "clGetDeviceInfo")
    if not profiles:
        raise DeviceError(f"no OpenCL device was found: {failure or 'no installed driver reports one'}")
    return Detected(profiles, failure)


def _query(deadline: float) -> tuple[bytes, str]:
    script = os.path.abspath(query_drivers.__file__)
    try:
        # Isolated, and away from the user's folder: neither a module nor a library is loaded from there.
        child = subprocess.run(
            [sys.executable, "-I", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=os.path.dirname(script),
            timeout=deadline,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired as expired:
        return expired.stdout or b"", f"a driver did not answer within {deadline:g} s"
    except OSError as error:
        return b"", f"the query could not be started ({error.strerror})"
    failures = {0: "", query_drivers.NO_LOADER: "the OpenCL library (the ICD loader) is not installed"}
    return child.stdout, failures.get(child.returncode, f"a driver crashed (exit status {child.returncode})")
