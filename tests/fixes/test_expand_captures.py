import pytest

from tests.fixes.harness import apply_fix, assert_declined
from tests.fixes.sources import sycl


def test_lists_the_captures_in_the_closures_order(tmp_path):
    text = sycl("char a = 1, z = 2; double m = 3; const int n = 4;", "float x = z + a + m + n; out[i] = x;")
    applied = apply_fix(tmp_path, text, "expand-captures", "main.cpp")
    assert applied.text == text.replace("[=]", "[z, a, m, out]")
    assert applied.fix.safe and applied.fix.title.endswith("(stays 24 B)")


def test_keeps_init_captures_first(tmp_path):
    text = sycl("int a = 1;", "out[i] = a + twice;", "=, twice = sycl::max(a, 2)")
    assert "[twice = sycl::max(a, 2), out, a]" in apply_fix(tmp_path, text, "expand-captures", "main.cpp").text


def test_does_not_pretend_to_help(tmp_path):
    applied = apply_fix(tmp_path, sycl("float t[500]{};", "out[i] = t[i];"), "expand-captures", "main.cpp")
    assert applied.fix.title.endswith("(stays 2008 B, still over the limit)")
    assert (applied.codes, applied.fix.complete) == (["argument-size"], False)


@pytest.mark.parametrize(
    ("captures", "body"),
    [
        ("out, a", "out[i] = a;"),
        ("=", ""),
        ("=", "\n#ifdef LOUD\nout[i] = a;\n#endif\nout[i] = 0;"),
        ("= /* all */, b = a", "out[i] = b;"),
    ],
)
def test_declines(tmp_path, captures, body):
    assert_declined(tmp_path, sycl("int a = 1;", body, captures), "expand-captures", "main.cpp")


@pytest.mark.parametrize(
    "run",
    [
        "#define RUN(k) q.single_task(k)\nvoid f(sycl::queue q, int *p, int a) { RUN([=] { *p = a; }); }",
        "#define KERNEL [=]\nvoid f(sycl::queue q, int *p, int a) { q.single_task(KERNEL { *p = a; }); }",
        "template <class... T> void f(sycl::queue q, int *p, T... a) { q.single_task([=] { *p = (a + ...); }); }\n"
        "void g(sycl::queue q, int *p) { f(q, p, 1); }",
        "template <bool B> void f(sycl::queue q, int *p, int a) {\n"
        "  q.single_task([=] { if constexpr (B) *p = a; *p = 1; }); }\n"
        "void g(sycl::queue q, int *p) { f<false>(q, p, 1); }",
    ],
)
def test_declines_where_the_list_could_differ_or_break_a_macro(tmp_path, run):
    assert_declined(tmp_path, f"#include <sycl/sycl.hpp>\n{run}", "expand-captures", "main.cpp")
