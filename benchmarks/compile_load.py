"""Times keystrokes while a vendor's compiler runs on another open file, and while none does."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks import sources
from benchmarks.compilers import ENVIRONMENT
from benchmarks.lsp_client import Client, Server
from benchmarks.workloads import OpenFile

_SERVER = Server("cl-lsp", (sys.executable, "-m", "cl_lsp"), {"opencl": {"devices": ["amd-mi250", "nvidia-h200"]}})
_TURNS, _EDITS = 4, 25
_BETWEEN_KEYS, _SETTLING = 0.05, 10.0  # seconds
_NOISE = 1.05


def main() -> int:
    os.environ.update(ENVIRONMENT | {"CL_LSP_COMPILE": ""})
    idle, busy = list[float](), list[float]()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(sources.darktable_kernels(), Path(name, "kernels")))
        long, short = folder / "long.cl", sources.nearest_in_length(folder, 400)
        long.write_text(sources.lengthened(sources.read(folder / "basic.cl"), 10), encoding="utf-8")
        spot = sources.inside_function(text := sources.read(short), sources.middle_kernel(text))
        with Client(_SERVER, folder, "opencl") as client:
            file = OpenFile(client, short)
            OpenFile(client, long)
            time.sleep(_SETTLING)
            for _ in range(_TURNS):
                compilers = _compilers()
                busy += _typed(file, spot)
                for process in compilers:
                    process.suspend()
                idle += _typed(file, spot)
                for process in compilers:
                    process.resume()
    ratio = median(busy) / median(idle)
    print(f"An edit takes {ratio:.2f} × as long beside a compile as alone ({1000 * median(idle):.1f} ms).")
    return int(ratio > _NOISE)


def _compilers() -> list[psutil.Process]:
    for _ in range(100):
        children = psutil.Process().children(recursive=True)
        if found := [child for child in children if child.name().startswith(("clang", "ptxas"))]:
            return found
        time.sleep(0.1)
    raise SystemExit("no compiler is running: run .ci/compilers")


def _typed(file: OpenFile, spot: sources.Spot) -> list[float]:
    times = []
    for _ in range(_EDITS):
        time.sleep(_BETWEEN_KEYS)
        file.toggle(spot)
        times.append(file.checked(spot))
    return times


if __name__ == "__main__":
    sys.exit(main())
