"""Where a kernel has gained or lost parameters, going by the types and names of what its host still passes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cl_lsp.analysis.linking.fitting import misfit
from cl_lsp.analysis.model import Argument, Kernel, Span
from cl_lsp.analysis.model.host import ArgumentSet, Host, KernelObject
from cl_lsp.base.sources import Sources

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


class Passing(NamedTuple):
    """The calls that together give a kernel object all its arguments: one list, or all that set one by index."""

    kernel: KernelObject
    sets: tuple[ArgumentSet, ...]
    length: int | None  # None where an index is unknown or left out

    def is_listed_at(self, span: Span) -> bool:
        """Whether a span touches one of the calls, or the list of the arguments' types."""
        spellings = [call.spelling for call in self.sets if call.spelling]
        places = [call.span for call in self.sets] + [spelling.call for spelling in spellings]
        places += [spelling.declared_type for spelling in spellings if spelling.declared_type]
        return any(span.touches(place) for place in places)


class Shift(NamedTuple):
    position: int
    gained: int  # parameters at that position which the host lacks; if negative, arguments that the kernel lacks

    def new(self, kernel: Kernel) -> Sequence[Argument]:
        """Returns the parameters that the host lacks."""
        return kernel.arguments[self.position :][: max(0, self.gained)]

    def moved(self, index: int) -> int | None:
        """Returns the parameter that an argument is meant for."""
        if index < self.position:
            return index
        return index + self.gained if index + self.gained >= self.position else None


def passings(host: Host, kernels: Iterable[KernelObject]) -> Iterator[Passing]:
    wanted = set(kernels)
    groups: dict[tuple[KernelObject, object], list[ArgumentSet]] = {}
    for call in (call for call in host.sets if call.kernel in wanted):
        whole_call = None if call.count is None else (call.count, call.spelling and call.spelling.call)
        groups.setdefault((call.kernel, whole_call), []).append(call)
    for (kernel, _), sets in groups.items():
        indexes = {call.index for call in sets}
        yield Passing(kernel, tuple(sets), len(indexes) if indexes == set(range(len(indexes))) else None)


def likeliest_shifts(passing: Passing, kernel: Kernel, host: Host, sources: Sources) -> list[Shift]:
    """Returns the shifts under which every argument fits, and the most names agree."""
    if passing.length is None or not (gained := len(kernel.arguments) - passing.length):
        return []
    scores: dict[Shift, int] = {}
    for shift in (Shift(position, gained) for position in range(min(passing.length, len(kernel.arguments)) + 1)):
        moved = ((call, shift.moved(call.index or 0)) for call in passing.sets)
        pairs = [(call, kernel.arguments[index]) for call, index in moved if index is not None]
        if not any(misfit(call, argument, host, is_stable=True, may_be_empty=True) for call, argument in pairs):
            scores[shift] = _names_in_common(pairs, sources)
    return [shift for shift, score in scores.items() if score == max(scores.values())]


def _names_in_common(pairs: Sequence[tuple[ArgumentSet, Argument]], sources: Sources) -> int:
    written = ((sources.slice(call.spelling.value), argument.name) for call, argument in pairs if call.spelling)
    return sum(_words(name) <= _words(value) for value, name in written)


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}
