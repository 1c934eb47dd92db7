"""Seeded mutants of every rule's example go through the analysis and every fix that they are offered."""

import os
import random
from dataclasses import replace
from pathlib import Path

import pytest

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.rules import all_rules
from cl_lsp.analysis.session.session import Session
from cl_lsp.project.resolver import Resolver
from tests.fuzz.exercise import exercise, mutated
from tests.projects import write
from tests.rules.pages import example_files

MUTANTS = int(os.environ.get("CL_LSP_FUZZ_MUTANTS", "8"))
EXAMPLES = Path(__file__).parents[2] / "examples"
PADDED = """
typedef struct { char on; double gain; char mode; long steps[130]; } Knobs;
kernel void turn(global double *out, Knobs knobs) { *out = knobs.on ? knobs.gain : knobs.steps[knobs.mode]; }
"""
SEEDS = {
    # This rule's example hangs the compiler, which only a worker survives.
    **{code: example_files(code) for code in all_rules() if code != "analysis-limit"},
    "grade": {"kernel.cl": (EXAMPLES / "opencl" / "grade.cl").read_text()},
    "spectrum": {"main.cpp": (EXAMPLES / "sycl" / "spectrum.cpp").read_text()},
    "padded": {"kernel.cl": PADDED},
}


def requests(folder, files):
    write(folder, {"cl-lsp.toml": "", **files})
    paths = {str(folder / name): text for name, text in files.items() if name != "cl-lsp.toml"}
    return [Request(path, text, Resolver().resolve(path).settings) for path, text in paths.items()]


@pytest.mark.parametrize("seed", sorted(SEEDS))
def test_mutants_raise_nothing_and_their_fixes_compile(tmp_path, seed):
    rng, session = random.Random(seed), Session()
    for request in requests(tmp_path, SEEDS[seed]):
        for text in (request.text, *(mutated(request.text, rng) for _ in range(MUTANTS))):
            try:
                exercise(session, replace(request, text=text))
            except Exception as error:
                error.add_note(text)
                raise
        session.release(request.path)


def test_the_seeds_reach_every_fix_that_reshapes_arguments(tmp_path):
    reached = {
        fix
        for seed in ("spectrum", "padded")
        for request in requests(tmp_path, SEEDS[seed])
        for fix in exercise(Session(), request)
    }
    assert reached >= {"expand-captures", "split-struct", "narrow-type", "pass-by-pointer", "reorder-fields"}
