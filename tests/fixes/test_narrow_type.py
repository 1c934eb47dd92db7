import pytest

from tests.fixes.harness import apply_fix, assert_declined, offered
from tests.fixes.sources import sycl


def kernel(parameter, body, prelude=""):
    return f"{prelude}\nkernel void k(global double *out, {parameter}) {{ {body} }}\n"


@pytest.mark.parametrize(
    ("parameter", "body", "new_parameter", "new_body"),
    [
        ("const double x", "*out = 2 * x + 1;", "const float x", "*out = 2 * x + 1;"),
        ("double x", "*out = fmin(*out, -x * 2);", "float x", "*out = fmin(*out, -(double)x * 2);"),
        ("double x", "x += 1; *out = as_long(x);", "float x", "x += 1; *out = as_long((double)x);"),
        ("long x", "if (x > 0) out[x] = x << 40;", "int x", "if (x > 0) out[x] = (long)x << 40;"),
        ("ulong x", "*out = min(x, 4ul);", "uint x", "*out = min((ulong)x, 4ul);"),
        ("long x", "uint u = 1; *out = u < x;", "int x", "uint u = 1; *out = u < (long)x;"),
        ("unsigned long int x", "*out = x;", "unsigned int x", "*out = x;"),
        ("double4 x", "*out = x.w + length(x.xy);", "float4 x", "*out = x.w + length(convert_double2(x.xy));"),
        ("real x", "*out = x;", "float x", "*out = x;"),
    ],
)
def test_parameters(tmp_path, parameter, body, new_parameter, new_body):
    applied = apply_fix(tmp_path, kernel(parameter, body, "typedef double real;"), "narrow-type")
    assert applied.text == kernel(new_parameter, new_body, "typedef double real;")
    assert not applied.fix.safe


def test_prototypes_and_calls(tmp_path):
    prelude = "kernel void k(global double *, double2);\nkernel void j(global double *o) { k(o, (double2)(1)); }"
    applied = apply_fix(tmp_path, kernel("double2 x", "*out = x.x;", prelude), "narrow-type")
    assert "(global double *, float2);" in applied.text and "k(o, convert_float2((double2)(1)));" in applied.text


def test_fields_at_any_depth(tmp_path):
    prelude = (
        "typedef struct { long id, /* why */ parent; } Key;\ntypedef struct { double w[200]; Key key; } S;\n"
        "double top(S s) { return fmax(s.w[s.key.id], 0.0); }"
    )
    applied = apply_fix(tmp_path, kernel("S s", "*out = top(s);", prelude), "narrow-type")
    assert "{ int id, /* why */ parent; }" in applied.text and "fmax((double)s.w[s.key.id], 0.0)" in applied.text
    assert "(1624 → 816 B, fits)" in applied.fix.title and applied.findings == ()


def test_all_arguments_at_once(tmp_path):
    applied = apply_fix(tmp_path, kernel("double a, long b", "out[b] = a;"), "narrow-type", title="2 arguments")
    assert "float a, int b" in applied.text and "24 → 16 B" in applied.fix.title


def test_says_when_it_is_not_enough(tmp_path):
    text = kernel("S s", "*out = s.w[0];", "typedef struct { double w[1000]; } S;")
    applied = apply_fix(tmp_path, text, "narrow-type")
    assert "(8008 → 4008 B, still over the limit)" in applied.fix.title
    assert (applied.codes, applied.fix.complete) == (["argument-size"], False)
    assert offered(tmp_path, text)[0].complete


@pytest.mark.parametrize(
    ("prelude", "parameter", "body"),
    [
        ("", "float x", "*out = x;"),
        ("", "global double *x", "*out = *x;"),
        ("", "double x", "*out = modf(*out, &x);"),
        ("", "double x", "*out = sizeof(x);"),
        ("", "double2 x", "x += (double2)(1);"),
        ("#define REAL double", "REAL x", "*out = x;"),
        ("#define ROOT sqrt(x)", "double x", "*out = ROOT;"),
        ("#define CLAMP(v) v = fmin(v, 1.0)", "double x", "CLAMP(x);"),
        ("", "double x", "\n#ifdef SAFE\n*out = fmin(x, 1.0);\n#endif\n"),
        ("typedef struct { double w[4]; } S;", "S s", "*out = vload2(0, s.w).x;"),
        ("typedef struct { double w; } S;\n#define W(s) sqrt(s.w)", "S s", "*out = W(s);"),
        ("typedef struct { double2 w; } S; constant S one = {(double2)(1)};", "S s", "*out = s.w.x;"),
        ("typedef union { double d; long bits; } S;", "S s", "*out = s.bits;"),
        ("typedef double Row[4]; typedef struct { Row w; } S;", "S s", "*out = s.w[0];"),
        ("typedef struct __attribute__((aligned(8))) { double w; } S;", "S s", "*out = s.w;"),
    ],
)
def test_declines_in_opencl(tmp_path, prelude, parameter, body):
    assert_declined(tmp_path, kernel(parameter, body, prelude), "narrow-type")


@pytest.mark.parametrize(
    ("before", "captures", "body", "expected"),
    [
        ("double x = 1;", "=", "out[i] = x;", "[=, x = static_cast<float>(x)](sycl::id<1> i) { out[i] = x; }"),
        ("long x = 1;", "out, x", "out[i] = sycl::max(x, 2L);", "sycl::max(static_cast<long>(x), 2L)"),
        ("", "=, x = 2.0 * 3", "out[i] = x;", "[=, x = static_cast<float>(2.0 * 3)]"),
        ("sycl::double4 x{};", "=", "out[i] = sycl::length(x);", "length(x.convert<double>())"),
        ("double x[200] = {1.5, 2};", "=", "out[i] = x[i];", "float x[200] = {1.5, 2};"),
    ],
)
def test_captures(tmp_path, before, captures, body, expected):
    assert expected in apply_fix(tmp_path, sycl(before, body, captures), "narrow-type", "main.cpp").text


def test_fields_that_the_host_uses_too(tmp_path):
    types = "struct S { double w[200]; };\ndouble top(const S &s) { return sycl::fmax(s.w[0], 1.0); }"
    applied = apply_fix(
        tmp_path, sycl("S s{}; s.w[0] = 2;", "out[i] = s.w[i];", types=types), "narrow-type", "main.cpp"
    )
    assert "float w[200]" in applied.text and "fmax(static_cast<double>(s.w[0]), 1.0)" in applied.text


def test_a_functors_member(tmp_path):
    text = """#include <sycl/sycl.hpp>
struct K { K(float *p, double x) : p(p), x(x) {} void operator()() const { *p = x; } float *p; double x; };
void f(sycl::queue q, float *p) { q.single_task(K{p, 1}); }"""
    assert "float *p; float x; }" in apply_fix(tmp_path, text, "narrow-type", "main.cpp").text


@pytest.mark.parametrize(
    ("types", "before", "body"),
    [
        ("", "size_t n = 1;", "out[i] = n;"),
        ("", "double x = 1;", "const double *p = &x; out[i] = *p;"),
        ("void fill(double *);", "double x[9]; fill(x);", "out[i] = x[i];"),
        ("struct S { double w; }; double get();", "S s{get()};", "out[i] = s.w;"),
        ("struct S { double w; }; void read(double &);", "S s; read(s.w);", "out[i] = s.w;"),
        ("struct S { double w; double &get() { return w; } };", "S s;", "out[i] = s.w;"),
        ("struct S { double w; S(double x) : w{x} {} };", "S s(1);", "out[i] = s.w;"),
        ("struct S { double w[4]; };", "S s; for (double &w : s.w) w = 1;", "out[i] = s.w[0];"),
        ("struct S { double w; }; template <class T> void z(T &t) { double &r = t.w; }", "S s; z(s);", "out[i] = s.w;"),
        ("template <class T> struct S { T w; };", "S<double> s;", "out[i] = s.w;"),
    ],
)
def test_declines_in_sycl(tmp_path, types, before, body):
    assert_declined(tmp_path, sycl(before, body, types=types), "narrow-type", "main.cpp")


@pytest.mark.parametrize(
    "run",
    [
        "template <class T> void f(sycl::queue q, T *p, T x) { q.single_task([=] { *p = x; }); }\n"
        "void g(sycl::queue q, double *p) { f(q, p, 1.0); }",
        "struct K { float *p; double x; void operator()() const { *p = x; } };\n"
        "void f(sycl::queue q, float *p, double x) { q.single_task(K{p, x}); }",
    ],
)
def test_declines_on_a_template_parameter_and_an_aggregate_functor(tmp_path, run):
    assert_declined(tmp_path, f"#include <sycl/sycl.hpp>\n{run}", "narrow-type", "main.cpp")
