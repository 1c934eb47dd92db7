"""Launches that must fail."""

import pytest

from cl_lsp.devices.profiles import blank_profile, built_in_profiles
from tests.hosts.hosting import python_host
from tests.support import check

KERNEL = "kernel void k(global float *data) {}"


def on(device_id):
    device = blank_profile("lab").device if device_id == "unknown" else built_in_profiles()[device_id].device
    return {"devices": (device,)}


def verdicts(findings):
    return [(finding.code, finding.severity.value) for finding in findings]


def sycl(launch, attribute="", around="{}"):
    call = f"q.parallel_for(sycl::nd_range{launch}, [=](auto item) {attribute} {{}});"
    return f"#include <sycl/sycl.hpp>\nvoid run(sycl::queue &q) {{ {around.format(call)} }}\n"


ERROR, WARNING = [("work-group-size", "error")], [("work-group-size", "warning")]
NOTE = [("not-checked", "information")]


# PoCL 3.1 and NVIDIA's driver 580 refuse the uneven launch in every version.
@pytest.mark.parametrize(
    ("sizes", "options", "device_id", "expected"),
    [
        ("(100,), (64,)", "", "portable", ERROR),
        ("(128, 10), (64, 4)", "'-cl-std=CL1.2'", "intel-arc-a770", ERROR),
        ("(100,), (64,)", "'-cl-std=CL2.0 -cl-uniform-work-group-size'", "amd-mi250", ERROR),
        ("(100,), (64,)", "'-cl-std=CL3.0'", "nvidia-h200", ERROR),
        ("(100,), (64,)", "sys.argv[1]", "nvidia-h200", ERROR),
        ("(100,), (64,)", "'-cl-std=CL3.0'", "unknown", NOTE),
        ("(100,), (64,)", "'-cl-std=CL3.0'", "intel-arc-a770", []),
        ("(100,), (64,)", "'-cl-std=CL2.0'", "portable", []),
        ("(100,), (64,)", "sys.argv[1]", "portable", []),
        ("(128,), (64,)", "", "nvidia-h200", []),
        ("(100,), None", "", "nvidia-h200", []),
    ],
)
def test_an_uneven_range_in_opencl(tmp_path, sizes, options, device_id, expected):
    host = python_host(f"program.k(queue, {sizes}, data)").replace("build()", f"build({options})")
    assert verdicts(check(tmp_path, host, "host.py", files={"k.cl": KERNEL}, **on(device_id))) == expected


@pytest.mark.parametrize(
    ("size", "device_id", "expected"),
    [
        ("1, 1, 256", "nvidia-a100", ERROR),
        ("256, 1, 1", "nvidia-a100", []),
        ("1, 1, 256", "intel-arc-a770", []),
        ("1, 1, 2048", "nvidia-a100", ERROR),
        ("1, 1, 128", "unknown", NOTE),
        ("512, 1, 1", "unknown", NOTE),
        ("16, 16, 1", "unknown", []),
        ("32, 32, 1", "amd-mi300x", []),
        ("64, 32, 1", "amd-mi300x", ERROR),
        ("32, 32, 1", "portable", []),
        ("256, 256, 1", "portable", WARNING),
    ],
)
def test_a_required_size_in_all_and_by_dimension(tmp_path, size, device_id, expected):
    text = f"__attribute__((reqd_work_group_size({size}))) {KERNEL}"
    assert verdicts(check(tmp_path, text, **on(device_id))) == expected


@pytest.mark.parametrize(
    ("text", "device_id", "expected"),
    [
        (sycl("<1>(100, 64)"), "portable", ERROR),
        (sycl("<1>(100, 64)", around="if (100 % 64 == 0) {}"), "portable", []),
        (sycl("<1>(128, 64)", "[[sycl::reqd_work_group_size(32)]]"), "portable", ERROR),
        (sycl("<2>({8, 64}, {4, 32})", "[[sycl::reqd_work_group_size(4, 32)]]"), "portable", []),
        (sycl("<3>({1, 1, 64}, {1, 1, 32})", "[[sycl::reqd_work_group_size(32)]]"), "portable", []),
        (sycl("<3>({256, 1, 1}, {256, 1, 1})"), "nvidia-a100", ERROR),
        (sycl("<3>({1, 1, 256}, {1, 1, 256})"), "nvidia-a100", []),
        (sycl("<1>(1024, 1024)"), "amd-mi250", []),
        (sycl("<1>(64, 64)", "[[sycl::reqd_sub_group_size(32)]]"), "amd-mi250", [("sub-group-size", "error")]),
        (sycl("<1>(64, 64)", "[[intel::reqd_sub_group_size(16)]]"), "intel-max-1550", []),
        (sycl("<1>(64, 64)", "[[sycl::reqd_sub_group_size(32)]]"), "portable", []),
        (sycl("<1>(64, 64)", "[[sycl::reqd_sub_group_size(32)]]"), "unknown", NOTE),
    ],
)
def test_sycl(tmp_path, text, device_id, expected):
    assert verdicts(check(tmp_path, text, "main.cpp", **on(device_id))) == expected


# ocloc refuses a size that the device lacks. NVIDIA's compiler and PoCL build any.
@pytest.mark.parametrize(
    ("device_id", "severities"), [("intel-arc-a770", []), ("intel-arc-b580", ["error"]), ("nvidia-h200", ["warning"])]
)
def test_a_sub_group_size_in_opencl(tmp_path, device_id, severities):
    findings = check(tmp_path, f"__attribute__((intel_reqd_sub_group_size(8))) {KERNEL}", **on(device_id))
    assert verdicts(findings) == [("sub-group-size", severity) for severity in severities]
