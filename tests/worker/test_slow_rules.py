from dataclasses import replace

import pytest

from cl_lsp.analysis.model import Finding, Severity
from cl_lsp.analysis.queries.checks import Check, CheckSlowly
from cl_lsp.analysis.queries.fixes import ActionsAt
from cl_lsp.analysis.rules import all_rules
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.analysis.session.session import Session
from cl_lsp.worker import AnalysisFailure
from cl_lsp.worker.checking import check
from tests.support import codes, marked, request_for

SOURCE = """
kernel void first(global int *out) { out[0] = 1; }
kernel void second(global int *out) { int unused; out[0] = 2; }
"""


@pytest.fixture
def visited(monkeypatch):
    """Makes `recursion` the only slow rule, and has it report every kernel. Holds the names that it was run on."""
    names = []

    def report(kernel, context):
        names.append(kernel.name)
        yield Finding("recursion", Severity.WARNING, kernel.span, "slow")

    for code in [code for code, rule in all_rules().items() if rule.slow or rule.slow_unit]:
        monkeypatch.setitem(all_rules(), code, Rule(code))
    monkeypatch.setitem(all_rules(), "recursion", Rule("recursion", kernel=report, slow=True))
    return names


def test_the_quick_check_leaves_a_slow_rule_and_the_whole_check_merges_it(tmp_path, visited):
    session, request = Session(), request_for(tmp_path, SOURCE)
    quick = session.run(Check(request))
    assert (codes(quick.findings), quick.slow_rules, visited) == (["compile"], ("recursion",), [])
    assert codes(check(session, request).findings) == ["recursion", "recursion", "compile"]
    off = replace(request, settings=replace(request.settings, rules=(("recursion", None),)))
    assert session.run(Check(off)).slow_rules == ()


def test_results_are_kept_by_function_unless_an_edit_was_missed(tmp_path, visited):
    session, request = Session(), request_for(tmp_path, SOURCE)
    session.run(CheckSlowly(request))
    session.run(CheckSlowly(replace(request, text=SOURCE.replace("= 1", "= 10"))))
    assert visited == ["first", "second", "first"]
    session.run(Check(replace(request, text=(text := SOURCE.replace("= 1", "= 10000")))))
    found = session.run(CheckSlowly(replace(request, text=(text := text.replace("= 2", "= 3"))))).findings
    assert [marked(text, finding.span) for finding in found] == ["first", "second"]


def test_a_failure_of_the_slow_rules_is_noted_and_leaves_the_quick_findings(tmp_path, visited):
    class Failing(Session):
        def run(self, query):
            if isinstance(query, CheckSlowly):
                raise AnalysisFailure("crashed")
            return super().run(query)

    checked = check(Failing(), request_for(tmp_path, SOURCE))
    assert codes(checked.findings) == ["not-checked", "compile"]
    assert "not checked for recursion" in checked.findings[0].message
    assert list(checked.coverage.kernels.values()) == [False, False]


def test_a_slow_finding_gets_its_fixes(tmp_path, visited):
    session, request = Session(), request_for(tmp_path, SOURCE)
    slow = session.run(CheckSlowly(request)).findings
    (finding,) = session.run(ActionsAt(request, slow[0].span, slow)).findings
    assert [fix.id for fix in finding.fixes] == ["ignore"]
