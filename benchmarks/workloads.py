"""What the speed benchmark does to a server. Each function gives its samples, in seconds or megabytes."""

import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks import sources
from benchmarks.lsp_client import Client, Json, Server
from benchmarks.sources import Spot

_PAUSE = 0.03  # between one edit's diagnostics and the next edit
_SETTLING = 1.0  # between opening a file and typing in it
_BETWEEN_TURNS = 0.2  # for the last server to finish what it does after an edit
_DISCARDED = 4
_TURN = 10
_BURST = 20  # edits in one file before the memory workload turns to the next


class UnfitFileError(SystemExit):
    """Its times would not be those of the work that is meant."""


class OpenFile:
    def __init__(self, client: Client, path: Path, *, may_have_errors: bool = False) -> None:
        self.client, self.uri, self.version = client, path.as_uri(), 1
        self.identifier = {"textDocument": {"uri": self.uri}}
        self._typed = False
        item = {"uri": self.uri, "languageId": client.language, "version": 1, "text": sources.read(path)}
        self.sent = time.perf_counter()
        client.notify("textDocument/didOpen", {"textDocument": item})
        self.first_checked, found = client.diagnostics(self.uri, 1)
        errors = [diagnostic["message"] for diagnostic in found if diagnostic["severity"] == 1]
        if errors and not may_have_errors:
            raise UnfitFileError(f"{client.server.name} finds an error in {path.name}: {errors[0]}")

    def toggle(self, spot: Spot) -> None:
        """Types the probe, or deletes it again."""
        where = _range(spot.line, spot.line + self._typed)
        self._typed, self.version = not self._typed, self.version + 1
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": where, "text": spot.probe if self._typed else ""}],
            "wantDiagnostics": True,  # turns clangd's debounce off
        }
        self.sent = time.perf_counter()
        self.client.notify("textDocument/didChange", params)

    def checked(self, spot: Spot) -> float:
        """The time from the last edit to diagnostics that reflect it."""
        arrived, found = self.client.diagnostics(self.uri, self.version)
        if any(sign in one["message"] for one in found for sign in spot.signs) != self._typed:
            raise UnfitFileError(f"{self.client.server.name}'s diagnostics do not reflect the edit: {found}")
        return arrived - self.sent

    def ask_for_decorations(self, spot: Spot) -> list[int]:
        """What an editor asks for after an edit."""
        visible, cursor = _range(max(0, spot.line - 30), spot.line + 30), _range(spot.line, spot.line)
        requests: dict[str, Json] = {
            "semanticTokens/full": {},
            "codeLens": {},
            "inlayHint": {"range": visible},
            "codeAction": {"range": cursor, "context": {"diagnostics": []}},
        }
        return [self.client.request(f"textDocument/{name}", self.identifier | rest) for name, rest in requests.items()]


class Typing(NamedTuple):
    server: Server
    path: Path
    spot: Spot
    earlier: int = 0  # edits that are made before any is timed
    may_have_errors: bool = False


def edits(runs: list[Typing], count: int, *, decorated: bool = False) -> list[list[float]]:
    """The runs take short turns, so that a change in the machine's speed falls on all of them."""
    samples: list[list[float]] = [[] for _ in runs]
    with ExitStack() as clients:
        files = []
        for run in runs:
            client = clients.enter_context(_client(run.server, run.path))
            files.append(OpenFile(client, run.path, may_have_errors=run.may_have_errors))
        time.sleep(_SETTLING)
        for run, file in zip(runs, files, strict=True):
            for _ in range(_DISCARDED + run.earlier):
                file.toggle(run.spot)
                file.checked(run.spot)
        for done in range(0, count, _TURN):
            for run, file, times in zip(runs, files, samples, strict=True):
                time.sleep(_BETWEEN_TURNS)
                times += [_edit(file, run.spot, decorated) for _ in range(min(_TURN, count - done))]
    return samples


def _edit(file: OpenFile, spot: Spot, decorated: bool) -> float:
    time.sleep(_PAUSE)
    file.toggle(spot)
    if decorated:
        file.ask_for_decorations(spot)
    return file.checked(spot)


def starts(server: Server, path: Path, count: int) -> list[float]:
    samples = []
    for _ in range(count):
        with _client(server, path) as client:
            samples.append(OpenFile(client, path).first_checked - client.started)
    return samples


def pygls_imports(count: int) -> list[float]:
    """From the start of Python to the end of the import; the interpreter's teardown is left out."""
    samples = []
    for _ in range(count):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import os, pygls.lsp.server; os._exit(0)"], check=True)
        samples.append(time.perf_counter() - started)
    return samples


def full_checks(server: Server, path: Path, count: int) -> list[float]:
    """In a running server, each time under a new name."""
    samples = []
    with _client(server, path) as client:
        for number in range(1 + count):
            copy = path.with_stem(f"{path.stem}-{number}")
            copy.write_bytes(path.read_bytes())
            file = OpenFile(client, copy)
            samples.append(file.first_checked - file.sent)
            time.sleep(_SETTLING)
            client.notify("textDocument/didClose", file.identifier)
            copy.unlink()
            time.sleep(_SETTLING)
    return samples[1:]


def requests_during_check(
    server: Server, path: Path, spot: Spot, method: str, position: Json, count: int
) -> tuple[list[float], list[float]]:
    """The times of a request that is sent right after an edit, and those of the checks that ran meanwhile."""
    answers, checks = [], []
    with _client(server, path) as client:
        file = OpenFile(client, path)
        params = file.identifier | {"position": position}
        client.answered(client.request(method, params))
        for _ in range(count):
            time.sleep(_SETTLING)
            file.toggle(spot)
            answers.append(client.answered(client.request(method, params)) - file.sent)
            checks.append(file.checked(spot))
    return answers, checks


def memory(server: Server, spots: dict[Path, Spot], count: int) -> list[float]:
    """After half of the edits, and after all."""
    samples = []
    bursts = max(2, count // _BURST)
    with _client(server, next(iter(spots))) as client:
        files = [(OpenFile(client, path), spot) for path, spot in spots.items()]
        for burst in range(bursts):
            file, spot = files[burst % len(files)]
            for _ in range(_BURST):
                file.toggle(spot)
                file.checked(spot)
            for request in file.ask_for_decorations(spot):
                client.answered(request)
            if burst + 1 in (bursts // 2, bursts):
                samples.append(client.megabytes())
    return samples


def _client(server: Server, path: Path) -> Client:
    return Client(server, path.parent, "opencl" if path.suffix == ".cl" else "cpp")


def _range(first_line: int, last_line: int) -> Json:
    return {"start": {"line": first_line, "character": 0}, "end": {"line": last_line, "character": 0}}
