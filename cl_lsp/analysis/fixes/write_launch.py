"""Writes the launch that a finding assumes into the configuration, where it can be put right.

After:   [[launch]]                  (in cl-lsp.toml)
         kernel = "reduce"
         local = [64]
"""

import glob
import os
from collections.abc import Iterator

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Finding, Fix
from cl_lsp.analysis.proofs.verdict import prove
from cl_lsp.analysis.proofs.witnesses import Race
from cl_lsp.project.config_edits import add_launch
from cl_lsp.project.settings import LaunchTable


def write_launch(finding: Finding, context: FixContext) -> Iterator[Fix]:
    place, request = finding.origin or finding.span, context.analysis.request
    for kernel in (kernel for kernel in context.unit.kernels if kernel.name == finding.subject):
        for fault, run in prove(kernel, context.part.context).faults.values():
            scenario = run.scenario
            if place != (fault.second if isinstance(fault, Race) else fault).place.span or not scenario.space:
                continue
            if not (scenario.guesses_group or run.assumed) or (scenario.launch and scenario.launch.is_configured):
                return
            scalars = tuple({**run.given, **run.assumed}.items())
            table = LaunchTable(glob.escape(kernel.name), scenario.space.local_size, arguments=scalars)
            if edit := add_launch(request.settings, context.analysis.sources, request.path, table):
                title = (
                    f"Write the assumed launch into {os.path.basename(edit.span.path)} (then put in your own values)"
                )
                yield Fix("write-launch", title, (edit,), complete=False)
            return


# It writes values that nobody has confirmed, so `--fix` leaves it alone.
FIXER = Fixer(codes=("data-race", "lock-step", "uninitialized-read"), for_finding=write_launch, editor_only=True)
