"""`cl-lsp check`."""

import importlib
from argparse import Namespace
from functools import partial

from cl_lsp.analysis.model import Finding, Severity
from cl_lsp.analysis.model.coverage import Coverage, joined
from cl_lsp.base.finding import GAP_CODES
from cl_lsp.cli import status, terminal
from cl_lsp.cli.fixing.rewriting import apply_fixes, print_fixes, tell_unsafe
from cl_lsp.cli.inputs import gather, tell_problems
from cl_lsp.cli.places import Places
from cl_lsp.cli.pool import Pool
from cl_lsp.cli.results import Run, check_file, without_closed_gaps
from cl_lsp.project.resolver import Problem

_FAILING = (Severity.ERROR, Severity.WARNING)


def run(options: Namespace) -> int:
    if options.diff and options.format != "text":
        raise status.CommandError(f"--diff and --format {options.format} would both write to standard output")
    inputs = gather(options)
    tell_problems(inputs.problems)
    fixed = 0
    failures: list[Problem] = []
    with Pool(options.jobs, len(inputs.files)) as pool:
        with_fixes = options.fix or options.diff or options.show_fixes or options.format in ("json", "sarif")
        results = pool.map(partial(check_file, with_fixes=with_fixes), inputs.files, "Checking")
        if options.diff:
            failures = print_fixes(pool, results, inputs.given, unsafe=options.unsafe_fixes)
        elif options.fix and any(problem.is_error and problem.path for problem in inputs.problems):
            terminal.tell("warning", "nothing is fixed until the configuration is mended")
        elif options.fix:
            results, applied, failures = apply_fixes(pool, results, options)
            tell_unsafe(applied, Places(inputs.given, {}))
            fixed = len(applied)
    results = without_closed_gaps(results)
    failures += [problem for result in results for problem in result.problems]
    tell_problems(failures)
    problems = [*inputs.problems, *failures]
    findings = [finding for result in results for finding in result.findings]
    places = Places(inputs.given, {result.file.path: result.text for result in results if result.findings})
    analysed = sum(all(finding.code != "analysis-limit" for finding in result.findings) for result in results)
    coverage = joined(result.coverage for result in results)
    if not options.diff:
        output = importlib.import_module(f"cl_lsp.cli.formats.{options.format}")
        output.write(Run(findings, places, problems, analysed, coverage, fixed, with_fixes))
    if any(problem.is_error for problem in problems):
        return status.COULD_NOT_RUN
    has_near_miss = options.strict and any(problem.fails_strict for problem in problems)
    return status.FOUND if has_near_miss or _fails(findings, coverage, options) else status.CLEAN


def _fails(findings: list[Finding], coverage: Coverage, options: Namespace) -> bool:
    if not options.strict:
        return any(finding.severity is Severity.ERROR for finding in findings)
    if not coverage.files and not options.force_exclude:  # a commit hook passes whichever files have changed
        return True
    return any(finding.severity in _FAILING or finding.code in GAP_CODES for finding in findings)
