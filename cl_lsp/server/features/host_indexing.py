"""Finding the hosts of open kernel files in the background, so that no keystroke waits for one to be read."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from lsprotocol import types

from cl_lsp.analysis.hosts.markers import host_language
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.server.documents import Document
from cl_lsp.server.language_server import Server
from cl_lsp.worker.usages import find_usages

_PAUSE_SECONDS = 0.3  # of no typing, before hosts are looked at again


def register(server: Server) -> None:
    indexer = _Indexer(server)
    server.on_analysed.append(indexer.analysed)
    server.on_closed.append(indexer.closed)
    server.on_files_changed.append(lambda _paths: indexer.schedule(everything=True))


class _Indexer:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._usages = server.usages
        self._seen: dict[str, object] = {}  # by path: what the last look at a document depended on
        self._stale: set[str] = set()
        self._roots: set[str] = set()
        self._due = 0.0
        self._is_running = False

    def analysed(self, document: Document) -> None:
        is_new = document.path not in self._seen
        if self._seen.get(document.path) is document.snapshot:
            return
        self._seen[document.path] = document.snapshot
        if document.kind is FileKind.OPENCL:
            self._stale.add(document.path)
            self.schedule(at_once=is_new)
        elif document.kind is FileKind.HEADER or host_language(document.text, document.kind) or self._is_host(document):
            self.schedule(everything=True)

    def closed(self, document: Document) -> None:
        self._seen.pop(document.path, None)
        self._usages.pop(document.path, None)
        if self._is_host(document):  # its unsaved edits are gone
            self.schedule(everything=True)

    def schedule(self, *, everything: bool = False, at_once: bool = False) -> None:
        if everything:
            self._stale.update(one.path for one in self._server.documents if one.kind is FileKind.OPENCL)
        self._due = asyncio.get_running_loop().time() + (0 if at_once else _PAUSE_SECONDS)
        if self._stale and not self._is_running:
            self._is_running = True
            self._server.spawn(self._run())

    def _is_host(self, document: Document) -> bool:
        return any(document.path == usage.origin for usages in self._usages.values() for usage in usages)

    async def _run(self) -> None:
        try:
            while self._stale:
                while (wait := self._due - asyncio.get_running_loop().time()) > 0:
                    await asyncio.sleep(wait)
                path = self._stale.pop()
                if document := next((one for one in self._server.documents if one.path == path), None):
                    await self._link(document)
        finally:
            self._is_running = False

    async def _link(self, document: Document) -> None:
        request, _ = self._server.prepare(document)
        if request.settings.root is None:
            return
        if request.settings.root not in self._roots:
            self._roots.add(request.settings.root)
            async with self._progress() as report:
                loop = asyncio.get_running_loop()

                def tell(done: int, total: int) -> None:
                    loop.call_soon_threadsafe(report, done, total)

                usages = await self._server.in_background(partial(find_usages, request=request, on_progress=tell))
        else:
            usages = await self._server.in_background(partial(find_usages, request=request))
        if usages is not None and usages != self._usages.get(document.path, ()) and document.path in self._seen:
            self._usages[document.path] = usages
            self._server.recheck(document)

    @asynccontextmanager
    async def _progress(self) -> AsyncIterator[Callable[[int, int], None]]:
        server, token = self._server, str(uuid.uuid4())
        if not server.client.capability("window.work_done_progress"):
            yield lambda _done, _total: None
            return

        def send(value: object) -> None:
            server.progress(types.ProgressParams(token, value))

        await server.ask_client(types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(token))
        send(types.WorkDoneProgressBegin(title="Finding OpenCL hosts", percentage=0))
        try:
            yield lambda done, total: send(
                types.WorkDoneProgressReport(message=f"{done} of {total} files", percentage=100 * done // total)
            )
        finally:
            send(types.WorkDoneProgressEnd())
