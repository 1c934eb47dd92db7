"""`pass-by-pointer` in SYCL. That its results build and behave is tested in test_shapes_with_dpcpp.py."""

import re

import pytest

from tests.fixes.harness import apply_fix, assert_declined
from tests.support import check, marked

HEAD = "#include <sycl/sycl.hpp>\n#include <functional>\n#define KERNEL [=]\nstruct S { float v[500]; int n; };\n"
BODY = "{ *out = s.v[s.n]; }"
NO_FP64 = {"device": {"fp64": False, "max_parameter_size": 1024}}
EACH = "template <class F> void each(sycl::queue &q, F f) { q.single_task([=] { f(); }); }"


def program(statements, before=""):
    return f"{HEAD}{before}\nvoid run(sycl::queue &q, S &s, float *out) {{\n  {statements}\n}}\n".replace("BODY", BODY)


def without_helpers(text):
    return re.sub(r"\r?\n\r?\n#if defined\(SYCL_.*?namespace cl_lsp\s+#endif", "", text, flags=re.DOTALL)


def fixed(folder, text, **options):
    applied = apply_fix(folder, text, "pass-by-pointer", "main.cpp", **options)
    assert applied.fix.title.endswith("fits)") and applied.findings == ()
    return without_helpers(applied.text)


MOVED = "{ const auto &s = *s_device; *out = s.v[s.n]; }"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "for (;;) q.single_task([=] BODY);",
            "cl_lsp::device_copy s_copy;\n"
            f"  for (;;) s_copy.until(q.single_task([=, s_device = s_copy.of(s, q)] {MOVED}));",
        ),
        (
            "q.submit([&](sycl::handler &h) { h.single_task([s, out] BODY); });",
            "cl_lsp::buffer_copy s_copy;\n"
            f"  q.submit([&](sycl::handler &h) {{ h.single_task([s_device = s_copy.of(s, h), out] {MOVED}); }});",
        ),
        (
            "if (out) q.single_task(KERNEL BODY);",
            "if (out) { cl_lsp::device_copy s_copy; const auto s_device = s_copy.of(s, q); "
            f"s_copy.until(q.single_task(KERNEL {MOVED})); }}",
        ),
        (
            "auto k = [=] BODY; q.single_task(k); k();",
            "auto k = [=] BODY; cl_lsp::device_copy kernel_copy; "
            "kernel_copy.until(q.single_task(cl_lsp::indirect{kernel_copy.of(k, q)})); k();",
        ),
        (
            "#pragma omp parallel for\n  for (int t = 0; t < 9; t++) { q.single_task([=] BODY); }",
            "#pragma omp parallel for\n  for (int t = 0; t < 9; t++) { cl_lsp::device_copy s_copy; "
            f"s_copy.until(q.single_task([=, s_device = s_copy.of(s, q)] {MOVED})); }}",
        ),
    ],
)
def test_edits(tmp_path, before, after):
    assert fixed(tmp_path, program(before)) == program(after)


def test_keeps_line_endings(tmp_path):
    text = program("q.single_task([=] {\n    *out = s.v[s.n];\n  });").replace("\n", "\r\n")
    assert not re.search(r"(?<!\r)\n", apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp").text)


def test_the_helper_goes_outside_namespaces_and_branches(tmp_path):
    before = "#if 0\n#include <absent.h>\n#endif\nnamespace app {\n#include <stddef.h>"
    text = apply_fix(tmp_path, program("q.single_task([=] BODY);", before) + "}", "pass-by-pointer", "main.cpp").text
    assert "<absent.h>\n#endif\n\n#if defined(SYCL_LANGUAGE_VERSION)" in text


def test_a_second_fix_takes_other_names_and_the_same_helper(tmp_path):
    text = program("q.single_task([=] BODY);\n  q.single_task([=] BODY);")
    for _ in range(2):
        text = apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp").text
    assert "s_copy_2.of(s, q)" in text and text.count("class device_copy") == 1


def test_a_helper_that_was_moved_to_a_header_is_not_written_again(tmp_path):
    text = program("q.single_task([=] BODY);", '#include "all.hpp"')
    files = {"all.hpp": '#include "lib/copy.hpp"\n', "lib/copy.hpp": ""}
    first = apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp", files=files).text
    files["lib/copy.hpp"] = re.search(r"(?s)#if defined\(SYCL_.*?#endif", first)[0] + "\n"
    assert apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp", files=files).text == without_helpers(first)


@pytest.mark.parametrize("kernel", ["[=] { *out = d.v[*out > 0]; }", "F{d, out}"])
@pytest.mark.parametrize("launch", ["q.single_task(%s);", "q.submit([&](sycl::handler &h) { h.single_task(%s); });"])
def test_a_double_is_still_reported_once_and_in_the_users_code(tmp_path, launch, kernel):
    before = "struct D { double v[300]; };\n"
    before += "struct F { D d; float *out; void operator()() const { *out = d.v[*out > 0]; } };"
    applied = apply_fix(tmp_path, program(f"D d; {launch % kernel}", before), "pass-by-pointer", "main.cpp", **NO_FP64)
    assert [(found.code, marked(applied.text, found.span)) for found in applied.findings] == [("fp64", "d")]


@pytest.mark.parametrize(
    ("before", "call", "queue"),
    [
        ("sycl::queue &the() { static sycl::queue q; return q; }", "the()", "::the()"),
        ("namespace { sycl::queue queues[2]; }", "queues[1]", "::queues[1]"),
        ("struct View { View(); sycl::queue &q; };", "View{}.q", "::View{}.q"),
    ],
)
def test_names_the_queue_that_a_wrapper_takes(tmp_path, before, call, queue):
    wrapper = f"{before}\ntemplate <class F> void go(F f) {{ sycl::queue copy = {call}; copy.single_task(f); }}"
    assert f"s_copy.of(s, {queue})" in fixed(tmp_path, program("go([=] BODY);", wrapper))


AMREX = """namespace amrex {
namespace Gpu { template <class T> struct AsyncArray { AsyncArray(const T *, size_t); T *data(); void clear(); }; }
namespace Gpu { struct Device { static void setStreamIndex(int); }; }
void Finalize();
sycl::queue &stream();
template <class F> void ParallelFor(int, const F &f) { stream().single_task([=] { f(); }); }
}
void elsewhere();
void finish() { amrex::Finalize(); }
void harmless() {}"""


@pytest.mark.parametrize(
    ("other", "is_hoisted"),
    [("", True), ("s.n++;", False), ("out[0] = 1;", False), ("amrex::Gpu::Device::setStreamIndex(1);", False)],
)
def test_amrex_gets_its_own_class(tmp_path, other, is_hoisted):
    text = fixed(tmp_path, program(f"for (;;) {{ {other} amrex::ParallelFor(1, [=] BODY); }}", AMREX))
    assert "cl_lsp" not in text and "const auto s_device = s_copy.data();" in text
    assert (text.index("amrex::Gpu::AsyncArray s_copy(&s, 1);") < text.index("for (;;)")) is is_hoisted


@pytest.mark.parametrize(("later", "is_cleared"), [("finish();", True), ("elsewhere();", True), ("harmless();", False)])
def test_amrex_frees_its_copy_before_the_stream_may_end(tmp_path, later, is_cleared):
    text = fixed(tmp_path, program(f"amrex::ParallelFor(1, [=] BODY);\n  {later}", AMREX))
    assert (f"}});\n  s_copy.clear();\n  {later}" in text) is is_cleared


@pytest.mark.parametrize(
    ("before", "statements", "reason"),
    [
        (
            "",
            "sycl::ext::oneapi::experimental::command_graph g(q); g.begin_recording(q); q.single_task([=] BODY);",
            "a command graph may run it again",
        ),
        ("struct M { mutable S s; };", "M m; q.single_task([=] { m.s.n++; *out = m.s.v[m.s.n]; });", "its own 'm'"),
        (
            "struct F { S s; sycl::accessor<int> a; void operator()() const { a[0] = s.v[s.n]; } };",
            "q.submit([&](sycl::handler &h) { h.single_task(F{s, {}}); });",
            "'a' is or holds a sycl::accessor",
        ),
        (
            "struct F { S s; [[sycl::reqd_sub_group_size(8)]] void operator()(sycl::nd_item<1>) const { (void)s; } };",
            "q.parallel_for(sycl::nd_range<1>(8, 8), F{s});",
            "attributes would be lost",
        ),
        (
            "template <class F> void go(F f) { sycl::queue().single_task(f); }",
            "go([=] BODY);",
            "a queue that cannot be named here",
        ),
        (
            "sycl::queue &next(); template <class F> void go(F f) { next().single_task(f); }",
            "go([=] BODY);",
            "a queue that cannot be named here",
        ),
        (
            "template <class F> void go(sycl::queue &q, F f, bool here) { if (here) f(); else q.single_task(f); }",
            "go(q, [=] BODY, false);",
            "kept or called by the host",
        ),
        (
            "std::function<void()> later; template <class F> void go(sycl::queue &q, F f) "
            "{ later = [=, &q] { q.single_task(f); }; }",
            "go(q, [=] BODY);",
            "out of sight",
        ),
        (
            "template <class F> void go(sycl::queue &a, sycl::queue &b, F f) { a.single_task(f); b.single_task(f); }",
            "sycl::queue r; go(q, r, [=] BODY);",
            "several queues",
        ),
        (EACH, "sycl::buffer<int> b(1); sycl::host_accessor in(b); each(q, [=] BODY);", "holding up the queue"),
        ("sycl::queue &next();", "s.n && (next().single_task([=] BODY), true);", "may change the value or skip"),
    ],
)
def test_says_why_it_declines_and_what_to_do(tmp_path, before, statements, reason):
    text = program(statements, before)
    assert_declined(tmp_path, text, "pass-by-pointer", "main.cpp")
    (finding,) = (found for found in check(tmp_path, text, "main.cpp") if found.code == "argument-size")
    assert reason in finding.related[-1].message and "By hand" in finding.related[-1].message
    assert finding.fixes == ()


@pytest.mark.parametrize("body", [BODY, "{ *out = s.n; }"])
def test_gives_no_advice_where_a_lossless_fix_fits(tmp_path, body):
    """The second kernel's queue cannot be named, but its struct can be split."""
    queue = "q" if body == BODY else "sycl::queue()"
    text = program(
        f"go(q, [=] {body});", f"template <class F> void go(sycl::queue &q, F f) {{ {queue}.single_task(f); }}"
    )
    (finding,) = check(tmp_path, text, "main.cpp")
    assert finding.fixes == () and not any("By hand" in note.message for note in finding.related)


@pytest.mark.parametrize(("header", "is_declined"), [("run.h", True), ("other.h", False)])
def test_a_graph_in_another_source_of_the_program_counts(tmp_path, header, is_declined):
    files = {"run.h": "", "other.h": "", "record.cpp": f'#include "{header}"\nvoid f() {{ graph.begin_recording(q); }}'}
    text = program("q.single_task([=] BODY);", '#include "run.h"')
    (finding,) = check(tmp_path, text, "main.cpp", files=files)
    assert ("a command graph in record.cpp" in finding.related[-1].message) is is_declined
