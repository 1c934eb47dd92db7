import pytest

from tests.fixes.harness import apply_fix, assert_declined
from tests.summaries.support import check, check_sycl
from tests.support import codes, marked

LACKING = {"device": {"fp64": False}}


def opencl(body, above=""):
    return f"{above}\n__kernel void k(__global float *out, float x, float4 v, int n) {{ {body} }}"


def sycl(body, host="", above=""):
    return f"""#include <sycl/sycl.hpp>
#include <cmath>
{above}
void run(sycl::queue q, float *out, float x, int n) {{
  {host}
  q.single_task([=] {{ {body} }});
}}"""


def found(folder, source):
    findings = check(folder, source, **LACKING) if folder else check_sycl(source, **LACKING)
    return [(one.code, one.severity, marked(source, one.span)) for one in findings]


@pytest.mark.parametrize(
    ("above", "body", "place"),
    [
        ("", "double d = x * 0.5; *out = d * 2.0;", "d"),
        ("", "double d = x; *out = sqrt(d);", "d"),
        ("", "double d = (double)n;", "d"),
        ("", "double d[2]; d[0] = x;", "d"),
        ("", "*out = (double)n / 3;", "(double)n"),
        ("", "double4 d;", "double4"),
        ("", "*out = convert_double(n);", "convert_double"),
        ("typedef double real;", "real a = x, b = a; *out = b;", "a"),
        ("typedef struct { double d; } S;", "S s; s.d = x;", "s"),
        ("typedef struct { double d; } S;", "", "d"),
        ("__constant double K = 2;", "*out = x * K;", "K"),
        ("double f(void) { return 1; }", "*out = f();", "f"),
        ("__kernel void other(__global const double *in) {}", "", "in"),
    ],
)
def test_a_type_is_one_error(tmp_path, above, body, place):
    assert found(tmp_path, opencl(body, above)) == [("fp64", "error", place)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("*out = x * 0.5;", "*out = x * 0.5f;"),
        ("*out = (1. - x) * 1e-3 + .5;", "*out = (1.f - x) * 1e-3f + .5f;"),
        ("*out += 0x1p-3;", "*out += 0x1p-3f;"),
        ("if (x > 0.1) *out = 1;", "if (x > 0.1f) *out = 1;"),
        ("*out = n / 2.0;", "*out = n / 2.0f;"),
        ("*out = n ? x : -1.0;", "*out = n ? x : -1.0f;"),
        ("*out = sqrt(x * 2.0);", "*out = sqrt(x * 2.0f);"),
        ("*out = sqrt(2.0);", "*out = sqrt(2.0f);"),
        ("*out = x * M_PI;", "*out = x * M_PI_F;"),
        ("v = v * 0.5;", "v = v * 0.5f;"),
        ("\n#define HALF 0.5\n*out = x * HALF;", "\n#define HALF 0.5f\n*out = x * HALF;"),
        (
            "\n#define SQUARE(a) ((a) * (a))\n*out = SQUARE(x + 1.0);",
            "\n#define SQUARE(a) ((a) * (a))\n*out = SQUARE(x + 1.0f);",
        ),
    ],
)
def test_a_literal_is_one_warning_with_a_fix(tmp_path, before, after):
    assert [one[:2] for one in found(tmp_path, opencl(before))] == [("fp64", "warning")]
    applied = apply_fix(tmp_path, opencl(before), "float-literal", **LACKING)
    assert (applied.text, applied.codes, applied.fix.safe) == (opencl(after), [], True)


@pytest.mark.parametrize(
    "body",
    [
        "float a = 0.5, b = -1.0 / 3.0; *out = a + b; *out = 2.5;",
        "*out = x * (float)(1.0 / 3) * 0.5f;",
        "v = (float4)(0.0, 1.0, 2.0, 3.0);",
        "float table[2] = {0.25, 0.75}; *out = table[n];",
        'printf("%f", x);',
        "*out = pow(x, 2.0) + clamp(x, 0.0, 1.0);",
        "\n#ifdef cl_khr_fp64\ndouble d = x * 0.5;\n#endif\n",
        "/* double d = 0.5; */ int doubled = 2 * n;",
    ],
)
def test_stays_quiet(tmp_path, body):
    assert found(tmp_path, opencl(body)) == []


@pytest.mark.parametrize("fp64", [True, None])
def test_only_a_device_that_is_known_to_lack_it_counts(tmp_path, fp64):
    assert codes(check(tmp_path, opencl("double d = x; *out = x * 0.5;"), device={"fp64": fp64})) == (
        [] if fp64 else ["not-checked"]
    )


def test_fixes_the_whole_file_but_what_is_harmless(tmp_path):
    source = opencl("float a = 0.5; *out = f(a) * 3.0 + 1; out[1] = x * M_PI;", "float f(float x) { return x / 2.0; }")
    applied = apply_fix(tmp_path, source, "float-literals", **LACKING)
    assert applied.text == source.replace("3.0", "3.0f").replace("2.0", "2.0f").replace("M_PI", "M_PI_F")
    assert applied.codes == []


def test_declines_a_literal_that_no_float_holds(tmp_path):
    assert_declined(tmp_path, opencl("*out = x * 1e300;"), "float-literal", **LACKING)


@pytest.mark.parametrize(
    ("source", "severity", "place"),
    [
        (sycl("*out = x * 0.5;"), "warning", "0.5"),
        (sycl("*out = sycl::sqrt(x + 1.0);"), "warning", "1.0"),
        (sycl("*out = x * M_PI;"), "warning", "M_PI"),
        (sycl("*out = x * PI;", above="constexpr double PI = 3.14;"), "warning", "PI"),
        (sycl("*out = std::pow(x, 2);"), "warning", "std::pow(x, 2)"),
        (sycl("*out = f(x);", above="template <class T> T f(T x) { return x * 0.5; }"), "warning", "0.5"),
        (sycl("double d = x; *out = d * 0.5;"), "error", "d"),
        (sycl("*out = x * scale * 0.5;", "double scale = n;"), "error", "scale"),
        (sycl("*out = data[0];", "double *data = sycl::malloc_device<double>(1, q);"), "error", "data"),
        (sycl("*out = s.d;", "S s{};", "struct S { double d; };"), "error", "s"),
        (sycl("sycl::vec<double, 2> v;"), "error", "v"),
    ],
    ids=range(11),
)
def test_sycl(source, severity, place):
    assert found(None, source) == [("fp64", severity, place)]


@pytest.mark.parametrize(
    "source",
    [
        sycl("*out = x * scale;", "double wide = n * 0.5; float scale = wide;"),
        sycl("constexpr double k = 0.5; *out = x * float(k) + static_cast<float>(1.0 / 3);"),
        sycl("*out = std::sqrt(x) + sycl::pow(x, 2.0f);"),
        sycl("*out = f(x);", "f(0.5);", "template <class T> T f(T x) { return x * T(0.5); }"),
        sycl("double d = x; *out = d;", "if (!q.get_device().has(sycl::aspect::fp64)) return;"),
    ],
    ids=range(5),
)
def test_sycl_stays_quiet(source):
    assert found(None, source) == []


def test_the_sycl_fix_changes_results_and_leaves_the_host_alone(tmp_path):
    source = sycl("*out = x * 0.1; out[1] = x * M_PI;", "x = x * 0.3;")
    applied = apply_fix(tmp_path, source, "float-literals", "main.cpp", **LACKING)
    assert applied.text == source.replace("0.1", "0.1f").replace("M_PI", "float(M_PI)")
    assert (applied.codes, applied.fix.safe) == ([], False)
