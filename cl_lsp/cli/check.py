"""`cl-lsp check`."""

import importlib
from argparse import Namespace

from cl_lsp.analysis.model import Severity
from cl_lsp.cli import status
from cl_lsp.cli.inputs import gather, tell_problems
from cl_lsp.cli.places import Places
from cl_lsp.cli.pool import Pool
from cl_lsp.cli.results import Run, check_file


def run(options: Namespace) -> int:
    inputs = gather(options)
    tell_problems(inputs.problems)
    with Pool(options.jobs, len(inputs.files)) as pool:
        results = pool.map(check_file, inputs.files, "Checking")
    findings = [finding for result in results for finding in result.findings]
    places = Places(inputs.given, {result.file.path: result.text for result in results if result.findings})
    importlib.import_module(f"cl_lsp.cli.formats.{options.format}").write(
        Run(findings, places, inputs.problems, len(results))
    )
    if inputs.has_errors:
        return status.COULD_NOT_RUN
    failing = (Severity.ERROR, Severity.WARNING) if options.strict else (Severity.ERROR,)
    return status.FOUND if any(finding.severity in failing for finding in findings) else status.CLEAN
