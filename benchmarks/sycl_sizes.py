"""Compare the size of every SYCL kernel in some folders with the size that DPC++ gives it.

    python -m benchmarks.sycl_sizes FOLDER... [-I FOLDER] [-D MACRO] [--sample FIRST:LAST] [--verbose]

Needs DPC++: run .ci/dpcpp, or put the path of `icpx` in ICPX. The compiler's answers are kept in
.cache/sycl-sizes/. cl-lsp itself is shown no SDK. Exits 1 if a size is wrong, or if under 97% are exact.
"""

import argparse
import hashlib
import json
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.dpcpp import compile_with
from cl_lsp.analysis.model import Finding, Severity
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.session.session import Session
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.sources import read_text
from cl_lsp.project.listing import Listing
from cl_lsp.project.settings import Settings

CACHE = Path(__file__).resolve().parent.parent / ".cache" / "sycl-sizes"
TARGET = 0.97
_LAUNCH = re.compile(r"parallel_for|single_task|nd_launch")
_ACCESSOR = re.compile(r"(get\w+)\(\) \{\s*(?:#.*\s*)*return \"?(.*?)\"?;")


class Size(NamedTuple):
    file: str  # without its folder, which is all that the compiler tells
    line: int
    bytes: int


class Outcome(NamedTuple):
    verdicts: list[tuple[str, Size]]  # exact, unknown, missed or wrong; extra for a kernel that the compiler lacks
    alarms: list[Finding]  # errors and warnings, on a file that compiles


def main() -> int:
    options = _options()
    session = Session()
    totals: Counter[str] = Counter()
    for path in (path for folder in options.folders for path in _sample(folder, options.sample)):
        include = (*map(os.path.abspath, options.include), *_nearby_includes(path))
        expected = compiler_sizes(path, [*(f"-I{one}" for one in include), *(f"-D{one}" for one in options.define)])
        totals["files that DPC++ rejects" if expected is None else "files"] += 1
        if expected is not None:
            settings = Settings(include=include, defines=tuple(options.define), sycl_headers="shipped")
            _tally(path, compare(session, path, settings, expected), totals, options.verbose)
    kernels = sum(totals[verdict] for verdict in ("exact", "unknown", "missed", "wrong"))
    for label, count in (("kernels", kernels), *totals.items()):
        print(f"{count:6} {label}")
    print(f"{totals['exact'] / max(kernels, 1):6.1%} exact")
    return int(bool(totals["wrong"]) or totals["exact"] < TARGET * max(kernels, 1))


def compare(session: Session, path: str, settings: Settings, expected: set[Size]) -> Outcome:
    analysis = session.analyse(Request(path, read_text(path) or "", settings))
    found: set[Size] = set()
    unsure: set[tuple[str, int]] = set()
    for closure in (kernel.closure for part in analysis.parts for kernel in part.context.unit.kernels):
        if closure:
            file, start, _ = closure.written_at
            place = os.path.basename(file), LineIndex(analysis.sources.text(file) or "").position(start)[0] + 1
            if closure.size is None or closure.at_least:
                unsure.add(place)
            else:
                found.add(Size(*place, closure.size))
    places = {size[:2] for size in expected}
    found = _at_macro_ends(found, expected, places)
    verdicts = [("wrong" if size[:2] in places else "extra", size) for size in sorted(found - expected)]
    misjudged = {size[:2] for _, size in verdicts}
    for size in sorted(expected):
        if size in found or size[:2] not in misjudged:
            verdicts.append(("exact" if size in found else "unknown" if size[:2] in unsure else "missed", size))
    session.release(path)
    return Outcome(verdicts, [one for one in analysis.findings if one.severity in (Severity.ERROR, Severity.WARNING)])


def _at_macro_ends(found: set[Size], expected: set[Size], places: set[tuple[str, int]]) -> set[Size]:
    """For a kernel that a macro makes, cl-lsp names the line where the macro's use starts, and DPC++ where it ends."""
    moved, unmatched = found & expected, sorted(expected - found)
    for size in sorted(found - expected):
        later = [one for one in unmatched if one._replace(line=size.line) == size and one.line > size.line]
        moved.add(unmatched.pop(unmatched.index(later[0])) if later and size[:2] not in places else size)
    return moved


def compiler_sizes(path: str, flags: list[str]) -> set[Size] | None:
    """None where the file does not compile."""
    digest = hashlib.sha256(json.dumps([path, flags]).encode() + Path(path).read_bytes()).hexdigest()
    kept = CACHE / f"{digest}.json"
    if not kept.exists():
        header = _integration_header(path, flags)
        CACHE.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(None if header is None else _sizes_in(header)))
    rows = json.loads(kept.read_text())
    return None if rows is None else {Size(*row) for row in rows}


def _integration_header(path: str, flags: list[str]) -> str | None:
    """What the device compiler tells the host compiler about each kernel."""
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "kernels.h")
        device_only = ["-fsycl-device-only", "-fsyntax-only", "-Xclang", f"-fsycl-int-header={header}"]
        if compile_with([*device_only, *flags, path]).returncode:
            return None
        return header.read_text(errors="replace") if header.exists() else ""


def _sizes_in(header: str) -> list[Size]:
    sizes = []
    for description in header.split("struct KernelInfo")[1:]:
        values = dict(_ACCESSOR.findall(description))
        is_library_kernel = re.match(r"(?:class )?(?:::)?sycl::", values.get("getFunctionName", ""))
        if "getKernelSize" in values and not is_library_kernel:
            sizes.append(Size(values["getFileName"], int(values["getLineNumber"]), int(values["getKernelSize"])))
    return sizes


def _sample(folder: str, part: slice) -> list[str]:
    """A part of the programs in a fixed random order, so that one part can be kept out of any tuning."""
    return sorted(
        sorted(_programs(folder), key=lambda path: hashlib.sha256(os.path.relpath(path, folder).encode()).digest())[
            part
        ]
    )


def _slice(text: str) -> slice:
    first, last = map(int, text.split(":"))
    return slice(first, last)


def _programs(folder: str) -> list[str]:
    paths = Listing(os.path.abspath(folder)).files if os.path.isdir(folder) else [os.path.abspath(folder)]
    sources = [path for path in paths if path.endswith((".cpp", ".cc", ".cxx"))]
    return [path for path in sources if not os.path.isdir(folder) or _LAUNCH.search(read_text(path) or "")]


def _nearby_includes(path: str) -> list[str]:
    """What a sample's build file would add. A port in `name-sycl` often shares headers with `name-cuda`."""
    parents = Path(path).parents[:3]
    folders = [parent / name for parent in parents for name in ("include", "Common", "common")]
    folders += [one.with_name(one.name.removesuffix("sycl") + "cuda") for one in parents if one.name.endswith("-sycl")]
    return [str(folder) for folder in folders if folder.is_dir()]


def _tally(path: str, outcome: Outcome, totals: Counter[str], verbose: bool) -> None:
    totals.update(verdict for verdict, _ in outcome.verdicts)
    totals.update(f"findings: {alarm.code}" for alarm in outcome.alarms)
    for verdict, size in outcome.verdicts:
        if verdict == "wrong" or (verbose and verdict != "exact"):
            print(f"{verdict}: {size.file}:{size.line}, {size.bytes} B, in {path}")
    for alarm in outcome.alarms if verbose else ():
        print(f"{alarm.code}: {alarm.message} In {path}")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", metavar="FOLDER", help="searched for sources that launch kernels")
    parser.add_argument("-I", dest="include", action="append", default=[], metavar="FOLDER")
    parser.add_argument("-D", dest="define", action="append", default=[], metavar="MACRO")
    parser.add_argument(
        "--sample", type=_slice, default=slice(None), metavar="FIRST:LAST", help="of each folder's programs, shuffled"
    )
    parser.add_argument("--verbose", action="store_true", help="list each kernel that is not exact, and each finding")
    return parser.parse_args()


if __name__ == "__main__":
    sys.exit(main())
