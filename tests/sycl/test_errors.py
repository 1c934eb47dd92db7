"""An error costs only the sizes that depend on it, and never leaves a wrong one."""

import pytest

from cl_lsp.analysis.frontend.sycl.parsing import files as sycl_files

LAUNCH = "q.single_task([=] { *out = a; });"


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ('#include "absent.h"', f"absent::Timer timer; int a = timer.now(); {LAUNCH}"),
        ("", f"int a = 1; {LAUNCH} std::cout << ;"),
        ("", "int a = 1; q.parallel_for(absent(), [=](id<1>) { *out = a; });"),
        ("", "int a = 1; q.single_task([=] { *out = sycl::ext::oneapi::not_declared(a); });"),
        ("struct A { int v; void f() { absent(); } operator int() const; };", f"A a; {LAUNCH}"),
        (f"template <class T> void f(queue q, int *out, T a) {{ {LAUNCH} absent::log(a); }}", "f(q, out, 1);"),
        ("", "int a; q.submit([&](auto &h) { h.depends_on(absent::e); h.single_task([=] { *out = a; }); });"),
    ],
)
def test_the_size_stays_exact(kernel, before, body):
    found = kernel(body, before)
    assert (found.closure.size, found.closure.unknown) == (16, "")
    assert [argument.name for argument in found.arguments] == ["out", "a"]


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", f"Absent a; {LAUNCH}"),
        ("", f"auto a = absent(); {LAUNCH}"),
        ("", "double a[ABSENT]; q.single_task([=] { *out = a[0]; });"),
        ("struct A { Absent v; operator int() const; };", f"A a; {LAUNCH}"),
        ("struct A { FIELDS(3); int v; operator int() const; };", f"A a; {LAUNCH}"),
        ("using Real = Absent;", f"Real a; {LAUNCH}"),
        (
            f"using Real = Absent; template <class T> void f(queue q, int *out, T a) {{ {LAUNCH} }}",
            "f<Real>(q, out, 1);",
        ),
        ("", "double a; q.single_task([=] { *out = 1; for (Absent i; i < ; a) });"),
        ("", "double a; q.single_task([=] { *out = USES_A; });"),
        ("", "const long a = 1; q.single_task([=] { *out = sycl::not_declared(a); });"),
        ("", "double a; absent().submit([&](auto &h) { h.single_task([=] { *out = a; }); });"),
        (f"template <class T> void f(queue q, int *out) {{ typename T::absent a; {LAUNCH} }}", "f<int>(q, out);"),
    ],
)
def test_the_size_is_unknown_or_a_lower_bound(kernel, before, body):
    closure = kernel(body, before).closure
    assert closure.unknown
    assert closure.size is None or (closure.at_least and closure.size <= 16)


def test_other_kernels_keep_their_sizes_while_one_is_typed(read):
    unit = read("""
        void f(queue q, int *out, double a) {
          q.single_task([=] { *out = 1; });
          q.single_task([=] { *out = a * ; });
          q.single_task([=] { *out = a; });
        }""")
    assert [(one.closure.size, one.closure.at_least) for one in unit.kernels[::2]] == [(8, False), (16, False)]
    assert unit.findings == ()


@pytest.mark.parametrize(
    ("header", "opening", "check"),
    [
        ("catch2/catch_test_macros.hpp", 'TEST_CASE("adds", "[sum]")', "REQUIRE(*out == 1);"),
        ("boost/test/unit_test.hpp", "BOOST_AUTO_TEST_CASE(adds)", "BOOST_CHECK(*out == 1);"),
    ],
)
def test_a_missing_test_framework_costs_no_kernel(read, monkeypatch, header, opening, check):
    monkeypatch.setattr(sycl_files, "_SYSTEM_FOLDERS", ())
    unit = read(f"#include <{header}>\n{opening} {{ queue q; int *out, a; {LAUNCH} {check} }}")
    assert [(one.closure.size, one.closure.unknown) for one in unit.kernels] == [(16, "")]


def test_a_headers_broken_template_is_no_kernel_until_it_is_used(read):
    files = {"lib.hpp": f"template <class T> void f(queue q, int *out, T a) {{ Absent b; {LAUNCH} }}"}
    assert read('#include "lib.hpp"\n', files=files).kernels == ()


@pytest.mark.parametrize(
    "variable", ["auto p[2];", "auto p[a];", "auto (&p)[2];", "auto (*p)[a];", "std::vector p[2];"]
)
def test_an_array_of_an_undeduced_type_is_survived(kernel, variable):
    assert kernel(f"int a = 1; q.single_task([=] {{ {variable} *out = a; }});", "").closure.at_least
