"""Checking each open document after each change. The latest edit wins."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

from cl_lsp.analysis.model import Finding
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Check, Checked
from cl_lsp.server.documents import Document
from cl_lsp.server.files import Files
from cl_lsp.server.lanes import Job, Lane
from cl_lsp.worker import Worker
from cl_lsp.worker.guarded import Attempt, attempt
from cl_lsp.worker.limits import is_opencl

# Other files are checked in a pause of the typing, so that they do not stand before the next keystroke.
DEPENDANT_DELAY = 0.15


@dataclass(frozen=True, slots=True, eq=False)
class Verdict:
    """The outcome of one check."""

    request: Request | None  # what further queries may use: portable if libclang failed, None if all failed
    files: Files
    findings: tuple[Finding, ...]
    dependencies: frozenset[str]
    edited: bool  # whether the document's own text called for it
    begun_ns: int  # by the clock that dates files
    failed_queries: set[type] = field(default_factory=set)  # these are not tried on this text again


@dataclass(slots=True)
class _State:
    round: int = 0  # how many checks have been called for
    edited: bool = False
    request: Request | None = None  # the last one sent
    verdict: Verdict | None = None
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Checks:
    def __init__(
        self,
        lane: Lane,
        prepare: Callable[[Document], tuple[Request, Files]],
        announce: Callable[[Document], None],
        under_way: Callable[[Request], Future[Attempt[Checked]] | None],
    ) -> None:
        self._lane = lane
        self._prepare = prepare
        self._announce = announce
        self._under_way = under_way
        self._states: dict[Document, _State] = {}

    def after_edit(self, document: Document) -> None:
        state = self._call_for(document)
        state.edited = True
        self._submit(document, state, state.round, priority=0)

    def again(self, document: Document) -> None:
        """Something else that bears on the document has changed."""
        if document in self._states:
            state = self._call_for(document)
            submit = partial(self._submit, document, state, state.round, priority=1)
            asyncio.get_running_loop().call_later(0 if state.edited else DEPENDANT_DELAY, submit)

    def dependants(self, paths: Iterable[str]) -> list[Document]:
        changed = set(map(os.path.normcase, paths))
        verdicts = ((document, state.verdict) for document, state in self._states.items())
        return [document for document, verdict in verdicts if verdict and changed & verdict.dependencies]

    def forget(self, document: Document) -> None:
        state = self._states.pop(document)
        state.round += 1
        state.verdict = None
        state.settled.set()

    def last(self, document: Document) -> Verdict | None:
        state = self._states.get(document)
        return state.verdict if state else None

    def last_request(self, document: Document) -> Request | None:
        state = self._states.get(document)
        return state.request if state else None

    def is_settled(self, document: Document) -> bool:
        """Whether the last verdict is about the present text and settings."""
        return document not in self._states or self._states[document].settled.is_set()

    async def settled(self, document: Document) -> Verdict | None:
        while not self.is_settled(document):
            await self._states[document].settled.wait()
        return self.last(document)

    def _call_for(self, document: Document) -> _State:
        state = self._states.setdefault(document, _State())
        state.round += 1
        state.settled.clear()
        return state

    def _submit(self, document: Document, state: _State, round_: int, priority: int) -> None:
        if state.round != round_:
            return
        try:
            request, files = self._prepare(document)
        except Exception:
            state.settled.set()  # or every request about the document would wait for good
            raise
        state.request = request
        begun = self._under_way(request)

        def work(worker: Worker) -> Attempt[Checked]:
            return begun.result() if begun else attempt(worker, request, Check)

        job = Job(work, request.path, lambda: state.round != round_, first_patience(request), priority)
        self._lane.submit(job).add_done_callback(
            partial(self._conclude, document, state, round_, files, time.time_ns())
        )

    def _conclude(
        self,
        document: Document,
        state: _State,
        round_: int,
        files: Files,
        begun_ns: int,
        done: "asyncio.Future[Attempt[Checked] | None]",
    ) -> None:
        if state.round != round_:
            return
        state.settled.set()
        if not (attempted := done.result()):
            return
        checked = attempted.result or Checked(())
        dependencies = frozenset(map(os.path.normcase, checked.dependencies))
        if attempted.limits and state.verdict:  # the cause may lie in a header, and be mended there
            dependencies |= state.verdict.dependencies
        state.verdict = Verdict(
            attempted.request, files, attempted.limits + checked.findings, dependencies, state.edited, begun_ns
        )
        if files.any_edited(dependencies):  # before it was known that this document reads it
            self.again(document)
        else:
            state.edited = False
            self._announce(document)


def first_patience(request: Request) -> float:
    return 1.0 if is_opencl(request) else 4.0
