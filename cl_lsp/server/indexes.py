"""The index of each open OpenCL document: made in pauses of the typing, and carried over to the present text."""

import asyncio
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from lsprotocol import types

from cl_lsp.analysis.editing.guessing import guessed_index
from cl_lsp.analysis.editing.index import Index
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.queries.editing import IndexFile
from cl_lsp.base.edits import difference
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.server.answers import BRIEF_WAIT, within
from cl_lsp.server.checks import Verdict
from cl_lsp.server.documents import Document
from cl_lsp.server.files import Files
from cl_lsp.server.language_server import Server
from cl_lsp.server.snapshots import Snapshot
from cl_lsp.worker import limits

_IDLE_SECONDS = 0.3
_QUICK_CHECK_SECONDS = 0.1
_INDEXING_SECONDS = 5.0  # after this long, the text alone is read


class Reading(NamedTuple):
    """A document as it was when a request came."""

    view: View
    snapshot: Snapshot
    files: Files
    sources: Sources

    def offset(self, position: types.Position) -> int:
        return self.snapshot.offset(position)


@dataclass(slots=True)
class _State:
    index: Index | None = None
    is_foreign: bool = False  # it has turned out not to be OpenCL source
    verdict: Verdict | None = None  # the check that `building` follows
    building: "asyncio.Future[None] | None" = None
    has_new_surroundings: bool = False  # a header or a setting has changed since the index was made
    view: tuple[Index, Snapshot, View] | None = None
    timer: asyncio.TimerHandle | None = None


@cache
def indexes_of(server: Server) -> "Indexes":
    """The one that all features share."""
    return Indexes(server)


class Indexes:
    """Each method gives None for a document that is not OpenCL source."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._states: dict[Document, _State] = {}
        server.on_analysed.append(self._after_check)
        server.on_closed.append(self._forget)

    async def prompt(self, document: Document | None) -> Reading | None:
        """From the last index. Only where there is none, or it is far off and no check runs, is one waited for."""
        state = self._state(document)
        if document is None or state is None:
            return None
        snapshot, files = document.snapshot, self._server.files()
        checks, is_first = self._server.checks, state.index is None and not state.is_foreign
        if is_first and not checks.is_settled(document):
            await within(_QUICK_CHECK_SECONDS if checks.last(document) else BRIEF_WAIT, checks.settled(document))
        if checks.is_settled(document) and (is_first or _is_far_off(state, snapshot)):
            await within(_INDEXING_SECONDS, self._refresh(document, state))
        return await self._reading(document, state, snapshot, files)

    async def current(self, document: Document | None) -> Reading | None:
        """From an index of the present text, unless the typing goes on meanwhile."""
        state = self._state(document)
        if document is None or state is None:
            return None
        snapshot, files = document.snapshot, self._server.files()
        await self._refresh(document, state)
        return await self._reading(document, state, snapshot, files)

    def _state(self, document: Document | None) -> _State | None:
        is_wanted = document and document.kind in (FileKind.OPENCL, FileKind.HEADER)
        if document is None or not is_wanted or len(document.text) > limits.MAX_CHARACTERS:
            return None
        return self._states.setdefault(document, _State())

    async def _reading(self, document: Document, state: _State, snapshot: Snapshot, files: Files) -> Reading | None:
        if state.is_foreign or (state.index is None and document.kind is FileKind.HEADER):
            return None
        text = unwrapped(snapshot.text) or snapshot.text
        sources = Sources({one.path: one.text for one in self._server.documents})
        if state.index is None:
            settings = self._server.configuration.settings(document.path)
            guessed = await asyncio.to_thread(guessed_index, document.path, text, settings, sources)
            state.index, state.has_new_surroundings = state.index or guessed, state.index is None
        if not (state.view and state.view[0] is state.index and state.view[1] is snapshot):
            state.view = state.index, snapshot, View(state.index, text)
        return Reading(state.view[2], snapshot, files, sources)

    async def _refresh(self, document: Document, state: _State) -> None:
        verdict = await self._server.checks.settled(document)
        if verdict is not state.verdict or state.building is None:
            state.verdict, state.building = verdict, asyncio.ensure_future(self._build(document, state))
        await asyncio.shield(state.building)

    async def _build(self, document: Document, state: _State) -> None:
        indexes = (one.index for one in self._states.values() if one.index)
        known = {file.version: file for index in indexes for file in index.others if file.version}
        answer = await self._server.answers.checked(document, lambda request: IndexFile(request, frozenset(known)))
        if answer:
            index = answer.value.index
            others = tuple(known.get(file.version, file) for file in index.others) if index else ()
            state.index = replace(index, others=others) if index else None
            state.is_foreign, state.has_new_surroundings = index is None, False

    def _after_check(self, document: Document) -> None:
        if state := self._state(document):
            verdict = self._server.checks.last(document)
            state.has_new_surroundings |= bool(verdict and not verdict.edited)
            if state.timer:
                state.timer.cancel()
            delay = _IDLE_SECONDS if state.building else 0
            state.timer = asyncio.get_running_loop().call_later(delay, self._in_pause, document, state)

    def _in_pause(self, document: Document, state: _State) -> None:
        if self._states.get(document) is state and self._server.checks.is_settled(document):
            self._server.spawn(self._refresh(document, state))

    def _forget(self, document: Document) -> None:
        self._states.pop(document, None)


def _is_far_off(state: _State, snapshot: Snapshot) -> bool:
    """Typing within a function is read well enough from the text; a new directive or a pasted block may not be."""
    if state.index is None or state.has_new_surroundings:
        return state.has_new_surroundings
    old, new = state.index.text, unwrapped(snapshot.text) or snapshot.text
    start, old_end, new_end = difference(old, new)
    changed = old[start:old_end] + new[start:new_end]
    return changed.count("\n") > 3 or ("#" in changed and "\n" in changed)
