"""An edit that leaves a lambda's captures alone is read without its launch, and that must never show."""

import os
import random
import re
from dataclasses import replace

import pytest

from cl_lsp.analysis.frontend.sycl.parsing import compilation, recipe
from cl_lsp.analysis.session.session import Session
from tests.support import request_for
from tests.sycl.test_incremental import results

# Each @ marks a place to type at. Every kernel starts by naming what it captures, so most edits leave that alone.
SOURCE = """#include <sycl/sycl.hpp>
#include <vector>
#include "library.hpp"
#define USE (void)out, (void)n, (void)cells, (void)model;
#define LOCALS int n = 8; float *out = nullptr;
using namespace sycl;
struct Model { double gain; };
namespace { struct Hidden { double gain; }; }
void meet(nd_item<1> it) { @ group_barrier(it.get_group()); }
void accessors(queue &q, std::vector<float> &values, int n) {
  using Real = double;
  constexpr int width = 8;
  Model first{1}, model{2};
  buffer<float> data{values}, more{range{64}};
  std::vector<float> cells(4);
  int total = cells.size();
  float *out = malloc_shared<float>(4, q), *spare = malloc_shared<float>(4, q);
#pragma unroll
  for (int round = 0; round < 2; ++round) {
    auto done = q.submit([&](handler &h) {
#ifdef ABSENT
      accessor cells{more, h, read_only};
#else
      accessor cells{data, h};
#endif
      h.parallel_for(nd_range<1>(64, n), [=](nd_item<1> it) { USE (void)round, (void)spare, (void)total; @ meet(it); });
    });
  }
}
void generic(queue &q, float *out, int count) {
  typedef Model Alias;
  Alias model{};
  q.submit([&](auto &h) {
    int n = 8, width = 8;
    if (count) width = count;
    local_accessor<float> cells(range<1>(8), h);
    stream log(1024, 8, h);
    h.parallel_for(nd_range<1>(64, 8), [=](auto it) { USE (void)width, (void)log; @ });
  });
}
template <class Real, int width> void typed(queue &q, buffer<Real> &data, float *out) {
  Hidden model{};
  for (int n : {4, 8}) q.submit([&](handler &h) {
    accessor cells{data, h};
    if constexpr (width > 4) h.parallel_for(nd_range<1>(64, width), [=](nd_item<1> it) { USE @ });
  });
}
namespace solver {
struct Model { float gain; };
struct Solver {
  float cells[4];
  void step(queue &q, const ::Model &given) {
    LOCALS
    auto model = given;
    auto kernel = [=, *this](nd_item<1> it) { USE @ };
    q.parallel_for(nd_range<1>(64, n), kernel);
  }
};
}
void wrapped(queue &q, float *out, int n, std::array<float, 400> cells) {
  const Model model{3};
  each(q, [=](nd_item<1> it) { USE @ meet(it); });
}
int main() {
  queue q; buffer<float> floats(64); buffer<double> doubles(64);
  typed<float, 8>(q, floats, nullptr); typed<double, 16>(q, doubles, nullptr); typed<float, 2>(q, floats, nullptr);
}
"""
HEADER = {
    "library.hpp": """#pragma once
template <class F> void each(sycl::queue &q, F body) {
  q.parallel_for(sycl::nd_range<1>(64, 8), [=](sycl::nd_item<1> it) { body(it); });
}
"""
}
PLACES = [match.start() for match in re.finditer("@", SOURCE)]
TEXT = SOURCE.replace("@", " ")
HELPER, ACCESSORS, GENERIC, TYPED, MEMBER, WRAPPED = range(len(PLACES))
BARRIER = "group_barrier(it.get_group());"
STATEMENTS = [
    *(f"if (it.get_local_id(0) < {bound}) {BARRIER}" for bound in ("n", "width", "8")),
    *("new int;", "auto copy = model;", "auto cell = cells[0];", "Real wide = out[0];", "out[0] = out - spare;"),
    *("if constexpr (sizeof(it) > 9) new int;", "[&] { int *lost = new int[n]; }();", "/* é */", "return;"),
    *('if (n) log << "more than eight";', "(void)first;", "(void)count;", "model.gain = 1;", "oops;", "out[0] = ;"),
    "static_assert(width > 4);",
]


@pytest.fixture
def parses(monkeypatch):
    """For each parse, whether it held a launch, or a call of the library."""
    found, texts_for = [], compilation.texts_for

    def noting(plan, graph, program, abridged):
        found.append(bool(re.search(r"parallel_for|each\(", abridged.get(program.path, program.text))))
        return texts_for(plan, graph, program, abridged)

    monkeypatch.setattr(compilation, "texts_for", noting)
    return found


def typed(request, place, statement):
    return replace(request, text=TEXT[: PLACES[place]] + statement + TEXT[PLACES[place] :])


def fresh(request):
    whole = Session()
    found = results(request, whole)
    whole.release(request.path)
    return found


@pytest.fixture
def opened(tmp_path, session):
    request = request_for(tmp_path, TEXT, "main.cpp", HEADER, device={"fp64": False})
    assert "not-checked" not in {finding.code for finding in results(request, session)[0]}
    return request


@pytest.mark.parametrize("seed", range(int(os.environ.get("CL_LSP_SEEDS", "1"))))
@pytest.mark.parametrize("place", range(len(PLACES)))
def test_random_edits_give_the_results_of_a_whole_read(opened, session, place, seed):
    for statement in random.Random(f"{seed} {place}").sample(STATEMENTS, 3):
        for steady in (";", "\n;"):  # after an error or a new capture, it takes these to leave the launch out again
            session.analyse(typed(opened, place, steady))
        request = typed(opened, place, statement)
        assert results(request, session) == fresh(request), statement


@pytest.mark.parametrize(
    ("place", "statement", "codes"),
    [
        (HELPER, "new int;", ["device-code"]),
        (ACCESSORS, f"if (it.get_local_id(0) < n) {BARRIER}", []),  # it is the group's size
        (ACCESSORS, f"if (it.get_local_id(0) < round) {BARRIER}", ["divergent-barrier"]),
        (ACCESSORS, "out[0] = out - spare;", ["cross-buffer-pointer"]),
        (GENERIC, f"if (it.get_local_id(0) < n) {BARRIER}", []),
        (GENERIC, f"if (it.get_local_id(0) < width) {BARRIER}", ["divergent-barrier"]),  # it may have changed
        (TYPED, "new Real;", ["device-code"]),
        (WRAPPED, "new int;", ["device-code"]),
    ],
)
def test_the_launch_is_left_out(opened, session, parses, place, statement, codes):
    before = {finding.code for finding in results(opened, session)[0]}
    request = typed(opened, place, statement)
    found = results(request, session)
    assert parses == [False]
    assert sorted({finding.code for finding in found[0]} - before) == codes
    assert found == fresh(request)


@pytest.mark.parametrize("place", [HELPER, ACCESSORS, GENERIC, TYPED, WRAPPED])
def test_a_half_typed_statement_needs_no_launch(opened, session, parses, place):
    for statement in ("int sum = ", "int sum = abse", "int sum = 1;"):
        request = typed(opened, place, statement + "\n;")
        parses.clear()
        found = results(request, session)
        assert parses == [False], statement
        assert found == fresh(request), statement


@pytest.mark.parametrize(
    "statement",
    [
        *("in sum;", "auto sum = absent;", "absent(cells[0]);", "cells.absent;", "absent ="),
        "[[intel::loop_count(tile)]] for (;;) {}",
    ],
)
@pytest.mark.parametrize("handler", ["auto", "sycl::handler"])
def test_what_only_the_launch_shows_is_not_missed(tmp_path, session, handler, statement):
    text = """#include <sycl/sycl.hpp>
    void run(sycl::queue &q, sycl::buffer<int> &data) {
      constexpr int tile = 4;
      q.submit([&](%s &h) { sycl::accessor cells{data, h}; h.single_task([=] { %s cells[0] = 1; }); });
    }"""
    request = request_for(tmp_path, text % (handler, ""), "main.cpp")
    session.analyse(request)
    request = replace(request, text=text % (handler, statement))
    assert results(request, session) == fresh(request)


def test_an_outer_lambdas_own_capture_is_not_taken_for_unknown(tmp_path, session):
    text = """#include <sycl/sycl.hpp>
    void run(sycl::queue &q, int *out) {
      q.submit([&, gain = 2L](sycl::handler &h) { h.single_task([=] { *out = 1; %s }); });
    }"""
    request = request_for(tmp_path, text % "", "main.cpp")
    session.analyse(request)
    (part,) = session.analyse(replace(request, text=text % "*out = gain;")).parts
    assert [kernel.closure.size for kernel in part.context.unit.kernels] == [16]


def test_a_lambda_is_read_on_top_of_a_precompiled_library(tmp_path, session, monkeypatch, parses):
    monkeypatch.setattr(recipe, "LARGE_HEADER_BYTES", 0)
    library = """#pragma once
    #include <sycl/sycl.hpp>
    #include <absent_part.hpp>
    template <class T> struct View { T *data; T &at(int) const { return *new T; } };
    template <class T> struct Factory { virtual T make() { return T(); } };
    inline int made() { return Factory<int>().make(); }
    inline void broken() { absent(); }
    template <class F> void each(sycl::queue &q, F body) { q.single_task([=] { body(); }); }
    """
    text = """#include "library.hpp"
    struct Own { int value; };
    void first(sycl::queue &q, View<float> view) { each(q, [=] { (void)view; %s }); }
    void second(sycl::queue &q, View<Own> view) { each(q, [=] { (void)view; %s }); }"""
    request, whole = request_for(tmp_path, text % ("", ""), "main.cpp", {"library.hpp": library}), Session()
    for around in ("%s", ""), ("", "%s"):
        session.analyse(request)
        for statement in ("view.at(0);", "broken();", "int sum = abse;", ";"):
            edited = replace(request, text=text % around % statement)
            parses.clear()
            found = results(edited, session)
            assert parses == [False], statement
            results(replace(edited, text=edited.text + " "), whole)  # an edit outside the kernels reads everything
            assert found == results(edited, whole), statement
        session.analyse(replace(request, text=request.text + " "))


def test_a_variable_with_an_error_leaves_the_size_unknown(tmp_path, session):
    text = """#include <sycl/sycl.hpp>
    struct Broken { Absent part; };
    void run(sycl::queue &q, float *out, Broken broken) { q.single_task([=] { *out = 1; %s }); }"""
    request = request_for(tmp_path, text % "", "main.cpp")
    session.analyse(request)
    request = replace(request, text=text % "*out = sizeof(broken);")
    assert results(request, session) == fresh(request)


def test_only_the_first_of_several_edits_that_need_the_launch_is_parsed_twice(opened, session, parses):
    for statement in ("(void)count;", "", "oops();", "oops(); oops();", ";", ";;"):
        session.analyse(typed(opened, GENERIC, statement))
    assert parses[:3] == [False, True, True]
    assert parses[3:] == [True] * (len(parses) - 4) + [False]


def test_a_lambda_that_cannot_do_without_its_surroundings_is_tried_once(opened, session, parses):
    """There, the type's name would mean the namespace's own class."""
    for statement in (";", ";;", ";;;"):
        session.analyse(typed(opened, MEMBER, statement))
    assert parses == [False, True, True, True]
