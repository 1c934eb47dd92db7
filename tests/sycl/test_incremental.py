"""An edit inside a plain function leaves the others unread, and that must never show."""

import os
import random
import re
from dataclasses import replace

import pytest

from cl_lsp.analysis.frontend.sycl import reader
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.queries.checks import Check, Measure
from cl_lsp.analysis.queries.fixes import ActionsAt
from cl_lsp.analysis.session.session import Session
from tests.support import request_for

SOURCE = """#include <sycl/sycl.hpp>
struct Table { float cell[400]; };
struct Launcher { void go(sycl::queue &q, float *p); };
template <class F> void each(F f) { f(1); }
int total = 0;
float twice(float x) {
  float spare[8] = {};
  return 2 * x + spare[0];
}
void meet(sycl::nd_item<1> it) {
  sycl::group_barrier(it.get_group());
}
void put(float *to, float x) {
  *to = x;
}
void fill(sycl::queue &q, float *out, Table table) {
  float gain = 1;
  q.parallel_for(sycl::nd_range<1>(64, 8), [=](sycl::nd_item<1> it) {
    put(out, twice(gain));
    meet(it);
  });
}
namespace inner {
void scan(sycl::queue &q, sycl::buffer<float> &data, Table table) {
  float gain = 1;
  q.submit([&](auto &h) {
    sycl::accessor in{data, h};
    h.parallel_for(sycl::nd_range<1>(64, 8), [=](sycl::nd_item<1> it) {
      in[0] = table.cell[0];
    });
  });
  q.single_task([=] { twice(gain); });
}
}
void relay(sycl::queue &q, float *out, Table table) {
  float gain = 1;
  fill(q, out, table);
}
int main() {
  sycl::queue q; Table table; float gain = 1; sycl::buffer<float> data(4);
  float *out = sycl::malloc_shared<float>(4, q);
  relay(q, out, table);
  inner::scan(q, data, table);
}
"""
STATEMENTS = [
    "(void)table.cell[1];",
    "float big[20000]; big[0] = gain;",
    "if (it.get_local_id(0)) return;",
    "if (it.get_local_id(0)) meet(it);",
    "each([&](int n) { double wide = n; });",
    "each([&](int n) { total = n; });",
    "twice(1);",
    "put(out, 1);",
    "new int;",
    "oops + 1;",
    "twice(1;",
    "typedef Absent Real;",
    "/* é */",
    "fill(q, new float, table);",
    "relay(q, &gain, table);",
    "q.single_task([=] { (void)table.cell[2]; });",
    "q.single_task([&] { gain = 2; });",
    "}",
]


def results(request, session):
    """A lambda's key holds its offset, so a kernel that has been carried over keeps an old one."""
    report = session.run(Measure(request))
    return session.run(Check(request)).findings, re.sub(r"function='c:[^']*'", "", repr(report))


@pytest.mark.parametrize("seed", range(int(os.environ.get("CL_LSP_SEEDS", "2"))))
def test_random_edits_give_the_results_of_a_whole_read(tmp_path, session, seed):
    rng, whole = random.Random(seed), Session()
    start = request = request_for(tmp_path, SOURCE, "main.cpp", device={"fp64": False})
    past = [start]
    for step in range(40):
        if rng.random() < 0.5:  # undoing keeps the source from drifting into noise
            request = past.pop() if past else start
        else:
            past.append(request)
            at = rng.choice([match.end() for match in re.finditer(r"(?m)^  .*;$", request.text)])
            request = replace(request, text=f"{request.text[:at]} {rng.choice(STATEMENTS)}{request.text[at:]}")
        whole.release(request.path)
        assert results(request, session) == results(request, whole), f"step {step}:\n{request.text}"
    whole.release(request.path)


def test_an_edit_reads_only_its_own_kernels_and_fixes_still_see_the_whole_file(tmp_path, session, monkeypatch):
    request = request_for(tmp_path, SOURCE, "main.cpp")
    session.run(Check(request))
    read, kernels_of = [], reader.kernels_of
    monkeypatch.setattr(reader, "kernels_of", lambda sites, *rest: read.append(len(sites)) or kernels_of(sites, *rest))

    request = replace(request, text=SOURCE.replace("twice(gain));", "twice(gain) + table.cell[3]);"))
    findings = session.run(Check(request)).findings

    assert read == [1]
    assert [finding.code for finding in findings] == ["argument-size"] * 2
    actions = session.run(ActionsAt(request, Span(request.path, 0, len(request.text))))
    assert all("pass-by-pointer" in [fix.id for fix in finding.fixes] for finding in actions.findings)
