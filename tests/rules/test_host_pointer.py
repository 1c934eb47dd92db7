import pytest

from tests.rules.test_sycl_captures import HEAD, USM, program
from tests.support import codes, marked
from tests.sycl.support import check


@pytest.mark.parametrize(
    ("declaration", "origin"),
    [
        ("float *p = new float[4];", "new float[4]"),
        ("float *p; p = (float *)std::malloc(16);", "std::malloc(16)"),
        ("float cells[4]; float *p = cells + 1;", "cells"),
        ("float *p = &gain;", "gain"),
        ("std::vector<float> v(4); auto *first = v.data(); auto p = first;", "v.data()"),
        ("std::vector<float> v(4); float *p = &v[0];", "v[0]"),
        ("std::array<float, 4> a; float *p = a.data();", "a"),
        ("auto owner = std::make_unique<float[]>(4); float *p = owner.get();", "owner.get()"),
        ("static float cells[4]; float *p = cells;", "cells"),
        ("float *p = gain ? new float : new float[2];", "new float"),
        ("float *p = gain ? new float : out;", None),
        ("float *p = sycl::malloc_shared<float>(4, q);", None),
        ("float *p = (float *)sycl::malloc(16, q, sycl::usm::alloc::shared);", None),
        ("std::vector<float, Shared> v(4, Shared(q)); float *p = v.data();", None),
        ("std::vector<float *> v(4); float *p = v[0];", None),
        ("std::array<float *, 2> a{out, out}; float *p = a[0];", None),
        ("float *p = new (out) float;", None),
        ("float *p = new float[4]; p = out;", None),
        ("float *p = new float[4]; std::swap(p, out);", None),
        ("float &alias = *out; float *p = &alias;", None),
        ("float *p = &out[2];", None),
    ],
)
def test_a_host_pointer_is_reported_only_where_its_origin_is_certain(tmp_path, declaration, origin):
    source = program("[=]() { p[0] = 1; }", declaration, USM)
    found = check(tmp_path, source)
    assert [(one.code, marked(source, one.related[0].span)) for one in found] == [("host-pointer", origin)] * bool(
        origin
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [("set(p + 1);", 1), ("float *at = p; *at = 1;", 1), ("*out = p != nullptr;", 0), ("*out = is_set(p);", 0)],
)
def test_a_host_pointer_matters_only_if_it_is_followed(tmp_path, body, expected):
    helpers = "void set(float *at) { *at = 1; }\nbool is_set(float *at) { return at; }"
    source = program(f"[=]() {{ {body} }}", "float *p = new float[4];", helpers)
    assert codes(check(tmp_path, source)) == ["host-pointer"] * expected


def test_a_host_pointer_is_followed_through_parameters(tmp_path):
    callers = "template <class T> void pass(sycl::queue &q, T *p) { run(q, p, 1); }\n"
    source = program("[=]() { *out = gain; }") + callers + "void top(sycl::queue &q) { float a[4]; pass(q, %s); }"
    assert codes(check(tmp_path, source % "a")) == ["host-pointer"]
    assert check(tmp_path, source % "sycl::malloc_device<float>(4, q)") == ()


def test_a_caller_may_ask_for_the_hosts_path(tmp_path):
    source = f"""{HEAD}void fill(sycl::queue &q, float *p, bool on_device) {{
          if (on_device) q.single_task([=] {{ *p = 1; }}); else *p = 1; }}
        void top(sycl::queue &q) {{ float a; fill(q, &a, false); }}"""
    assert check(tmp_path, source) == ()


@pytest.mark.parametrize(
    ("constructor", "made", "expected"),
    [
        ("", "Set task{1, new float};", 1),
        ("Set(float *to, int n) : count(n), at{to} {}", "float a; Set task(&a, 1);", 1),
        ("Set(float *to, int n) : count(n), at{to} {}", "Set task(out, 1);", 0),
        ("Set(float *to, float *usm) : at(to) { at = usm; }", "float a; Set task(&a, out);", 0),
        ("", "Set task{1, new float}; task.at = out;", 0),
    ],
)
def test_a_functors_members_are_followed_from_where_it_is_made(tmp_path, constructor, made, expected):
    functor = f"struct Set {{ int count; float *at; {constructor} void operator()() const {{ *at = count; }} }};"
    assert codes(check(tmp_path, program("task", made, functor))) == ["host-pointer"] * expected


@pytest.mark.parametrize("parameter", ["float *p", "float p[]"])
def test_generic_lambdas_and_array_parameters_hide_nothing(tmp_path, parameter):
    source = f"""{HEAD}void fill(sycl::queue &q, {parameter}) {{
          q.submit([&](auto &h) {{ h.parallel_for(4, [=](auto i) {{ p[i] = *(p + i); }}); }}); }}
        void top(sycl::queue &q) {{ float a[4]; fill(q, a); }}"""
    assert codes(check(tmp_path, source)) == ["host-pointer"]
