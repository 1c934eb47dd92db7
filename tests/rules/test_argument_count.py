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


def test_quiet_on_global_pointers_helpers_and_unknown_limits(tmp_path):
    assert check(tmp_path, kernel("global const float *", 20)) == ()
    assert check(tmp_path, kernel("constant float *", 20).removeprefix("kernel ")) == ()
    assert check(tmp_path, kernel("constant float *", 20), device={"max_constant_args": None}) == ()
