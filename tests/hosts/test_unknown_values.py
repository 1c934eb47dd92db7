"""A value whose type is not known is never shown as checked."""

import pytest

from tests.hosts.hosting import findings, python_host


@pytest.mark.parametrize(("factor", "notes"), [("np.float32(2)", 0), ("elsewhere.factor()", 1)])
def test_a_value_of_unknown_type_draws_a_note_on_its_launch(tmp_path, factor, notes):
    text = python_host(f"import elsewhere\nprogram.scale(queue, (1,), None, elsewhere.data, {factor}, np.int32(0))")
    found = findings(tmp_path, text, "host.py")
    assert [(note.code, "'factor' of kernel 'scale'" in note.message) for note in found] == [
        ("not-checked", True)
    ] * notes
