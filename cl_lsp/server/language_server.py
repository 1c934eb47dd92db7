"""The server's state, and all that a feature can use."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from cl_lsp import __version__
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Usage
from cl_lsp.analysis.queries import Query
from cl_lsp.analysis.queries.checks import FilesChanged, Release
from cl_lsp.server.answers import Answers, run_or_log
from cl_lsp.server.checks import Checks
from cl_lsp.server.client import Client
from cl_lsp.server.documents import Document, Documents
from cl_lsp.server.files import Files
from cl_lsp.server.handshake import Handshake
from cl_lsp.server.lanes import Job, Lane
from cl_lsp.server.markup import Block
from cl_lsp.server.protocol import Protocol, log_fault
from cl_lsp.server.reports import Reports
from cl_lsp.server.transport import Message
from cl_lsp.worker import Worker, limits

Result = TypeVar("Result")


class HoverPart(NamedTuple):
    blocks: Sequence[Block]
    range: types.Range | None = None
    rank: int = 0  # the lowest stands first: 0 for a declaration, 1 for its figures


Hoverer = Callable[[Document, types.Position], Awaitable[HoverPart | None]]
Definer = Callable[[Document, types.Position], Awaitable[Sequence[types.Location]]]
Referrer = Callable[[Document, types.Position, bool], Awaitable[Sequence[types.Location]]]  # with the declaration?


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, handshake: Handshake, worker: Worker) -> None:
        super().__init__("cl-lsp", __version__, protocol_cls=Protocol)
        self.protocol.connect(handshake.connection)
        self.handshake = handshake
        self.documents = Documents()
        self.configuration = handshake.configuration
        self._checking = Lane(Worker, most_workers=4, first=worker)
        self._querying = Lane(partial(Worker, warm=True, kept_files=3), most_workers=3)
        self._background = Lane(partial(Worker, low_priority=True), most_workers=1)
        self.checks = Checks(self._checking, self.prepare, self._announce, handshake.take_first_check)
        self.answers = Answers(self._querying, self.checks, self.prepare)
        self.reports = Reports(self.checks, self._checking, self._querying)
        self.usages: dict[str, tuple[Usage, ...]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._stopped = asyncio.Event()

        # Methods that several features answer; their results are put together.
        self.hovers: list[Hoverer] = []
        self.definitions: list[Definer] = []
        self.references: list[Referrer] = []
        # Events. A listener that has something to await passes it to `spawn`.
        self.on_initialized: list[Callable[[], None]] = []
        self.on_analysed: list[Callable[[Document], None]] = []
        self.on_closed: list[Callable[[Document], None]] = []
        self.on_files_changed: list[Callable[[tuple[str, ...]], None]] = []

    @property
    def client(self) -> Client:
        return self.handshake.client

    def prepare(self, document: Document) -> tuple[Request, Files]:
        """The document's present request, and the texts that its spans will refer to."""
        overlays = tuple(
            (other.path, other.text)
            for other in self.documents
            if other is not document and len(other.text) <= limits.MAX_CHARACTERS and other.differs_from_disk()
        )
        request = self.configuration.request(document.path, document.text, document.language_id, overlays)
        return replace(request, usages=self.usages.get(document.path, ())), self.files()

    def files(self) -> Files:
        return Files(self.documents, self.client)

    def recheck(self, document: Document) -> None:
        self.checks.again(document)

    def recheck_reconfigured(self) -> None:
        for document in self.documents:
            last = self.checks.last_request(document)
            if last and last.settings != self.configuration.settings(document.path):
                self.recheck(document)

    async def run(self, query: Query[Result]) -> Result | None:
        """A query about no one document, such as a search of the workspace. `answers` runs the others."""
        return await self._querying.submit(Job(partial(run_or_log, query=query), priority=1))

    async def in_background(self, work: Callable[[Worker], Result]) -> Result | None:
        """Runs in a low-priority worker of its own, for which nothing else ever waits."""
        return await self._background.submit(Job(work))

    def files_changed(self, paths: tuple[str, ...]) -> None:
        for lane in (self._checking, self._querying, self._background):
            lane.tell(FilesChanged())
        for dependant in self.checks.dependants(paths):
            self.recheck(dependant)
        notify_all(self.on_files_changed, paths)

    def close_document(self, document: Document) -> None:
        self.documents.remove(document)
        self.checks.forget(document)
        self.reports.forget(document)
        for lane in (self._checking, self._querying):
            lane.tell(Release(document.path))
        notify_all(self.on_closed, document)

    def warn(self, message: str) -> None:
        self.handshake.warn(message)

    async def ask_client(self, method: str, params: object = None) -> Any:
        """The client's response; None if it refuses."""
        try:
            return await self.protocol.send_request_async(method, params)
        except Exception as refusal:
            logging.getLogger(__name__).warning("the client refused %s: %s", method, refusal)
            return None

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Runs a coroutine that nobody awaits."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)

    def serve(self) -> int:
        logging.basicConfig(format="cl-lsp: %(message)s")
        logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs a traceback for each refused request
        with contextlib.suppress(SystemExit, KeyboardInterrupt):
            asyncio.run(self._serve())
        return 0 if self.protocol.is_shut_down else 1

    def stop(self) -> None:
        self._stopped.set()

    def report_server_error(self, error: Exception, source: object) -> None:
        log_fault(error)

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda _, context: log_fault(context.get("exception") or Exception(context)))
        self.handshake.hand_over(lambda message: loop.call_soon_threadsafe(self._receive, message))
        try:
            await self._stopped.wait()
        finally:
            for lane in (self._checking, self._querying, self._background):
                lane.close()

    def _receive(self, message: Message | None) -> None:
        if message is None:
            self.stop()
        else:
            self.protocol.receive(message)

    def _announce(self, document: Document) -> None:
        """The first listener publishes the diagnostics, which must not wait for the other features to be imported."""
        notify_all(self.on_analysed[:1], document)
        self.protocol.catch_up()
        notify_all(self.on_analysed[1:], document)
        self.reports.after_check(document)

    def _reap(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_fault(error)


def notify_all(listeners: Iterable[Callable[..., None]], *arguments: object) -> None:
    """One feature's fault does not keep an event from the others."""
    for listener in listeners:
        try:
            listener(*arguments)
        except Exception as error:
            log_fault(error)
