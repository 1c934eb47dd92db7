"""What no well-made client would send, and how the server ends."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from benchmarks.lsp_client import read_messages
from tests.server.editor import SERVER, TIMEOUT, is_alive
from tests.server.samples import FORGOTTEN_STAR, OPENCL

VERSIONED = {"textDocument": {"publishDiagnostics": {"versionSupport": True}}}


class Wire:
    def __init__(self, process):
        self.process = process
        self.messages = map(json.loads, read_messages(process.stdout))

    def write(self, body, before=b""):
        body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
        self.process.stdin.write(before + b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, body, before=b""):
        self.write(body, before)
        return next(message for message in self.messages if "method" not in message)

    def initialize(self, editor=None, capabilities=VERSIONED):
        self.ask({"id": 0, "method": "initialize", "params": {"processId": editor, "capabilities": capabilities}})
        self.write({"method": "initialized", "params": {}})

    def open(self, uri, text):
        item = {"uri": uri, "languageId": "opencl", "version": 1, "text": text}
        self.write({"method": "textDocument/didOpen", "params": {"textDocument": item}})

    def diagnostics(self):
        return next(one for one in self.messages if one.get("method") == "textDocument/publishDiagnostics")["params"]


@pytest.fixture
def wire(tmp_path):
    (tmp_path / "temp").mkdir()
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(tmp_path / "temp"))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job would hand down "ignore"
    with subprocess.Popen(SERVER, env=environment, **pipes) as process:
        alarm = threading.Timer(TIMEOUT, process.kill)
        alarm.start()
        yield Wire(process)
        alarm.cancel()
        process.kill()


def test_each_malformed_message_gets_its_error_and_the_server_goes_on(wire):
    def code(body, before=b""):
        answer = wire.ask(body, before)
        return answer["id"], answer["error"]["code"]

    place = {"textDocument": {"uri": "untitled:1"}, "position": {"line": 0, "character": 0}}
    assert code({"id": 1, "method": "textDocument/hover", "params": place}) == (1, -32002)
    assert code({"id": 1, "method": "initialize", "params": []}) == (1, -32602)
    wire.initialize()
    assert code({"id": 1, "method": "initialize", "params": {"capabilities": {}}}) == (1, -32600)
    for body in (b"{", b"\xff\xfe\xfd", b"[" * 100_000):
        assert code(body) == (None, -32700)
    for body in (b"[]", b"3", b'{"id": {}, "method": "shutdown"}'):
        assert code(body) == (None, -32600)
    assert code({"id": 2, "method": 7}) == (2, -32600)
    assert code(b'{"id": 3, "method": "shutdown"}') == (3, -32600)
    assert code({"id": 4, "method": "no/such"}, before=b"noise\r\nContent-Length: x\r\n\r\n") == (4, -32601)
    for params in (None, [], {"textDocument": 1}, {**place, "position": {"line": -1, "character": "x"}}):
        assert code({"id": "5", "method": "textDocument/hover", "params": params}) == ("5", -32602)
    for arguments in ([], ["untitled:1", "top", "k"]):
        command = {"command": "cl-lsp.showReport", "arguments": arguments}
        assert code({"id": 6, "method": "workspace/executeCommand", "params": command}) == (6, -32602)
    for method in ("textDocument/didOpen", "textDocument/didChange", "$/cancelRequest", "no/such"):
        wire.write({"method": method, "params": {"textDocument": None}})
    change = {"textDocument": {"uri": "untitled:unopened", "version": 2}, "contentChanges": [{"text": ""}]}
    wire.write({"method": "textDocument/didChange", "params": change})
    wire.write({"id": 99, "result": None})

    wire.open("untitled:1", OPENCL + "// \ud800")
    assert [one["code"] for one in wire.diagnostics()["diagnostics"]] == ["argument-size"]
    assert wire.ask({"id": 7, "method": "shutdown"})["result"] is None
    assert code({"id": 8, "method": "textDocument/hover", "params": place}) == (8, -32600)
    wire.write({"method": "exit"})
    assert wire.process.wait() == 0
    assert b"Traceback" not in wire.process.stderr.read()


def test_the_first_findings_are_published_once_and_as_the_later_ones_are(wire, tmp_path):
    (tmp_path / "a.h").write_text("/* é😀 */ int broken = ;\n", encoding="utf-8")
    uri, text = (tmp_path / "a.cl").as_uri(), f'#include "a.h"\n/* é😀 */ {OPENCL}'
    wire.initialize()
    wire.open(uri, text)
    first = wire.diagnostics()
    wire.write({"id": 1, "method": "textDocument/codeLens", "params": {"textDocument": {"uri": uri}}})
    assert next(wire.messages)["id"] == 1
    change = {"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": text + " "}]}
    wire.write({"method": "textDocument/didChange", "params": change})
    assert wire.diagnostics() == {**first, "version": 2}
    assert {one["code"] for one in first["diagnostics"]} == {"compile", "argument-size"}


def test_a_client_gets_no_version_or_related_places_unless_it_takes_them(wire):
    wire.initialize(capabilities={})
    wire.open("untitled:1", OPENCL)
    published = wire.diagnostics()
    assert published.keys() == {"uri", "diagnostics"}
    assert published["diagnostics"][0].keys() == {"range", "message", "severity", "code", "source"}


def test_an_exit_during_a_search_with_progress_logs_nothing(wire, tmp_path):
    (tmp_path / "cl-lsp.toml").write_text("")
    wire.initialize(capabilities={"window": {"workDoneProgress": True}})
    wire.open((tmp_path / "a.cl").as_uri(), OPENCL)
    asked = next(message for message in wire.messages if message.get("method") == "window/workDoneProgress/create")
    wire.write({"id": asked["id"], "result": None})
    next(message for message in wire.messages if message.get("method") == "$/progress")
    wire.ask({"id": 1, "method": "shutdown"})
    wire.write({"method": "exit"})
    assert (wire.process.wait(), wire.process.stderr.read()) == (0, b"")


@pytest.mark.parametrize("ending", ["stdin closes", "editor dies", "server is killed", "ctrl-c"])
def test_nothing_is_left_behind_even_during_a_hung_parse(wire, tmp_path, ending):
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as editor:
        wire.initialize(editor.pid)
        (tmp_path / "a.h").write_text("#define A 1\n")
        (tmp_path / "a.cl").write_text(text := f'#include "a.h"\n{OPENCL}')
        wire.open((tmp_path / "a.cl").as_uri(), text)
        wire.diagnostics()
        wire.open("untitled:1", FORGOTTEN_STAR)
        time.sleep(0.2)
        server = psutil.Process(wire.process.pid)
        processes = [server, *server.children(recursive=True)]
        assert len(processes) > 1
        if ending == "editor dies":
            editor.kill()
            editor.wait()
        elif ending == "stdin closes":
            wire.process.stdin.close()
        elif ending == "ctrl-c":
            server.send_signal(signal.SIGINT)
        else:
            server.kill()
        given_up = time.monotonic() + 8  # before the parse's deadline
        while any(map(is_alive, processes)) and time.monotonic() < given_up:
            time.sleep(0.02)
    assert not any(map(is_alive, processes))
    assert list((tmp_path / "temp").iterdir()) == []
