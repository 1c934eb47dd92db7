"""The scheduler with a slow source. Workers take each `typo` for a quick finding, and each `race` for a slow one."""

import asyncio
import re
import threading

import pytest
from lsprotocol import types

from cl_lsp.analysis.model import Finding, Severity, Span
from cl_lsp.analysis.queries.checks import Check, Checked, CheckSlowly
from cl_lsp.server import language_server
from cl_lsp.server.features.findings import diagnostics
from cl_lsp.server.scheduling import scheduler
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.snapshots import Snapshot
from cl_lsp.worker import WorkerClosed
from tests.server.editor import eventually


class Rig:
    def __init__(self, path, monkeypatch):
        self.published, self.slow_texts, self.workers = [], [], []
        self.slow_may_end = threading.Event()
        monkeypatch.setattr(scheduler, "PAUSE", 0.01)
        monkeypatch.setattr(language_server, "Worker", lambda **_: FakeWorker(self))
        self.server = language_server.Server(FakeWorker(self))
        self.server.text_document_publish_diagnostics = lambda params: self.published.append(
            [(found.code, found.range.start.character) for found in params.diagnostics]
        )
        diagnostics.register(self.server)
        self.document = Document(path.as_uri(), str(path), "opencl", 1, Snapshot("", "utf-16"))
        self.server.documents.add(self.document)

    def type(self, start, end, text):
        where = types.Range(types.Position(0, start), types.Position(0, end))
        self.document.snapshot = self.document.snapshot.edited(where, text)
        self.server.scheduler.edited(self.document)

    async def shows(self, *expected):
        await eventually(lambda: self.published[-1:] == [list(expected)], timeout=10)


class FakeWorker:
    def __init__(self, rig):
        self.rig, self.busy_seconds, self.generation, self.closed = rig, 0.0, 0, False
        rig.workers.append(self)

    def run(self, query):
        if isinstance(query, Check):
            return Checked(found("typo", query.request), slow_rules=() if "off" in query.request.text else ("race",))
        if isinstance(query, CheckSlowly):
            self.rig.slow_texts.append(query.request.text)
            while not self.rig.slow_may_end.wait(0.005):
                if self.closed:
                    raise WorkerClosed
            return Checked(found("race", query.request))
        return None

    def close(self):
        self.closed = True


def found(word, request):
    spans = (Span(request.path, *match.span()) for match in re.finditer(word, request.text))
    return tuple(Finding(word, Severity.ERROR, span, word) for span in spans)


@pytest.fixture
async def rig(tmp_path, monkeypatch):
    rig = Rig(tmp_path / "a.cl", monkeypatch)
    yield rig
    for lane in rig.server.lanes:
        lane.close()


async def test_slow_findings_join_the_quick_ones_move_with_edits_and_go_with_their_code(rig):
    rig.type(0, 0, "typo race race")
    await rig.shows(("typo", 0))
    rig.slow_may_end.set()
    await rig.shows(("typo", 0), ("race", 5), ("race", 10))
    rig.slow_may_end.clear()
    rig.type(0, 4, "ok")
    await rig.shows(("race", 3), ("race", 8))
    rig.type(3, 5, "")
    await rig.shows(("race", 6))
    rig.type(0, 2, "off")
    await rig.shows()


async def test_keystrokes_are_checked_while_a_slow_job_runs_and_its_stale_result_is_dropped(rig):
    rig.type(0, 0, "race ")
    await eventually(lambda: rig.slow_texts)
    for count in range(1, 4):
        rig.type(0, 0, "typo")
        await rig.shows(*(("typo", 4 * index) for index in range(count)))
        await asyncio.sleep(0.03)
    rig.type(0, 12, "x")
    await rig.shows()
    before = len(rig.published)
    rig.slow_may_end.set()
    await rig.shows(("race", 1))
    assert (rig.slow_texts, len(rig.published)) == (["race ", "xrace "], before + 1)


async def test_a_stale_job_that_goes_on_for_long_is_stopped(rig):
    rig.type(0, 0, "race")
    await eventually(lambda: rig.slow_texts)
    stale = rig.workers[-1]
    stale.busy_seconds = 10
    rig.type(0, 0, " ")
    await eventually(lambda: stale.closed and rig.slow_texts == ["race", " race"])


async def test_nothing_is_published_for_an_empty_slow_result_or_after_a_close(rig):
    rig.slow_may_end.set()
    rig.type(0, 0, "typo")
    await eventually(lambda: diagnostics.slow_results(rig.server, rig.document))
    assert rig.published == [[("typo", 0)]]
    rig.slow_may_end.clear()
    rig.type(4, 4, " race")
    await eventually(lambda: len(rig.slow_texts) == 2)
    rig.server.close_document(rig.document)
    rig.slow_may_end.set()
    await asyncio.sleep(0.1)
    assert rig.published[-1] == []
