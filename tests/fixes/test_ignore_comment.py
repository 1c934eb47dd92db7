import pytest

from tests.fixes.harness import apply_fix
from tests.fixes.sources import in_c_string
from tests.support import check

STRUCT = "typedef struct { char byte[2000]; } Blob;"
KERNEL = "kernel void k(Blob blob) {}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"\r\n\t{KERNEL}", f"\r\n\t// cl-lsp: ignore[argument-size]\r\n\t{KERNEL}"),
        (f"\n// cl-lsp: ignore[fp64]\n{KERNEL}", f"\n// cl-lsp: ignore[fp64, argument-size]\n{KERNEL}"),
        (f"\n{KERNEL} // cl-lsp: ignore[fp64]", f"\n{KERNEL} // cl-lsp: ignore[fp64, argument-size]"),
        (
            f" // cl-lsp: ignore[fp64]\n{KERNEL}",
            f" // cl-lsp: ignore[fp64]\n// cl-lsp: ignore[argument-size]\n{KERNEL}",
        ),
        (f"/* a\nb */ {KERNEL}", "/* a\nb */ kernel void /* cl-lsp: ignore[argument-size] */ k(Blob blob) {}"),
    ],
)
def test_silences_the_finding(tmp_path, before, after):
    applied = apply_fix(tmp_path, STRUCT + before, "ignore")
    assert (applied.text, applied.findings) == (STRUCT + after, ())


def test_stays_inside_a_string(tmp_path):
    applied = apply_fix(tmp_path, in_c_string(STRUCT, KERNEL), "ignore", "host.c")
    assert '"kernel void /* cl-lsp: ignore[argument-size] */ k(' in applied.text and applied.findings == ()


def test_the_command_line_never_sees_it(tmp_path):
    (finding,) = check(tmp_path, f"{STRUCT}\n{KERNEL}", with_fixes=True)
    assert {fix.id for fix in finding.fixes} == {"pass-by-pointer"}
