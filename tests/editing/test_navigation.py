import pytest
from lsprotocol import types

from tests.editing.asking import definition, lines_of, references

pytestmark = pytest.mark.asyncio(loop_scope="session")

HEADER = """\
/* größe */ typedef struct { float mass; } Body;
typedef struct { float mass; } Planet;
#define MASS(p) ((p)->mass)
float weigh(Body body);
"""
SOURCE = """\
#include "lib/a.h"
/* 😀 */ float weigh(Body body) { return MASS(&body); }
kernel void k(global Body *bodies, global Planet *planets) {
    float sum = weigh(bodies[0]);
    { float sum = planets->mass; sum++; }
    sum += bodies->mass + sin(sum) + sin(1.f);
    goto done;
done:;
}
"""


async def opened(editor):
    editor.write("cl-lsp.toml", "")
    editor.write("lib/a.h", HEADER)
    return await editor.open("a.cl", SOURCE)


async def test_definition(editor):
    buffer = await opened(editor)
    assert await definition(buffer, "global Bo|dy") == ["a.h:1:Body"]
    assert await definition(buffer, "planets->ma|ss") == ["a.h:2:mass"]
    assert await definition(buffer, "MA|SS") == ["a.h:3:MASS"]
    assert await definition(buffer, "= weigh|(") == ["a.cl:2:weigh"]
    assert await definition(buffer, "|sum++") == ["a.cl:5:sum"]
    assert await definition(buffer, "|sum +=") == ["a.cl:4:sum"]
    assert await definition(buffer, "goto do|ne") == ["a.cl:8:done"]
    assert await definition(buffer, "lib/|a.h") == ["a.h:1:"]
    assert await definition(buffer, "s|in(sum") == []


async def test_declaration(vscode):
    buffer = await opened(vscode)
    params = types.DeclarationParams(buffer.identifier, buffer.at("= wei|gh("))
    assert lines_of(vscode, await vscode.client.text_document_declaration_async(params)) == ["a.h:4:weigh"]


async def test_definition_in_a_statement_that_does_not_compile(vscode):
    buffer = await opened(vscode)
    buffer.replace("goto done;", "Unknown broken = 1; for (int i = 0; i < NOPE; i++) { Body b; broken += b.mass")
    assert await definition(buffer, "bro|ken +=") == ["a.cl:7:broken"]
    assert await definition(buffer, "+= b.ma|ss") == ["a.h:1:mass"]


async def test_references_reach_macros_and_files_that_are_not_open(editor):
    editor.write("b.cl", '#include "lib/a.h"\nfloat f(Body b, Planet p) {\n return b.mass +\n p.mass; }')
    editor.write("unrelated.cl", "typedef struct { float mass; } Body;\nfloat f(Body b) { return b.mass; }")
    buffer = await opened(editor)
    uses = ["a.cl:6:mass", "b.cl:3:mass", "a.h:3:mass"]
    assert await references(buffer, "bodies->ma|ss", with_declarations=False) == uses
    assert set(await references(buffer, "bodies->ma|ss")) == {*uses, "a.h:1:mass"}
    assert await references(buffer, "s|in(sum") == ["a.cl:6:sin", "a.cl:6:sin"]


async def test_highlights_tell_writes_from_reads(editor):
    buffer = await opened(editor)
    params = types.DocumentHighlightParams(buffer.identifier, buffer.at("sin(s|um)"))
    found = await editor.client.text_document_document_highlight_async(params)
    kinds = types.DocumentHighlightKind
    assert [(one.range.start.line, one.kind) for one in found] == [(3, kinds.Write), (5, kinds.Write), (5, kinds.Read)]


async def test_cpp_for_opencl(vscode):
    text = """\
namespace geometry { template <typename T> struct Box { T side; T area() const { return side * side; } }; }
float twice(float value) { return 2 * value; }
int twice(int value) { return 2 * value; }
kernel void k(global float *out) {
    geometry::Box<float> box{2};
    auto copy = box;
    out[twice(1)] = twice(copy.area()) + box.side;
}
"""
    buffer = await vscode.open("a.clcpp", text, language="opencl")
    assert await definition(buffer, "[tw|ice") == ["a.clcpp:3:twice"]
    assert await definition(buffer, "= tw|ice") == ["a.clcpp:2:twice"]
    assert await definition(buffer, "copy.ar|ea") == ["a.clcpp:1:area"]
    assert await definition(buffer, "::B|ox") == ["a.clcpp:1:Box"]
    assert len(await references(buffer, "box.si|de")) == 4


async def test_without_libclang_the_text_is_read(launch):
    buffer = await opened(await launch(environment={"CL_LSP_FRONTEND": "portable"}))
    assert await definition(buffer, "planets->ma|ss") == ["a.h:2:mass"]
    assert await definition(buffer, "|sum++") == ["a.cl:5:sum"]
