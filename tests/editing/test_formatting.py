import os
import shutil

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.server.editor import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")
needs_formatter = pytest.mark.skipif(not shutil.which("clang-format"), reason="clang-format is not installed")

MESSY = '#include "z.h"\n#include "a.h"\n/* é😀 */ int  f(int a){int b=a<1;\nreturn b;}\nint  g( ) ;\n'


async def formatted(buffer, part=None):
    client, options = buffer.editor.client, types.FormattingOptions(tab_size=3, insert_spaces=True)
    if part:
        params = types.DocumentRangeFormattingParams(buffer.identifier, buffer.range_of(part), options)
        edits = await client.text_document_range_formatting_async(params)
    else:
        edits = await client.text_document_formatting_async(types.DocumentFormattingParams(buffer.identifier, options))
    buffer.apply(edits or [])
    return buffer.text


@needs_formatter
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_document_takes_the_editors_indentation_and_keeps_its_includes(editor, newline):
    tidy = '#include "z.h"\n#include "a.h"\n/* é😀 */ int f(int a) {\n   int b = a < 1;\n   return b;\n}\nint g();\n'
    assert await formatted(await editor.open("a.cl", MESSY.replace("\n", newline))) == tidy.replace("\n", newline)


@needs_formatter
async def test_a_range(vscode):
    assert await formatted(await vscode.open("a.cl", MESSY), "int  g( ) ;\n") == MESSY.replace("  g( ) ;", " g();")


@needs_formatter
async def test_the_projects_style_applies_and_its_faults_are_named(vscode):
    vscode.write(".clang-format", "IndentWidth: 7\n")
    buffer = await vscode.open("a.cl", MESSY)
    assert "\n       return b;" in await formatted(buffer)
    vscode.write(".clang-format", "IndentWidth: wide\n")
    with pytest.raises(JsonRpcException, match="invalid number"):
        await formatted(buffer)


@needs_formatter
async def test_other_languages_are_left_alone(vscode):
    assert await formatted(await vscode.open("a.cpp", "int  g( ) ;\n")) == "int  g( ) ;\n"


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
async def test_a_formatter_in_the_opened_folder_is_not_run(launch, tmp_path):
    planted = tmp_path / "bin" / "clang-format"
    planted.parent.mkdir()
    planted.write_text(f"#!/bin/sh\necho > '{tmp_path}/ran'\n")
    planted.chmod(0o755)
    editor = await launch(environment={"PATH": f"{planted.parent}{os.pathsep}bin"}, cwd=tmp_path)
    assert await formatted(await editor.open("sub/a.cl", MESSY)) == MESSY
    assert "needs clang-format" in (await eventually(lambda: editor.client.messages))[0].message
    assert not (tmp_path / "ran").exists()
