"""Each witness is replayed in Oclgrind, which must find the same fault at the same lines."""

import os
import shutil

import pytest

from benchmarks.oclgrind import Report, Simulation, simulate
from cl_lsp.analysis.proofs.verdict import prove
from cl_lsp.analysis.proofs.witnesses import Overrun, Race
from cl_lsp.analysis.session.session import Session
from tests.proofs.kernels import (
    BEFORE_A_COPY,
    COUNT,
    LAUNCH,
    OVERRUNS,
    RACES,
    RACES_BETWEEN_GROUPS,
    SIZES,
    SOUND,
    UNSET_READS,
    kernel,
)
from tests.support import request_for

pytestmark = pytest.mark.skipif(
    not shutil.which("oclgrind-kernel") and not os.environ.get("CL_LSP_REQUIRE_OCLGRIND"), reason="needs Oclgrind"
)


def proved(folder, source, **options):
    (part,) = Session().analyse(request_for(folder, source, **options)).parts
    (found,) = part.context.unit.kernels
    return found, list(prove(found, part.context).faults.values())


def replay(source, found, run, **options):
    """Under the launch, the scalars and the data of the run that showed the fault."""
    space = run.scenario.space
    values = {"n": COUNT, **run.assumed, "in": f"fill={run.scenario.data}", "out": "fill=0"}
    return simulate(source, found, Simulation(space.local_size, space.global_size, values, SIZES, **options))


def lines(source, *spans):
    return frozenset(source.count("\n", 0, span.start) + 1 for span in spans)


@pytest.mark.parametrize(
    ("body", "launches"),
    [*((body, ()) for body in RACES if body != BEFORE_A_COPY), *((body, (LAUNCH,)) for body in RACES_BETWEEN_GROUPS)],
)
def test_races(tmp_path, body, launches):
    source = kernel(body)
    found, faults = proved(tmp_path, source, launches=launches)
    race, run = next((fault, run) for fault, run in faults if isinstance(fault, Race))
    reported = [report.lines for report in replay(source, found, run) if report.kind == "race"]
    if "async" in body:  # Oclgrind makes the copy at the wait, and gives it no line
        assert reported
    else:
        assert lines(source, *race.spans) in reported


@pytest.mark.parametrize("body", OVERRUNS)
def test_overruns(tmp_path, body):
    source = kernel(body)
    found, ((overrun, run),) = proved(tmp_path, source, launches=(LAUNCH,))
    assert isinstance(overrun, Overrun)
    reported = replay(source, found, run)
    assert Report("overrun", lines(source, overrun.place.span)) in reported


@pytest.mark.parametrize("body", UNSET_READS)
def test_unset_reads(tmp_path, body):
    source = kernel(body)
    found, ((read, run),) = proved(tmp_path, source, launches=(LAUNCH,))
    assert Report("unset", lines(source, read.used.span)) in replay(source, found, run, finds_unset=True)


@pytest.mark.parametrize("body", SOUND)
def test_sound_code(tmp_path, body):
    source = kernel(body.replace("2000", "2"))
    found, _ = proved(tmp_path, source)
    assert simulate(source, found, Simulation(LAUNCH.local_size, LAUNCH.global_size, {"n": COUNT}, SIZES)) == set()
