"""The figures behind hover, hints and lenses: measured once for each check, and kept for use during the next."""

from functools import partial

from cl_lsp.analysis.model.report import Report
from cl_lsp.analysis.queries.checks import Measure
from cl_lsp.server.language_server import Server
from cl_lsp.server.scheduling.scheduler import BRIEF_WAIT, within
from cl_lsp.server.scheduling.tasks import Result, Run, Task, run_or_none
from cl_lsp.server.state.documents import Document

# The checking worker has the file parsed already, but it may be kept from a keystroke for no longer than this.
_QUICK_SECONDS = 0.02


def register(server: Server) -> None:
    server.scheduler.add(REPORT)


async def prompt_report(server: Server, document: Document) -> Result[Report] | None:
    """Returns the present figures, or the last ones while a check runs."""
    scheduler = server.scheduler
    if scheduler.is_checked(document):
        return await scheduler.current(document, REPORT, urgent=True)
    return scheduler.last(document, REPORT) or await within(BRIEF_WAIT, scheduler.current(document, REPORT))


async def _measure(run: Run[Report]) -> Report | None:
    is_quick = run.previous is None or run.previous.seconds < _QUICK_SECONDS
    lane = run.lanes.checking if run.is_urgent or is_quick else run.lanes.queries
    return await run.on(lane, partial(run_or_none, query=Measure(run.request)), priority=2 if run.previous else 0)


REPORT = Task(_measure)
