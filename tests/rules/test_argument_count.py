import pytest

from cl_lsp.analysis.model import Severity
from tests.support import check, marked


def kernel(parameter, count):
    return f"kernel void k({', '.join(f'{parameter} a{index}' for index in range(count))}) {{}}"


@pytest.mark.parametrize(
    ("parameter", "limit", "device", "what"),
    [
        ("constant float *", 8, {}, "__constant arguments"),
        ("write_only image2d_t", 8, {}, "write-only images"),
        ("image2d_t", 3, {"max_read_image_args": 3}, "read-only images"),
        ("read_write image2d_t", 2, {"max_read_write_image_args": 2}, "read-write images"),
        ("sampler_t", 16, {}, "samplers"),
        ("char", 128, {}, "arguments"),
        ("char", 255, {"max_parameter_size": 2048}, "arguments"),
    ],
)
def test_one_past_each_limit(tmp_path, parameter, limit, device, what):
    assert check(tmp_path, kernel(parameter, limit), device=device, std="CL2.0") == ()
    text = kernel(parameter, limit + 1)
    (finding,) = check(tmp_path, text, device=device, std="CL2.0")
    assert (finding.code, finding.severity) == ("argument-count", Severity.WARNING)
    assert f"has {limit + 1} {what}; Portable OpenCL allows {limit}." in finding.message
    assert marked(text, finding.related[0].span) == f"a{limit}"


def test_constant_arrays_are_pointers_too(tmp_path):
    text = "kernel void k(constant float a[4], constant float b[]) {}"
    assert "has 2 __constant" in check(tmp_path, text, device={"max_constant_args": 1})[0].message


def test_an_enforced_limit_is_an_error(tmp_path):
    (finding,) = check(tmp_path, kernel("constant int *", 9), device={"enforced": frozenset({"max_constant_args"})})
    assert finding.severity is Severity.ERROR


def test_quiet_on_global_pointers_and_helpers(tmp_path):
    assert check(tmp_path, kernel("global const float *", 20)) == ()
    assert check(tmp_path, kernel("constant float *", 20).removeprefix("kernel ")) == ()


def test_an_unknown_limit_is_noted_only_where_it_matters(tmp_path):
    (note,) = check(tmp_path, kernel("constant float *", 20), device={"max_constant_args": None})
    assert note.code == "not-checked"
    assert check(tmp_path, kernel("constant float *", 8), device={"max_constant_args": None}) == ()


def test_constant_tables_count_unless_the_compiler_is_known_to_join_them(tmp_path):
    tables = "".join(f"constant int t{n}[2] = {{1, 2}}, s{n} = 3;\n" for n in range(7))
    terms = " + ".join(f"t{n}[*a] * s{n}" for n in range(7))
    text = f"{tables}kernel void k(global int *out, constant int *a, constant int *b) {{ *out = {terms}; }}"
    (finding,) = check(tmp_path, text)
    assert "9 __constant arguments and tables" in finding.message
    assert check(tmp_path, text, device={"vendor": "nvidia"}) == ()


def test_declared_samplers_count_if_the_kernel_uses_them(tmp_path):
    declared = "constant sampler_t a = CLK_FILTER_LINEAR, b = CLK_FILTER_NEAREST, unused = CLK_FILTER_LINEAR;\n"
    reads = " + ".join(f"read_imagef(image, {name}, (float2)(0))" for name in "abcd")
    body = f"const sampler_t d = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP; *out = {reads};"
    text = f"{declared}kernel void k(global float4 *out, image2d_t image, sampler_t c) {{ {body} }}"
    (finding,) = check(tmp_path, text, device={"max_samplers": 3})
    assert "4 samplers" in finding.message


def test_write_only_images_count_beside_a_read_write_one(tmp_path):
    text = "kernel void k(write_only image2d_t a, write_only image2d_t b, read_write image2d_t c) {}"
    (finding,) = check(tmp_path, text, std="CL2.0", device={"max_read_write_image_args": 2})
    assert "3 read-write and write-only images" in finding.message
    assert check(tmp_path, text.replace("read_write", "write_only"), device={"max_read_write_image_args": 0}) == ()


def test_a_device_without_images_draws_one_error(tmp_path):
    text = "kernel void k(read_only image2d_t a, write_only image2d_t b, sampler_t c) {}"
    none = dict.fromkeys(("max_read_image_args", "max_write_image_args", "max_samplers"), 0)
    (finding,) = check(tmp_path, text, device=none)
    assert (finding.severity, "takes images" in finding.message) == ("error", True)
