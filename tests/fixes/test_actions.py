import pytest

from cl_lsp.analysis.fixes import all_fixers
from cl_lsp.analysis.fixes.fixer import Fixer
from cl_lsp.analysis.session.handlers import fixes
from cl_lsp.devices.device import Device
from tests.fixes.harness import apply_fix, offered, offered_ids

TEXT = """typedef struct { char a; double b; char c; } S;
kernel void first(global float *out, S s) {
  *out = s.a;
}
kernel void second(global float *out, long n) { *out = n; }
"""
FOR_STRUCT = ["split-struct", "reorder-fields", "pass-by-pointer", "pass-by-pointer", "narrow-type"]


@pytest.mark.parametrize(
    ("at", "expected"),
    [
        ("first", FOR_STRUCT),
        ("S s)", FOR_STRUCT),
        ("double b", FOR_STRUCT),
        ("second", ["narrow-type"]),
        ("*out = s", []),
    ],
)
def test_refactorings_stand_on_a_kernels_head_and_on_its_structs(tmp_path, at, expected):
    assert offered_ids(tmp_path, TEXT.replace(at, "‸" + at, 1)) == expected


def test_a_fix_of_the_finding_is_not_repeated_as_a_refactoring(tmp_path):
    titles = [
        fix.title for fix in offered(tmp_path, TEXT.replace("first", "‸first"), device={"max_parameter_size": 20})
    ]
    assert len(titles) == len(set(titles))
    assert [", fits" in title for title in titles] == [True] * 4 + [False] * 2


def test_it_fits_only_if_it_does_on_every_device(tmp_path):
    devices = (Device(), Device(id="tiny", address_bits=32, max_parameter_size=6))
    applied = apply_fix(tmp_path, TEXT, "pass-by-pointer", devices=devices)
    assert "(32 → 8 B, still over the limit)" in applied.fix.title


def test_no_figures_where_a_size_is_unknown(tmp_path):
    applied = apply_fix(tmp_path, "kernel void k(mystery m, double x) {}", "narrow-type")
    assert applied.fix.title.startswith("Narrow `x` to `float`;")


def test_a_failing_fixer_costs_only_its_own_fixes(tmp_path, monkeypatch, caplog):
    def fail(*_):
        raise KeyError("lost")

    source = "typedef struct { float w[600]; } W;\nkernel void k(global float *o, W w) { *o = w.w[0]; }"
    sound = offered_ids(tmp_path, source)
    fixers = (Fixer(for_finding=fail, for_file_finding=fail, refactorings=fail), *all_fixers())
    monkeypatch.setattr(fixes, "all_fixers", lambda: fixers)
    assert "pass-by-pointer" in sound
    assert offered_ids(tmp_path, source) == sound
    assert "KeyError: 'lost'" in caplog.text
    caplog.clear()
