"""The requests that budget views and device pickers use. The sizes are those that PoCL and DPC++ give."""

import json
import shutil
import subprocess

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.server.editor import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

SHADE = """
typedef struct { uchar invert; float4 colours[64]; } Palette;
/* 🎨 é */ __kernel void shade(char mode, __global float4 *pixels, Palette palette) {
  __local float tile[32];
  tile[get_local_id(0)] = mode;
  pixels[0] = palette.colours[1] * tile[0];
}
"""


async def ask(editor, method, buffer=None):
    params = {"textDocument": {"uri": buffer.uri}} if buffer else {}
    return await editor.client.protocol.send_request_async(method, params)


async def only_kernel(editor, text, name="kernel.cl"):
    buffer = await editor.open(name, text)
    (kernel,) = (await ask(editor, "cl-lsp/report", buffer)).kernels
    return buffer, kernel


def meter(kernel, meter_id):
    return {one.id: one for one in kernel.meters}[meter_id]


def sizes(parts):
    return [(part.name, part.bytes) for part in parts]


async def test_each_device_counts_the_arguments_its_own_way(vscode):
    vscode.write("cl-lsp.toml", 'devices = ["intel-arc-a770", "portable"]')
    _, kernel = await only_kernel(vscode, SHADE)
    arguments = meter(kernel, "arguments")
    summed, aligned = arguments.readings
    assert (summed.status, summed.summary) == ("fits", "1049 of 2048 B, 999 left")
    assert sizes(summed.parts) == [("mode", 1), ("pixels", 8), ("palette", 1040)]
    assert (aligned.status, aligned.summary) == ("over", "1056 of 1024 B, 32 over")
    assert sizes(aligned.parts) == [("mode", 1), ("padding", 7), ("pixels", 8), ("palette", 1040)]
    assert arguments.tightest == 1


async def test_locations_count_in_the_clients_encoding(editor):
    buffer, kernel = await only_kernel(editor, SHADE)
    parts = [*meter(kernel, "arguments").readings[0].parts, *meter(kernel, "local").readings[0].parts]
    named = [kernel, *(part for part in [*parts, *kernel.records[0].parts] if not part.padding)]
    expected = ["shade", "mode", "pixels", "palette", "tile", "invert", "colours"]
    assert [buffer.marked(one.location.range) for one in named] == expected
    assert {one.location.uri for one in named} == {buffer.uri}


async def test_records_are_listed_once_with_their_padding(vscode):
    _, kernel = await only_kernel(
        vscode,
        """
        union Cell { char text[5]; int number; };
        struct Row { char tag; union Cell cells[2]; short end; };
        __kernel void k(struct Row one, struct Row other, __global struct Unpassed { int x; } *pointer) {}
        """,
    )
    row, cell = kernel.records
    assert sizes(row.parts) == [("tag", 1), ("padding", 3), ("cells", 16), ("end", 2), ("padding", 2)]
    assert (row.summary, row.overlapping) == ("24 B, aligned to 4, 5 B of padding", False)
    assert (sizes(cell.parts), cell.overlapping) == ([("text", 5), ("number", 4), ("padding", 3)], True)


@pytest.mark.parametrize(
    ("profile", "status", "summary"),
    [
        ("local_mem_size = 128", "fits", "128 of 128 B, 0 left"),
        ("local_mem_size = 127", "over", "128 of 127 B, 1 over"),
        ('local_mem_size = 0\nenforced = ["local_mem_size"]', "refused", "128 of 0 B, 128 over"),
        ("", "unknown", "128 B, no known limit"),
    ],
)
async def test_a_reading_says_how_it_stands_to_the_limit(vscode, profile, status, summary):
    vscode.write("cl-lsp.toml", f'devices = ["lab"]\n[device.lab]\n{profile}')
    _, kernel = await only_kernel(vscode, SHADE)
    (reading,) = meter(kernel, "local").readings
    assert (reading.status, reading.summary) == (status, summary)


async def test_a_lower_bound_is_not_said_to_fit(vscode):
    _, kernel = await only_kernel(vscode, SHADE.replace("char mode", "char mode, __local int *scratch"))
    (reading,) = meter(kernel, "local").readings
    assert (reading.status, reading.summary) == ("unknown", "at least 128 of 32768 B")
    assert ("scratch", None) in sizes(reading.parts)


async def test_an_unknown_size_has_a_reason_and_no_figure(vscode):
    _, kernel = await only_kernel(vscode, "struct Later;\n__kernel void k(char c, struct Later later, long n) {}")
    (reading,) = meter(kernel, "arguments").readings
    assert (reading.used, reading.status) == (None, "unknown")
    assert sizes(reading.parts) == [("c", 1), ("later", None), ("n", 8)]
    assert kernel.notes[0].startswith("The size of 'later' is unknown: ")


async def test_work_group_and_printf_appear_only_where_the_kernel_has_them(vscode):
    _, plain = await only_kernel(vscode, SHADE)
    assert [one.id for one in plain.meters] == ["arguments", "local", "constant", "private"]
    vscode.write("amd/cl-lsp.toml", 'devices = ["amd-rx-580"]')
    text = '__attribute__((reqd_work_group_size(8, 4, 2))) __kernel void k(int n) { printf("%d", n); }'
    _, kernel = await only_kernel(vscode, text, "amd/kernel.cl")
    assert meter(kernel, "work-group").readings[0].used == 64
    assert meter(kernel, "printf").readings[0].summary.startswith("about 8 B for each work-item")


async def test_a_sycl_lambda_adds_up_to_its_sizeof(vscode):
    _, kernel = await only_kernel(
        vscode,
        """#include <sycl/sycl.hpp>
        void fill(sycl::queue queue, char first, float *out, char last) {
          queue.single_task([first, out, last] { *out = first + last; });
        }""",
        "fill.cpp",
    )
    (reading,) = meter(kernel, "arguments").readings
    assert reading.used == 24
    assert sizes(reading.parts) == [("first", 1), ("padding", 7), ("out", 8), ("last", 1), ("padding", 7)]


async def test_a_report_is_about_the_edit_just_sent(vscode):
    buffer, _ = await only_kernel(vscode, SHADE)
    buffer.replace("[64]", "[2]")
    (kernel,) = (await ask(vscode, "cl-lsp/report", buffer)).kernels
    assert meter(kernel, "arguments").readings[0].used == 64


async def test_a_report_needs_an_open_document(vscode):
    buffer = await vscode.open("kernel.cl", SHADE)
    buffer.close()
    with pytest.raises(JsonRpcException, match="not open"):
        await ask(vscode, "cl-lsp/report", buffer)
    with pytest.raises(JsonRpcException, match=r"needs textDocument\.uri"):
        await ask(vscode, "cl-lsp/report")


async def test_devices_are_those_of_the_documents_project(vscode):
    vscode.write("cl-lsp.toml", 'devices = ["lab"]\n[device.lab]\nname = "Lab"\nmax_parameter_size = 99\nfp64 = false')
    listed = await ask(vscode, "cl-lsp/devices", await vscode.open("kernel.cl", ""))
    assert listed.active == ["lab"]
    described = {device.id: (device.name, device.summary) for device in listed.devices}
    assert described["lab"] == ("Lab", "99 B of arguments, no double")
    assert "portable" in described
    assert (await ask(vscode, "cl-lsp/devices")).active == ["portable"]


async def test_the_projects_devices_are_told_apart_from_the_editors(vscode):
    vscode.write("cl-lsp.toml", 'devices = ["embedded"]\n[[files]]\nmatch = "gpu.cl"\ndevices = ["nvidia-h200"]')
    vscode.configure({"devices": ["portable"]})
    for name, expected in [("kernel.cl", "embedded"), ("gpu.cl", "nvidia-h200")]:
        listed = await ask(vscode, "cl-lsp/devices", await vscode.open(name, ""))
        assert (listed.active, listed.project) == (["portable"], [expected])


async def test_only_a_client_with_a_view_hears_of_each_analysis(launch):
    heard = {}
    for has_view in (False, True):
        editor = await launch(types.ClientCapabilities(experimental={"clLspReportView": has_view}))
        editor.client.protocol.fm.features["cl-lsp/analysed"] = heard.setdefault(has_view, []).append
        buffer = await editor.open("kernel.cl", SHADE)
        await ask(editor, "cl-lsp/report", buffer)
    await eventually(lambda: heard[True])
    assert (heard[True][0].uri, heard[True][0].version) == (buffer.uri, 1)
    assert heard[False] == []


@pytest.mark.skipif(not shutil.which("clinfo"), reason="clinfo is not installed")
async def test_a_detected_device_can_be_chosen(launch, tmp_path):
    listing = json.loads(subprocess.run(["clinfo", "--json"], capture_output=True, check=True).stdout)
    real = [device for platform in listing.get("devices", ()) for device in platform["online"]]
    if not real:
        pytest.skip("no OpenCL driver is installed")
    editor = await launch(environment={"CL_LSP_DEVICES": str(tmp_path / "devices.toml")})
    device = (await ask(editor, "cl-lsp/detectDevices")).devices[0]
    editor.configure({"devices": [device.id]})
    _, kernel = await only_kernel(editor, SHADE)
    (reading,) = meter(kernel, "local").readings
    assert (reading.device, reading.limit) == (device.id, real[0]["CL_DEVICE_LOCAL_MEM_SIZE"])


async def test_detection_that_cannot_finish_says_why(launch, tmp_path):
    (tmp_path / "file").touch()
    editor = await launch(environment={"CL_LSP_DEVICES": str(tmp_path / "file" / "devices.toml")})
    with pytest.raises(JsonRpcException, match=r"cannot be written|no OpenCL device was found"):
        await ask(editor, "cl-lsp/detectDevices")


async def test_a_kernels_line_is_where_its_definition_starts_in_this_file(vscode):
    vscode.write("a.h", "__kernel void included(int n) {}\n")
    buffer = await vscode.open("kernel.cl", '#include "a.h"\n__kernel\nvoid own(int n) {}\n')
    own, *others = (await ask(vscode, "cl-lsp/report", buffer)).kernels
    assert (own.name, own.line, own.location.range.start.line) == ("own", 1, 2)
    assert [(one.name, one.line) for one in others] == [("included", None)]


async def test_the_tightest_instance_of_a_template_comes_first(vscode):
    buffer = await vscode.open(
        "fill.cpp",
        """#include <sycl/sycl.hpp>
        template <int N> void fill(sycl::queue queue, double *out) {
          double values[N] = {};
          queue.single_task([=] { *out = values[0]; });
        }
        void both(sycl::queue queue) { fill<1>(queue, nullptr); fill<9>(queue, nullptr); }""",
    )
    kernels = (await ask(vscode, "cl-lsp/report", buffer)).kernels
    assert [(one.instance, meter(one, "arguments").readings[0].used) for one in kernels] == [
        ("fill<9>", 80),
        ("fill<1>", 16),
    ]
