"""Saying what was checked of a kernel, under which launch, and what was not."""

from collections.abc import Iterator
from math import prod

from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.verdict import Verdict
from cl_lsp.analysis.proofs.wording import conditions, listed

_LAUNCHES_SHOWN = 4
_NAMES_SHOWN = 4


def account(verdict: Verdict) -> Iterator[str]:
    if verdict.reason:
        yield f"Races and bounds: not run, since the kernel {verdict.reason}."
    elif verdict.unread:
        yield f"Races and bounds: not checked, since '{verdict.unread.name}' {verdict.unread.gap}."
    else:
        yield from _checked(verdict)
        if gaps := list(_gaps(verdict)):
            yield f"Not covered: {'; '.join(gaps)}."


def _checked(verdict: Verdict) -> Iterator[str]:
    sentences = [_known(runs) for runs in verdict.known]
    for runs in verdict.guessed:
        if runs[0].is_implausible:
            sentences.append("Races: not checked, since no guessed launch suits the kernel. Give one as a [[launch]].")
        else:
            sentences.append(f"Races within a group: checked on a guess, {conditions(runs[0])}.")
    sentences = list(dict.fromkeys(sentences))
    yield from sentences[:_LAUNCHES_SHOWN]
    if len(sentences) > _LAUNCHES_SHOWN:
        yield f"{len(sentences) - _LAUNCHES_SHOWN} more launches were checked."
    if not verdict.known:
        yield "Bounds: only indices that are the same under every launch are checked, since no launch is known in full."


def _known(runs: list[Run]) -> str:
    space = runs[0].scenario.space
    assert space
    count = len({run.scenario.group for run in runs})
    if None in space.groups:
        sample = "the first group"
    elif runs[0].scenario.is_ungrouped:
        sample = f"{count * space.lanes} work-items"
    else:
        sample = f"{count} of {prod(groups or 1 for groups in space.groups)} groups"
    return f"Races and bounds: checked by running {sample}, {conditions(runs[0])}."


def _gaps(verdict: Verdict) -> Iterator[str]:
    """Of the runs that know the most: a guess fills in what a known launch leaves open."""
    runs = [run for runs in verdict.guessed or verdict.known for run in runs] or verdict.free
    unjudged = {span for run in runs for span in run.unjudged}
    if unjudged and runs is not verdict.free:
        yield f"{_counted(len(unjudged), 'access', 'accesses')} whose index or condition depends on data"
    regions = (memory.region for runs in verdict.known for run in runs for memory in run.memories)
    if unsized := sorted({region.name for region in regions if region.size is None}):
        yield f"the bounds of {_names(unsized)}, whose size is not known"
    if shortened := {span for run in runs for span in run.shortened}:
        yield f"the middle iterations of {_counted(len(shortened), 'long loop', 'long loops')}"
    if verdict.is_exhausted:
        yield "all that follows the step at which the budget ran out"


def _counted(count: int, singular: str, plural: str) -> str:
    return f"{count} {singular if count == 1 else plural}"


def _names(names: list[str]) -> str:
    rest = [f"{len(names) - _NAMES_SHOWN} more"] if len(names) > _NAMES_SHOWN else []
    return listed([*(f"'{name}'" for name in names[:_NAMES_SHOWN]), *rest])
