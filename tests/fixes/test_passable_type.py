import pytest

from tests.fixes.harness import apply_fix, offered_ids


@pytest.mark.parametrize(("old", "new"), [("bool", "uchar"), ("size_t", "ulong"), ("half", "float")])
def test_changes_the_definition_and_its_prototype(tmp_path, old, new):
    text = "kernel void k(global int *, const TYPE);\nkernel void k(global int *out, const TYPE x) { *out = x; }"
    applied = apply_fix(tmp_path, text.replace("TYPE", old), "passable-type")
    assert (applied.text, applied.findings) == (text.replace("TYPE", new), ())


@pytest.mark.parametrize(
    "text",
    [
        "void set(bool *); kernel void k(bool x) { set(&x); }",
        "#define FLAG bool\nkernel void k(FLAG x) {}",
        "typedef struct { bool on; } S; kernel void k(S x) {}",
        "kernel void k(event_t x) {}",
    ],
)
def test_declines(tmp_path, text):
    assert offered_ids(tmp_path, text) == ["ignore"]
