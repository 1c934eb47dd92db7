import pytest

from tests.summaries.support import check, check_sycl
from tests.support import codes, marked


def opencl(body):
    return f"""
typedef struct {{ int x; int cells[4]; }} Row;
long gap(__global int *from, __global int *to) {{ return to - from; }}
__kernel void k(__global int *a, __global int *b, __global Row *rows, int n) {{ {body} }}"""


@pytest.mark.parametrize(
    "body",
    [
        "a[0] = b - a;",
        "if (a < b) a[0] = 1;",
        "a[0] = &b[n] - (a + 1);",
        "__global int *p = a, *q = b; p++; a[0] = q >= p;",
        "a[0] = (__global char *)b - (__global char *)a;",
        "ulong first = (ulong)a, second = (ulong)b; a[0] = second - first;",
        "a[0] = gap(a, b);",
        "a[0] = rows[n].cells - a;",
        "__global int *side[2] = {a, b}; a[0] = side[1] - side[0];",
        "for (__global int *p = a; p < b; p++) *p = 0;",
    ],
)
def test_reports(tmp_path, body):
    assert codes(check(tmp_path, opencl(body))) == ["cross-buffer-pointer"]


@pytest.mark.parametrize(
    "body",
    [
        "a[0] = (a + n) - a;",
        "if (a == b || a != b) a[0] = 1;",
        "a[0] = a[1] - b[1]; a[1] = *a < *b;",
        "a[0] = gap(a, a + n) + gap(b, b + n);",
        "b = a + n; a[0] = b - a;",
        "__global int *p = a; a[0] = p - a; p = b; a[1] = p - b;",
        "__global int *p = n ? a : b; a[0] = n ? p - a : p - b;",
        "for (__global int *p = a; p < a + n; p++) *p = *b++;",
        "a[0] = ((ulong)a & 15) - ((ulong)b & 15);",
        "__global int *p = a + (b + n - b); a[0] = p - a;",
    ],
)
def test_stays_quiet(tmp_path, body):
    assert codes(check(tmp_path, opencl(body))) == []


def test_names_both_buffers_and_the_call(tmp_path):
    source = opencl("a[0] = gap(a, b);")
    (finding,) = check(tmp_path, source)
    assert [marked(source, one.span) for one in (finding, *finding.related)] == ["to - from", "gap", "b", "a"]


def test_shared_virtual_memory_lets_arguments_share_an_allocation(tmp_path):
    source = opencl("a[0] = b - a;")
    assert codes(check(tmp_path, source, std="CL2.0", device={"svm": True})) == []
    assert codes(check(tmp_path, source, std="CL2.0")) == ["cross-buffer-pointer"]


@pytest.mark.parametrize(
    ("expression", "crosses"),
    [
        ("&right[0] - &left[0]", True),
        ("right.get_multi_ptr<sycl::access::decorated::no>().get() - &left[1]", True),
        ("&left[4] - &left[0]", False),
        ("left[0] - right[0]", False),
        ("second - first", True),
        ("last - first", False),
    ],
)
def test_sycl(expression, crosses):
    source = f"""#include <sycl/sycl.hpp>
void run(sycl::queue q, sycl::buffer<int> a, sycl::buffer<int> b) {{
  int *first = sycl::malloc_device<int>(8, q), *second = sycl::malloc_device<int>(8, q), *last = first + 8;
  q.submit([&](sycl::handler &h) {{
    sycl::accessor left(a, h);
    sycl::accessor right(b, h);
    h.single_task([=] {{ left[0] = {expression}; }});
  }});
}}"""
    assert codes(check_sycl(source)) == ["cross-buffer-pointer"] * crosses
