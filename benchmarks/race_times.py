"""Time the rules for races and bounds on the pinned corpus. Exits 1 if a target is missed.

python -m benchmarks.race_times [--beside CL_LSP]
"""

import argparse
import compileall
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

import cl_lsp
from benchmarks.corpus.projects import PROJECTS, Project, request_for
from cl_lsp.analysis.proofs.verdict import prove
from cl_lsp.analysis.session.session import Session

_MOST_SECONDS = 0.3  # for 95% of a project's kernels
_MOST_RATIO = 1.5
_REPEATS = 5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--beside", metavar="CL_LSP", help="a cl-lsp without these rules, to compare `check` with")
    options = parser.parse_args()
    is_met = True
    print("| Project | Kernels | Median | 95th percentile | Slowest |\n|---|---|---|---|---|")
    for name in ("darktable", "hashcat", "pyfai", "silx"):
        times = list(_kernel_times(PROJECTS[name]))
        figures = median(times), quantiles(times, n=20)[-1], max(times)
        print(f"| {name} | {len(times)} | {' | '.join(f'{1000 * seconds:.0f} ms' for seconds in figures)} |")
        is_met &= figures[1] <= _MOST_SECONDS
    if options.beside:
        compileall.compile_dir(Path(cl_lsp.__file__).parent, quiet=1)  # as an installation does
        pairs = [[_check_time(sys.executable, "-m", "cl_lsp"), _check_time(options.beside)] for _ in range(_REPEATS)]
        ours, theirs = map(median, zip(*pairs, strict=True))
        print(
            f"\n`check` on darktable: {ours:.1f} s of processor time against {theirs:.1f} s, or {ours / theirs:.2f} ×"
        )
        is_met &= ours <= _MOST_RATIO * theirs
    return 0 if is_met else 1


def _kernel_times(project: Project) -> Iterator[float]:
    """The processor time to lower and run each kernel, once its file is parsed."""
    session = Session()
    for path in project.kernel_files():
        for part in session.analyse(request_for(path)).parts:
            for kernel in part.context.unit.kernels:
                start = time.process_time()
                prove(kernel, part.context)
                yield time.process_time() - start
        session.release(str(path))


def _check_time(*program: str) -> float:
    before = os.times()
    subprocess.run([*program, "check", PROJECTS["darktable"].unpacked()], stdout=subprocess.DEVNULL, check=False)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    raise SystemExit(main())
