from dataclasses import replace

import pytest

from cl_lsp.analysis.model import Severity
from cl_lsp.devices.device import Device
from tests.support import check, codes, marked

ENFORCED = {"name": "Strict", "max_parameter_size": 2048, "enforced": frozenset({"max_parameter_size"})}


def opencl(count, head=""):
    return f"typedef struct {{ char byte[{count}]; }} Blob;\nkernel void k({head}global char *out, Blob blob) {{}}"


def sycl(count, launch="h.single_task(", parameter="", setup="", body=""):
    return f"""#include <sycl/sycl.hpp>
struct Blob {{ char byte[{count}]; }};
void run(sycl::queue &q, char *out, Blob blob) {{
  q.submit([&](sycl::handler &h) {{
    {setup}
    {launch}[=]({parameter}) {{ *out = blob.byte[0]; {body} }});
  }});
}}"""


def test_exactly_the_limit_passes(tmp_path):
    assert check(tmp_path, opencl(1016)) == ()


def test_names_the_total_the_limit_and_the_largest_argument(tmp_path):
    text = opencl(1017)
    (finding,) = check(tmp_path, text)
    assert (
        finding.message == "kernel 'k' passes 1025 bytes of arguments; Portable OpenCL allows 1024. 'blob' takes 1017."
    )
    assert (finding.severity, marked(text, finding.span)) == (Severity.WARNING, "k")
    assert [marked(text, related.span) for related in finding.related] == ["blob"]


def test_an_enforced_limit_is_an_error(tmp_path):
    assert [finding.severity for finding in check(tmp_path, opencl(2041), device=ENFORCED)] == [Severity.ERROR]


def test_an_unknown_limit_is_not_checked(tmp_path):
    (note,) = check(tmp_path, opencl(99999), device={"max_parameter_size": None})
    assert (note.code, "max_parameter_size" in note.message) == ("not-checked", True)
    assert check(tmp_path, opencl(100), device={"max_parameter_size": None}) == ()


def test_padding_between_arguments_counts_only_where_the_device_aligns_them(tmp_path):
    """NVIDIA's compiler names 32771 bytes for this kernel, whose arguments sum to 32764."""
    text = opencl(32755, "char flag, ")
    assert "32771" in check(tmp_path, text, device={"max_parameter_size": 32764})[0].message
    assert check(tmp_path, text, device={"max_parameter_size": 32764, "counting": "sum"}) == ()


def test_one_finding_names_each_device_that_fails(tmp_path):
    devices = (Device(), replace(Device(), **ENFORCED), Device(name="Roomy", max_parameter_size=4352))
    (finding,) = check(tmp_path, opencl(3000), devices=devices)
    assert "Strict allows 2048, Portable OpenCL allows 1024." in finding.message
    assert finding.severity is Severity.ERROR


def test_the_known_arguments_can_be_too_many_bytes_on_their_own(tmp_path):
    findings = check(tmp_path, opencl(2000, "mystery m, "))
    assert any("passes at least 2008 bytes" in finding.message for finding in findings)


def test_a_lambda_is_reported_at_its_captures_with_its_launch(tmp_path):
    text = sycl(8000)
    (finding,) = check(tmp_path, text, "main.cpp", device=ENFORCED)
    assert (finding.severity, marked(text, finding.span)) == (Severity.ERROR, "[=]")
    assert "passes 8008 bytes" in finding.message
    assert [related.message for related in finding.related] == [
        "'blob' takes 8000 bytes",
        "the kernel is launched here",
    ]


def test_only_a_warning_where_the_sum_that_dpcpp_passes_fits(tmp_path):
    """DPC++ gives such a lambda a sizeof of 2056, and counts its stream as 104 bytes, not 144."""
    text = sycl(1904, setup="sycl::stream log(256, 64, h);", body="log << 1;")
    (finding,) = check(tmp_path, text, "main.cpp", device=ENFORCED)
    assert finding.severity is Severity.WARNING
    assert "passes 2056 bytes" in finding.message and "pass only 2016" in finding.message


def test_padding_is_left_out_of_dpcpps_sum_but_not_of_its_range_rounding_twin(tmp_path):
    """For this lambda DPC++'s -Wsycl-strict names 2056 bytes, and 2072 for the twin."""
    text = (
        "#include <sycl/sycl.hpp>\nstruct Blob { char bytes[2044]; };\n"
        "void f(sycl::queue q, Blob blob, int *out, int gain) {\n"
        "  q.parallel_for(sycl::range<1>(9), [gain, out, blob](sycl::id<1>) { *out = gain + blob.bytes[1]; });\n}"
    )
    (finding,) = check(tmp_path, text, "main.cpp", device={"max_parameter_size": 2040})
    assert "passes 2064 bytes" in finding.message and "it is 2056" in finding.message
    (finding,) = check(tmp_path, text, "main.cpp", device={"max_parameter_size": 2070})
    assert "makes 2072" in finding.message


@pytest.mark.parametrize(
    ("launch", "parameter", "warns"),
    [
        ("h.parallel_for(sycl::range<1>(9), ", "sycl::id<1>", True),
        ("h.parallel_for(sycl::nd_range<1>(8, 8), ", "sycl::nd_item<1>", False),
    ],
)
def test_range_rounding_warns_for_a_plain_range_alone(tmp_path, launch, parameter, warns):
    findings = check(tmp_path, sycl(2040, launch, parameter), "main.cpp", device=ENFORCED)
    assert codes(findings) == ["argument-size"] * warns
    assert all(finding.severity is Severity.WARNING and "makes 2056" in finding.message for finding in findings)
