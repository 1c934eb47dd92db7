import pytest

from cl_lsp.analysis.model import Severity
from tests.support import check, codes, marked


def test_says_which_argument_and_why(tmp_path):
    text = "typedef struct { int a; real b; } S;\nkernel void k(global S *fine, S broken) {}"
    (finding,) = [finding for finding in check(tmp_path, text) if finding.code == "unknown-size"]
    assert (finding.severity, marked(text, finding.span)) == (Severity.INFORMATION, "broken")
    assert "'b'" in finding.message


@pytest.mark.parametrize("parameter", ["real x", "cl_int x", "struct Later x"])
def test_does_not_double_a_finding_on_the_same_spot(tmp_path, parameter):
    found = codes(check(tmp_path, f"struct Later;\nkernel void k({parameter}) {{}}"))
    assert len(found) == 1 and found != ["unknown-size"]


def test_a_capture_whose_type_is_broken(tmp_path):
    text = """#include <sycl/sycl.hpp>
struct Config { vendor::Table table; int n; };
void f(sycl::queue q, int *p, Config config) { q.single_task([=] { *p = config.n; }); }"""
    assert codes(check(tmp_path, text, "main.cpp")) == ["unknown-size"]
