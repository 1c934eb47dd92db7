import pytest
from lsprotocol import types

from tests.server.editor import eventually
from tests.server.samples import OPENCL, SYCL

pytestmark = pytest.mark.asyncio(loop_scope="session")

INCLUDER = (
    '#include "size.h"\ntypedef struct { float w[SIZE]; } W;\nkernel void k(global float *o, W w) { *o = w.w[0]; }\n'
)


@pytest.mark.parametrize(
    ("name", "text", "count", "place", "total"),
    [("a.cl", OPENCL, "512", "ap|ply", "4120"), ("a.cpp", SYCL, "values[1000", "[|=]", "8008")],
    ids=["opencl", "sycl"],
)
async def test_open_type_diagnostic_hover_fix_gone(editor, name, text, count, place, total):
    small = count.replace("512", "2").replace("1000", "2")
    buffer = await editor.open(name, text.replace(count, small))
    assert await buffer.codes() == []
    buffer.replace(f"{small}]", f"{count}]")
    (diagnostic,) = await buffer.diagnostics()
    assert (diagnostic.code, diagnostic.source) == ("argument-size", "cl-lsp")
    assert buffer.marked(diagnostic.range) == place.replace("|", "")
    assert buffer.marked(diagnostic.related_information[0].location.range) in ("filter", "series")
    assert f"{total} / 1024 B" in await buffer.hover(place)
    editor.apply(next(one for one in await buffer.actions(place) if one.data["id"] == "pass-by-pointer").edit)
    assert await buffer.codes() == []


async def test_utf32_positions_whole_text_changes_tags_and_rule_pages(launch):
    published = types.PublishDiagnosticsClientCapabilities(
        tag_support=types.ClientDiagnosticsTagOptions([types.DiagnosticTag.Unnecessary]), code_description_support=True
    )
    capabilities = types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=["utf-32"]),
        text_document=types.TextDocumentClientCapabilities(publish_diagnostics=published),
    )
    editor = await launch(capabilities)
    assert editor.initialized.capabilities.position_encoding == "utf-32"
    buffer = await editor.open("a.cl", "")
    buffer.text = "/* \f */\nkernel void k() { /* 😀 */ int first; }"
    buffer.send([types.TextDocumentContentChangeWholeDocument(buffer.text)])
    buffer.replace("first", "second")
    (unused,) = await buffer.diagnostics()
    assert (buffer.marked(unused.range), list(unused.tags)) == ("second", [types.DiagnosticTag.Unnecessary])
    assert unused.code_description.href.endswith("/rules/reading/compile.py")


async def test_the_latest_edit_wins_and_a_close_clears(vscode):
    buffer = await vscode.open("a.cl", "kernel void k(global int *a) { *a = name0; }")
    for number in range(30):
        buffer.replace(f"name{number}", f"name{number + 1}")
    assert "name30" in (await buffer.diagnostics())[0].message
    buffer.replace("name30", "last")
    buffer.close()
    await vscode.open("other.cl", "")
    *checks, closing = (one for one in vscode.published if one.uri == buffer.uri)
    assert [one.version for one in checks] == sorted({one.version for one in checks})
    assert all(f"name{one.version - 1}" in one.diagnostics[0].message for one in checks if one.version < 32)
    assert (closing.version, list(closing.diagnostics)) == (None, [])


async def test_a_half_typed_kernel_leaves_the_others_their_results(vscode):
    buffer = await vscode.open("a.cl", OPENCL)
    buffer.replace("= 0;", "= (1 +")
    assert {"argument-size", "compile"} == set(await buffer.codes())
    assert "4120 / 1024 B" in await buffer.hover("ap|ply")


async def test_an_unsaved_header_counts_until_it_is_closed(neovim):
    header = await neovim.open("size.h", "#define SIZE 4\n")
    kernel = await neovim.open("a.cl", INCLUDER)
    assert await kernel.codes() == []
    header.replace("4", "400")
    assert "1608 bytes" in (await kernel.diagnostics(until=bool))[0].message
    await eventually(lambda: types.WORKSPACE_INLAY_HINT_REFRESH in neovim.requests)
    header.close()
    assert await kernel.diagnostics(until=lambda found: not found) == []


async def test_a_header_that_changes_or_goes_on_disk_is_noticed_without_a_watcher(minimal):
    header = minimal.write("size.h", "#define SIZE 4\n")
    kernel = await minimal.open("a.cl", INCLUDER)
    header.write_text("#define SIZE 400\n")
    assert [one.code for one in await kernel.diagnostics(until=bool)] == ["argument-size"]
    header.unlink()
    assert await kernel.diagnostics(until=lambda found: found[0].code == "missing-include")


async def test_a_missing_header_that_appears_is_noticed(vscode):
    kernel = await vscode.open("a.cl", INCLUDER)
    assert "missing-include" in await kernel.codes()
    event = types.FileEvent(vscode.write("size.h", "#define SIZE 4\n").as_uri(), types.FileChangeType.Created)
    vscode.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert await kernel.diagnostics(until=lambda found: not found) == []


async def test_an_untitled_document_and_a_deleted_file_are_checked(vscode):
    untitled = await vscode.open_uri("untitled:Untitled-1", OPENCL)
    deleted = await vscode.open("a b+é.cl", OPENCL)
    (vscode.folder / "a b+é.cl").unlink()
    for buffer in (untitled, deleted):
        buffer.replace("512", "256")
        (diagnostic,) = await buffer.diagnostics()
        assert "2072 bytes" in diagnostic.message
        assert diagnostic.related_information[0].location.uri == buffer.uri


async def test_bytes_that_are_not_utf8_reach_the_client_as_valid_unicode(vscode):
    (vscode.folder / "gain.h").write_bytes("// Verstärkung\nint gain();".encode("latin-1"))
    buffer = await vscode.open("a.cl", '#include "gain.h"\nint f() { return gain(); }')
    assert "Verst\ufffdrkung" in await buffer.hover("return ga|in")


async def test_the_last_good_configuration_holds_while_the_file_is_broken(vscode):
    vscode.write("cl-lsp.toml", 'defines = ["TILE=4"]')
    assert await (await vscode.open("a.cl", "constant int a = TILE;")).codes() == []
    vscode.write("cl-lsp.toml", 'defines = ["TILE=4"')
    assert await (await vscode.open("b.cl", "constant int b = TILE;")).codes() == []
    assert "cl-lsp.toml:1: invalid TOML" in (await eventually(lambda: vscode.client.messages))[-1].message
