"""Time the code actions on SYCL kernels that are too large, through the server. Exits 1 if one takes over a second.

python -m benchmarks.code_actions [FILE...]
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks import sources
from benchmarks.lsp_client import Client, Server

_MOST_SECONDS = 1.0
_SHAPES = Path(__file__).resolve().parent.parent / "tests" / "fixes" / "shapes" / "shapes.cpp"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=[_SHAPES], metavar="FILE")
    slowest = 0.0
    print("| File | Kernels | First | Median | Slowest |\n|---|---|---|---|---|")
    for path in parser.parse_args().files:
        times = _action_times(path.resolve())
        figures = " | ".join(f"{1000 * seconds:.0f} ms" for seconds in (times[0], median(times), max(times)))
        print(f"| {path.name} | {len(times)} | {figures} |")
        slowest = max(slowest, *times)
    return 0 if slowest <= _MOST_SECONDS else 1


def _action_times(path: Path) -> list[float]:
    """Asks once on each `argument-size`, as soon as it is published, and times the answer."""
    uri, times = path.as_uri(), []
    with Client(Server("cl-lsp", (sys.executable, "-m", "cl_lsp"), {}), path.parent, "cpp") as client:
        item = {"uri": uri, "languageId": "cpp", "version": 1, "text": sources.read(path)}
        client.notify("textDocument/didOpen", {"textDocument": item})
        _, published = client.diagnostics(uri, 1)
        findings = [found for found in published if found["code"] == "argument-size"]
        if not findings:
            raise SystemExit(f"no kernel of {path.name} is too large")
        for finding in findings:
            params = {"textDocument": {"uri": uri}, "range": finding["range"], "context": {"diagnostics": [finding]}}
            sent = time.perf_counter()
            times.append(client.answered(client.request("textDocument/codeAction", params)) - sent)
    return times


if __name__ == "__main__":
    raise SystemExit(main())
