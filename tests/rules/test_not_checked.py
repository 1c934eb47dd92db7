"""What was not checked is said, once for each cause."""

from dataclasses import replace

from cl_lsp.analysis.rules import all_rules
from tests.support import check, codes, marked

TWO_KERNELS = """
kernel void first(global int *out) { out[0] = missing; }
kernel void second(global int *out) { out[0] = 1; }
"""


def test_a_failing_rule_costs_only_itself(tmp_path, monkeypatch, caplog):
    def fail(kernel, context):
        raise KeyError(kernel.name)

    monkeypatch.setitem(all_rules(), "local-memory", replace(all_rules()["local-memory"], kernel=fail))
    note, error = check(tmp_path, TWO_KERNELS)
    assert codes([note, error]) == ["not-checked", "compile"]
    assert "'local-memory'" in note.message
    assert [marked(TWO_KERNELS, one.span) for one in (note, *note.related)] == ["first", "second"]
    assert "KeyError: 'first'" in caplog.text
    caplog.clear()
