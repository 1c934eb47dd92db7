"""Broken hosts never raise, and a host that is being typed gains no finding about what is not there yet."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from cl_lsp.analysis.queries.checks import Check, Measure
from cl_lsp.analysis.session.session import Session
from cl_lsp.base.encoding import decode
from cl_lsp.worker import checking
from tests.projects import mutated
from tests.support import request_for

PROGRAMS = Path(__file__).parent / "programs"
SPLINTERS = [b"(", b")", b"{", b"}", b"[", b'"', b",", b";", b"*", b"&", b"\n#if X\n", b"kernel", b"NULL", b"\n  "]


def original(folder, name):
    text = (PROGRAMS / name).read_text()
    return request_for(folder, text, name, {"mix.cl": (PROGRAMS / "mix.cl").read_text()})


@pytest.mark.parametrize(("name", "count"), [("host.c", 40), ("host.cpp", 6), ("host.py", 100)])
def test_mutants_are_checked_with_their_findings_inside_the_text(tmp_path, name, count):
    session, request, rng = Session(), original(tmp_path, name), random.Random(1)
    for _ in range(count):
        mutant = replace(request, text=decode(mutated(rng, request.text.encode(), SPLINTERS))[0])
        for finding in checking.check(session, mutant, with_fixes=True).findings:
            assert 0 <= finding.span.start <= finding.span.end <= len(mutant.text)
        session.run(Measure(mutant))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("host.c", "CHECK(clSetKernelArg(kernel, 2, sizeof shift, &shift));"),
        ("host.cpp", "kernel.setArg(next++, shift);"),
        ("host.py", "kernel.set_arg(2, np.int64(100))"),
    ],
)
def test_a_half_typed_line_does_not_put_blame_on_the_others(tmp_path, name, line):
    session, request = Session(), original(tmp_path, name)
    for length in range(line.index("(") + 1, len(line) - 1, 2):
        found = session.run(Check(replace(request, text=request.text.replace(line, line[:length])))).findings
        blamed = [finding for finding in found if "not set" not in finding.message and finding.code != "not-checked"]
        assert blamed == [], line[:length]
