"""How many of darktable's kernels get figures from each vendor, and how far NVIDIA's estimate is from a driver's count.

python -m benchmarks.registers [DRIVER.csv]

The CSV has the columns file, kernel and registers. `--write DRIVER.csv` makes one on a machine with NVIDIA's driver.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmarks.compilers import ENVIRONMENT

_DARKTABLE = Path(__file__).resolve().parent.parent / ".cache" / "corpus" / "darktable"
_NVIDIA = "nvidia-h200"
_DEVICES = (_NVIDIA, "amd-mi250", "intel-arc-a770")


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("driver", nargs="?", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    figures = {device: _compiled(device) for device in ((_NVIDIA,) if options.driver else _DEVICES)}
    for device, found in figures.items():
        print(f"{device}: {sum(map(bool, found.values()))} of {len(found)} kernels have figures")
    counted = {key: found for key, found in figures[_NVIDIA].items() if found}
    if options.write:
        exact = [(*key, found["registers"]) for key, found in counted.items() if not found["estimate"]]
        with options.driver.open("w", newline="") as file:
            csv.writer(file).writerows([("file", "kernel", "registers"), *exact])
    elif options.driver:
        with options.driver.open(newline="") as file:
            truth = {(row["file"], row["kernel"]): int(row["registers"]) for row in csv.DictReader(file)}
        errors = [abs(counted[key]["registers"] / count - 1) for key, count in truth.items() if key in counted]
        median, decile = statistics.median(errors), statistics.quantiles(errors, n=10)[-1]
        print(f"{len(errors)} kernels: median {median:.0%} off, ninth decile {decile:.0%}, worst {max(errors):.0%}")
    return any(sum(map(bool, found.values())) < 0.9 * len(found) for found in figures.values())


def _compiled(device: str) -> dict[tuple[str, str], Any]:
    if not _DARKTABLE.is_dir():
        sys.exit("run `python -m benchmarks.corpus darktable` first")
    command = [sys.executable, "-m", "cl_lsp", "report", "--compile", "--format", "json", "--device", device]
    output = subprocess.run(
        command, cwd=_DARKTABLE, env=ENVIRONMENT | os.environ, stdout=subprocess.PIPE, check=True
    ).stdout
    kernels = json.loads(output)["kernels"]
    return {(kernel["path"], kernel["name"]): kernel["devices"][0].get("compiled") for kernel in kernels}


if __name__ == "__main__":
    sys.exit(main())
