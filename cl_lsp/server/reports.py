"""The figures behind hover, hints and lenses: measured once for each check, and kept for use during the next."""

import asyncio
import time
from dataclasses import dataclass

from cl_lsp.analysis.model.report import Report
from cl_lsp.analysis.queries.checks import Measure
from cl_lsp.server.answers import BRIEF_WAIT, Answer, run_or_log, within
from cl_lsp.server.checks import Checks, Verdict, first_patience
from cl_lsp.server.documents import Document
from cl_lsp.server.lanes import Job, Lane
from cl_lsp.worker import Worker

_IDLE_SECONDS = 0.25
# The checking worker has the file parsed already, but it may be kept from a keystroke for no longer than this.
_QUICK_SECONDS = 0.02


@dataclass(slots=True)
class _State:
    verdict: Verdict | None = None  # the one that `measuring` is for
    measuring: "asyncio.Future[Answer[Report] | None] | None" = None
    last: Answer[Report] | None = None
    seconds: float = 0.0
    timer: asyncio.TimerHandle | None = None


class Reports:
    def __init__(self, checks: Checks, checking_lane: Lane, query_lane: Lane) -> None:
        self._checks = checks
        self._checking_lane = checking_lane
        self._query_lane = query_lane
        self._states: dict[Document, _State] = {}

    async def current(self, document: Document, *, urgent: bool = False) -> Answer[Report] | None:
        """Waits for the figures of the present text. `urgent` says that a person waits, and so is not typing."""
        while verdict := await self._checks.settled(document):
            answer = await asyncio.shield(self._measure(document, verdict, urgent=urgent))
            if answer or (verdict is self._checks.last(document) and self._checks.is_settled(document)):
                return answer
        return None

    async def prompt(self, document: Document) -> Answer[Report] | None:
        """While a check runs, the last figures; `Answer.files` maps them through the edits since."""
        if self._checks.is_settled(document):
            return await self.current(document, urgent=True)
        state = self._states.get(document)
        if state and state.last:
            return state.last
        first = asyncio.shield(state.measuring) if state and state.measuring else self.current(document)
        return await within(BRIEF_WAIT, first)

    def after_check(self, document: Document) -> None:
        """Measures a new document at once, and an edited one in the next pause."""
        state = self._states.setdefault(document, _State())
        if state.timer:
            state.timer.cancel()
        delay = _IDLE_SECONDS if state.measuring else 0
        state.timer = asyncio.get_running_loop().call_later(delay, self._measure_if_settled, document)

    def forget(self, document: Document) -> None:
        self._states.pop(document, None)

    def _measure_if_settled(self, document: Document) -> None:
        if self._checks.is_settled(document) and (verdict := self._checks.last(document)):
            self._measure(document, verdict)

    def _measure(
        self, document: Document, verdict: Verdict, *, urgent: bool = False
    ) -> "asyncio.Future[Answer[Report] | None]":
        state = self._states.setdefault(document, _State())
        if state.verdict is verdict and state.measuring:
            return state.measuring
        request, is_first = verdict.request, state.measuring is None

        def work(worker: Worker) -> Answer[Report] | None:
            started = time.monotonic()
            report = run_or_log(worker, Measure(request)) if request else None
            state.seconds = time.monotonic() - started
            state.last = None if report is None else Answer(report, verdict.files)
            return state.last

        def obsolete() -> bool:
            return not is_first and verdict is not self._checks.last(document)

        lane = self._checking_lane if urgent or state.seconds < _QUICK_SECONDS else self._query_lane
        job = Job(
            work, document.path, obsolete, first_patience(request) if request else 0, priority=0 if is_first else 2
        )
        state.verdict, state.measuring = verdict, lane.submit(job)
        return state.measuring
