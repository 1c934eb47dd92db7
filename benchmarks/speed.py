"""Times cl-lsp and a peer on the same edits, and prints a Markdown table. Exits with 1 if a target is missed.

The peer is clangd, or with --beside another installation of cl-lsp.
"""

import argparse
import compileall
import os
import platform
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import cl_lsp
from benchmarks import hosts, sources, workloads
from benchmarks.lsp_client import Server
from benchmarks.workloads import Typing
from cl_lsp.analysis.clang.library import resource_include
from cl_lsp.base.lines import LineIndex
from cl_lsp.project.resolver import Resolver

_OPEN_FILES = 20
_EARLIER = 500
_WHILE_STARTING = 40  # edits; meanwhile the other workers read a library for the first time
_PROGRAMS = 8
_FLAT = 1.1  # the most that memory may grow in the second half of the edits
_NOISE = 1.05  # how far two runs of one program differ
_HOST_EDIT = 0.2  # seconds
_START_ALLOWANCE = 0.3  # seconds, beside another installation


class Row(NamedTuple):
    work: str
    ours: str
    theirs: str
    ratio: str
    target: str
    met: bool | None


class Bench(NamedTuple):
    ours: Server
    peer: Server
    kernels: Path  # a copy of darktable's
    sycl: Path
    options: argparse.Namespace

    @property
    def basic(self) -> Path:
        return self.kernels / "basic.cl"

    @property
    def long(self) -> Path:
        path = self.kernels / "long.cl"
        path.write_text(sources.lengthened(sources.read(self.basic), 10), encoding="utf-8")
        return path

    def in_lambda(self, path: Path) -> sources.Spot | None:
        return sources.inside_middle_lambda(sources.read(path), has_error=self.options.half_typed)

    def most(self, beside_clangd: float | None) -> float | None:
        """Returns the highest ratio to the peer that meets the target."""
        return _NOISE if self.options.beside else beside_clangd

    def edits(self, path: Path, spot: sources.Spot, *, earlier: int = 0, decorated: bool = False) -> list[list[float]]:
        runs = [Typing(server, path, spot, earlier) for server in (self.ours, self.peer)]
        return workloads.edits(runs, self.options.edits, decorated=decorated)


def main() -> int:
    options = _parser().parse_args()
    if not (peer := shutil.which(options.beside or options.clangd)):
        raise SystemExit(f"{options.beside or options.clangd} was not found")
    has_sycl = options.sycl_include or options.beside
    groups = [name for name in options.only or _GROUPS if has_sycl or not name.startswith("sycl")]
    if len(groups) < len(options.only or _GROUPS):
        print("The SYCL rows are left out: clangd needs DPC++'s headers (--sycl-include).", file=sys.stderr)
    version = subprocess.run([peer, "--version"], capture_output=True, text=True, check=True).stdout.split("(")[0]
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, ",
        end="",
    )
    print(f"{version.splitlines()[0].strip()}. Times are the median / 95th percentile.\n")
    peer_name = "The other cl-lsp" if options.beside else "clangd"
    print(f"| Work | cl-lsp | {peer_name} | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        bench = _set_up(Path(folder).resolve(), peer, options)
        for row in (row for name in groups for row in _GROUPS[name](bench)):
            print("|", " | ".join((*row[:-1], {True: "yes", False: "**no**", None: ""}[row.met])), "|", flush=True)
            missed |= row.met is False
    return int(missed)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--clangd", default="clangd", help="clangd's executable")
    parser.add_argument("--beside", metavar="CL_LSP", help="another cl-lsp executable, as the peer in place of clangd")
    parser.add_argument("--darktable", type=Path, help="darktable's folder of kernels (default: download it)")
    parser.add_argument("--sycl-include", type=Path, help="DPC++'s include folder, for clangd")
    parser.add_argument("--sycl-programs", nargs="+", type=Path, default=[], help="folders of real SYCL programs")
    parser.add_argument("--sycl-libraries", nargs="+", type=Path, default=[], help="sources that use a SYCL library")
    parser.add_argument("--half-typed", action="store_true", help="in those two, type a line that has an error")
    parser.add_argument("--only", nargs="+", choices=_GROUPS, help="the groups of rows to run")
    parser.add_argument("--edits", type=int, default=60, help="samples for each row of edits")
    parser.add_argument("--repeats", type=int, default=7, help="samples for each other row")
    parser.add_argument("--memory-edits", type=int, default=2000, help="edits before memory is read")
    return parser


def _set_up(folder: Path, program: str, options: argparse.Namespace) -> Bench:
    compileall.compile_dir(Path(cl_lsp.__file__).parent, quiet=1)  # as an installation does
    shutil.copytree(options.darktable or sources.darktable_kernels(), folder / "kernels")
    (folder / "sycl").mkdir()
    sycl = Path(shutil.copy(sources.SYCL_PROGRAM, folder / "sycl"))
    built_in = f"-idirafter{resource_include()}"  # some packages of clangd come without the compiler's own headers
    flags = {
        "opencl": ["-xcl", "-cl-std=CL1.2"],
        "cpp": ["-std=c++17", "-Wunused-variable", f"-isystem{Path(options.sycl_include or '').resolve()}"],
    }
    clangd = Server(
        "clangd",
        (program, "--background-index=false", "--clang-tidy=false", "--pch-storage=memory", "--log=error"),
        {language: {"fallbackFlags": [*given, built_in]} for language, given in flags.items()},
    )
    peer = Server("the other cl-lsp", (program,), {}) if options.beside else clangd
    return Bench(Server("cl-lsp", (sys.executable, "-m", "cl_lsp"), {}), peer, folder / "kernels", sycl, options)


def _opencl_edits(bench: Bench) -> Iterator[Row]:
    short = sources.nearest_in_length(bench.kernels, 400)
    lines = sources.read(short).count("\n")
    for work, path, place, decorated, most in (
        ("Edit inside a function of `basic.cl`", bench.basic, sources.inside_function, False, 0.33),
        ("The same, asking for tokens, hints, lenses and actions", bench.basic, sources.inside_function, True, None),
        (f"Edit in `{short.name}` ({lines} lines)", short, sources.inside_function, False, 1),
        ("Edit outside any function of `basic.cl`", bench.basic, sources.outside_functions, False, 1),
    ):
        yield _compared(work, bench.edits(path, _spot(path, place), decorated=decorated), bench.most(most))


def _host_edits(bench: Bench) -> Iterator[Row]:
    for language, suffix in (("C", ".c"), ("C++", ".cpp")):
        path, spot = hosts.write_host(bench.sycl.parent.with_name(f"host{suffix}"), suffix)
        (times,) = workloads.edits([Typing(bench.ours, path, spot)], bench.options.edits)
        lines = sources.read(path).count("\n")
        work = f"Edit in a {language} host ({lines} lines)"
        yield Row(work, _times(times), "", "", f"≤ {_milliseconds(_HOST_EDIT)} ms", median(times) <= _HOST_EDIT)


def _sycl_edits(bench: Bench) -> Iterator[Row]:
    spot = sources.inside_sycl_kernel(sources.read(bench.sycl))
    yield _compared("Edit inside a SYCL kernel", bench.edits(bench.sycl, spot), bench.most(0.33))
    yield _compared(
        f"The same, after {_EARLIER} edits", bench.edits(bench.sycl, spot, earlier=_EARLIER), bench.most(0.33)
    )


def _sycl_programs(bench: Bench) -> Iterator[Row]:
    """From each folder, in a seeded order, the first few in which neither server finds an error."""
    for folder in bench.options.sycl_programs:
        paths, medians = sorted(folder.resolve().rglob("*.cpp")), list[list[float]]()
        for path in random.Random(0).sample(paths, len(paths)):
            if len(medians) < _PROGRAMS and (spot := bench.in_lambda(path)):
                with suppress(workloads.UnfitFileError):
                    runs = [Typing(server, path, spot) for server in (bench.ours, bench.peer)]
                    medians.append([median(times) for times in workloads.edits(runs, bench.options.edits // 3)])
        if not medians:
            raise SystemExit(f"{folder} holds no SYCL program that both servers accept")
        ratios = sorted(ours / theirs for ours, theirs in medians)
        ours, theirs = (_times(list(times)) for times in zip(*medians, strict=True))
        ratio = f"{median(ratios):.2f} × ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        work = f"Edit inside a kernel, in {len(ratios)} programs of {folder.resolve().name}"
        most = _NOISE if bench.options.beside else 0.33
        yield Row(work, ours, theirs, ratio, f"≤ {most} ×", median(ratios) <= most)


def _sycl_libraries(bench: Bench) -> Iterator[Row]:
    """The peer gets the include folders and macros of each source's cl-lsp.toml."""
    for path in map(Path.resolve, bench.options.sycl_libraries):
        settings, peer = Resolver().resolve(str(path)).settings, bench.peer
        if not (spot := bench.in_lambda(path)):
            raise SystemExit(f"{path} holds no kernel lambda of several lines")
        if not bench.options.beside:
            flags = [*peer.options["cpp"]["fallbackFlags"], "-DSYCL_LANGUAGE_VERSION=202012L", "-ferror-limit=0"]
            flags += [*(f"-I{folder}" for folder in settings.include), *(f"-D{macro}" for macro in settings.defines)]
            peer = peer._replace(options={"cpp": {"fallbackFlags": flags}})
        runs = [Typing(server, path, spot, _WHILE_STARTING, may_have_errors=True) for server in (bench.ours, peer)]
        work = f"Edit inside a kernel of `{os.path.relpath(path, Path(settings.root or path).parent)}`"
        yield _compared(work, workloads.edits(runs, bench.options.edits // 3), bench.most(1))


def _sycl_start(bench: Bench) -> Iterator[Row]:
    ours, theirs = [], []
    for _ in range(bench.options.repeats):
        ours += workloads.starts(bench.ours, bench.sycl, 1)
        theirs += workloads.starts(bench.peer, bench.sycl, 1)
    work = "Start to first diagnostics, SYCL"
    yield _start_beside(work, ours, theirs) if bench.options.beside else _compared(work, [ours, theirs], 0.5)


def _opencl_start(bench: Bench) -> Iterator[Row]:
    for path in (sources.nearest_in_length(bench.kernels, 400), bench.basic):
        ours, theirs, imports = [], [], []
        for _ in range(bench.options.repeats):  # in turn, so that a busy moment falls on all three
            ours += workloads.starts(bench.ours, path, 1)
            theirs += workloads.starts(bench.peer, path, 1)
            imports += workloads.pygls_imports(1)
        extra = median(ours) - median(imports)
        over = f"{extra:+.2f} s more than importing pygls alone, which takes {median(imports):.2f} s"
        work = f"Start to first diagnostics, `{path.name}`"
        if bench.options.beside:
            yield _start_beside(work, ours, theirs)
        else:
            yield Row(work, _times(ours), _times(theirs), over, "≤ +0.15 s", extra <= 0.15)


def _start_beside(work: str, ours: list[float], theirs: list[float]) -> Row:
    extra = median(ours) - median(theirs)
    return Row(
        work, _times(ours), _times(theirs), f"{extra:+.2f} s", f"≤ +{_START_ALLOWANCE} s", extra <= _START_ALLOWANCE
    )


def _responsiveness(bench: Bench) -> Iterator[Row]:
    """The probe stands below the places that are asked about, so that it does not move them."""
    path = bench.long
    text = sources.read(path)
    spot, kernel = _spot(path, sources.outside_functions), sources.middle_kernel(sources.read(bench.basic))
    name_line, name_column = LineIndex(text).position(text.index(kernel.name, kernel.start))
    for work, method, line, column in (
        ("Hover", "hover", name_line, name_column),
        ("Completion", "completion", sources.inside_function(text, kernel).line, 0),
    ):
        asked = spot, f"textDocument/{method}", {"line": line, "character": column}, bench.options.repeats
        ours, checks = workloads.requests_during_check(bench.ours, path, *asked)
        theirs, _ = workloads.requests_during_check(bench.peer, path, *asked)
        first = sum(answer < check for answer, check in zip(ours, checks, strict=True))
        share = f"{first} of {len(ours)} before the check's end ({_milliseconds(median(checks))} ms)"
        yield Row(f"{work} during a check", _times(ours), _times(theirs), share, "all", first == len(ours))


def _scaling(bench: Bench) -> Iterator[Row]:
    runs = [(bench.ours, bench.basic), (bench.ours, bench.long), (bench.peer, bench.long)]
    typing = [Typing(server, path, _spot(path, sources.inside_function)) for server, path in runs]
    edits = workloads.edits(typing, bench.options.edits)
    checks = [workloads.full_checks(server, path, bench.options.repeats) for server, path in runs]
    for work, (short, long, peers), most in (("Edit inside a function", edits, 3), ("Full check", checks, 12)):
        growth = median(long) / median(short)
        ratio = f"{growth:.1f} × its time on `basic.cl` ({_milliseconds(median(short))} ms)"
        theirs = _times(peers)
        yield Row(f"{work}, in a file ten times as long", _times(long), theirs, ratio, f"≤ {most} ×", growth <= most)


def _opencl_memory(bench: Bench) -> Iterator[Row]:
    paths = sorted(set(bench.kernels.glob("*.cl")) - {bench.long}, key=lambda path: -path.stat().st_size)
    yield _memory(bench, "OpenCL", {path: _spot(path, sources.inside_function) for path in paths[:_OPEN_FILES]}, 400)


def _sycl_memory(bench: Bench) -> Iterator[Row]:
    spot = sources.inside_sycl_kernel(sources.read(bench.sycl))
    copies = [Path(shutil.copy(bench.sycl, bench.sycl.with_stem(f"copy{number}"))) for number in range(_OPEN_FILES)]
    yield _memory(bench, "SYCL", dict.fromkeys(copies, spot), 800)


def _memory(bench: Bench, language: str, spots: dict[Path, sources.Spot], most: int) -> Row:
    count = bench.options.memory_edits
    (half, whole), (_, theirs) = (workloads.memory(server, spots, count) for server in (bench.ours, bench.peer))
    work = f"Memory, {len(spots)} {language} files open, after {count:,} edits"
    if bench.options.beside:
        return Row(work, f"{whole:.0f} MB", f"{theirs:.0f} MB", f"{whole / theirs:.2f} ×", "≤ 1 ×", whole <= theirs)
    growth = f"{whole / half:.2f} × its size at half of them"
    return Row(
        work, f"{whole:.0f} MB", f"{theirs:.0f} MB", growth, f"< {most} MB, flat", whole < min(most, _FLAT * half)
    )


def _compared(work: str, samples: list[list[float]], most: float | None) -> Row:
    ours, theirs = samples
    ratio = median(ours) / median(theirs)
    target, met = (f"≤ {most} ×", ratio <= most) if most else ("", None)
    return Row(work, _times(ours), _times(theirs), f"{ratio:.2f} ×", target, met)


def _spot(path: Path, place: Callable[[str, sources.Function], sources.Spot]) -> sources.Spot:
    text = sources.read(path)
    return place(text, sources.middle_kernel(text))


def _times(samples: list[float]) -> str:
    slow = quantiles(samples, n=20, method="inclusive")[-1] if len(samples) > 1 else samples[0]
    return f"{_milliseconds(median(samples))} / {_milliseconds(slow)} ms"


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f}"


_GROUPS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "edits": _opencl_edits,
    "host-edits": _host_edits,
    "sycl-edits": _sycl_edits,
    "sycl-programs": _sycl_programs,
    "sycl-libraries": _sycl_libraries,
    "sycl-start": _sycl_start,
    "start": _opencl_start,
    "responsiveness": _responsiveness,
    "scaling": _scaling,
    "memory": _opencl_memory,
    "sycl-memory": _sycl_memory,
}

if __name__ == "__main__":
    sys.exit(main())
