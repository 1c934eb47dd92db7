"""The index of each open OpenCL document: made in pauses of the typing, and carried over to the present text."""

import asyncio
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from lsprotocol import types

from cl_lsp.analysis.editing.guessing import guessed_index
from cl_lsp.analysis.editing.index import SymbolIndex
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.queries.editing import Indexed, IndexFile, IndexString
from cl_lsp.base.edits import difference
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.server.language_server import Server
from cl_lsp.server.scheduling.scheduler import BRIEF_WAIT, within
from cl_lsp.server.scheduling.tasks import CHECK, Outcome, Result, Run, Task, run_or_none
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.files import Files
from cl_lsp.server.state.snapshots import Snapshot
from cl_lsp.worker import limits
from cl_lsp.worker.usages import holds_kernel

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
    index: SymbolIndex | None = None
    is_foreign: bool = False  # it has turned out not to be OpenCL source
    has_new_surroundings: bool = False  # a header or a setting has changed since the index was made
    view: tuple[SymbolIndex, Snapshot, View] | None = None


@cache
def indexes_of(server: Server) -> "Indexes":
    """The one that all features share."""
    return Indexes(server)


class Indexes:
    """Each method gives None for a document that is not OpenCL source."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._states: dict[Document, _State] = {}
        self._task = Task(self._build, _applies)
        server.scheduler.add(self._task, self._take)
        server.scheduler.add(CHECK, self._after_check)
        server.on_closed.append(self._forget)

    async def prompt(self, document: Document | None) -> Reading | None:
        """Uses the last index. It waits for a new one only if there is none, or if it is far off and no check runs."""
        state = self._state(document)
        if document is None or state is None:
            return None
        snapshot, files = document.snapshot, self._server.files()
        scheduler, is_first = self._server.scheduler, state.index is None and not state.is_foreign
        if is_first and not scheduler.is_checked(document):
            wait = _QUICK_CHECK_SECONDS if scheduler.last(document, CHECK) else BRIEF_WAIT
            await within(wait, scheduler.current(document, CHECK))
        if scheduler.is_checked(document) and (is_first or _is_far_off(state, snapshot)):
            await within(_INDEXING_SECONDS, scheduler.current(document, self._task))
        return await self._reading(document, state, snapshot, files)

    async def current(self, document: Document | None) -> Reading | None:
        """Waits for an index of the present text."""
        state = self._state(document)
        if document is None or state is None:
            return None
        snapshot, files = document.snapshot, self._server.files()
        await self._server.scheduler.current(document, self._task)
        return await self._reading(document, state, snapshot, files)

    async def in_string(self, document: Document, position: types.Position) -> Reading | None:
        """Reads the kernel source in a host's string at a position, once the present text has been checked."""
        if document.kind in (FileKind.OPENCL, FileKind.OTHER) or not holds_kernel(document.text):
            return None
        snapshot, offset = document.snapshot, document.snapshot.offset(position)
        answer = await self._server.answers.checked(document, lambda request: IndexString(request, offset))
        if answer is None or answer.value.index is None:
            return None
        return Reading(View(answer.value.index), snapshot, answer.files, answer.request.sources())

    def _state(self, document: Document | None) -> _State | None:
        return self._states.setdefault(document, _State()) if document and _is_wanted(document) else None

    async def _reading(self, document: Document, state: _State, snapshot: Snapshot, files: Files) -> Reading | None:
        if state.is_foreign or (state.index is None and document.kind is FileKind.HEADER):
            return None
        text = unwrapped(snapshot.text) or snapshot.text
        sources = Sources({other.path: other.text for other in self._server.documents})
        if state.index is None:
            settings = self._server.configuration.settings(document.path)
            guessed = await asyncio.to_thread(guessed_index, document.path, text, settings, sources)
            state.index, state.has_new_surroundings = state.index or guessed, state.index is None
        if not (state.view and state.view[0] is state.index and state.view[1] is snapshot):
            state.view = state.index, snapshot, View(state.index, text)
        return Reading(state.view[2], snapshot, files, sources)

    async def _build(self, run: Run[Indexed]) -> Indexed | None:
        indexes = (state.index for state in self._states.values() if state.index)
        known = {file.version: file for index in indexes for file in index.others if file.version}
        work = partial(run_or_none, query=IndexFile(run.request, frozenset(known)))
        indexed = await run.on(run.lanes.queries, work, priority=1)
        if not (indexed and indexed.index):
            return indexed
        others = tuple(known.get(file.version, file) for file in indexed.index.others)
        return Indexed(replace(indexed.index, others=others))

    def _take(self, document: Document) -> None:
        if (state := self._state(document)) and (result := self._server.scheduler.last(document, self._task)):
            state.index = result.value.index
            state.is_foreign, state.has_new_surroundings = state.index is None, False

    def _after_check(self, document: Document) -> None:
        if (state := self._state(document)) and (check := self._server.scheduler.last(document, CHECK)):
            state.has_new_surroundings |= not check.value.follows_edit

    def _forget(self, document: Document) -> None:
        self._states.pop(document, None)


def _is_wanted(document: Document) -> bool:
    return document.kind in (FileKind.OPENCL, FileKind.HEADER) and len(document.text) <= limits.MAX_CHARACTERS


def _applies(document: Document, check: Result[Outcome]) -> bool:
    return check.value.is_readable and _is_wanted(document)


def _is_far_off(state: _State, snapshot: Snapshot) -> bool:
    """Typing within a function is read well enough from the text; a new directive or a pasted block may not be."""
    if state.index is None or state.has_new_surroundings:
        return state.has_new_surroundings
    old, new = state.index.text, unwrapped(snapshot.text) or snapshot.text
    start, old_end, new_end = difference(old, new)
    changed = old[start:old_end] + new[start:new_end]
    return changed.count("\n") > 3 or ("#" in changed and "\n" in changed)
