"""The server's state, and all that a feature can use."""

import asyncio
import contextlib
import logging
import os
import sys
import threading
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.io_ import StdoutWriter, run
from pygls.lsp.server import LanguageServer

from cl_lsp import __version__
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import FilesChanged, Release
from cl_lsp.project.settings import Settings
from cl_lsp.server.protocol.client import Client
from cl_lsp.server.protocol.faults import log_fault, log_to_standard_error, notify_all
from cl_lsp.server.protocol.markup import Block
from cl_lsp.server.protocol.rpc import Protocol
from cl_lsp.server.scheduling.answers import Answers
from cl_lsp.server.scheduling.lanes import Lane, Lanes
from cl_lsp.server.scheduling.scheduler import Scheduler
from cl_lsp.server.state.configuration import Configuration
from cl_lsp.server.state.documents import Document, Documents
from cl_lsp.server.state.files import Files
from cl_lsp.worker import Worker, limits

_log = logging.getLogger(__name__)


class HoverPart(NamedTuple):
    blocks: Sequence[Block]
    range: types.Range | None = None
    rank: int = 0  # the lowest stands first: 0 for a declaration, 1 for its figures


Hoverer = Callable[[Document, types.Position], Awaitable[HoverPart | None]]
Definer = Callable[[Document, types.Position], Awaitable[Sequence[types.Location]]]
Referrer = Callable[[Document, types.Position, bool], Awaitable[Sequence[types.Location]]]  # with the declaration?


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, worker: Worker) -> None:
        super().__init__("cl-lsp", __version__, protocol_cls=Protocol)
        self.client = Client(types.ClientCapabilities())
        self.documents = Documents()
        self.configuration = Configuration(self.warn)
        self.lanes = Lanes(
            checking=Lane(Worker, most_workers=4, first=worker),
            queries=Lane(partial(Worker, warm=True, kept_files=3), most_workers=3),
            background=Lane(partial(Worker, low_priority=True, kept_files=1), most_workers=1),
        )
        self.scheduler = Scheduler(self.lanes, self.prepare)
        self.answers = Answers(self.lanes, self.scheduler, self.prepare)
        self._stopped = asyncio.Event()

        # Methods that several features answer; their results are put together.
        self.hovers: list[Hoverer] = []
        self.definitions: list[Definer] = []
        self.references: list[Referrer] = []
        # Events. A listener that has something to await passes it to `scheduler.spawn`.
        self.on_initialize: list[Callable[[], None]] = []  # before the server's capabilities are sent
        self.on_initialized: list[Callable[[], None]] = []
        self.on_closed: list[Callable[[Document], None]] = []
        self.on_files_changed: list[Callable[[tuple[str, ...]], None]] = []

    def serve(self) -> int:
        log_to_standard_error()
        with contextlib.suppress(SystemExit):  # how pygls ends on `exit`
            asyncio.run(self._serve())
        return 0 if self.protocol.is_shut_down else 1

    def stop(self) -> None:
        self._stopped.set()

    def prepare(self, document: Document) -> tuple[Request, Files]:
        """Returns the document's present request, and the texts that its spans will refer to."""
        overlays = tuple(
            (other.path, other.text)
            for other in self.documents
            if other is not document and len(other.text) <= limits.MAX_CHARACTERS and other.differs_from_disk()
        )
        settings = self._settings(document)
        request = Request(
            document.path, document.text, settings, overlays, document.language_id, usages=document.usages
        )
        return request, self.files()

    def files(self) -> Files:
        return Files(self.documents, self.client)

    def recheck_reconfigured(self) -> None:
        for document in self.documents:
            last = self.scheduler.last_request(document)
            if last and last.settings != self._settings(document):
                self.scheduler.recheck(document)

    def files_changed(self, paths: tuple[str, ...]) -> None:
        for lane in self.lanes:
            lane.tell(FilesChanged())
        self.scheduler.recheck_dependants(paths)
        notify_all(self.on_files_changed, paths)

    def close_document(self, document: Document) -> None:
        self.documents.remove(document)
        self.scheduler.forget(document)
        for lane in self.lanes:
            lane.tell(Release(document.path))
        notify_all(self.on_closed, document)

    def warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"cl-lsp: {message}"))

    async def ask_client(self, method: str, params: object = None) -> Any:
        """Returns the client's response; None if it refuses."""
        try:
            return await self.protocol.send_request_async(method, params)
        except Exception as refusal:
            _log.warning("the client refused %s: %s", method, refusal)
            return None

    def report_server_error(self, error: Exception, source: object) -> None:
        """Logs a fault, where pygls would show a pop-up. A request that was refused on purpose is none."""
        if source is JsonRpcException and isinstance(error, ValueError | RecursionError):  # from reading a message
            self.protocol.refuse({"id": None}, types.ErrorCodes.ParseError, f"the message is not JSON: {error}")
        elif isinstance(error, JsonRpcInternalError) or not isinstance(error, JsonRpcException):
            log_fault(sys.exception() or error)

    def _settings(self, document: Document) -> Settings:
        settings = self.configuration.settings(document.path)
        return replace(settings, registers=document.registers) if document.registers else settings

    async def _serve(self) -> None:
        self.protocol.loop = asyncio.get_running_loop()
        self.protocol.loop.set_exception_handler(
            lambda _, context: log_fault(context.get("exception") or Exception(context))
        )
        self.protocol.set_writer(StdoutWriter(os.fdopen(sys.stdout.fileno(), "wb", closefd=False)))
        threading.Thread(target=self._read, daemon=True).start()
        try:
            await self._stopped.wait()
        finally:
            for lane in self.lanes:
                lane.close()

    def _read(self) -> None:
        """Runs pygls's reader. `start_io` would change threads for each line, and cannot end during a read."""
        stdin = os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
        run(threading.Event(), stdin, self.protocol, error_handler=self.report_server_error)
        self.protocol.on_loop(self.stop)
