"""One `--fix` of a program with some fifty oversized kernels, which DPC++ builds and runs before and after."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.dpcpp import build, needs_dpcpp, output

SHAPES = Path(__file__).parent / "shapes"
NAMES = re.findall(r"SHAPE\((\w+)\)", (SHAPES / "shapes.cpp").read_text())

pytestmark = needs_dpcpp


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = shutil.copytree(SHAPES, tmp_path_factory.mktemp("fixed") / "shapes")
    source = folder / "shapes.cpp"
    before = output(build(source, "-O0"), seconds=300)
    command = [sys.executable, "-m", "cl_lsp", "check", "--device", "intel-arc-a770", "--fix", "--unsafe-fixes", source]
    fixing = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return before, fixing, output(build(source, "-O0"), seconds=300), source.read_text()


def test_all_print_what_they_did_and_none_blocks_or_leaks(runs):
    before, after = ([line for line in text.splitlines() if not line.startswith("copies")] for text in runs[:3:2])
    assert sum(" gives " in line for line in before) == 2 * len(NAMES) >= 80
    assert not any(", blocks" in line for line in before)
    assert after == before


def test_all_but_the_functor_with_an_accessor_get_a_lossless_fix(runs):
    fixing = runs[1]
    titles = fixing.stderr.splitlines()
    assert titles and all(
        re.search(r": (Pass .* in device memory|(Capture|Keep) only the used )", line) for line in titles
    )
    assert re.findall(r"(?:error|warning): (.{15})", fixing.stdout) == ["kernel 'Gather'"]
    assert "By hand: copy 'p'" in fixing.stdout


def test_a_struct_that_can_be_split_is_not_copied(runs):
    """Each piece of the text ends with a shape's function, and holds what was written for it."""
    pieces = re.findall(r"(?s).*?^SHAPE\(\w+\)(?:[^\n]*\}$|.*?^\})", runs[3], re.MULTILINE)
    split = [piece for piece in pieces if "SHAPE(split_" in piece]
    assert len(split) == sum(name.startswith("split_") for name in NAMES) >= 10
    assert not any("cl_lsp::" in piece for piece in split)


@pytest.mark.parametrize(("shape", "copies"), [("steady_loop", 1), ("wrapper_in_loop", 1), ("changing_loop", 3)])
def test_a_loop_copies_only_when_the_value_changes(runs, shape, copies):
    assert runs[2].count(f"copies {shape} {copies}\n") == 2
