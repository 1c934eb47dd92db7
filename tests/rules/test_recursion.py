import pytest

from tests.summaries.support import check, check_sycl
from tests.support import codes, marked

KERNEL = "__kernel void k(__global int *out) { out[0] = f(out[1]); }"


def sycl(helpers, body):
    return f"""#include <sycl/sycl.hpp>
{helpers}
void run(sycl::queue q, int *out) {{ q.single_task([=] {{ {body} }}); }}"""


def test_direct(tmp_path):
    source = "int f(int n) { return n < 2 ? 1 : f(n - 1) +\n f(n - 2); }" + KERNEL
    (finding,) = check(tmp_path, source)
    assert (finding.code, finding.severity) == ("recursion", "error")
    assert source[finding.span.start :].startswith("f(n - 1)")
    assert [source[one.span.start :][:8] for one in finding.related] == ["f(n - 2)"]


def test_a_cycle_is_one_finding_that_names_each_call(tmp_path):
    source = "int f(int); int h(int n) { return f(n); } int g(int n) { return h(n); } int f(int n) { return g(n); }"
    (finding,) = check(tmp_path, source + KERNEL)
    assert "'f' calls itself through 'g', then 'h'" in finding.message
    assert [marked(source, one.span) for one in (finding, *finding.related)] == ["g", "h", "f"]


def test_in_a_header_that_a_kernel_reaches(tmp_path):
    files = {"f.h": "int f(int n) { return n ? f(n - 1) : 0; }"}
    assert codes(check(tmp_path, '#include "f.h"\n' + KERNEL, files=files)) == ["recursion"]


@pytest.mark.parametrize(
    "helpers",
    [
        "int h(int n) { return n; } int g(int n) { return h(n); } int f(int n) { return g(n) + h(n); }",
        "int f(int n) { return sizeof(f(n)); }",
        "__attribute__((overloadable)) int f(float x) { return 1; }"
        "__attribute__((overloadable)) int f(int n) { return f((float)n); }",
    ],
)
def test_stays_quiet(tmp_path, helpers):
    assert codes(check(tmp_path, helpers + KERNEL)) == []


@pytest.mark.parametrize(
    ("helpers", "body", "is_recursive"),
    [
        ("int f(int n) { return n ? f(n - 1) : 0; }", "out[0] = f(out[1]);", True),
        ("int f(int n) { return n ? f(n - 1) : 0; }", "out[0] = 1;", False),
        (
            "struct T { T *next; int depth() const { return next ? next->depth() : 0; } };",
            "*out = T{}.depth() + 1;",
            True,
        ),
        ("", "auto f = [](auto self, int n) -> int { return n ? self(self, n - 1) : 0; }; *out = f(f, *out);", True),
        ("template <int N> int f(int x) { if constexpr (N) return f<N - 1>(x); else return x; }", "f<3>(*out);", False),
        ("constexpr int f(int n) { return n ? f(n - 1) : 0; }", "constexpr int n = f(4); *out = n;", False),
        ("struct P { int n; }; constexpr P f(int n) { return n ? f(n - 1) : P{}; }", "constexpr P p = f(4);", False),
    ],
)
def test_sycl(helpers, body, is_recursive):
    assert codes(check_sycl(sycl(helpers, body))) == ["recursion"] * is_recursive
