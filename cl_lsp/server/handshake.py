"""The start of a session, without pygls: the editor is answered, and its first file checked, while that is imported."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from cl_lsp import __version__
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.checks import Check, Checked
from cl_lsp.server.capabilities import server_capabilities
from cl_lsp.server.client import Client
from cl_lsp.server.configuration import SECTION, Configuration
from cl_lsp.server.editor_process import is_running
from cl_lsp.server.transport import Connection, Message, Refusal
from cl_lsp.server.uris import path_of
from cl_lsp.worker import Worker
from cl_lsp.worker.guarded import Attempt, attempt

Receiver = Callable[[Message | None], object]  # None says that the editor has gone

_WARNING = 2


class Handshake:
    """Reads on a thread of its own. Messages after `initialize` are held until there is a server to take them."""

    def __init__(self, connection: Connection, worker: Worker) -> None:
        self.connection = connection
        self.client = Client({})
        self.configuration = Configuration(self.warn)
        self.editor_pid: int | None = None
        self._worker = worker
        self._is_done = False
        self._held: list[Message | None] = []
        self._receiver: Receiver | None = None
        self._handing_over = threading.Lock()
        self._first_check: tuple[Request, Future[Attempt[Checked]]] | None = None

    def listen(self) -> None:
        threading.Thread(target=self._read, name="reader", daemon=True).start()

    def hand_over(self, receiver: Receiver) -> None:
        with self._handing_over:
            self._receiver = receiver
            while self._held:
                receiver(self._held.pop(0))

    def take_first_check(self, request: Request) -> Future[Attempt[Checked]] | None:
        """The check that is already under way, if it is the one wanted."""
        first, self._first_check = self._first_check, None
        return first[1] if first and first[0] == request else None

    def warn(self, text: str) -> None:
        params = {"type": _WARNING, "message": f"cl-lsp: {text}"}
        self.connection.send({"method": "window/showMessage", "params": params})

    def _read(self) -> None:
        try:
            for message in self.connection.messages():
                method = message.get("method")
                if method == "initialize" and "id" in message:
                    self._initialize(message)
                elif self._is_done or method == "exit":
                    self._pass_on(message)
                else:
                    self.connection.refuse(message, Refusal.NOT_INITIALIZED, f"{method} came before initialize")
        finally:
            self._pass_on(None)

    def _initialize(self, message: Message) -> None:
        params = message.get("params")
        if self._is_done:
            self.connection.refuse(message, Refusal.INVALID_REQUEST, "the server is already initialized")
        elif not isinstance(params, dict):
            self.connection.refuse(message, Refusal.INVALID_PARAMS, "initialize takes an object")
        else:
            self._is_done = True
            self.client = Client(params.get("capabilities"))
            pid = params.get("processId")
            # One that does not run now is in another container, or on another machine.
            self.editor_pid = pid if isinstance(pid, int) and 0 < pid < 1 << 31 and is_running(pid) else None
            self.configuration.start(params.get("initializationOptions"), _roots(params))
            about = {"name": "cl-lsp", "version": __version__}
            result = {"capabilities": server_capabilities(self.client), "serverInfo": about}
            self.connection.send({"id": message["id"], "result": result})

    def _pass_on(self, message: Message | None) -> None:
        with self._handing_over, contextlib.suppress(RuntimeError):  # the server's loop has ended
            if self._receiver:
                self._receiver(message)
                return
            self._held.append(message)
            if message and not self._first_check:
                with contextlib.suppress(Exception):  # the server will meet the same message, and say what is wrong
                    self._work_ahead(message["method"], message["params"])

    def _work_ahead(self, method: str, params: Any) -> None:
        if method == "workspace/didChangeConfiguration":
            self.configuration.set_section(params["settings"][SECTION])
        elif method == "textDocument/didOpen" and (path := path_of((item := params["textDocument"])["uri"])):
            request = self.configuration.request(path, item["text"], item["languageId"])
            thread = ThreadPoolExecutor(1)
            self._first_check = request, thread.submit(attempt, self._worker, request, Check)
            thread.shutdown(wait=False)


def _roots(params: Message) -> tuple[str, ...]:
    folders = params.get("workspaceFolders")
    uris = [folder.get("uri") for folder in folders if isinstance(folder, dict)] if isinstance(folders, list) else []
    paths = [path_of(uri) for uri in uris or [params.get("rootUri")] if isinstance(uri, str)]
    return tuple(path for path in paths or [params.get("rootPath")] if path and isinstance(path, str))
