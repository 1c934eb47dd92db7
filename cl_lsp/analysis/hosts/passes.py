"""Following a host again and again, until what it takes from its globals and fields is what it stores there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from cl_lsp.analysis.hosts.flow import Flow, OutOfTimeError
from cl_lsp.analysis.hosts.recorder import Recorder
from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.hosts.values import kernels_in
from cl_lsp.base.sources import Sources

_MAX_PASSES = 6
OUT_OF_TIME = "following it takes too long. Raise CL_LSP_DEADLINE, or run the program under `cl-lsp record`"
_TOO_DEEP = "its code nests too deeply. Run the program under `cl-lsp record`"
_UNSETTLED = "its kernels pass through too many globals and fields. Run the program under `cl-lsp record`"


@dataclass(frozen=True, slots=True)
class Reading:
    """What a host is read with."""

    index: Index
    sources: Sources
    kernels: frozenset[str]  # the names of all that the workspace may define
    deadline: float  # in processor time


class Outcome(NamedTuple):
    recorder: Recorder
    gap: str = ""  # why it is only a part, and the remedy


def follow(reader: Callable[[Recorder], Callable[[], None]], reading: Reading) -> Outcome:
    """Makes passes with the function that `reader` gives. A later one only follows calls with stale summaries."""
    recorder = Recorder(Flow(reading.deadline), reading.kernels.__contains__)
    run = reader(recorder)
    for _ in range(_MAX_PASSES):
        try:
            run()
        except OutOfTimeError:
            return Outcome(recorder, OUT_OF_TIME)
        except RecursionError:
            return Outcome(recorder, _TOO_DEEP)
        stale = recorder.flow.end_pass()
        if not stale:
            return Outcome(recorder)
        recorder.summaries.forget(stale)
    flow = recorder.flow
    return Outcome(recorder, _UNSETTLED if any(kernels_in(flow.heap.load(*load)[0]) for load in stale) else "")
