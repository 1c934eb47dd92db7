"""A bare LSP client, so that every server is timed by the same few lines."""

import itertools
import json
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, NamedTuple, Self, cast

import psutil

Json = dict[str, Any]

_TIMEOUT = 300
_CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {"versionSupport": True, "relatedInformation": True},
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor"]}}},
    }
}


def read_messages(stream: IO[bytes]) -> Iterator[bytes]:
    """Yields the body of each message that a server sends."""
    length = 0
    while line := stream.readline():
        if line.startswith(b"Content-Length:"):
            length = int(line.partition(b":")[2])
        elif not line.strip():
            yield stream.read(length)


class Server(NamedTuple):
    name: str
    command: tuple[str, ...]
    options: Mapping[str, Json]  # initializationOptions, by language


class Client:
    """Each message is stamped as it arrives, on a thread of its own."""

    def __init__(self, server: Server, root: Path, language: str) -> None:
        self.server, self.language = server, language
        self.started = time.perf_counter()
        self._process = subprocess.Popen(
            server.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._arrivals: SimpleQueue[tuple[float, Json]] = SimpleQueue()
        self._ids = itertools.count()
        self._answered: dict[int, float] = {}
        self._published: dict[str, tuple[float, Json]] = {}
        threading.Thread(target=self._read, daemon=True).start()
        options = server.options.get(language, {})
        start = {"processId": None, "rootUri": root.as_uri(), "initializationOptions": options}
        self.answered(self.request("initialize", {**start, "capabilities": _CAPABILITIES}))
        self.notify("initialized", {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            try:
                self.answered(self.request("shutdown", None))
                self.notify("exit", None)
                self._process.wait(10)
            finally:
                self._process.kill()

    def notify(self, method: str, params: Json | None) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Json | None) -> int:
        identity = next(self._ids)
        self._send({"id": identity, "method": method, "params": params})
        return identity

    def answered(self, identity: int) -> float:
        """Waits for a response, and gives the time of its arrival."""
        self._wait(lambda: identity in self._answered)
        return self._answered.pop(identity)

    def diagnostics(self, uri: str, version: int) -> tuple[float, list[Json]]:
        self._wait(lambda: uri in self._published and self._published[uri][1].get("version") == version)
        arrived, params = self._published[uri]
        return arrived, params["diagnostics"]

    def megabytes(self) -> float:
        """The resident memory of all the server's processes, and their anonymous files.

        Shared libraries count once for each process.
        """
        parent = psutil.Process(self._process.pid)
        processes = (parent, *parent.children(recursive=True))
        descriptors = (one for process in processes for one in Path(f"/proc/{process.pid}/fd").glob("*"))
        anonymous = sum(one.stat().st_size for one in descriptors if str(one.readlink()).startswith("/memfd:"))
        return (anonymous + sum(process.memory_info().rss for process in processes)) / 1e6

    def _send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        pipe = cast(IO[bytes], self._process.stdin)
        pipe.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        pipe.flush()

    def _read(self) -> None:
        for body in read_messages(cast(IO[bytes], self._process.stdout)):
            self._arrivals.put((time.perf_counter(), json.loads(body)))
        self._arrivals.put((0, {}))

    def _wait(self, done: Callable[[], bool]) -> None:
        while not done():
            try:
                arrived, message = self._arrivals.get(timeout=_TIMEOUT)
            except Empty:
                raise SystemExit(f"{self.server.name} has not answered for {_TIMEOUT} s") from None
            if not message:
                raise SystemExit(f"{self.server.name} has ended")
            if message.get("method") == "textDocument/publishDiagnostics":
                self._published[message["params"]["uri"]] = arrived, message["params"]
            elif "method" not in message:
                self._answered[message["id"]] = arrived
            elif "id" in message:
                self._send({"id": message["id"], "result": None})
