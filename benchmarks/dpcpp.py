"""The DPC++ compiler and its CPU device, which judge what cl-lsp says of SYCL."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

_INSTALLED = Path(__file__).resolve().parent.parent / ".cache" / "dpcpp" / "bin" / "icpx"


def compiler() -> Path | None:
    """Returns the one that ICPX names, else the one that `.ci/dpcpp` has installed, else the one on PATH."""
    chosen = os.environ.get("ICPX")
    found = shutil.which(chosen) if chosen else shutil.which(_INSTALLED) or shutil.which("icpx")
    return Path(found) if found else None


def compile_with(arguments: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
    """Runs `icpx -fsycl` without warnings."""
    command = [_required(), "-fsycl", "-w", *arguments]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def run_on_cpu(program: Path, arguments: Sequence[str] = (), seconds: float = 60) -> subprocess.CompletedProcess[str]:
    """Runs a built program. Only its process is shown the CPU device, so other OpenCL programs keep their driver."""
    prefix = _required().resolve().parent.parent
    libraries = [str(prefix / "lib"), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    environment = {**os.environ, "LD_LIBRARY_PATH": os.pathsep.join(libraries), "ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}
    if (vendors := prefix / "etc" / "OpenCL" / "vendors").is_dir():
        environment["OCL_ICD_VENDORS"] = str(vendors)
    command: list[str | Path] = [program, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=seconds, check=False)


def _required() -> Path:
    if found := compiler():
        return found
    raise FileNotFoundError("icpx was not found: run .ci/dpcpp, or put its path in ICPX")
