import pytest

from cl_lsp.analysis.model import Severity
from tests.support import check

TABLE = "kernel void k(global float *global *rows) { rows[0][0] = 1; }"


def verdicts(findings):
    return [(finding.code, finding.severity) for finding in findings]


@pytest.mark.parametrize(
    "text",
    [TABLE, "kernel void k(global float **rows) {}", "typedef global float *Row; kernel void k(global Row *rows) {}"],
)
def test_one_error_up_to_1_2_even_with_svm(tmp_path, text):
    findings = check(tmp_path, text, device={"svm": True})
    assert verdicts(findings) == [("pointer-to-pointer", Severity.ERROR)]
    assert "one flat buffer" in findings[0].message


@pytest.mark.parametrize("std", ["CL2.0", "CL3.0"])
def test_from_2_0_it_takes_shared_virtual_memory(tmp_path, std):
    assert check(tmp_path, TABLE, std=std, device={"svm": True}) == ()
    assert verdicts(check(tmp_path, TABLE, std=std)) == [("pointer-to-pointer", Severity.WARNING)]


def test_a_private_level_stays_an_error(tmp_path):
    findings = check(tmp_path, "kernel void k(global float **rows) {}", std="CL2.0", device={"svm": True})
    assert verdicts(findings) == [("pointer-to-pointer", Severity.ERROR)]


def test_quiet_on_helpers_and_pointers_to_arrays(tmp_path):
    assert check(tmp_path, "void f(global float **row) {}\nkernel void k(global float (*rows)[4]) {}") == ()
