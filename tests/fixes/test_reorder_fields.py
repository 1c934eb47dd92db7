import pytest

from tests.fixes.harness import apply_fix, assert_declined
from tests.fixes.sources import in_c_string, sycl

RAY = "typedef struct { char hit; float4 from; char done; } Ray;\n"
KERNEL = "kernel void k(global float *out, Ray ray) { *out = ray.hit; }\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_move_with_their_fields(tmp_path, newline):
    hit = "  // Set by the tracer.\n  char hit; // 0 or 1\n"
    origin = "  /* World\n     space. */\n  float4 from, to; /* ends */\n"
    shape = "typedef struct { // one ray\n%s  char done;\n} Ray;\n" + KERNEL
    applied = apply_fix(tmp_path, (shape % (hit + origin)).replace("\n", newline), "reorder-fields")
    assert applied.text == (shape % (origin + hit)).replace("\n", newline)
    assert "(80 → 64 B, fits)" in applied.fix.title


def test_a_line_comment_never_swallows_code(tmp_path):
    text = "typedef struct { char hit; // 0 or 1\n float4 from; char done; } Ray;\n" + KERNEL
    assert "char hit; // 0 or 1\n" in apply_fix(tmp_path, text, "reorder-fields").text


def test_mends_a_kernel_that_padding_tips_over(tmp_path):
    text = RAY + "typedef struct { Ray rays[25]; } Bundle; kernel void k(Bundle b) { Ray r = {.hit = 1}, z = {0}; }"
    applied = apply_fix(tmp_path, text, "reorder-fields")
    assert "(1200 → 800 B, fits)" in applied.fix.title and "argument-size" not in applied.codes


def test_a_struct_in_a_header(tmp_path):
    applied = apply_fix(tmp_path, '#include "ray.h"\n' + KERNEL, "reorder-fields", files={"ray.h": RAY})
    assert list(applied.files.values()) == ["typedef struct { float4 from; char hit; char done; } Ray;\n"]


def test_a_struct_in_a_string(tmp_path):
    text = in_c_string("typedef struct {", "char hit;", "float4 from;", "char done;", "} Ray;", KERNEL.strip())
    assert '"float4 from;\\n"\n  "char hit;\\n"' in apply_fix(tmp_path, text, "reorder-fields", "host.c").text


@pytest.mark.parametrize(
    "types",
    [
        "typedef struct { float4 from; char hit; char done; } Ray;",
        RAY + "constant Ray none = {1, (float4)(0), 2};",
        RAY + "int f(void) { return ((Ray){1}).hit; }",
        RAY + "constant Ray both[2] = {1, (float4)(0), 2};",
        RAY + "typedef struct { int n; Ray ray; } Held; constant Held held = {.ray = {1}};",
        RAY + "#ifdef DEBUG\nconstant Ray none = {1, (float4)(0), 2};\n#endif",
        RAY + "int f(global Ray *ray) { return *(global int *)ray; }",
        RAY + '_Static_assert(sizeof(Ray) == 48, "");',
        "typedef struct __attribute__((packed)) { char hit; float4 from; char done; } Ray;",
        "typedef struct { char hit; float4 from; char done __attribute__((aligned(16))); } Ray;",
        "typedef struct { char hit;\n#ifdef WIDE\nint more;\n#endif\nfloat4 from; char done; } Ray;",
        "#define FIELDS char hit; float4 from; char done;\ntypedef struct { FIELDS } Ray;",
        "typedef struct { char hit; struct P { float4 p; } from; char done; } Ray;",
        "typedef union { char hit; float4 from; } Ray;",
    ],
)
def test_declines_in_opencl(tmp_path, types):
    assert_declined(tmp_path, f"{types}\n{KERNEL}", "reorder-fields")


def test_declines_where_another_includer_fills_it_by_position(tmp_path):
    files = {"ray.h": RAY, "other.cl": '#include "ray.h"\nconstant Ray none = {1, (float4)(0), 2};'}
    assert_declined(tmp_path, '#include "ray.h"\n' + KERNEL, "reorder-fields", files=files)


def test_sycl(tmp_path):
    text = sycl(
        "Cell c{};", "out[i] = c.v;", types="struct Cell { char a = 1; double v; char b; int f() { return a; } };"
    )
    applied = apply_fix(tmp_path, text, "reorder-fields", "main.cpp")
    assert "{ double v; char a = 1; char b; int f()" in applied.text and "host" not in applied.fix.title


@pytest.mark.parametrize(
    ("members", "before"),
    [
        ("char a; double v; char b;", "Cell c{1, 2, 3};"),
        ("char a; double v; char b;", "Cell c{.a = 1, .v = 2};"),
        ("char a; double v; char b;", "Cell c{}; auto [x, y, z] = c;"),
        ("char a; double v; char b; Cell() : a(1), v(a) {}", "Cell c;"),
        ("char a = 1; double v = a; char b;", "Cell c;"),
        ("private: char a; public: double v; char b;", "Cell c;"),
    ],
)
def test_declines_in_sycl(tmp_path, members, before):
    text = sycl(before, "out[i] = c.v;", types=f"struct Cell {{ {members} }};")
    assert_declined(tmp_path, text, "reorder-fields", "main.cpp")
