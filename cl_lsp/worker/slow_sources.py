"""The sources of findings that take too long for a keystroke.

The server runs each in the background and merges its findings into the published ones. `check` runs them in turn.
"""

from collections.abc import Callable
from typing import NamedTuple

from cl_lsp.analysis.model.coverage import partial
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Checked, CheckSlowly
from cl_lsp.base.finding import not_checked
from cl_lsp.worker.guarded import first_line, unless_silenced
from cl_lsp.worker.process import AnalysisFailure, Runner


class SlowSource(NamedTuple):
    """Both functions are given the request, and the outcome of its quick check."""

    applies: Callable[[Request, Checked], bool]  # runs after each keystroke, so it must be cheap
    run: Callable[[Runner, Request, Checked], Checked]  # reports its own failure as a finding


def _run_slow_rules(runner: Runner, request: Request, quick: Checked) -> Checked:
    try:
        return runner.run(CheckSlowly(request))
    except AnalysisFailure as failure:
        message = f"this file is not checked for {', '.join(quick.slow_rules)}: that analysis {failure}."
        note = not_checked(first_line(request), "slow rules", message)
        return Checked(unless_silenced(note, request), coverage=partial(quick.coverage))


SLOW_SOURCES = (SlowSource(lambda _request, quick: bool(quick.slow_rules), _run_slow_rules),)
