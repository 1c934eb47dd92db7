import tomllib

import pytest
from lsprotocol import types

from tests.server.samples import OPENCL

pytestmark = pytest.mark.asyncio(loop_scope="session")

HOST_TYPES = "kernel void a(global cl_int *p) {}\nkernel void b(global cl_float *p) {}\n"
UNDEFINED = "kernel void k(global float *out) { local float tile[TILE]; *out = tile[0] = 1; }\n"


async def test_fixes_name_their_diagnostic_and_unsafe_ones_are_marked(vscode):
    buffer = await vscode.open("a.cl", OPENCL)
    actions = {action.data["id"]: action for action in await buffer.actions("ap|ply", only=["quickfix"])}
    narrow = actions["narrow-type"]
    assert "unsafe" in narrow.title
    assert not narrow.is_preferred
    assert list(narrow.diagnostics) == await buffer.diagnostics()
    assert narrow.edit.document_changes[0].text_document.version == buffer.version
    assert "unsafe" not in actions["ignore"].title


async def test_a_kernel_that_fits_has_refactorings_only(vscode):
    buffer = await vscode.open("a.cl", OPENCL.replace("512", "2"))
    assert {action.kind for action in await buffer.actions("Filter fil|ter")} == {"refactor.rewrite"}
    assert await buffer.actions("Filter fil|ter", only=["quickfix"]) == []


async def test_fix_all_applies_the_safe_fixes_and_no_other(editor):
    buffer = await editor.open("a.cl", OPENCL + HOST_TYPES)
    (action,) = await buffer.actions("typedef", only=["source.fixAll"])
    editor.apply(action.edit)
    assert buffer.text == OPENCL + HOST_TYPES.replace("cl_", "")


async def test_a_missing_define_creates_the_configuration_file(vscode):
    buffer = await vscode.open("a.cl", UNDEFINED)
    action = next(one for one in await buffer.actions("TI|LE") if "cl-lsp.toml" in one.title)
    assert isinstance(action.edit.document_changes[0], types.CreateFile)
    vscode.apply(action.edit)
    written = (vscode.folder / "cl-lsp.toml").read_text()
    assert tomllib.loads(written)["defines"] == ["TILE=?"]
    vscode.write("cl-lsp.toml", written.replace("?", "16"))
    assert await buffer.diagnostics(until=lambda found: not found) == []


async def test_a_minimal_client_gets_plain_edits_and_nothing_that_it_cannot_apply(minimal):
    buffer = await minimal.open("a.cl", OPENCL + UNDEFINED)
    edits = [action.edit for action in await buffer.actions("ap|ply")]
    assert edits
    assert all(list(edit.changes) == [buffer.uri] and edit.document_changes is None for edit in edits)
    assert not any("cl-lsp.toml" in action.title for action in await buffer.actions("TI|LE"))


async def test_a_fix_that_cannot_be_right_is_a_disabled_action_that_says_what_to_do(launch):
    actions = types.CodeActionClientCapabilities(disabled_support=True)
    editor = await launch(
        types.ClientCapabilities(text_document=types.TextDocumentClientCapabilities(code_action=actions))
    )
    text = (
        "#include <sycl/sycl.hpp>\nstruct Table { mutable char k[2000]; };\n"
        "void f(sycl::queue q, Table t, int *out) { q.single_task([=] { *out = t.k[*out]++; }); }"
    )
    buffer = await editor.open("a.cpp", text)
    (action,) = (action for action in await buffer.actions("[|=]") if action.disabled)
    assert "By hand: copy 't'" in action.disabled.reason and action.edit is None
    await buffer.diagnostics(until=lambda found: any("By hand: copy 't'" in shown.message for shown in found))
    buffer.replace("struct Table", "\nstruct Table")
    (moved,) = await buffer.diagnostics()
    assert moved.range.start.line == 3 and "By hand: copy 't'" in moved.message
