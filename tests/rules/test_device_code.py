"""device-code and dpct-kernel-attribute."""

import pytest

from tests.fixes.harness import apply_fix, offered
from tests.support import check, codes

PROGRAM = """#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>
int counter;
const int limit = 4;
constexpr int table[2] = {1, 2};
struct Shape { virtual int area() const { return 1; } int sides() const { return 3; } };
int checked(int x) { if (x < 0) throw x; return x; }
void on_host() { counter = checked(*new int); }
void run(sycl::queue &q, int *out, Shape *shape, int (*pointer)(int)) { q.single_task([=]() { %s }); }
"""


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("*out = *new int;", "allocate"),
        ("delete out;", "free"),
        ("*out = *(int *)malloc(4);", "malloc"),
        ("std::vector<int> cells(4);", "allocate"),
        ("*out = checked(*out);", "throw"),
        ("*out = shape->area();", "virtual"),
        ("*out = pointer(1);", "function pointer"),
        ("*out = counter + counter;", "'counter'"),
        ("static int calls; calls++;", "static"),
        ("std::cout << 1;", "sycl::stream"),
    ],
)
def test_what_the_specification_bans_is_found(tmp_path, body, words):
    (finding,) = check(tmp_path, PROGRAM % body, "a.cpp")
    assert (finding.code, words in finding.message) == ("device-code", True)


@pytest.mark.parametrize(
    "body",
    [
        "*out = limit + table[*out];",
        "new (out) int(1);",
        "static const int one = 1; *out = one + sizeof(counter);",
        "*out = shape->sides() + shape->Shape::area();",
        "if constexpr (limit > 9) { *out = counter; }",
    ],
)
def test_what_it_allows_is_quiet(tmp_path, body):
    assert check(tmp_path, PROGRAM % body, "a.cpp") == ()


def test_a_mutable_lambda_is_found(tmp_path):
    (finding,) = check(tmp_path, (PROGRAM % "*out++ = 1;").replace("[=]()", "[=]() mutable"), "a.cpp")
    assert "mutable" in finding.message


@pytest.mark.parametrize(
    ("launch", "expected"),
    [
        ("parallel_for(sycl::range<1>(8), [=](sycl::id<1>)", ["device-code"]),
        ("single_task([=]()", ["device-code"]),
        ("parallel_for(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1>)", []),
    ],
)
def test_a_local_accessor_needs_work_groups(tmp_path, launch, expected):
    body = f"sycl::local_accessor<int> tile(8, h); h.{launch} {{ tile[0] = 1; }});"
    assert (
        codes(check(tmp_path, f"#include <sycl/sycl.hpp>\nvoid run(sycl::handler &h) {{ {body} }}", "a.cpp"))
        == expected
    )


MIGRATED = """#include <sycl/sycl.hpp>
#include <dpct/dpct.hpp>
void smooth(float *line, float *tile) { float window[64]; window[int(*line)] = *tile; *line = window[1]; }
void sharpen(float *line) { short taps[5]; taps[int(*line)] = 1; *line = taps[1]; }
void launch(sycl::handler &h, float *line) {
  sycl::local_accessor<float> tile(100, h);
  h.parallel_for(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1>) { smooth(line, &tile[0]); });
  h.single_task([=]() { sharpen(line); });
}
int ask(dpct::kernel_function handle, dpct::kernel_library library) {
%s
}
"""
NOTE = '  /*\n  DPCT1132:3: A note that names\n  "%s".\n  */\n'


def values(folder, body):
    return [fix.title for fix in offered(folder, MIGRATED % body, "a.cpp") if fix.id == "put-attribute-value"]


def test_an_unnamed_kernel_gives_one_action_for_each(tmp_path):
    body = (
        NOTE % "local_size_bytes"
        + "  return dpct::get_kernel_function_info(handle)\n    .local_size_bytes /* spill */;"
    )
    assert [title.split(":")[0] for title in values(tmp_path, body)] == ["Use 256", "Use 10"]
    fixed = apply_fix(tmp_path, MIGRATED % body, "put-attribute-value", "a.cpp", title="sharpen")
    assert fixed.text == MIGRATED % "  return 10 /* bytes of private arrays per work-item in 'sharpen' */;"
    assert fixed.codes == []


@pytest.mark.parametrize(
    "body",
    [
        "dpct::kernel_function_info info; dpct::get_kernel_function_info(&info, (const void *)sharpen);\n"
        "dpct::get_kernel_function_info(&info, (const void *)smooth); return info.shared_size_bytes;",
        'auto f = dpct::get_kernel_function(library, "smooth");'
        " return dpct::get_kernel_function_info(f).shared_size_bytes;",
    ],
)
def test_a_named_kernel_gives_its_own_value(tmp_path, body):
    assert values(tmp_path, body) == ["Use 400: the bytes of static local memory per work-group in 'smooth'"]


def test_no_number_is_invented_for_registers(tmp_path):
    source = (
        MIGRATED
        % "auto info = dpct::get_kernel_function_info(handle); return info.num_regs + info.max_work_group_size;"
    )
    (finding,) = check(tmp_path, source, "a.cpp", with_fixes=True)
    assert (finding.fixes, "ptxas" in finding.message) == ((), True)
