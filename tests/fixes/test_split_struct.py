import pytest

from tests.fixes.harness import apply_fix, assert_declined, offered_ids
from tests.fixes.sources import in_c_string, sycl

PARAMS = "typedef struct { float gain; float table[300]; int count; struct { float4 tint; char on; } look; } Params;\n"
JOB = "typedef struct {\n  global int *target;\n  int start;\n} Job;\n"
CONFIG = "struct Config { float gain; float table[300]; int count; float scaled() const { return gain; } };"


def kernel(body, prelude=""):
    return f"{PARAMS}{prelude}\nkernel void k(global float *out, Params p) {{ {body} }}\n"


def test_passes_the_used_fields_in_the_structs_order(tmp_path):
    applied = apply_fix(tmp_path, kernel("out[p.count] = p.gain /* loud */ * p.look.tint.x;"), "split-struct")
    assert applied.text.endswith(
        "(global float *out, float p_gain, int p_count, float4 p_look_tint) "
        "{ out[p_count] = p_gain /* loud */ * p_look_tint.x; }\n"
    )
    assert "(1264 → 32 B, fits); the host must change" in applied.fix.title
    assert (applied.findings, applied.fix.safe) == ((), False)


def test_keeps_one_parameter_a_line_and_its_line_ends(tmp_path):
    text = f"{PARAMS}kernel void k(global float *out,\n\tParams p) {{ out[p.count] = p.gain; }}".replace("\n", "\r\n")
    assert "out,\r\n\tfloat p_gain,\r\n\tint p_count)" in apply_fix(tmp_path, text, "split-struct").text


def test_an_array_comes_by_element_or_in_a_buffer(tmp_path):
    assert "float p_table_7)" in apply_fix(tmp_path, kernel("*out = p.table[7];"), "split-struct").text
    applied = apply_fix(tmp_path, kernel("*out = p.table[7] + p.table[get_global_id(0)];"), "split-struct")
    assert "__global const float *p_table) { *out = p_table[7] + p_table[get" in applied.text


def test_updates_prototypes_and_calls(tmp_path):
    text = kernel("*out = p.gain * p.count;", "kernel void k(global float *, Params);")
    text += "kernel void outer(global float *out, global Params *all) { k(out, all[1]); k(out, *all); }"
    applied = apply_fix(tmp_path, text, "split-struct")
    assert "k(out, all[1].gain, all[1].count); k(out, (*all).gain, (*all).count);" in applied.text
    assert applied.text.count("float p_gain, int p_count)") == 2


def test_leaves_other_things_of_the_same_name(tmp_path):
    body = 'Params copy; copy.gain = p.gain; { int p = 1; *out = p; } printf("p.gain"); *out += TWICE(p.gain);'
    applied = apply_fix(tmp_path, kernel(body, "#define TWICE(x) ((x) + (x))"), "split-struct")
    assert body.replace("= p.gain", "= p_gain").replace("(p.gain)", "(p_gain)") in applied.text


def test_gives_a_buffer_its_own_argument(tmp_path):
    applied = apply_fix(tmp_path, JOB + "kernel void k(Job job) { job.target[0] = job.start; }", "split-struct")
    assert "k(__global int *job_target, int job_start) { job_target[0] = job_start; }" in applied.text
    assert applied.findings == ()


def test_takes_a_pointer_out_of_a_struct_in_a_buffer(tmp_path):
    text = JOB + "kernel void k(global const Job *job) { job->target[0] = job->start; }"
    applied = apply_fix(tmp_path, text, "split-struct")
    assert applied.text == (
        "typedef struct {\n  int start;\n} Job;\n"
        "kernel void k(global const Job *job, __global int *job_target) { job_target[0] = job->start; }"
    )
    assert applied.findings == ()


def test_a_kernel_in_a_string_stays_on_its_lines(tmp_path):
    text = in_c_string(PARAMS.strip(), "kernel void k(global float *out,", "Params p) { out[p.count] = p.gain; }")
    assert (
        '"float p_gain, int p_count) { out[p_count] = p_gain; }\\n"'
        in apply_fix(tmp_path, text, "split-struct", "host.c").text
    )


@pytest.mark.parametrize(
    ("prelude", "body"),
    [
        ("", ""),
        ("float f(Params p) { return p.gain; }", "*out = f(p) + p.gain;"),
        ("", "Params copy = p; *out = copy.gain;"),
        ("", "*out = sizeof(p) + p.gain;"),
        ("", "*out = (&p.gain)[1];"),
        ("", "float p_gain = 2; *out = p.gain * p_gain;"),
        ("constant float p_gain = 2;\n#define GAIN p_gain", "*out = p.gain * GAIN;"),
        ("#define p_gain 2", "*out = p.gain;"),
        ("#define GAIN p.gain", "*out = GAIN + p.count;"),
        ("#define GAIN(s) s.gain", "*out = GAIN(p) + p.count;"),
        ("", "\n#ifdef LOUD\n*out = p.gain;\n#endif\n*out = p.count;"),
        ("", "p.table[p.count] = 1; *out = p.table[0];"),
        ("float f(const float *t) { return *t; }", "*out = f(p.table);"),
        ("", "*out = sizeof(p.table);"),
        ("", "*out = sizeof(p.look);"),
        ("#ifdef OLD\nkernel void k(global float *out, Params p);\n#endif", "*out = p.gain;"),
        ("#define RUN(a, b) k(a, b)", "*out = p.gain;"),
    ],
)
def test_declines_in_opencl(tmp_path, prelude, body):
    assert_declined(tmp_path, kernel(body, prelude), "split-struct")


@pytest.mark.parametrize(
    "text",
    [
        "#define ARGS global float *out, Params p\nkernel void k(ARGS) { *out = p.gain; }",
        "#define MAKE(x) kernel void k(global float *out, x) { *out = 1; }\nMAKE(Params p)",
        "kernel void k(global float *out, Params /* why */ p) { *out = p.gain; }",
        "kernel void k(global float *out, Params p) { *out = p.gain; }\n"
        "kernel void j(global float *out, global Params *all, int i) { k(out, all[i++]); }",
        JOB + "kernel void k(global Job *job) { job[1].target[0] = 1; }",
        JOB + "kernel void k(global Job *job) { *job->target = 1; }\nint f(global Job *j) { return *j->target; }",
        JOB + "kernel void k(global Job *job) { Job own = {0, 1}; *job->target = own.start; }",
    ],
)
def test_declines_for_the_signature_or_the_struct(tmp_path, text):
    assert_declined(tmp_path, PARAMS + text, "split-struct")


def test_declines_without_a_syntax_tree(tmp_path, monkeypatch):
    monkeypatch.setattr("cl_lsp.analysis.frontend.opencl.reader.OpenclReader.translation_unit", lambda _: None)
    assert offered_ids(tmp_path, kernel("*out = p.gain;")) == ["ignore"]


@pytest.mark.parametrize(
    ("captures", "expected"),
    [
        ("=", "[=, c_gain = c.gain, c_table_2 = c.table[2]]"),
        ("c, out", "[c_gain = c.gain, c_table_2 = c.table[2], out]"),
    ],
)
def test_sycl_uses_init_captures(tmp_path, captures, expected):
    text = sycl("Config c{};", "out[i] = c.gain + c.table[2];", captures, CONFIG)
    applied = apply_fix(tmp_path, text, "split-struct", "main.cpp")
    assert f"{expected}(sycl::id<1> i) {{ out[i] = c_gain + c_table_2; }}" in applied.text
    assert (applied.findings, applied.fix.safe) == ((), True)


@pytest.mark.parametrize(
    "run",
    [
        "void f(sycl::queue q, float *out, Config c) {\n"
        "auto k = [=](auto i) { out[i] = c.gain; }; q.parallel_for(4, k); }",
        "void f(sycl::queue q, float *out, Config c) {\n"
        "q.submit([&](auto &h) { h.single_task([=] { *out = c.gain; }); }); }",
        "template <class F> void each(sycl::queue q, char n, F f) { q.single_task([=] { f(n); }); }\n"
        "void f(sycl::queue q, float *out, Config c) { each(q, 1, [=](int i) { out[i] = c.gain; }); }",
        "struct Small { double gain; int other; };\n"
        "template <class C> void f(sycl::queue q, float *out, C c) { q.single_task([=] { *out = c.gain; }); }\n"
        "void g(sycl::queue q, float *out) { f(q, out, Config{}); f(q, out, Small{}); }",
    ],
)
def test_sycl_variables_generic_lambdas_wrappers_and_templates(tmp_path, run):
    applied = apply_fix(tmp_path, f"#include <sycl/sycl.hpp>\n{CONFIG}\n{run}", "split-struct", "main.cpp")
    assert "[=, c_gain = c.gain]" in applied.text and applied.findings == ()


@pytest.mark.parametrize(
    ("before", "captures", "body"),
    [
        ("Config c{};", "=", "out[i] = c.table[i];"),
        ("Config c{};", "=", "out[i] = c.scaled() + c.count;"),
        ("Config c{};", "=", "out[i] = [c] { return c.gain; }();"),
        ("Config c{}; float c_gain = 1;", "=", "out[i] = c.gain * c_gain;"),
        ("constexpr Config b{}, c{1, {}, 2};", "=", "float t[c.count]{}; const float &g = c.gain; out[i] = *t + g;"),
        ("Config next();", "=, c = next()", "out[i] = c.gain * c.count;"),
    ],
)
def test_declines_in_sycl(tmp_path, before, captures, body):
    assert_declined(tmp_path, sycl(before, body, captures, CONFIG), "split-struct", "main.cpp")


@pytest.mark.parametrize(
    "run",
    [
        "#define RUN(k) q.single_task(k)\nvoid f(sycl::queue q, Config c) { RUN([c] { int n = c.gain; }); }",
        "#define ALL [=, *this]\n#define OTHER [=] ()\n"
        "struct K { Config c; float *out; void f(sycl::queue q) { q.single_task(ALL { *out = c.gain; }); } };",
        "struct Other { float gain[1]; };\n"
        "template <class C> void f(sycl::queue q, float *out, C c) {\n"
        "q.single_task([=] { auto &g = c.gain; *out = sizeof(g); }); }\n"
        "void g(sycl::queue q, float *out) { f(q, out, Config{}); f(q, out, Other{}); }",
    ],
)
def test_declines_on_macros_and_instances_that_differ(tmp_path, run):
    assert_declined(tmp_path, f"#include <sycl/sycl.hpp>\n{CONFIG}\n{run}", "split-struct", "main.cpp")


def functor(members="Config c;", made="K k{config, out};"):
    return (
        f"#include <sycl/sycl.hpp>\n{CONFIG}\nstruct Like {{ operator Config() const; }};\n"
        f"struct K {{\n  {members}\n  float *out;\n  void operator()() const {{ *out = c.gain * c.table[2]; }}\n}};\n"
        f"void f(sycl::queue q, Config config, float *out) {{ {made} q.single_task(k); }}\n"
    )


def test_a_functor_keeps_the_fields_that_host_and_kernel_use(tmp_path):
    applied = apply_fix(tmp_path, functor(made="K k{config, out}; k.c.count = 1;"), "split-struct", "main.cpp")
    assert applied.findings == () and "*out = c.gain * c.table_2;" in applied.text
    assert (
        "  struct c_fields {\n"
        "    decltype(Config::gain) gain;\n"
        "    std::decay_t<decltype(Config::table[2])> table_2;\n"
        "    decltype(Config::count) count;\n"
        "    c_fields(const Config &whole = Config()) : "
        "gain(whole.gain), table_2(whole.table[2]), count(whole.count) {}\n"
        "  } c;\n"
    ) in applied.text


@pytest.mark.parametrize(
    ("members", "made"),
    [
        ("const Config c;", "K k{.c = Config{1}, .out = out};"),
        ("Config c{};", "K k; k.c = config;"),
        ("Config c; K(); K(Config all) : c(std::move(all)) {}", "K k({1});"),
        ("Config c; K(Config all) { this->c = all; }", "K k(config);"),
        ("Config c; K() : c() {}", "K k;"),
    ],
)
def test_a_functor_is_built_as_before(tmp_path, members, made):
    assert apply_fix(tmp_path, functor(members, made), "split-struct", "main.cpp").findings == ()


@pytest.mark.parametrize(
    ("members", "made"),
    [
        ("Config c;", "K k{{1, {2}}, out};"),
        ("Config c;", "K k{{1}, out};"),
        ("Config c;", "K k{1};"),
        ("Config c;", "K k{Like(), out};"),
        ("Config c;", "K k{.c = {1, {2}}};"),
        ("Config c;", "K k; k.c = {1, {2}};"),
        ("Config c;", "K k; config = k.c;"),
        ("Config c{1, {2}};", "K k;"),
        ("Config c, d;", "K k;"),
        ("Config c; K() : c{1, {2}} {}", "K k;"),
    ],
)
def test_declines_for_a_functor_that_needs_the_whole_struct(tmp_path, members, made):
    assert_declined(tmp_path, functor(members, made), "split-struct", "main.cpp")


def test_a_functor_keeps_a_field_that_a_headers_template_uses(tmp_path):
    files = {"count.hpp": "template <class F> int count(const F &f) { return f.c.count; }"}
    text = '#include "count.hpp"\n' + functor(made="K k{config, out}; count(k);")
    assert "count(whole.count)" in apply_fix(tmp_path, text, "split-struct", "main.cpp", files=files).text
