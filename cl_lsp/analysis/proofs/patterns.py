"""The addresses that neighbouring work-items reach at one access, which decide how fast the access is."""

from collections import Counter
from typing import NamedTuple

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Kernel, Related, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.verdict import Verdict, prove_always
from cl_lsp.analysis.proofs.witnesses import Region

_NEIGHBOURS = 32
_SEGMENT = 32  # bytes that global memory moves at once
_WELL_USED = 0.75
_BANKS, _BANK_BYTES = 32, 4
_MOST_SCALARS = 4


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


def describe_access(kernel: Kernel, context: Context, cursor: Span) -> Related | None:
    """Says whether the innermost access at the cursor is coalesced, or conflicts over banks."""
    verdict = prove_always(kernel, context)
    spans = {span for run in verdict.runs for span in (*run.accesses, *run.unjudged) if span.touches(cursor)}
    if (span := min(spans, key=lambda span: span.end - span.start, default=None)) is None:
        return None
    if (found := addresses_at(verdict, span)) is None:
        return Related(span, f"In kernel '{kernel.name}', this access depends on data, so its pattern is not known.")
    first = min(found.offsets, default=0) // _NEIGHBOURS
    offsets = [offset for lane, offset in sorted(found.offsets.items()) if lane // _NEIGHBOURS == first]
    if len(offsets) < 2 or found.region.space not in (ir.AddressSpace.LOCAL, ir.AddressSpace.GLOBAL):
        return None
    if len(set(offsets)) == 1:
        pattern = f"A broadcast: {len(offsets)} neighbours reach the same element"
    else:
        pattern = (_banks if found.region.space is ir.AddressSpace.LOCAL else _segments)(offsets, found.width)
    space, assumed = found.run.scenario.space, [f"{name} = {value}" for name, value in found.run.assumed.items()]
    group = f"groups of {' × '.join(map(str, space.local_size))}" if space else ""
    is_guess = found.run.scenario.guesses_group or found.run.scenario.is_ungrouped
    conditions = ", ".join([group, *assumed[:_MOST_SCALARS]])
    return Related(
        span, f"{pattern}. In kernel '{kernel.name}', {'assuming' if is_guess or assumed else 'with'} {conditions}."
    )


def _segments(offsets: list[int], width: int) -> str:
    reached = {byte for offset in offsets for byte in range(offset, offset + width)}
    segments = len({byte // _SEGMENT for byte in reached})
    is_coalesced = len(reached) >= _WELL_USED * (segments - 1) * _SEGMENT  # a misaligned start costs one more
    words = f"{len(offsets)} neighbours use {len(reached)} bytes in {segments} segments of {_SEGMENT} bytes"
    return f"{'Coalesced' if is_coalesced else 'Not coalesced'}: {words}"


def _banks(offsets: list[int], width: int) -> str:
    """Wide accesses are served a few work-items at a time, so only those can conflict."""
    together = max(1, _BANKS * _BANK_BYTES // max(width, _BANK_BYTES))
    ways = 1
    for start in range(0, len(offsets), together):
        served = offsets[start : start + together]
        words = {byte // _BANK_BYTES for offset in served for byte in range(offset, offset + width)}
        ways = max(ways, *Counter(word % _BANKS for word in words).values())
    verdict = f"A {ways}-way bank conflict" if ways > 1 else "No bank conflict"
    return f"{verdict} among {len(offsets)} neighbours, on {_BANKS} banks of {_BANK_BYTES} bytes"
