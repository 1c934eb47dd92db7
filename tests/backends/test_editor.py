"""The figures in the editor."""

import asyncio

import pytest

from benchmarks.compilers import ENVIRONMENT
from tests.backends.support import COUNT, MIRROR, needs
from tests.server.conftest import launch  # noqa: F401
from tests.server.editor import TIMEOUT, eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")
ON = ENVIRONMENT | {"CL_LSP_COMPILE": ""}


async def lens(buffer, words):
    async with asyncio.timeout(TIMEOUT):
        while not (found := [lens.command.title for lens in await buffer.lenses() if words in lens.command.title]):
            await asyncio.sleep(0.05)
    return found[0]


@needs("amd")
async def test_figures_follow_unsaved_edits_and_look_stale_until_they_have(launch):  # noqa: F811
    editor = await launch(options={"devices": ["amd-mi250"]}, environment=ON)
    header = await editor.open("bins.h", "#define BINS 64\n")
    buffer = await editor.open("k.cl", '#include "bins.h"\n' + COUNT)
    assert "260 B scratch, occupancy" in await lens(buffer, "registers")
    (finding,) = await buffer.diagnostics(until=bool)
    assert (finding.code, buffer.marked(finding.range)) == ("register-spill", "bins")
    assert "From clang" in await buffer.hover("count")

    buffer.replace("bins[BINS]", "bins[2 * BINS]")
    assert "260 B scratch" in await lens(buffer, "out of date")
    assert "out of date" not in await lens(buffer, "516 B scratch (+256)")
    header.replace("64", "96")
    await lens(buffer, "772 B scratch")

    buffer.replace("= {0};", "= {0}")
    await buffer.diagnostics(until=lambda found: [one.code for one in found] == ["compile"])
    (kernel,) = (
        await editor.client.protocol.send_request_async("cl-lsp/report", {"textDocument": {"uri": buffer.uri}})
    ).kernels
    (entry,) = kernel.compiled
    assert (entry.stale, "772 B" in entry.summary, entry.plot.steps[0].occupancy) == (True, True, 1)


async def test_a_hanging_compiler_holds_up_no_keystroke_and_is_stopped_by_one(launch, tmp_path):  # noqa: F811
    ocloc = tmp_path / "ocloc"
    ocloc.write_text('#!/bin/sh\necho started >>"$0.log"\nexec sleep 600\n')
    ocloc.chmod(0o755)
    log = tmp_path / "ocloc.log"
    editor = await launch(options={"devices": ["intel-arc-a770"]}, environment=ON | {"CL_LSP_OCLOC": str(ocloc)})
    buffer = await editor.open("k.cl", MIRROR)
    await eventually(log.exists)
    buffer.replace("1024", "100000")
    assert await buffer.codes() == ["local-memory"]
    await eventually(lambda: log.read_text().count("started") == 2)


async def test_hover_on_an_access_gives_its_pattern(launch):  # noqa: F811
    text = """__attribute__((reqd_work_group_size(32, 32, 1)))
kernel void turn(global const float *in, global float *out, global const int *where, global float *loose) {
  local float tile[32][32], wide[32][33];
  size_t x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = wide[y][x] = in[get_global_id(1) * 1024 + get_global_id(0)] + in[y];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0) * 1024 + get_global_id(1)] = tile[x][y] + wide[x][y] + loose[where[x]];
}
"""
    buffer = await (await launch()).open("k.cl", text)
    for place, words in (
        ("tile[y][x]", "No bank conflict"),
        ("tile[x][y]", "32-way bank conflict"),
        ("wide[x][y]", "No bank conflict"),
        ("in[get", "Coalesced: 32 neighbours use 128 bytes in 4 segments"),
        ("in[y]", "broadcast"),
        ("out[get", "Not coalesced: 32 neighbours use 128 bytes in 32 segments"),
        ("loose[where", "depends on data"),
    ):
        async with asyncio.timeout(TIMEOUT):
            while "In kernel" not in (hover := await buffer.hover(place)):  # a busy worker's answer is not waited for
                pass
        assert words in hover.replace("\\", ""), place
    assert await buffer.codes() == []
