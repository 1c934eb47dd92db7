"""Trying what the project offers, until the file compiles or nothing helps."""

from collections.abc import Callable
from typing import NamedTuple

from cl_lsp.analysis.frontend.analysed import Part
from cl_lsp.analysis.model import Finding, Severity
from cl_lsp.analysis.model.usage import Options
from cl_lsp.analysis.session.guessing.offers import (
    offers,
    skips_kernels,
    supplied_at_run_time,
    switches_of_kernels,
)
from cl_lsp.base.finding import is_lack

_MAX_TRIALS = 12
_MAX_ROUNDS = 4  # a name that is supplied can bring another to light


class _Trial(NamedTuple):
    guessed: Options
    supplied: Options  # the names that are left to the host, once those are given
    parts: tuple[Part, ...]
    files: frozenset[str]  # those that were read

    @property
    def faults(self) -> list[tuple[Part, Finding]]:
        return [(part, found) for part in self.parts for found in part.context.unit.findings if is_lack(found)]

    @property
    def kernels(self) -> set[str]:
        return {kernel.name for part in self.parts for kernel in part.context.unit.kernels}

    @property
    def cost(self) -> tuple[int, int]:
        """A guess that defines something twice is wrong, whatever else it mends."""
        found = [finding for _, finding in self.faults]
        errors = [finding.message for finding in found if finding.severity is Severity.ERROR]
        clashes = sum("redefinition" in message or "conflicting types" in message for message in errors)
        return clashes, sum(1 + len(finding.covers) for finding in found)


def may_gain(parts: tuple[Part, ...]) -> bool:
    """Whether a guess could help: something is missing, or a kernel is skipped."""
    return bool(_Trial((), (), parts, frozenset()).faults) or any(map(skips_kernels, parts))


def guessed_options(read: Callable[[Options], tuple[Part, ...]], *, is_recorded: bool) -> Options:
    """Returns the options with which the file compiles best. `read` compiles it with some more options.

    A switch can change parameters, so a file that a record holds to its launches keeps the switches of that run.
    """
    first = _trial((), read)
    tried: set[Options] = set()
    best, open_trials = first, [(first, offers(first.faults, (), first.files))]
    while best.faults and open_trials and len(tried) < _MAX_TRIALS:
        # A step that does not pay is followed up last: a file that is put in front may lack something itself.
        open_trials.sort(key=lambda entry: entry[0].cost)
        offer = next((offer for offer in open_trials[0][1] if offer not in tried), None)
        if offer is None:
            del open_trials[0]
            continue
        tried.add(offer)
        trial = _trial(offer, read)
        best = min(best, trial, key=lambda trial: trial.cost)
        if trial.faults and trial.cost[0] <= first.cost[0]:
            open_trials.append((trial, offers(trial.faults, offer, trial.files)))
    if not is_recorded and (switches := switches_of_kernels(best.parts)):
        fuller = _trial((*best.guessed, *switches), read)
        best = fuller if fuller.cost <= best.cost and fuller.kernels > best.kernels else best
    return (*best.guessed, *best.supplied)


def _trial(guessed: Options, read: Callable[[Options], tuple[Part, ...]]) -> _Trial:
    parts = read(guessed)
    trial = _Trial(guessed, (), parts, frozenset().union(*(part.reader.dependencies() for part in parts)))
    for _ in range(_MAX_ROUNDS):
        more = tuple(option for option in supplied_at_run_time(trial.faults) if option not in trial.supplied)
        if not more:
            break
        supplied = (*trial.supplied, *more)
        trial = trial._replace(supplied=supplied, parts=read((*guessed, *supplied)))
    return trial
