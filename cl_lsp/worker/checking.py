"""All the steps of checking one file, one after another."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from cl_lsp.analysis.model import Finding, coverage
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Check, Checked
from cl_lsp.analysis.queries.fixes import AddAdvice, AddFixes
from cl_lsp.worker import limits
from cl_lsp.worker.compilers import compile_file, with_registers
from cl_lsp.worker.guarded import attempt
from cl_lsp.worker.process import AnalysisFailure, Runner
from cl_lsp.worker.slow_sources import SLOW_SOURCES
from cl_lsp.worker.usages import find_usages


def check(runner: Runner, request: Request, with_fixes: bool = False, *, compiles: bool = False) -> Checked:
    """Reads the file's hosts, runs the quick rules, then the slow sources, and builds the fixes if they are wanted."""
    request, compiled = with_usages(runner, request), Checked(())
    if compiles and len(request.text) <= limits.MAX_CHARACTERS:
        compiled = compile_file(runner, request)
        request = with_registers(request, compiled.compiled)
    attempted = attempt(runner, request, partial(Check, with_coverage=True))
    checked = attempted.result or Checked(())
    if attempted.request:
        checked = _with_slow_sources(runner, attempted.request, checked, compiled)
        if with_fixes and checked.findings:
            try:
                checked = replace(checked, findings=runner.run(AddFixes(attempted.request, checked.findings)))
            except AnalysisFailure as failure:  # it must not cost the findings
                checked = replace(checked, fixes_failure=str(failure))
        else:
            checked = _with_advice(runner, attempted.request, checked)
    if attempted.is_cut_short:
        met = coverage.joined([checked.coverage, coverage.Coverage({request.path: False})])
        checked = replace(checked, findings=(*attempted.limits, *checked.findings), coverage=coverage.partial(met))
    return checked


def with_usages(runner: Runner, request: Request) -> Request:
    return replace(request, usages=find_usages(runner, request))


def may_need_advice(request: Request, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """Returns the findings of oversized kernels that may be SYCL's."""
    return () if limits.is_opencl(request) else tuple(found for found in findings if found.code == "argument-size")


def _with_advice(runner: Runner, request: Request, checked: Checked) -> Checked:
    advised: dict[Finding, Finding] = {}
    if oversized := may_need_advice(request, checked.findings):
        with suppress(AnalysisFailure):  # the worker has logged it, and the findings hold without advice
            advised = dict(zip(oversized, runner.run(AddAdvice(request, oversized)), strict=True))
    return replace(checked, findings=tuple(advised.get(finding, finding) for finding in checked.findings))


def _with_slow_sources(runner: Runner, request: Request, quick: Checked, compiled: Checked) -> Checked:
    results = [
        quick,
        compiled,
        *(source.run(runner, request, quick) for source in SLOW_SOURCES if source.applies(request, quick)),
    ]
    findings = sorted((finding for result in results for finding in result.findings), key=lambda finding: finding.span)
    return replace(quick, findings=tuple(findings), coverage=coverage.joined(result.coverage for result in results))
