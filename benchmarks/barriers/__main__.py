"""Take barriers out of real kernels, one at a time, and count the races that cl-lsp then finds.

    python -m benchmarks.barriers [--sycl FOLDER] [--verbose] [PATTERN]

`opencl.toml` lists kernels of the pinned corpus, each with a launch. A removal is harmful if Oclgrind then reports a
race that it did not report before, or if the file says why it is. `sycl.toml` lists the barriers of
Apress/data-parallel-CPP, whose checkout `--sycl` names; their verdicts are model-labelled. Exits 1 if under 85% of the
harmful removals are found, or a harmless one draws an alarm.
"""

import argparse
import os
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpus.projects import PROJECTS, request_for
from benchmarks.oclgrind import Simulation, simulate
from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Kernel, Span, TypeKind, Unit
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.session.session import Session
from cl_lsp.base.lexer import blank
from cl_lsp.project.settings import LaunchTable

_HERE = Path(__file__).parent
_ALARMS = ("data-race", "lock-step", "uninitialized-read")
_TARGET = 0.85


class Removal(NamedTuple):
    name: str
    is_harmful: bool
    alarms: dict[str, bool]  # by what cl-lsp was told


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="*", help="only the OpenCL kernels whose name matches")
    parser.add_argument("--sycl", type=Path, metavar="FOLDER")
    parser.add_argument("--verbose", action="store_true", help="list every removal, not only the wrong answers")
    options = parser.parse_args()
    session = Session()
    removals = [
        *_opencl_removals(session, options.pattern),
        *(_sycl_removals(session, options.sycl) if options.sycl else ()),
    ]
    counts: dict[str, Counter[tuple[bool, bool]]] = {}
    for name, is_harmful, alarms in removals:
        for told, alarm in alarms.items():
            counts.setdefault(told, Counter())[is_harmful, alarm] += 1
            if options.verbose or alarm != is_harmful:
                print(f"{name}, {told}: {'harmful' if is_harmful else 'harmless'}, {'alarm' if alarm else 'quiet'}")
    print("\n| cl-lsp is told | Removals | Harmful | Found | Harmless | Alarms on those |\n|---|---|---|---|---|---|")
    is_met = True
    for told, count in counts.items():
        found, harmful = count[True, True], count[True, True] + count[True, False]
        harmless = count.total() - harmful
        cells = told, count.total(), harmful, f"{found} ({found / max(harmful, 1):.0%})", harmless, count[False, True]
        print(f"| {' | '.join(map(str, cells))} |")
        is_met &= found >= _TARGET * harmful and not count[False, True]
    return 0 if is_met else 1


def _opencl_removals(session: Session, pattern: str) -> Iterator[Removal]:
    for entry in tomllib.loads((_HERE / "opencl.toml").read_text())["kernel"]:
        if fnmatch(entry["name"], pattern):
            yield from _removals_from(entry, session)


def _removals_from(entry: dict[str, Any], session: Session) -> Iterator[Removal]:
    request = request_for(PROJECTS[entry["project"]].unpacked() / entry["file"])
    unit = session.analyse(request).parts[0].context.unit
    kernel = next(kernel for kernel in unit.kernels if kernel.name == entry["name"])
    settings, values = request.settings, entry.get("values", {})
    folders = {*settings.include, *map(os.path.dirname, (request.path, *settings.prelude))}
    flags = [f"-D{define}" for define in settings.defines] + [f"-I{folder}" for folder in folders]
    simulation = Simulation(entry["local"], entry["global"], values, entry.get("sizes", {}), options=flags)
    integers = [argument.name for argument in kernel.arguments if argument.layout.kind is TypeKind.INTEGER]
    scalars = tuple((name, values.get(name, 1)) for name in integers)
    launch = LaunchTable(
        kernel.name, tuple(entry["local"]), tuple(entry["global"]), (*scalars, *simulation.sizes.items())
    )
    requests = {
        "the OpenCL launch": replace(request, settings=replace(settings, launches=(launch,))),
        "no OpenCL launch": request,
    }
    before = _races(request, kernel, simulation)
    known = {told: _alarms(session, given, kernel.name) for told, given in requests.items()}
    for barrier in _barriers(unit, kernel):
        edited = {told: _without(barrier, given) for told, given in requests.items()}
        is_harmful = bool(_races(edited["no OpenCL launch"], kernel, simulation) - before)
        is_harmful |= _line(barrier, request) in entry.get("harmful", ())
        alarms = {told: bool(_alarms(session, given, kernel.name) - known[told]) for told, given in edited.items()}
        yield Removal(f"{_place(barrier, request)} in {kernel.name}", is_harmful, alarms)


def _sycl_removals(session: Session, root: Path) -> Iterator[Removal]:
    for file, verdicts in tomllib.loads((_HERE / "sycl.toml").read_text()).items():
        request = request_for(root.resolve() / "samples" / file)
        unit = session.analyse(request).parts[0].context.unit
        known = _alarms(session, request)
        for barrier in sorted({barrier for kernel in unit.kernels for barrier in _barriers(unit, kernel)}):
            place, line = _place(barrier, request), _line(barrier, request)
            if line not in (*verdicts["harmful"], *verdicts["harmless"]):
                raise SystemExit(f"{place} has no verdict: is this the commit that sycl.toml names?")
            alarm = bool(_alarms(session, _without(barrier, request)) - known)
            yield Removal(place, line in verdicts["harmful"], {"the SYCL source": alarm})


def _barriers(unit: Unit, kernel: Kernel) -> list[Span]:
    bodies = (function.code.body for function in unit.reachable(kernel.function) if function.code)
    calls = [node for body in bodies for node in ir.walk(body) if isinstance(node, ir.Collective)]
    return sorted({call.span for call in calls if call.operation is ir.CollectiveOperation.BARRIER})


def _without(barrier: Span, request: Request) -> Request:
    """The call is blanked, so that all else stays in its place."""
    text = request.sources().text(barrier.path) or ""
    text = text[: barrier.start] + blank(text[barrier.start : barrier.end]) + text[barrier.end :]
    return (
        replace(request, text=text)
        if barrier.path == request.path
        else replace(request, overlays=((barrier.path, text),))
    )


def _alarms(session: Session, request: Request, kernel: str = "") -> set[tuple[Span, str]]:
    """Each alarm by its places and its witness, so that one which the kernel drew before does not count."""
    findings = session.analyse(request, slow=True).raw_findings
    alarms = [finding for finding in findings if finding.code in _ALARMS and kernel in ("", finding.subject)]
    notes = {(note.span, note.message) for finding in alarms for note in finding.related if "race" in note.message}
    return notes | {(finding.span, finding.message) for finding in alarms}


def _races(request: Request, kernel: Kernel, simulation: Simulation) -> set[frozenset[int]]:
    prelude = request.settings.prelude
    files = (*prelude[: prelude.index(request.path) if request.path in prelude else None], request.path)
    source = "\n".join(request.sources().text(path) or "" for path in files)
    return {report.lines for report in simulate(source, kernel, simulation) if report.kind == "race"}


def _place(span: Span, request: Request) -> str:
    return f"{os.path.basename(span.path)}:{_line(span, request)}"


def _line(span: Span, request: Request) -> int:
    return (request.sources().text(span.path) or "").count("\n", 0, span.start) + 1


if __name__ == "__main__":
    raise SystemExit(main())
