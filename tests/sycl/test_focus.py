"""Typing in device code reads only a slice of the file, and that must never show."""

import os
import random
import re
from dataclasses import replace

import pytest

from cl_lsp.analysis.frontend.sycl.parsing import compilation
from cl_lsp.analysis.session.session import Session
from tests.support import request_for
from tests.sycl.test_incremental import results

# Each @ marks a place to type at.
SOURCE = """#include <sycl/sycl.hpp>
#include "common.hpp"
#define CELL table.cell[0]
#define JOIN(a, b) a##b
#define TWICE(x) x; x
struct Table { float cell[400]; };
constexpr char table = 0;
struct Spare { double wide; }; struct Outer { Spare inner; float big[20000]; };
float tally = 0; struct Pair { int a, b; } pair;
float twice(float x) { @ return 2 * x; }
void meet(sycl::nd_item<1> it) { @ sycl::group_barrier(it.get_group()); }
void idle(sycl::nd_item<1> it) { if (it.get_local_id(0)) meet(it); }
template <class T> T scaled(T x) { @ return x + x; }
struct Functor {
  float *out; int count;
  void operator()(sycl::nd_item<1> it) const { @ out[0] = scaled(count); }
};
template <class T> void run(sycl::queue &q, float *out, bool flag) try {
  T table[200]; int count = 8;
  std::cout << "run";
  q.parallel_for(sycl::nd_range<1>(64, 8), [=](sycl::nd_item<1> it) { @ out[0] = scaled(count); });
  q.single_task([=] { out[0] = 1; });
} catch (...) { std::cout << 1; }
void fill(sycl::queue &q, float *out, bool flag) {
  q.parallel_for(sycl::nd_range<1>(64, 8), [=](sycl::nd_item<1> it) { @ (void)flag; });
  q.single_task([=] { out[0] = 1; });
}
int main(int argc, char **) {
  sycl::queue q; Table table; bool flag = argc;
  float *out = sycl::malloc_shared<float>(4, q), *host = nullptr;
  int count = 8, fixed = 100000, grown = 100000;
  host = new float[4];
  float *first = sycl::malloc_device<float>(4, q), *second = sycl::malloc_device<float>(4, q);
  float *moved = sycl::malloc_device<float>(4, q);
  if (argc) moved = first;
  TWICE(grown -= argc);
  auto helper = [=](int x) { return x + fixed; };
  for (int round = 0; round < 2; ++round) {
    std::cout << round;
    auto done = q.submit([&](auto &h) {
      sycl::local_accessor<float> steady(fixed, h), unsteady(grown, h);
      sycl::local_accessor<sycl::vec<short, 3>> wide(fixed, h);
      h.parallel_for(sycl::nd_range<1>(64, count), [=](sycl::nd_item<1> it) { @ meet(it); });
    });
    q.parallel_for(sycl::nd_range<1>(4096, 2048), done, [=](auto it) { @ out[0] = twice(helper(1)); });
    if (argc) run<double>(q, out, flag);
  }
  run<char>(q, out, flag);
  fill(q, host, flag);
  float row[width()];
  launch(q, [=] { @ out[0] = 1; });
  TWICE(q.single_task([=] { @ }));
  q.parallel_for(sycl::nd_range<1>(64, count), Functor{out, count});
}
"""
HEADER = {
    "common.hpp": """#pragma once
inline void report(int value) { std::cout << value; /* é */ }
inline float roomy(float x) { float spare[30000] = {x}; return spare[1]; }
constexpr int width() { return 300; }
template <class F> void launch(sycl::queue &q, F body) { std::cout << 1; q.single_task([=] { body(); }); }
"""
}
PLACES = [match.start() for match in re.finditer("@", SOURCE)]
TEXT = SOURCE.replace("@", " ")
STATEMENTS = [
    *("(void)table;", "(void)CELL;", "(void)JOIN(tab, le);", "(void)row;", "steady[0] = 1;", "unsteady[0] = 1;"),
    *("host[0] = 1;", "out[1] = 1;", "(void)&out;", "if (flag) return;", "helper(2);", "roomy(1);"),
    *("if (it.get_local_id(0) < count) meet(it);", "if (it.get_local_id(0) < grown) meet(it);", "idle(it);"),
    *("scaled(1.0);", "twice(1);", "float big[20000]; big[0] = 1;", "[&] { new int; }();", "/* é */"),
    *("oops + 1;", "twice(1;", "it.oops();", "twice(1; );", ")(", "count", "}", "typedef Absent Real;"),
    *("Outer outer;", "tally = 1;", "pair.a = 1;", "fill(q, out, flag);"),
    *("\n#define count 3\n", "run<int>(q, out, flag);", "q.single_task([=] { (void)table; });"),
]


def typed(place, statements):
    at = PLACES[place]
    return TEXT[:at] + " ".join(statements) + TEXT[at:]


@pytest.mark.parametrize("seed", range(int(os.environ.get("CL_LSP_SEEDS", "1"))))
@pytest.mark.parametrize("place", range(len(PLACES)))
def test_random_edits_give_the_results_of_a_whole_read(tmp_path, session, place, seed):
    rng, whole, statements = random.Random(f"{seed} {place}"), Session(), []
    request = request_for(tmp_path, TEXT, "main.cpp", HEADER, device={"fp64": False})
    results(request, session)
    for _ in range(20):
        statements = [*statements[-1:][: rng.random() < 0.3], rng.choice(STATEMENTS)]
        request = replace(request, text=typed(place, statements))
        whole.release(request.path)
        assert results(request, session) == results(request, whole), statements
    whole.release(request.path)


@pytest.mark.parametrize(
    ("place", "statement", "codes"),
    [
        (0, "double wide = x;", ["fp64"]),
        (0, "Outer outer; x = outer.big[int(x)];", ["fp64", "private-memory"]),
        (2, "new int;", ["device-code"]),
        (2, "tally = 1;", ["device-code"]),
        (3, "if (it.get_local_id(0)) sycl::group_barrier(it.get_group());", ["divergent-barrier"]),
        (4, "(void)table;", ["argument-size"]),
        (6, "(void)CELL;", ["argument-size"]),
        (6, "(void)JOIN(tab, le);", ["argument-size"]),
        (6, "steady[0] = 1;", ["local-memory"]),
        (6, "unsteady[0] = 1;", []),
        (6, "(void)wide;", ["local-memory"]),
        (6, "out[0] = first - second;", ["cross-buffer-pointer"]),
        (6, "out[0] = first - moved;", []),
        (8, "(void)row;", ["argument-size"]),
    ],
)
def test_host_code_is_left_out(tmp_path, session, monkeypatch, place, statement, codes):
    request = request_for(tmp_path, TEXT, "main.cpp", HEADER, device={"fp64": place != 0})
    before = {finding.code for finding in results(request, session)[0]}
    parsed, parse = [], compilation.texts_for
    monkeypatch.setattr(compilation, "texts_for", lambda *given: parsed.append(str(given[-1])) or parse(*given))

    findings = session.analyse(replace(request, text=typed(place, [statement]))).findings

    assert sorted({finding.code for finding in findings} - before) == codes
    # A lambda is first read without its launch, in case its captures are the same. A `try` around it prevents that.
    assert len(parsed) == (2 if place in (6, 8) else 1)
    assert {("main" in text, "report" in text, "std::cout" in text) for text in parsed} == {(True, True, False)}
    may_name_all = "JOIN" in statement
    assert {"struct Spare" in text for text in parsed} == {may_name_all or "Outer" in statement}
    assert {"void fill" in text for text in parsed} == {may_name_all}


def test_a_kernel_that_an_operator_launches_is_read_in_one_parse(tmp_path, session, monkeypatch):
    text = """#include <sycl/sycl.hpp>
    struct Fill { template <class T> void operator()(sycl::queue q, T *p) { q.single_task([=] { %s *p = 1; }); } };
    template <class Action> void apply(sycl::queue q, float *p) { Action()(q, p); }
    void run(sycl::queue q, float *p) { apply<Fill>(q, p); }
    """
    request = request_for(tmp_path, text % "", "main.cpp")
    session.analyse(request)
    parsed, parse = [], compilation.texts_for
    monkeypatch.setattr(compilation, "texts_for", lambda *given: parsed.append(given) or parse(*given))
    findings = session.analyse(replace(request, text=text % "new int;")).findings
    assert ([finding.code for finding in findings], len(parsed)) == (["device-code"], 1)


WRAPPED = """#include <sycl/sycl.hpp>
#include "common.hpp"
void run(sycl::queue &q, float *out, int count, double gain, std::array<float, 400> table) {
  launch(q, [=] { %s out[count] = table[0]; });
  launch(q, [=] { out[0] = gain; });
}
"""


@pytest.mark.parametrize(
    ("statement", "launches_parsed"),
    [
        ("new int;", [False]),
        ("out[count] = roomy(2);", [False, True]),  # the callee's body was left out, so all is read
        ("out[1] = gain;", [False, True]),
        ("(void)count;", [False, True]),  # the captures change places
        ("out[0] = ;", [False]),
    ],
)
def test_a_library_is_instantiated_only_if_the_captures_change(
    tmp_path, session, monkeypatch, statement, launches_parsed
):
    request, whole = request_for(tmp_path, WRAPPED % "", "main.cpp", HEADER), Session()
    edited = replace(request, text=WRAPPED % statement)
    expected = results(edited, whole)
    whole.release(request.path)
    results(request, session)
    texts, texts_for = [], compilation.texts_for

    def noting(plan, graph, program, abridged):
        texts.append(abridged.get(request.path, program.text))
        return texts_for(plan, graph, program, abridged)

    monkeypatch.setattr(compilation, "texts_for", noting)
    session.analyse(edited)
    assert [f"launch(q, [=] {{ {statement}" in text for text in texts] == launches_parsed
    assert results(edited, session) == expected
