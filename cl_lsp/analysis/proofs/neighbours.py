"""The addresses that neighbouring work-items reach at one access, which decide how fast the access is."""

from typing import NamedTuple

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.verdict import Verdict
from cl_lsp.analysis.proofs.witnesses import Region


class Addresses(NamedTuple):
    """An access as a group first makes it."""

    region: Region
    width: int  # in bytes
    offsets: dict[int, int]  # by the position of a work-item in its group, in which neighbours differ by one
    run: Run


def addresses_at(verdict: Verdict, span: Span) -> Addresses | None:
    """Returns those of the access with this span; None if no run came to it, or its index depends on data."""
    for run in verdict.runs:
        if run.scenario.space and not run.is_implausible and span in run.accesses:
            memory, access = run.accesses[span]
            return Addresses(memory.region, access.width, dict(zip(access.lanes, access.offsets, strict=True)), run)
    return None
