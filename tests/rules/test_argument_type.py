import pytest

from tests.support import check, codes, marked

HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


@pytest.mark.parametrize(
    ("prelude", "parameter", "says"),
    [
        ("", "bool x", "Use 'uchar'"),
        ("", "const size_t x", "Use 'ulong'"),
        ("", "ptrdiff_t x", "Use 'long'"),
        ("typedef uintptr_t address;", "address x", "Use 'ulong'"),
        ("", "half x", "cl_khr_fp16"),
        ("", "event_t x", "only on the device"),
        ("typedef struct { int a; struct { bool on[2]; } in; } S;", "S x", "its field 'in.on'"),
        ("typedef union { int a; size_t n; } S;", "S x", "its field 'n'"),
        ("typedef struct { half h; } S;", "S x", "cl_khr_fp16"),
        ("", "float *x", "__global"),
        ("", "float x[4]", "__global"),
    ],
)
def test_replaces_the_compilers_error(tmp_path, prelude, parameter, says):
    text = f"{prelude}\nkernel void k({parameter}) {{}}"
    (finding,) = check(tmp_path, text)
    assert (finding.code, marked(text, finding.span)) == ("argument-type", "x")
    assert says in finding.message


@pytest.mark.parametrize("name", ["clk_event_t", "ndrange_t", "reserve_id_t"])
def test_types_of_device_side_enqueue(tmp_path, name):
    assert codes(check(tmp_path, f"kernel void k({name} x) {{}}", std="CL2.0")) == ["argument-type"]


@pytest.mark.parametrize(
    "text",
    [
        "kernel void k(global bool *a, global size_t *b, global half *c, ulong d, local float *e) {}",
        "kernel void k(global float a[4], sampler_t s, image2d_t i) {}",
        "int helper(bool a, size_t b, float *c) { return a + b + *c; }",
        "typedef struct { bool on; } S; kernel void k(global S *s) {}",
        HALF + "kernel void k(half x, half4 y) {}",
    ],
)
def test_quiet(tmp_path, text):
    assert check(tmp_path, text) == ()


def test_sycl_may_pass_bool_and_size_t(tmp_path):
    text = "#include <sycl/sycl.hpp>\n"
    text += "void f(sycl::queue q, int *p, bool b, size_t n) { q.single_task([=] { p[n] = b; }); }"
    assert check(tmp_path, text, "main.cpp") == ()
