import pytest
from lsprotocol import types

from tests.hosts.hosting import KERNELS, c_host, python_host
from tests.server.editor import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

C_HOST = c_host(
    """cl_kernel kernel = clCreateKernel(program, "follow", NULL);
Plan plan = {0};
/* größe */ clSetKernelArg(kernel, 1, sizeof plan, &plan);
clSetKernelArg(kernel, 0, sizeof data, &data);""",
    "typedef struct { int steps; float rate; } Plan;",
)
PYTHON_HOST = python_host("program.scale(queue, (16,), None, data, np.float32(2), np.int32(16))")
TILED = "kernel void k(global float *p) { local float tile[TILE]; *p = tile[0] = 1; }"


async def places(buffer, request, params, place, *more):
    found = await request(params(*more, buffer.identifier, buffer.at(place)))
    return [(one.uri.rpartition("/")[2], one.range) for one in found or ()]


async def test_hover_and_hints_name_the_parameter_with_its_bytes(editor):
    editor.write("k.cl", KERNELS)
    host = await editor.open("host.c", C_HOST)
    hover = await host.hover("clSet|KernelArg(kernel, 1")
    assert "Plan plan, 8 bytes" in hover
    assert "follow" in hover
    hints = {hint.label: hint.position for hint in await host.hints()}
    assert hints.keys() == {"plan: 8 B", "data: 8 B"}
    assert hints["plan: 8 B"] == host.at("&plan)|")


async def test_definition_goes_to_the_kernel_and_to_the_parameter(editor):
    kernels, host = await editor.open("k.cl", KERNELS), await editor.open("host.c", C_HOST)
    script = await editor.open("host.py", PYTHON_HOST)

    async def definition(buffer, place):
        return await places(buffer, editor.client.text_document_definition_async, types.DefinitionParams, place)

    assert await definition(host, '"fol|low"') == [("k.cl", kernels.range_of("follow"))]
    assert await definition(host, "clSet|KernelArg(kernel, 1") == [("k.cl", kernels.range_of("plan"))]
    assert await definition(script, "program.sc|ale") == [("k.cl", kernels.range_of("scale"))]
    assert await definition(script, "np.flo|at32(2)") == [("k.cl", kernels.range_of("factor"))]
    assert await definition(host, "int ma|in") == []


async def test_references_go_back_to_hosts_that_are_not_open(editor):
    editor.write("host.c", C_HOST)
    editor.write("host.py", PYTHON_HOST)
    kernels = await editor.open("k.cl", KERNELS)

    async def hosts(place):
        request, context = editor.client.text_document_references_async, types.ReferenceContext(False)
        found = await places(kernels, request, types.ReferenceParams, place, context)
        return [(name, where.start.line) for name, where in found if name != "k.cl"]

    assert await hosts("void fol|low") == [("host.c", C_HOST[: C_HOST.index('"follow"')].count("\n"))]
    assert await hosts("float fac|tor") == [("host.py", PYTHON_HOST.count("\n") - 1)]
    assert await hosts("void pa|int") == []


async def test_an_unsaved_edit_of_a_kernel_updates_its_open_hosts(vscode):
    kernels, host = await vscode.open("k.cl", KERNELS), await vscode.open("host.c", C_HOST)
    script = await vscode.open("host.py", PYTHON_HOST)
    assert await host.codes() == await script.codes() == []
    kernels.replace("int steps", "long steps")
    assert [one.code for one in await host.diagnostics(until=bool)] == ["layout-mismatch"]
    kernels.replace("void scale", "void scaled")
    assert "Did you mean 'scaled'?" in (await script.diagnostics(until=bool))[0].message
    kernels.close()
    await host.diagnostics(until=lambda found: not found)
    await script.diagnostics(until=lambda found: not found)


async def test_hosts_are_found_in_the_background_with_progress(launch):
    editor = await launch()
    editor.write("deep/in/host.py", python_host("").replace("build()", "build('-DTILE=8')"))
    kernels = await editor.open("k.cl", TILED)
    await kernels.diagnostics(until=lambda found: not found)
    (reports,) = await eventually(lambda: [one for one in editor.client.progress_reports.values() if len(one) > 1])
    assert (reports[0].kind, reports[0].title, reports[-1].kind) == ("begin", "Finding OpenCL hosts", "end")


async def test_an_unsaved_edit_of_a_host_updates_its_open_kernels(vscode):
    script = await vscode.open("host.py", python_host("").replace("build()", "build('-DTILE=8')"))
    kernels = await vscode.open("k.cl", TILED)
    await kernels.diagnostics(until=lambda found: not found)
    script.replace("TILE=8", "TILE=80000")
    assert [one.code for one in await kernels.diagnostics(until=bool)] == ["local-memory"]


async def test_one_action_edits_the_kernel_and_its_host(vscode):
    host = await vscode.open("host.c", C_HOST)
    kernels = await vscode.open("k.cl", KERNELS)
    (action,) = [one for one in await kernels.actions("Plan pl|an") if one.data["id"] == "split-struct"]
    vscode.apply(action.edit)
    assert "int plan_steps, float plan_rate" in kernels.text
    assert "clSetKernelArg(kernel, 2, sizeof(plan.rate), &plan.rate);" in host.text
    await host.diagnostics(until=lambda found: not found)


async def test_a_macro_that_a_host_supplies_is_never_shown_as_missing(vscode):
    vscode.write("host.py", python_host("").replace("build()", "build('-DTILE=8')"))
    kernels = await vscode.open("k.cl", TILED)
    await kernels.diagnostics(until=lambda found: not found)
    shown = {one.code for batch in vscode.published if batch.uri == kernels.uri for one in batch.diagnostics}
    assert shown <= {"not-checked"}


async def test_a_macro_that_no_host_supplies_is_shown_as_missing(vscode):
    kernels = await vscode.open("k.cl", TILED)
    await kernels.diagnostics(until=lambda found: [one.code for one in found] == ["missing-define"])
    assert await kernels.codes() == ["missing-define"]
