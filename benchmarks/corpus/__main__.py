"""Compare cl-lsp's findings and sizes on the pinned corpus with those expected. Exits 1 on any difference.

    python -m benchmarks.corpus [PROJECT...] [--accept-findings] [--ask-compilers]

`expected/NAME.sizes` holds PoCL's and DPC++'s answers. `expected/NAME.findings` is model-labelled: a row belongs there
only if the finding is true, so read the code at each new one before you accept it.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.corpus.projects import HERE, PROJECTS, Project


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="*", metavar="PROJECT", help=f"some of {', '.join(PROJECTS)}")
    parser.add_argument("--accept-findings", action="store_true", help="take today's findings as the expected ones")
    parser.add_argument("--ask-compilers", action="store_true", help="take the sizes again; needs pyopencl and icpx")
    options = parser.parse_args()
    if unknown := set(options.projects) - set(PROJECTS):
        parser.error(f"no such project: {', '.join(sorted(unknown))}")
    for project in PROJECTS.values():  # one project's prelude can be another's file
        project.unpacked()
    differences = 0
    for project in (PROJECTS[name] for name in options.projects or PROJECTS):
        if options.ask_compilers:
            _record_sizes(project)
        differences += _compare_findings(project, accept=options.accept_findings) + _compare_sizes(project)
    return int(differences > 0)


def _compare_findings(project: Project, *, accept: bool) -> int:
    findings = _run("check", project, project.paths())["diagnostics"]
    rows = [f"{finding['path']}:{finding['line']} {finding['severity']} {finding['code']}" for finding in findings]
    messages = {row: finding["message"] for row, finding in zip(rows, findings, strict=True)}
    expected = Counter(_rows(project, "findings"))
    lost, new = expected - Counter(rows), Counter(rows) - expected
    print(f"{project.name}: {len(rows)} findings, {lost.total()} lost, {new.total()} new")
    for row in lost:
        print(f"  lost: {row}")
    for row in new:
        print(f"  new: {row}: {messages[row]}")
    if accept:
        _write(project, "findings", rows)
        return 0
    return lost.total() + new.total()


def _compare_sizes(project: Project) -> int:
    expected = _rows(project, "sizes")
    if not expected:
        return 0
    files = sorted({row.partition(":")[0] for row in expected if ".cl:" in row}) or project.paths()
    reported = {_size_row(kernel) for kernel in _run("report", project, files)["kernels"]}
    lost = [row for row in expected if row not in reported]
    print(f"{project.name}: {len(expected) - len(lost)} of {len(expected)} kernels have the compiler's sizes")
    for row in lost:
        print(f"  not reported: {row}")
    return len(lost)


def _size_row(kernel: dict[str, Any]) -> str:
    if kernel["language"] == "sycl":
        return f"{Path(kernel['path']).name}:{kernel['line']} {kernel['argument_bytes']}"
    sizes = (str(argument["bytes"]) for argument in kernel["arguments"])
    return " ".join([f"{kernel['path']}:{kernel['name']}", *sizes])


def _record_sizes(project: Project) -> None:
    from benchmarks.corpus.truth import true_sizes

    root = project.unpacked()
    _write(project, "sizes", [row for file in project.kernel_files() for row in true_sizes(root, file)])


def _run(command: str, project: Project, paths: list[str]) -> Any:
    arguments = [sys.executable, "-P", "-m", "cl_lsp", command, "--format", "json", *paths]
    finished = subprocess.run(arguments, cwd=project.unpacked(), stdout=subprocess.PIPE, check=False)
    if finished.returncode not in (0, 1):
        sys.exit(f"{project.name}: `cl-lsp {command}` ended with status {finished.returncode}")
    return json.loads(finished.stdout)


def _rows(project: Project, kind: str) -> list[str]:
    file = HERE / "expected" / f"{project.name}.{kind}"
    return file.read_text().splitlines() if file.exists() else []


def _write(project: Project, kind: str, rows: list[str]) -> None:
    file = HERE / "expected" / f"{project.name}.{kind}"
    if rows:
        file.write_text("".join(f"{row}\n" for row in rows))
    else:
        file.unlink(missing_ok=True)


if __name__ == "__main__":
    sys.exit(main())
