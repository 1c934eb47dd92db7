"""The lane's choices, with workers whose jobs end, and grow old, when the test says so."""

import asyncio
import threading

import pytest

from cl_lsp.server.scheduling.lanes import OVERTAKE_SECONDS, Job, Lane
from cl_lsp.worker import WorkerClosed
from tests.server.editor import eventually


class FakeWorker:
    def __init__(self):
        self.busy_seconds, self.generation, self.closed, self.heard = 0.0, 0, False, []
        self.may_end = threading.Event()

    def run(self, query):
        self.heard.append(query)

    def close(self):
        self.closed = True
        self.may_end.set()


def slow(worker):
    worker.may_end.wait()
    if worker.closed:
        raise WorkerClosed
    return worker


def quick(worker):
    return worker


@pytest.fixture
async def lane():
    workers = []
    lane = Lane(lambda: workers.append(FakeWorker()) or workers[-1], most_workers=3)
    lane.workers = workers
    yield lane
    lane.close()


def superseded(work, path="a.cl", **options):
    """A job that becomes stale once it has started."""
    started = []
    return Job(lambda worker: started.append(1) or work(worker), path, lambda: bool(started), **options)


async def test_a_newer_edit_overtakes_a_hung_one_and_stops_it(lane):
    hung = lane.submit(superseded(slow))
    newer = lane.submit(Job(quick, "a.cl"))
    lane.workers[0].busy_seconds = 2 * OVERTAKE_SECONDS
    assert await newer is lane.workers[1]
    assert await hung is None


async def test_an_edit_waits_for_a_guest_rather_than_for_a_new_workers_first_parse(lane):
    await lane.submit(Job(quick, "a.cpp"))
    assert (lane.has_parsed("a.cpp"), lane.has_parsed("b.cpp")) == (True, False)
    lane.submit(superseded(slow, "a.cpp", first_parse_seconds=100, is_guest=True))
    lane.workers[0].busy_seconds = 2 * OVERTAKE_SECONDS
    edit = lane.submit(Job(quick, "a.cpp"))
    await asyncio.sleep(0.12)
    lane.workers[0].may_end.set()
    assert await edit is lane.workers[0]


async def test_another_file_overtakes_but_leaves_the_slow_job_running(lane):
    first = lane.submit(Job(slow, "a.cpp", first_parse_seconds=100))
    lane.workers[0].busy_seconds = 2 * OVERTAKE_SECONDS
    assert await lane.submit(Job(quick, "b.cl")) is lane.workers[1]
    lane.workers[0].may_end.set()
    assert await first is lane.workers[0]
    await eventually(lambda: [worker.closed for worker in lane.workers] == [False, True])


async def test_keystrokes_do_not_disturb_a_first_parse(lane):
    lane.submit(superseded(slow, first_parse_seconds=100))
    lane.workers[0].busy_seconds = 10
    skipped = lane.submit(Job(quick, "a.cl", is_stale=lambda: True))
    latest = lane.submit(Job(quick, "a.cl"))
    await asyncio.sleep(0.12)
    lane.workers[0].may_end.set()
    assert (await skipped, await latest, len(lane.workers)) == (None, lane.workers[0], 1)


async def test_of_two_slow_jobs_on_a_file_the_older_is_spared(lane):
    lane.submit(superseded(slow))
    lane.workers[0].busy_seconds = 10
    younger = lane.submit(superseded(slow))
    lane.workers[1].busy_seconds = 5
    lane.submit(Job(slow, "a.cl"))
    assert await younger is None
    assert not lane.workers[0].closed


async def test_a_notice_reaches_the_worker_before_its_next_job(lane):
    running = lane.submit(Job(slow))
    lane.tell("files changed")
    heard = lane.submit(Job(lambda worker: list(worker.heard)))
    lane.workers[0].may_end.set()
    await running
    assert await heard == ["files changed"]
