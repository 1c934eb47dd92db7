"""A kernel that could not be read never passes in silence."""

import pytest

from tests.projects import diagnostics, isolated, run  # noqa: F401
from tests.support import codes, marked, request_for

OPENING = "#include <sycl/sycl.hpp>\n"
EACH = "template <class F> void each(sycl::queue &q, int n, F f) { q.single_task([=] { f(n); }); }\n"
DPL = "#include <oneapi/dpl/algorithm>\nauto &policy = oneapi::dpl::execution::dpcpp_default;\n"
STEP = "struct Step { int *out; void operator()() const { *out = *new int; } };\n"


@pytest.fixture
def findings(tmp_path, session):
    return lambda text, **options: session.analyse(request_for(tmp_path, text, "a.cpp", **options)).findings


def program(body, before=""):
    return f"{OPENING}{before}void run(sycl::queue &q, int *out) {{\n{body}\n}}\n"


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        (program("int a{}\nq.single_task([=] { *out = a; });"), "single_task", "expected ';'"),
        (f"{OPENING}int *out;\nq.single_task([=] {{ *out = 1; }});\n", "single_task", "does not compile"),
        (program("each(q, absent, [=](int i) { out[i] = 1; });", EACH), "each", "'absent'"),
        (program("each(q, absent, COPYING(int i) { out[i] = 1; });", f"#define COPYING [=]\n{EACH}"), "each", "absent"),
        (program("grid::each([=](int i) { out[i] = 1; });", '#include "grid.h"\n'), "each", "'grid.h' was not found"),
        (
            program("q.single_task([=] { put(out); });", "void put(int *to) { *to = absent; }\n"),
            "absent",
            "device code",
        ),
        (program("q.single_task([=] { put(out); });", "void put(Absent *to) {}\n"), "Absent", "'Absent'"),
        (f"#ifdef ON_GPU\n{program('q.single_task([=] { *out = 1; });')}#endif\n", "single_task", "ON_GPU"),
        (program("oneapi::dpl::for_each(policy, out, out + 8, [](int &x) { x++; });", DPL), "for_each", "oneDPL's"),
        (program("oneapi::dpl::sort(policy, out, out + 8);", DPL), "sort", "oneDPL's"),
        (
            program("auto k = sycl::make_kernel<sycl::backend::opencl>(out, q.get_context());"),
            "make_kernel",
            "made at run time",
        ),
    ],
)
def test_what_was_lost_draws_a_note(findings, text, place, words):
    (note,) = (finding for finding in findings(text) if finding.code == "not-checked")
    assert marked(text, note.span) == place
    assert words in note.message


@pytest.mark.parametrize(
    "text",
    [
        program("absent(); each(q, 1, [=](int i) { out[i] = 1; });", EACH),
        program("absent(); q.submit([&](auto &h) { h.host_task([=] { *out = 1; }); });"),
        program("absent(); std::generate(out, out + 1, [=] { return *out; });", EACH),
        program("std::sort(absent, out, [&](int a, int b) { return a < b; });"),
        program("#ifdef TWICE\nq.single_task([=] { *out = 2; });\n#else\nq.single_task([=] { *out = 1; });\n#endif"),
        program("#if 0\nq.single_task([=] { *out = 2; });\n#endif"),
    ],
)
def test_an_error_or_a_switch_that_costs_no_kernel_draws_nothing(findings, text):
    assert not findings(text)


@pytest.mark.parametrize(
    "body",
    [
        "gone::Point at; q.submit([&at, out](sycl::handler &h) { h.single_task(Step{out + at.x}); });",
        "Step step{out}; gone::queue().single_task(step);",
    ],
)
def test_a_functor_is_checked_though_its_launch_does_not_compile(findings, body):
    assert codes(findings(program(body, f"#include <gone.h>\n{STEP}"))) == ["device-code"]


def test_an_unknown_size_names_the_missing_header(findings):
    (note,) = findings(program("Gain gain; q.single_task([=] { *out = gain.v; });", '#include "gain.hpp"\n'))
    assert note.code == "unknown-size"
    assert "'gain.hpp'" in note.message


@pytest.mark.parametrize(("defines", "expected"), [((), "not-checked"), (("WITH_GPU",), "device-code")])
def test_a_library_that_keeps_sycl_behind_a_macro(findings, defines, expected):
    files = {
        "lib.hpp": '#ifdef WITH_GPU\n#include "gpu.hpp"\n#else\ntemplate <class F> void go(F f) { f(); }\n#endif\n',
        "gpu.hpp": OPENING + "template <class F> void go(F f) { sycl::queue().single_task(f); }\n",
    }
    (found,) = findings('#include "lib.hpp"\nvoid f(int *p) { go([=] { delete p; }); }', files=files, defines=defines)
    assert found.code == expected
    assert defines or "WITH_GPU" in found.message
    assert not findings('#include "lib.hpp"\nint twice(int x) { return 2 * x; }', files=files)


def test_a_header_with_many_includers_says_which_it_was_not_read_with(tmp_path):
    source = '#include "each.hpp"\nvoid f(sycl::queue &q, int *p) { each(q, 1, [=](int i) { p[i] = 1; }); }\n'
    files = {"cl-lsp.toml": "", "each.hpp": OPENING + EACH} | {f"user{number}.cpp": source for number in range(4)}
    alone = run(tmp_path, "check", "--strict", "--format", "json", "each.hpp", files=files)
    assert [finding["code"] for finding in diagnostics(alone)] == ["not-checked"]
    assert "user3.cpp" in alone.stdout
    assert run(tmp_path, "check", "--strict", "-j1").returncode == 0


def test_the_includer_that_launches_a_headers_functor_is_read_first(tmp_path, session):
    files = {f"idle{number}.cpp": '#include "step.hpp"\n' for number in range(5)}
    files["user.cpp"] = '#include "step.hpp"\nvoid f(sycl::queue &q, int *p) { q.single_task(Step{p}); }\n'
    assert "device-code" in codes(session.analyse(request_for(tmp_path, OPENING + STEP, "step.hpp", files)).findings)
