"""Sizes and bans are those of the kernels that DPC++ 2025.3 emits."""

import re

import pytest

from benchmarks.dpcpp import compile_with
from tests.dpcpp import needs_dpcpp
from tests.support import codes, request_for

STRICT = {"max_parameter_size": 2048, "enforced": frozenset({"max_parameter_size"})}
SOURCE = """#include <sycl/sycl.hpp>
using namespace sycl;
namespace ex = sycl::ext::oneapi::experimental;
template <int N> struct Table { float cell[N]; };
template <bool Reads> struct Step {
  float *out; Table<999> table;
  void operator()() const { *out = Reads ? table.cell[1] : 0; }
};
void run(queue &q, handler &h, float *out) { %s }
"""
ROUNDED = "Table<510> t; q.parallel_for(range<1>(99), [=](id<1> i) { out[i] = t.cell[i]; });"


@pytest.fixture
def findings(tmp_path, session):
    def check(text, device=STRICT, **options):
        return session.analyse(request_for(tmp_path, text, "a.cpp", device=device, **options)).findings

    return check


@pytest.mark.parametrize(
    ("body", "severity", "words"),
    [
        ("q.single_task(Step<true>{out});", "error", "passes 4008 bytes"),
        ("q.single_task(Step<false>{out});", "warning", "never uses 'table'"),
        (
            "Table<500> t; q.parallel_for(range<1>(8), reduction(out, plus<>()), "
            "[=](id<1> i, auto &sum) { sum += t.cell[i]; });",
            "error",
            "at least 2089 bytes",
        ),
        (ROUNDED, "warning", "range rounding adds 8"),
    ],
)
def test_what_is_passed(findings, body, severity, words):
    (finding,) = findings(SOURCE % body)
    assert (finding.code, finding.severity) == ("argument-size", severity)
    assert words in finding.message


def test_range_rounding_can_be_turned_off(findings):
    assert not findings(SOURCE % ROUNDED, defines=("__SYCL_DISABLE_PARALLEL_FOR_RANGE_ROUNDING__",))


def test_under_adaptivecpp_sizes_are_marked_as_dpcpps(findings):
    body = "Table<508> t; accessor<float> a; q.single_task([=] { a[0] = t.cell[1]; });"
    (finding,) = findings("#include <AdaptiveCpp/sycl/sycl.hpp>\n" + SOURCE % body)
    assert finding.severity == "warning"
    assert "These are DPC++'s sizes" in finding.message


@pytest.mark.parametrize(
    "body",
    [
        "ex::work_group_memory<int[9000]> m(h); h.parallel_for(nd_range<1>(1, 1), [=](auto) { m[0] = 1; });",
        "ex::work_group_memory<int[]> m(9000, h); h.parallel_for(nd_range<1>(1, 1), [=](auto) { m[0] = 1; });",
        "h.parallel_for(nd_range<1>(1, 1), [=](auto) { static ex::work_group_static<int[9000]> m; (*&m)[0] = 1; });",
    ],
)
def test_work_group_memory_is_local_memory(findings, body):
    (finding,) = findings(SOURCE % body)
    assert finding.code == "local-memory"
    assert "36000" in finding.message


DECLARATIONS = """#include <sycl/sycl.hpp>
#include <functional>
#include <memory>
int runtime(); const int late = runtime(); const int early = 2 * 3;
SYCL_EXTERNAL int linked(int); int later(int); inline int same(int x) { return x; }
struct Counted { static int count; static constexpr int most = 1; };
void run(sycl::queue &q, int *out, int n, Counted c) {
"""
REFUSED = [
    "*out = late;",
    "*out = runtime();",
    "int cells[n]; *out = cells[0];",
    "long double wide = n; *out = wide * wide;",
    "__int128 wide = n; *out = wide * wide >> 64;",
    "*out = *new (std::nothrow) int;",
    "auto f = +[](int x) { return x; }; *out = f(n);",
    "int (*table[2])(int) = {same, same}; *out = table[n](1);",
    "*out = c.count;",
]
ACCEPTED = [
    "*out = early + c.most;",
    "*out = linked(1) + later(1);",
    "*out = sizeof(long double) + sizeof(runtime()); decltype(late) copy = 1;",
    "new (out) int(1);",
]
KERNELS = "".join(f"q.single_task([=] {{ {body} }});\n" for body in (*REFUSED, *ACCEPTED))
BANS = DECLARATIONS + KERNELS + "}\nint later(int x) { return x; }\n"
REFUSED_LINES = [DECLARATIONS.count("\n") + 1 + index for index in range(len(REFUSED))]


def test_banned_device_code(findings):
    found = findings(BANS)
    assert set(codes(found)) == {"device-code"}
    assert [BANS.count("\n", 0, finding.span.start) + 1 for finding in found] == REFUSED_LINES


@pytest.mark.parametrize("body", ["*out = *std::make_unique<int>();", "std::function<int()> f; *out = f();"])
def test_the_standard_library_allocates(findings, body):
    assert codes(findings(f"{DECLARATIONS}q.single_task([=] {{ {body} }}); }}")) == ["device-code"]


def test_only_the_operand_of_noexcept_is_not_run(findings):
    launch = "q.single_task([=]() noexcept { *out = noexcept(new int); delete out; }); }"
    (finding,) = findings(DECLARATIONS + launch)
    assert "free memory" in finding.message


@needs_dpcpp
def test_dpcpp_refuses_the_same_lines(tmp_path):
    (tmp_path / "a.cpp").write_text(BANS)
    built = compile_with(["-fsycl-device-only", "-fsyntax-only", "-ferror-limit=0", tmp_path / "a.cpp"])
    assert sorted(set(map(int, re.findall(r"a\.cpp:(\d+):\d+: error", built.stderr)))) == REFUSED_LINES
