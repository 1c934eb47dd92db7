import pytest

from tests.fixes.harness import apply_fix, assert_declined, offered
from tests.fixes.sources import sycl

TABLE = "typedef struct { float4 row[100]; int count; } Table;\n"
SERIES = "struct Series { double value[1000]; double at(int i) const { return value[i]; } };"


def kernel(body, prelude=""):
    return f"{TABLE}{prelude}\nkernel void k(global float *out, const Table t) {{ {body} }}\n"


def launch(statements, parameters="sycl::queue &q, Series &s"):
    return f"#include <sycl/sycl.hpp>\n{SERIES}\nauto run({parameters}, double *out) {{\n  {statements}\n}}\n"


@pytest.mark.parametrize(("memory", "qualifier"), [("device", "__global const"), ("constant", "__constant")])
def test_opencl_follows_the_pointer(tmp_path, memory, qualifier):
    prelude = "kernel void k(global float *, Table);\nint f(Table t) { return t.count; }"
    text = kernel("*out = t . row[t.count].x + f(t) + sizeof t;", prelude)
    applied = apply_fix(tmp_path, text, "pass-by-pointer", title=memory)
    assert f"{qualifier} Table *t) {{ *out = t -> row[t->count].x + f((*t)) + sizeof (*t); }}" in applied.text
    assert "(1632 → 16 B, fits)" in applied.fix.title and applied.findings == ()


@pytest.mark.parametrize("device", [{"max_constant_buffer_size": 1000}, {"max_constant_args": 0}])
def test_constant_memory_only_where_there_is_room(tmp_path, device):
    titles = [
        fix.title for fix in offered(tmp_path, kernel("*out = t.count;"), device=device) if fix.id == "pass-by-pointer"
    ]
    assert len(titles) == 1 and "device memory" in titles[0]


@pytest.mark.parametrize(
    ("prelude", "body"),
    [
        ("", "t.count = 1; *out = t.count;"),
        ("", "t.row[0].xy += 1; *out = t.count;"),
        ("", "*out = t.count++;"),
        ("#define CLEAR(v) v.x = 0", "CLEAR(t.row[0]);"),
        ("int f(const Table *t) { return t->count; }", "*out = f(&t);"),
        ("", "const float4 *row = t.row; *out = row->x;"),
        ("", "const float4 *row = &t.row[1]; *out = row->x;"),
        ("#define COUNT t.count", "*out = COUNT;"),
    ],
)
def test_a_kernel_that_needs_the_value_itself_copies_it(tmp_path, prelude, body):
    text = kernel(f"\n  {body}", prelude).replace("const Table t", "Table t").replace("{ \n", "{\n")
    applied = apply_fix(tmp_path, text, "pass-by-pointer")
    assert f"__global const Table *t_in) {{\n  Table t = *t_in;\n  {body}" in applied.text
    assert "with a private copy" in applied.fix.title and applied.findings == ()


def test_declines_for_a_kernel_that_another_calls(tmp_path):
    caller = "kernel void k(global float *, Table);\nkernel void j(global float *o) { Table t = {0}; k(o, t); }"
    assert_declined(tmp_path, kernel("", caller), "pass-by-pointer")


def test_the_fewest_arguments_that_make_it_fit_move_together(tmp_path):
    source = (
        f"{TABLE}typedef struct {{ float v[9]; }} Few;\n"
        "kernel void k(global int *out, Table a, Few few, Table b) { *out = a.count + b.count + few.v[0]; }"
    )
    applied = apply_fix(tmp_path, source, "pass-by-pointer")
    assert applied.fix.title.startswith("Pass `a`, `b` in device memory") and applied.findings == ()

    text = sycl("float t[500]{}; Series s{};", "out[i] = t[i] + s.value[i];", types=SERIES)
    applied = apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp")
    assert "[=, s = s_device, t = t_device]" in applied.text and applied.findings == ()
    assert applied.text.count("sycl::free") == 2


def test_sycl_keeps_a_returned_event(tmp_path):
    applied = apply_fix(
        tmp_path, launch("return q.single_task([=] { *out = s.value[0]; });"), "pass-by-pointer", "main.cpp"
    )
    assert applied.text == launch(
        """auto *s_device = sycl::malloc_device<Series>(1, q);
  q.memcpy(s_device, &s, sizeof(s)).wait();
  auto launched = q.single_task([=, s = s_device] { *out = s->value[0]; });
  launched.wait();
  sycl::free(s_device, q);
  return launched;"""
    )


def test_sycl_copies_before_the_launch_and_frees_after_it(tmp_path):
    text = launch(
        "q.submit([&](sycl::handler &h) {\n    h.parallel_for(4, [=](auto i) { out[i] = s.value[i]; });\n  }); // go"
    )
    applied = apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp")
    assert applied.text == launch(
        """auto *s_device = sycl::malloc_device<Series>(1, q);
  q.memcpy(s_device, &s, sizeof(s)).wait();
  q.submit([&](sycl::handler &h) {
    h.parallel_for(4, [=, s = s_device](auto i) { out[i] = s->value[i]; });
  }); // go
  q.wait();
  sycl::free(s_device, q);"""
    )
    assert applied.fix.title == "Pass `s` in device memory (8008 → 16 B, fits)" and applied.findings == ()


@pytest.mark.parametrize("wait", [".wait();", ";\n  q->wait_and_throw();"])
def test_sycl_adds_no_second_wait(tmp_path, wait):
    text = launch(f"q->single_task([out, s] {{ *out = s.at(1); }}){wait}", "sycl::queue *q, const Series s")
    applied = apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp")
    assert (
        f"[out, s = static_cast<const Series *>(s_device)] {{ *out = s->at(1); }}){wait}\n  sycl::free(s_device, *q);"
        in applied.text
    )


@pytest.mark.parametrize(
    "declaration",
    ["float t[500]{};", "float t[500][1]{};", "std::array<float, 500> t{};", "auto t = std::array<float, 500>{};"],
)
def test_sycl_arrays(tmp_path, declaration):
    text = sycl(declaration, f"out[i] = t[i]{'[0]' * ('[1]' in declaration)};", types="#include <array>")
    assert apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp").findings == ()


@pytest.mark.parametrize(
    "statements",
    [
        "return q.single_task([=] { *out = s.value[0]; }).wait();",
        "if (out) q.single_task([=] { *out = s.value[0]; });",
        "auto k = [=] { *out = s.value[0]; }; q.single_task(k);",
        "q.submit([&](sycl::handler &h) { Series own{}; h.single_task([=] { *out = own.value[0]; }); });",
        "q.submit([&](sycl::handler &h) { s.value[0] = 1; h.single_task([=] { *out = s.value[0]; }); });",
        "q.submit([&s, out](sycl::handler &h) { h.single_task([=] { *out = s.value[0]; }); });",
        "sycl::queue().single_task([=] { *out = s.value[0]; });",
        "goto end; q.single_task([=] { *out = s.value[0]; }); end:;",
        "switch (1) { case 0: break; q.single_task([=] { *out = s.value[0]; }); case 1:; }",
        "float t[400]{}; q.single_task([=] { for (float x : t) *out += x; });",
        "sycl::buffer<int> b(1);\n"
        "q.submit([&](sycl::handler &h) { sycl::accessor a(b, h); h.single_task([=] { a[0] = 1; }); });",
    ],
)
def test_declines_in_sycl(tmp_path, statements):
    assert_declined(tmp_path, launch(statements), "pass-by-pointer", "main.cpp")


def test_sycl_finds_an_unused_name(tmp_path):
    text = launch("q.single_task([=] { *out = s.value[0]; });\n  int s_device = 0;")
    assert "[=, s = s_device2]" in apply_fix(tmp_path, text, "pass-by-pointer", "main.cpp").text


def test_declines_with_a_handler_and_no_queue(tmp_path):
    text = launch("h.single_task([=] { *out = s.value[0]; });", "sycl::handler &h, Series s")
    assert_declined(tmp_path, text, "pass-by-pointer", "main.cpp")
