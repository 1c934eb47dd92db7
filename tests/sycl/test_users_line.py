"""In a template library, a finding stands at the user's lambda or call, and stands there once."""

import pytest

from tests.support import codes, marked, request_for

LIBRARY = """#pragma once
#include <sycl/sycl.hpp>
namespace lib {
struct Field { float *data; long strides[40]; float operator()(int i) const { return data[i]; } };
template <class L, class R> struct Product { L l; R r; float operator()(int i) const { return l(i) * r(i); } };
template <class L> Product<L, Field> operator*(L l, Field r) { return {l, r}; }
template <class E> void store(sycl::queue &q, float *to, E e) { q.single_task([=] { *to = e(0); }); }

template <class F> void remote(sycl::queue &q, F f) {
  F *copy = sycl::malloc_device<F>(1, q);
  q.single_task([=] { (*copy)(); });
}
template <class F> void either(sycl::queue &q, F f) {
  if (sizeof(F) > 512) return remote(q, f);
  q.single_task([=] { f(); });
}
template <class F> void both(sycl::queue &q, F f, long n) {
  q.single_task([=] { f(); });
  q.single_task([=] { if (n) f(); });
}
template <class T> struct Box { T held; };
template <class F> void buried(sycl::queue &q, F f) {
  Box<Box<Box<Box<Box<F>>>>> box{{{{{f}}}}};
  q.single_task([=] { box.held.held.held.held.held(); });
}
}
"""
SOURCE = """#include "lib.hpp"
struct Table { float cell[400]; };
void user(sycl::queue &q, float *out, Table table, lib::Field x) { %s }
"""
LARGE = "[out, table] { *out = table.cell[1]; }"


@pytest.fixture
def analyse(tmp_path, session):
    return lambda body: session.analyse(request_for(tmp_path, SOURCE % body, "a.cpp", {"lib.hpp": LIBRARY}))


@pytest.mark.parametrize(
    ("body", "code", "place"),
    [
        ("lib::store(q, out, x * x); lib::store(q, out, x * x * x * x);", "argument-size", "store"),
        (f"lib::both(q, {LARGE}, 1);", "argument-size", "[out, table]"),
        (f"lib::buried(q, {LARGE});", "argument-size", "[out, table]"),
        ("lib::remote(q, [&out] { *out = 1; });", "capture-by-reference", "[&out]"),
        ("lib::both(q, [=] { delete out; }, 1);", "device-code", "delete"),
    ],
)
def test_one_finding_at_the_users_line(analyse, body, code, place):
    (finding,) = analyse(body).findings
    assert (finding.code, marked(SOURCE % body, finding.span)) == (code, place)
    assert finding.span.start >= (SOURCE % body).rindex("lib::")


def test_each_lambda_behind_a_pointer_is_a_kernel_of_eight_bytes(analyse):
    body = f"lib::remote(q, {LARGE}); lib::remote(q, [out] {{ *out = 1; }});"
    kernels = analyse(body).parts[0].context.unit.kernels
    assert [(marked(SOURCE % body, k.span), k.closure.size) for k in kernels] == [("[out, table]", 8), ("[out]", 8)]


def test_a_launch_that_sizeof_rules_out_draws_nothing(analyse):
    assert codes(analyse(f"lib::either(q, {LARGE});").findings) == []


def test_a_broken_typedef_that_no_kernel_uses_costs_no_size(kernel):
    before = "using Engine = absent::engine; template <class T> struct Span { T *first; T count; };"
    assert kernel("Span<int> s; q.single_task([=] { *out = s.count; });", before).closure.size == 24
