"""Symbols, semantic tokens, folding and links."""

import pytest
from lsprotocol import types

from tests.editing.asking import lines_of, tokens

pytestmark = pytest.mark.asyncio(loop_scope="session")

SOURCE = """\
#include "a.h"
#include <inc/b.h>
/* A comment
   of two lines. */
#define TWICE(x) \\
    (2 * (x))
typedef struct Body {
    float4 position;
    float mass, charge;
} Body;
enum { FAST };
#if 0
int hidden(void) { /* é😀 */
    return 1; }
#else
constant int gain = 2;
#endif
/* 😀 */ kernel void shade(global Body *bodies) {
    int id = get_global_id(0);
    bodies[id].mass = TWICE(gain) + FAST + bodies->position.x;
}
"""


async def opened(editor, text=SOURCE):
    editor.write("a.h", "#ifndef A_H\n#define A_H\nint from_header(void) { return 0; }\n#endif\n")
    editor.write("inc/b.h", "")
    return await editor.open("a.cl", text)


async def test_document_symbols(editor):
    buffer = await opened(editor)
    found = await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(buffer.identifier))
    assert [(one.name, one.kind.name, [child.name for child in one.children or ()]) for one in found] == [
        ("TWICE", "Constant", []),
        ("Body", "Struct", ["position", "mass", "charge"]),
        ("FAST", "EnumMember", []),
        ("gain", "Variable", []),
        ("shade", "Function", []),
    ]
    assert [buffer.marked(one.selection_range) for one in found] == [one.name for one in found]
    assert buffer.marked(found[-1].range) == SOURCE[SOURCE.index("kernel void") : -1]


async def test_flat_symbols_survive_an_unfinished_function(minimal):
    buffer = await minimal.open("a.cl", "struct S { int a; };\nvoid open(int n) {\n if (n) {\nkernel void k() {\n}\n")
    found = await minimal.client.text_document_document_symbol_async(types.DocumentSymbolParams(buffer.identifier))
    assert [(one.name, one.container_name) for one in found] == [("S", None), ("a", "S"), ("open", None), ("k", None)]


async def test_workspace_symbols(launch):
    editor = await launch()
    editor.write("closed/c.cl", "float shade_edge(float x) { int shade_local; return x; }\nvoid unrelated() {}")
    editor.write("host.h", "void shade_host() {}")
    buffer = await opened(editor)
    buffer.replace("enum { FAST };", "enum { FAST, SHADE_ALL };")

    async def search(query):
        found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams(query))
        return lines_of(editor, [one.location for one in found])

    assert await search("shade") == ["a.cl:18:shade", "a.cl:11:SHADE_ALL", "c.cl:1:shade_edge"]
    assert await search("frmhead") == ["a.h:3:from_header"]


async def test_semantic_tokens(editor):
    found = await tokens(await opened(editor))
    assert found[found.index(("kernel", "keyword")) :] == [
        ("kernel", "keyword"),
        ("shade", "function", "declaration"),
        ("global", "keyword"),
        ("Body", "type"),
        ("bodies", "parameter", "declaration"),
        ("id", "variable", "declaration"),
        ("get_global_id", "function", "defaultLibrary"),
        ("bodies", "parameter"),
        ("id", "variable"),
        ("mass", "property"),
        ("TWICE", "macro"),
        ("gain", "variable", "readonly"),
        ("FAST", "enumMember", "readonly"),
        ("bodies", "parameter"),
        ("position", "property"),
        ("x", "property", "defaultLibrary"),
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_inactive_branches_are_dimmed_and_follow_edits(editor, newline):
    async def dimmed():
        return [text for text, kind, *_ in await tokens(buffer) if kind == "comment"]

    buffer = await opened(editor, SOURCE.replace("\n", newline))
    assert await dimmed() == ["int hidden(void) { /* é😀 */", "return 1; }"]
    buffer.replace("#if 0", "#if 1")
    assert await dimmed() == ["constant int gain = 2;"]


async def test_branches_among_the_first_directives_stay_dimmed(vscode):
    buffer = await opened(vscode, '#ifdef NOPE\n#define A 1\n#endif\n#include "a.h"\nint f() { return 0; }\n')
    for number in range(3):  # from the second parse on, libclang reads them from a preamble
        buffer.replace(f"return {number}", f"return {number + 1}")
        assert ("#define A 1", "comment") in await tokens(buffer)


async def test_a_header_is_dimmed_as_its_includer_reads_it(vscode):
    vscode.write("a.cl", '#define WIDE\n#include "c.h"\n#include "c.h"\nkernel void k() {}')
    text = "#ifndef C_H\n#define C_H\n#ifdef WIDE\ntypedef long T;\n#else\ntypedef int T;\n#endif\n#endif\n"
    found = await tokens(await vscode.open("c.h", text))
    assert [token[0] for token in found if token[1] == "comment"] == ["typedef int T;"]


async def test_tokens_of_a_range(vscode):
    buffer = await opened(vscode)
    params = types.SemanticTokensRangeParams(buffer.identifier, buffer.range_of("int id = get_global_id(0);"))
    data = list((await vscode.client.text_document_semantic_tokens_range_async(params)).data)
    assert [data[0:3], data[5:8], len(data)] == [[18, 8, 2], [0, 5, 13], 10]


async def test_folding(editor):
    buffer = await opened(editor)
    found = await editor.client.text_document_folding_range_async(types.FoldingRangeParams(buffer.identifier))
    assert [(one.start_line, one.end_line, one.kind) for one in found] == [
        (0, 1, "imports"),
        (2, 3, "comment"),
        (4, 5, None),
        (6, 8, None),
        (11, 13, "region"),
        (14, 15, "region"),
        (17, 19, None),
    ]


async def test_links_on_includes(editor):
    named = '#define NAME "a.h"\n#include NAME\n#include "absent.h"\n'
    buffer = await opened(editor, SOURCE + named)
    found = await editor.client.text_document_document_link_async(types.DocumentLinkParams(buffer.identifier))
    assert [(buffer.marked(link.range), link.target) for link in found] == [
        ("a.h", (editor.folder / "a.h").as_uri()),
        ("inc/b.h", (editor.folder / "inc/b.h").as_uri()),
        ("NAME", (editor.folder / "a.h").as_uri()),
    ]
