import pytest

from tests.fixes.harness import apply_fix, offered
from tests.support import check, marked


@pytest.mark.parametrize(
    ("text", "name", "device_type"),
    [
        ("kernel void k(global cl_float4 *out) {}", "cl_float4", "float4"),
        ("kernel void k(global int *out, const cl_uint n) { *out = n; }", "cl_uint", "uint"),
        ("typedef struct { cl_long a; } S; kernel void k(void) {}", "cl_long", "long"),
        ("typedef cl_double real; kernel void k(void) {}", "cl_double", "double"),
        ("int f(cl_short x) { return x; } kernel void k(void) {}", "cl_short", "short"),
        ("kernel void k(global int *out) { cl_int a = 1, b = 2; out[a] = b; }", "cl_int", "int"),
        ("kernel void k(global int *out) { for (cl_int i = 0; i < 4; i++) out[i] = 0; }", "cl_int", "int"),
        ("kernel void k(global int *out) { *out = sizeof(cl_char); }", "cl_char", "char"),
        ("kernel void k(cl_sampler s) {}", "cl_sampler", "sampler_t"),
    ],
)
def test_one_finding_whose_fix_mends_the_file(tmp_path, text, name, device_type):
    (finding,) = check(tmp_path, text)
    assert (finding.code, marked(text, finding.span)) == ("host-type", name)
    applied = apply_fix(tmp_path, text, "device-type")
    assert (applied.text, applied.findings, applied.fix.safe) == (text.replace(name, device_type), (), True)


def test_a_memory_object_becomes_a_pointer_of_the_users_choice(tmp_path):
    applied = apply_fix(tmp_path, "kernel void k(cl_mem out) { out[0] = 1; }", "device-type", title="int")
    assert (applied.text, applied.fix.safe) == ("kernel void k(__global int *out) { out[0] = 1; }", False)


def test_no_fix_for_a_handle_or_through_a_macro(tmp_path):
    for text in ("kernel void k(cl_context c) {}", "#define REAL cl_float\nkernel void k(REAL x) {}"):
        assert [finding.code for finding in check(tmp_path, text)] == ["host-type"]
        assert "device-type" not in [fix.id for fix in offered(tmp_path, text)]


def test_not_safe_in_a_header_that_a_host_may_share(tmp_path):
    files = {"shared.h": "typedef struct { cl_uint n; } S;"}
    (finding,) = check(tmp_path, '#include "shared.h"\n', files=files, with_fixes=True)
    assert [fix.safe for fix in finding.fixes] == [False]


@pytest.mark.parametrize(
    "text",
    [
        "typedef int cl_int; kernel void k(cl_int x) {}",
        "#define cl_float float\nkernel void k(cl_float x) {}",
        "typedef int cl_int; typedef struct { cl_int a[MISSING]; } S; kernel void k(S s) {}",
        "kernel void k(cl_integer x) { cl_mem_fence_flags f = CLK_LOCAL_MEM_FENCE; barrier(f); }",
    ],
)
def test_quiet_on_the_programs_own_names(tmp_path, text):
    assert "host-type" not in [finding.code for finding in check(tmp_path, text)]
