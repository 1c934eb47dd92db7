import pytest

from tests.support import codes
from tests.sycl.support import check

PROGRAM = """#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>
int counter;
const int limit = 4;
constexpr int table[2] = {1, 2};
struct Shape { virtual int area() const { return 1; } int sides() const { return 3; } };
struct Square final : Shape { int area() const override { return 2; } };
int first(int count, ...) { return count; }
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
        ("*out = (*pointer)(1);", "function pointer"),
        ("*out = first(1, 2);", "variadic"),
        ('printf("%d", *out);', "sycl::stream"),
        ("*out = counter + counter;", "'counter'"),
        ("static int calls; calls++;", "static"),
        ("std::cout << 1;", "sycl::stream"),
    ],
)
def test_what_the_specification_bans_is_found(tmp_path, body, words):
    (finding,) = check(tmp_path, PROGRAM % body)
    assert (finding.code, words in finding.message) == ("device-code", True)


@pytest.mark.parametrize(
    "body",
    [
        "*out = limit + table[*out];",
        "new (out) int(1);",
        "static const int one = 1; *out = one + sizeof(counter);",
        "*out = shape->sides() + shape->Shape::area();",
        "Shape own; *out = own.area() + static_cast<Square *>(shape)->area();",
        "decltype(counter) own = 1; std::vector<int> *none = nullptr; const auto &all = *none;",
        'sycl::ext::oneapi::experimental::printf("%d", *out); assert(*out);',
        "if constexpr (limit > 9) { *out = counter; }",
    ],
)
def test_what_it_allows_is_quiet(tmp_path, body):
    assert check(tmp_path, PROGRAM % body) == ()


def test_a_mutable_lambda_is_found(tmp_path):
    (finding,) = check(tmp_path, (PROGRAM % "*out++ = 1;").replace("[=]()", "[=]() mutable"))
    assert "mutable" in finding.message


@pytest.mark.parametrize(
    ("operators", "expected"),
    [
        ("void operator()() {}", ["device-code"]),
        ("void operator()() {} void operator()() const {}", []),
        ("template <class = void> void operator()() const {}", []),
    ],
)
def test_a_functor_needs_a_const_call_operator(tmp_path, operators, expected):
    source = (
        f"#include <sycl/sycl.hpp>\ntemplate <class T> struct Task {{ {operators} }};\n"
        "void run(sycl::queue &q) { q.single_task(Task<int>()); }"
    )
    assert codes(check(tmp_path, source)) == expected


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
    assert codes(check(tmp_path, f"#include <sycl/sycl.hpp>\nvoid run(sycl::handler &h) {{ {body} }}")) == expected
