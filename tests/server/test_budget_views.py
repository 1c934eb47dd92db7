"""Hovers, inlay hints and lenses."""

import re

import pytest
from lsprotocol import types

from tests.server.samples import OPENCL, SYCL

pytestmark = pytest.mark.asyncio(loop_scope="session")

MEMORY = """\
constant int table[4] = {1, 2, 3, 4};
kernel void k(global float *out, local float *given) {
  local float tile[256];
  float scratch[16];
  for (int i = 0; i < 8; i++) printf("%d", i);
  *out = tile[1] + scratch[2] + table[get_global_id(0)] + *given;
}
"""

TEMPLATE = """\
#include <sycl/sycl.hpp>
template <int N> struct Block { float cells[N]; };
template <int N> void fill(sycl::queue &queue, sycl::buffer<float> &buffer, Block<N> block) {
  queue.submit([&](sycl::handler &handler) {
    sycl::accessor out{buffer, handler};
    handler.single_task([=] { out[0] = block.cells[0]; });
  });
}
void both(sycl::queue &queue, sycl::buffer<float> &buffer) {
  fill(queue, buffer, Block<2>{});
  fill(queue, buffer, Block<100>{});
}
"""


def rows(text):
    return [re.sub(r"\s+", " ", line.strip()) for line in text.splitlines()]


async def test_a_parameter_shows_its_bytes_its_share_and_the_total(editor):
    buffer = await editor.open("a.cl", OPENCL)
    hover = await buffer.hover("Filter fil|ter")
    assert all(part in hover for part in ("filter: 4112 B", "99.8%", "4120 / 1024 B", "3096 B over"))


async def test_a_use_of_a_parameter_shows_its_bytes_unless_another_name_hides_it(editor):
    hidden = "  { struct { int filter; } s = {1}; int filter = s.filter; out[1] = filter; }\n}"
    buffer = await editor.open("a.cl", OPENCL.replace("count];\n}", f"count];\n{hidden}"))
    assert "filter: 4112 B" in await buffer.hover("*= fil|ter")
    assert "of the arguments of kernel 'clear'" in await buffer.hover("o|ut[get_global_id(0)] = 0")
    for place in ("s.fil|ter", "out[1] = fil|ter"):
        assert "4112" not in await buffer.hover(place)
    host = await editor.open("a.py", f'import pyopencl\nSOURCE = """\n{OPENCL}"""\n')
    assert "filter: 4112 B" in await host.hover("*= fil|ter")


async def test_a_kernel_shows_its_arguments_and_a_bar_for_each_device(vscode):
    vscode.configure({"devices": ["intel-arc-a770", "nvidia-h200"]})
    buffer = await vscode.open("a.cl", OPENCL)
    shown = rows(await buffer.hover("ap|ply"))
    assert "out __global float * 8 B 0.2%" in shown
    assert f"Intel Arc A770 4120 / 2048 B {'█' * 20} 2072 B over" in shown
    assert any(row.endswith(f"4120 / 32764 B {'█' * 3}{'░' * 17} 28644 B left") for row in shown)


async def test_a_struct_shows_offsets_and_padding(vscode):
    buffer = await vscode.open("a.cl", OPENCL)
    shown = rows(await buffer.hover("} Fil|ter"))
    table = ["0 1 tag char", "1 7 (padding)", "8 4096 weight double[512]", "4104 4 count int", "4108 4 (padding)"]
    assert shown[shown.index(table[0]) :][:5] == table
    assert "4 B at offset 4104" in await buffer.hover("int co|unt")


async def test_a_broken_struct_has_no_size_anywhere(vscode):
    buffer = await vscode.open("a.cl", OPENCL.replace("double", "reel"))
    for place in ("ap|ply", "Filter fil|ter"):
        hover = await buffer.hover(place)
        assert "unknown" in hover
        assert not re.search(r"\b1 B", hover)
    assert await buffer.hints() == []
    assert (await buffer.lenses())[0].command.title.startswith("size unknown")


async def test_memory_is_broken_down_and_prints_are_estimated(vscode):
    buffer = await vscode.open("a.cl", MEMORY)
    hover = await buffer.hover("void |k")
    assert {"· tile 1024 B", "· given unknown set by the host", "· scratch 64 B", "· table 16 B"} <= set(rows(hover))
    assert "at least 1024 / 32768 B" in await buffer.hover("float ti|le")
    # With no vendor, a record is 4 bytes and its arguments: 1 MiB holds 16384 times 8 of them.
    for text in (hover, await buffer.hover("pri|ntf")):
        assert "Estimate: each work-item makes 8 print calls (about 64 B); 16384 work-items fill" in text
    assert "local at least 1024 / 32768 B · private 64 / 65536 B" in (await buffer.lenses())[0].command.title


async def test_a_capture_is_described_where_it_is_used_and_declared(editor):
    buffer = await editor.open("a.cpp", SYCL)
    for place in ("2 * ser|ies", "Series ser|ies{}"):
        assert "series: 8000 B" in await buffer.hover(place)
    assert await buffer.hover("int ma|in") == ""
    assert [(hint.label, hint.position) for hint in await buffer.hints()] == [("series: 8000 B", buffer.at("[=]|"))]
    buffer.replace("[=]", "[out, series]")
    assert [(hint.label, hint.position) for hint in await buffer.hints()] == [("8000 B", buffer.at("series|]"))]


async def test_each_instance_of_a_template_is_listed(vscode):
    buffer = await vscode.open("a.cpp", TEMPLATE)
    hover = await buffer.hover("[|=]")
    assert all(part in hover for part in (" 40 / 1024 B", "432 / 1024 B", "sizes are DPC++'s"))
    (lens,) = await buffer.lenses()
    assert lens.command.title == "432 / 1024 B · Portable OpenCL · largest of 2 instances"
    assert [hint.label for hint in await buffer.hints()] == ["out: 32 B, block: 8–400 B"]


async def test_hints_and_lenses_follow_edits(editor):
    buffer = await editor.open("a.cl", OPENCL)
    buffer.replace("512]; int count; } Filter;", "2]; int count; } Filter;\n")
    assert [(hint.label, hint.position) for hint in await buffer.hints()] == [("32 B", buffer.at("Filter filter|"))]
    first, second = await buffer.lenses()
    assert (first.command.title, buffer.marked(first.range)) == ("40 / 1024 B · Portable OpenCL", "apply")
    assert (second.command.command, list(second.command.arguments)) == ("cl-lsp.showReport", [buffer.uri, 7, "clear"])


async def test_a_minimal_client_gets_plain_text_and_a_message_from_the_lens(minimal):
    buffer = await minimal.open("a.cl", OPENCL)
    hover = await minimal.client.text_document_hover_async(types.HoverParams(buffer.identifier, buffer.at("ap|ply")))
    assert hover.contents.kind == types.MarkupKind.PlainText
    assert not re.search(r"```|\*\*|\\", hover.contents.value)
    command = (await buffer.lenses())[0].command
    await minimal.client.workspace_execute_command_async(
        types.ExecuteCommandParams(command.command, list(command.arguments))
    )
    assert minimal.client.messages[-1].message == (
        "kernel 'apply': 4120 / 1024 B · Portable OpenCL. Arguments: out 8 B, filter 4112 B."
    )


async def test_a_client_with_a_view_of_its_own_keeps_the_command(launch):
    editor = await launch(types.ClientCapabilities(experimental={"clLspReportView": True}))
    provider = editor.initialized.capabilities.execute_command_provider
    assert "cl-lsp.showReport" not in (provider.commands if provider else ())
