"""Running a kernel in Oclgrind, the simulator that judges cl-lsp's races and overruns."""

import random
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cl_lsp.analysis.model import AddressSpace, Argument, Kernel, Layout, TypeKind

_SECONDS = 20
_TYPES = {
    (TypeKind.FLOAT, 4): "float",
    (TypeKind.FLOAT, 8): "double",
    **{(TypeKind.INTEGER, size): name for size, name in ((1, "char"), (2, "short"), (4, "int"), (8, "long"))},
}
_KINDS = {
    "data race": "race",
    "Invalid read": "overrun",
    "Invalid write": "overrun",
    "exceeds static array size": "overrun",
    "Uninitialized value": "unset",
}


@dataclass(frozen=True)
class Simulation:
    local_size: Sequence[int]
    global_size: Sequence[int]
    # By name: a scalar's value, a buffer's first values, or Oclgrind's `range=…` or `fill=…`.
    values: Mapping[str, float | Sequence[float] | str] = field(default_factory=dict)
    sizes: Mapping[str, int] = field(default_factory=dict)  # of buffers, in bytes
    default_size: int = 1 << 16
    options: Sequence[str] = ()
    finds_unset: bool = False


class Report(NamedTuple):
    kind: str  # race, overrun or unset
    lines: frozenset[int]  # of the accesses


def simulate(source: str, kernel: Kernel, simulation: Simulation) -> set[Report]:
    """Returns what Oclgrind reports. Unless told otherwise, floats are random in (0, 1) and integers 0 or 1."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "kernel.cl").write_text(source, encoding="utf-8")
        sizes = [" ".join(map(str, [*size, 1, 1][:3])) for size in (simulation.global_size, simulation.local_size)]
        arguments = [_argument(argument, simulation) for argument in kernel.arguments]
        (folder / "run.sim").write_text("\n".join(["kernel.cl", kernel.name, *sizes, *arguments, ""]))
        checks = ["--data-races", *["--uninitialized"] * simulation.finds_unset]
        options = " ".join(["-cl-opt-disable", *simulation.options])
        command = ["oclgrind-kernel", *checks, "--num-threads", "1", "--build-options", options, "run.sim"]
        try:
            run = subprocess.run(command, cwd=folder, capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired as endless:  # a race can keep a loop from ending
            if reports := _reports((endless.stderr or b"").decode(errors="replace")):
                return reports
            raise
    output = (run.stdout + run.stderr).decode(errors="replace")
    if run.returncode or "FATAL ERROR" in output:
        raise RuntimeError(f"Oclgrind could not run {kernel.name}: {output[:800]}")
    return _reports(output)


def _reports(output: str) -> set[Report]:
    reports = set()
    for text in re.split(r"\n(?=\S)", output):
        if kind := next((kind for words, kind in _KINDS.items() if words in text.partition("\n")[0]), None):
            reports.add(Report(kind, frozenset(map(int, re.findall(r"At line (\d+)", text)))))
    return reports


def _argument(argument: Argument, simulation: Simulation) -> str:
    layout, value = argument.layout, simulation.values.get(argument.name)
    target = layout.element if layout.kind is TypeKind.POINTER and layout.element else None
    size = simulation.sizes.get(argument.name, simulation.default_size) if target else layout.size or 0
    if target and target.space is AddressSpace.LOCAL:
        return f"<size={size}>"
    name, width = _scalar(target or layout)
    if isinstance(value, str):
        return f"<size={size} {name} {value}>"
    if isinstance(value, int | float) or (value is None and not target):
        return f"<size={size} {name} fill={1 if value is None else value}>"
    chance = random.Random(argument.name)
    given = list(value or ())
    rest = (
        f"{chance.random():.3f}" if name in ("float", "double") else chance.randrange(2)
        for _ in range(size // width - len(given))
    )
    return f"<size={size} {name}> " + " ".join(map(str, (*given, *rest)))


def _scalar(layout: Layout) -> tuple[str, int]:
    """Oclgrind's name for the numbers that a type is made of, and their bytes."""
    while layout.element or layout.fields:
        layout = layout.element or layout.fields[0].layout
    size = layout.size or 1
    return _TYPES.get((layout.kind, size), "char"), size
