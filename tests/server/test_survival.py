"""Hangs and crashes, as the editor sees them."""

import asyncio
import json

import psutil
import pytest
from lsprotocol import types

from tests.server.editor import eventually, is_alive
from tests.server.samples import FORGOTTEN_STAR, OPENCL

pytestmark = pytest.mark.asyncio(loop_scope="session")

NEVER = {"CL_LSP_DEADLINE": "1000", "CL_LSP_MEMORY_MB": "100000"}


def versions(editor, buffer):
    return [one.version for one in editor.published if one.uri == buffer.uri]


async def test_nothing_waits_for_a_hung_parse(launch):
    editor = await launch(environment=NEVER)
    buffer = await editor.open("a.cl", OPENCL)
    await buffer.lenses()
    buffer.replace("/* é", FORGOTTEN_STAR + "/* é")

    params = types.HoverParams(buffer.identifier, buffer.at("ap|ply"))
    hover = await editor.client.text_document_hover_async(params)
    assert "4120 / 1024 B" in hover.contents.value
    assert buffer.marked(hover.range) == "apply"
    params = types.CompletionParams(buffer.identifier, buffer.at("  |out[get_global_id(0)] = 0"))
    assert await editor.client.text_document_completion_async(params)
    assert await (await editor.open("other.cl", OPENCL)).codes() == ["argument-size"]

    buffer.replace("int a;", "int b;")
    buffer.replace("struct S s; }", "int s; }")
    assert await buffer.codes() == ["argument-size"]
    assert versions(editor, buffer) == [1, 4]


async def test_a_hang_is_reported_once_sizes_still_show_and_the_next_edit_works(launch):
    editor = await launch(environment={"CL_LSP_DEADLINE": "1"})
    buffer = await editor.open("a.cl", FORGOTTEN_STAR + OPENCL)
    assert (await buffer.codes()).count("analysis-limit") == 1
    assert "4120 / 1024 B" in await buffer.hover("ap|ply")
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(buffer.identifier))
    await asyncio.sleep(1.2)  # a round of polling
    assert await buffer.lenses()
    assert versions(editor, buffer) == [1]
    buffer.replace("struct S s; }", "int s; }")
    assert await buffer.codes() == ["argument-size"]


async def test_workers_that_are_killed_are_replaced(launch):
    editor = await launch()
    buffer = await editor.open("a.cl", OPENCL)
    await buffer.actions("ap|ply")
    workers = psutil.Process(editor.client._server.pid).children(recursive=True)
    for worker in workers:
        worker.kill()
    await eventually(lambda: not any(map(is_alive, workers)))
    buffer.replace("512", "256")
    found = await buffer.diagnostics(until=lambda found: len(found) == 1)  # a search for hosts may have been killed
    assert "2072 bytes" in found[0].message
    assert await buffer.actions("ap|ply")


async def test_opening_a_folder_runs_nothing_from_it(launch, tmp_path):
    marker = tmp_path / "ran"
    for name in ("cl_lsp", "json", "pickle", "psutil", "clang", "pcpp", "pygls", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text(f"open({str(marker)!r}, 'w')")
    (tmp_path / "cc").write_text(f"#!/bin/sh\ntouch '{marker}'\n")
    (tmp_path / "cc").chmod(0o755)
    flags = ["-fplugin=./x.so", "-Xclang", "-load", "-Xclang", "./x.so", "-MD", "-MF", str(marker), "-DSIZE=512"]
    entry = {"directory": str(tmp_path), "file": "a.cl", "arguments": ["./cc", *flags, "a.cl"]}
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
    editor = await launch(cwd=tmp_path)
    buffer = await editor.open("a.cl", OPENCL.replace("512", "SIZE"))
    assert await buffer.codes() == ["argument-size"]
    assert await buffer.actions("ap|ply")
    assert not marker.exists()


async def test_requests_out_of_range_or_for_unopened_documents_get_empty_answers(vscode):
    buffer = await vscode.open("a.cl", OPENCL)
    far = types.Position(10**6, 10**6)
    client = vscode.client
    for uri in (buffer.uri, (vscode.folder / "absent.cl").as_uri(), "untitled:9", "nonsense"):
        document = types.TextDocumentIdentifier(uri)
        assert not await client.text_document_hover_async(types.HoverParams(document, far))
        assert not await client.text_document_definition_async(types.DefinitionParams(document, far))
        assert not await client.text_document_inlay_hint_async(types.InlayHintParams(document, types.Range(far, far)))
        context = types.CodeActionContext([])
        assert not await client.text_document_code_action_async(
            types.CodeActionParams(document, types.Range(far, far), context)
        )
        lenses = await client.text_document_code_lens_async(types.CodeLensParams(document))
        assert bool(lenses) == (uri == buffer.uri)


async def test_a_bad_variable_is_shown_and_the_log_keeps_a_failure(launch, tmp_path):
    log = tmp_path / "log"
    editor = await launch(environment={"CL_LSP_MEMORY_MB": "4G", "CL_LSP_DEADLINE": "0.3", "CL_LSP_LOG": str(log)})
    assert "analysis-limit" in await (await editor.open("a.cl", FORGOTTEN_STAR)).codes()
    assert "CL_LSP_MEMORY_MB is '4G'" in editor.client.messages[0].message
    assert "a.cl did not finish" in log.read_text()
