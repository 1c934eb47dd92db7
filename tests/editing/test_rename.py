import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.editing.asking import rename, text_of
from tests.server.editor import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

# `@` marks each name that is to change, and `|` the one that the rename starts from.
RENAMES = {
    "function": {
        "a.cl": '#include "a.h"\n/* é😀 old */ kernel void k(global int *o) { *o = @ol|d(1) + TWICE(@old(2)); }',
        "a.h": "int @old(int x);\nint @old(int x) { return x; }\n#define TWICE(x) (@old(x) + @old(x))\n",
        "b.cl": '#include "sub/b.h"\nkernel void k(global int *o) { *o = @old(1); { int old = 2; *o += old; } }',
        "sub/b.h": '#include "../a.h"\r\nint other() { return @old(3); }\r\n',
        "own.cl": "int old(int x) { return x; }\nkernel void k(global int *o) { *o = old(1); }",
    },
    "from the header": {
        "a.h": "#define @ol|d 4\n#if @old > 2 && defined(@old)\n#endif\n#define F(old) old\n",
        "a.cl": '#include "a.h"\nkernel __attribute__((reqd_work_group_size(@old, 1, 1))) void k() {}\n#undef @old\n',
    },
    "field": {
        "a.cl": '#include "a.h"\n'
        "int f(A *a, B b) { A c = {.@old = 1}; return a->@o|ld + b.old + GET(c, @old) + OF(a); }",
        "a.h": "typedef struct { int @old; } A;\ntypedef struct { int old; } B;\n"
        "#define GET(s, m) s.m\n#define OF(p) (p)->@old\n",
    },
    "field named like a component": {
        "a.cl": "struct P { float @|x; };\n#define X(v) v.x\n"
        "float f(struct P p, float4 v) { return p.@x + v.x + X(v); }",
    },
    "typedef with its own tag": {
        "a.cl": "typedef struct @old { int a; } @ol|d;\n"
        "int f(@old *a, struct @old b) { return sizeof(@old) + ((@old *)a)->a; }",
    },
    "typedef apart from another's tag": {"a.cl": "struct old { int a; };\ntypedef int @ol|d;\n@old f(struct old b);"},
    "inactive branches": {
        "a.cl": "#ifdef FAST\n#define @old(x) x\n#elif defined(WIDE)\ndouble @old(double x) { return x; }\n#else\n"
        "float @ol|d(float x) { return x; }\n#endif\n"
        "float f() {\n#if 0\n  { int old = 0; old++; }\n  return @old(2);\n#endif\n  return @old(1); }",
    },
    "fields in inactive branches": {
        "a.cl": "typedef struct { int @ol|d; } A;\ntypedef struct { int old; } B;\n"
        "#if 0\nint f(A *a, B b) { return a[0].@old + b.old; }\n#endif\n",
    },
    "parameter of a signature in two branches": {
        "a.cl": "#if 1\nint f(int @old) {\n#else\nint f(long @old) {\n#endif\n return @ol|d; }\n"
        "int g(int old) { return old; }",
    },
    "macro parameter": {"a.cl": "#define F(@old) (@ol|d + 1)\nint f(int old) { return F(old); }"},
    "macro that each includer defines": {
        "a.cl": '#define @ol|d 1\n#include "a.h"\n',
        "b.cl": '#define @old 2\n#include "a.h"\n',
        "a.h": "constant int size = @old;\n",
    },
    "header that relies on its includer": {
        "a.h": "typedef int @ol|d;\n",
        "b.h": "@old f();\n",
        "a.cl": '#include "a.h"\n#include "b.h"\n',
    },
    "header named in an inactive branch": {
        "a.h": "int @ol|d();\n",
        "a.cl": '#include "a.h"\n',
        "b.cl": '#ifdef EXTRA\n#include "a.h"\nint f() { return @old(); }\n#endif\n',
    },
    "prelude": {
        "common.cl": "int @ol|d() { return 1; }\n",
        "a.cl": "kernel void k(global int *o) { *o = @old(); }",
        "cl-lsp.toml": '[[files]]\nmatch = "a.cl"\nprelude = ["common.cl"]\n',
    },
    "half-typed code": {
        "a.cl": "int f(int @ol|d) {\n  for (int i = 0; i < NOPE; i++) @old += i;\n  return @old +\n}\n"
        "int g(int old) { return old; }",
    },
}


async def start(editor, files):
    """Saves the files, and opens the one with the cursor."""
    for name, text in {"cl-lsp.toml": "", **files}.items():
        editor.write(name, text.replace("@", "").replace("|", ""))
    name, text = next((name, text) for name, text in files.items() if "|" in text)
    return await editor.open(name), text.replace("@", "")


@pytest.mark.parametrize("case", RENAMES)
async def test_rename(vscode, case):
    buffer, place = await start(vscode, RENAMES[case])
    await rename(buffer, place, "fresh")
    for name, text in RENAMES[case].items():
        assert text_of(vscode, name) == text.replace("|", "").replace("@old", "fresh").replace("@x", "fresh")


async def test_one_rename_after_another_in_a_header(vscode):
    files = {"a.h": "#pragma once\nint ol|d() { return 1; }\nint two();\n"}
    buffer, place = await start(vscode, files | {"a.cl": '#include "a.h"\nint f() { return old() + two(); }'})
    for old, new in ((place, "fresh"), ("tw|o", "second"), ("fre|sh", "first")):
        await rename(buffer, old, new)
    assert text_of(vscode, "a.cl").endswith("return first() + second(); }")


async def test_unsaved_buffers_are_renamed_as_they_are(neovim):
    buffer, place = await start(neovim, RENAMES["function"])
    other = await neovim.open("b.cl")
    other.replace("kernel void", "/* ü */ int added() { return old(0); }\nkernel void")
    await rename(buffer, place, "fresh")
    assert "return fresh(0); }\nkernel void k(global int *o) { *o = fresh(1);" in other.text
    assert await other.codes() == await buffer.codes() == []


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("float f() { return s|in(1.f); }", "fresh", "'sin' is part of OpenCL C"),
        ("flo|at4 f();", "fresh", "'float4' is part of OpenCL C"),
        ("// wo|rd", "fresh", "no name here"),
        ("int f() { return unkn|own; }", "fresh", "no declaration"),
        ("int |f();", "2f", "not a valid name"),
        ("int |f();", "", "not a valid name"),
        ("int |f();", "global", "'global' is part of OpenCL C"),
        ("int |f();", "clamp", "'clamp' is part of OpenCL C"),
        ("int |f();\nint g();", "g", r"'g' is already declared \(a.cl:2\)"),
        ("#define N 1\nint f(int |a);", "N", "already declared"),
        ("struct S { int |a, b; };", "b", "already declared"),
        ("int f(int |a) { int b = 1; return a + b; }", "b", "already declared"),
        ("int f(int |a) { { int b = 1; return a + b; } }", "b", "would hide it"),
        ("constant int b = 1;\nint f(int |a) { return a + b; }", "b", "already means something else"),
        ("float f(float |a) { return sin(a); }", "sin", "already means something else"),
        ("#define USE b\nconstant int b = 1;\nint f(int |a) { return a + USE; }", "b", "macro"),
        ("#define USE a\nconstant int |a = 1;\nint f(int b) { return b + USE; }", "b", "macro"),
        ("#define ID(x) x##_id\nint f(int my|_id) { return ID(my); }", "fresh", "with ##"),
        ("#define CAT(a, b) a##b\n#define A|B 1\nint f() { return CAT(A, B); }", "fresh", "no longer compile"),
        ("#define USE a\nint f(int |a) { return USE; }\nint g(int a) { return USE; }", "fresh", "another declaration"),
    ],
)
async def test_refusal(vscode, text, name, reason):
    buffer, place = await start(vscode, {"a.cl": text})
    with pytest.raises(JsonRpcException, match=reason):
        await rename(buffer, place, name)


async def test_a_clash_in_a_file_that_never_uses_the_symbol(vscode):
    files = {"a.h": "int ol|d();", "a.cl": '#include "a.h"', "b.cl": '#include "a.h"\nconstant int fresh = 1;'}
    buffer, place = await start(vscode, files)
    with pytest.raises(JsonRpcException, match=r"already declared \(b.cl:2\)"):
        await rename(buffer, place, "fresh")


@pytest.mark.parametrize("gap", ["\n", " "], ids=["on the line above", "on the same line"])
async def test_a_closed_file_that_is_not_utf8_is_edited_only_where_columns_are_certain(vscode, gap):
    buffer, place = await start(vscode, {"a.h": "int ol|d();", "a.cl": '#include "a.h"'})
    (vscode.folder / "b.cl").write_bytes(f'#include "a.h"\n/* 增益 */{gap}int f() {{ return old(); }}'.encode("gbk"))
    params = types.RenameParams(buffer.identifier, buffer.at(place), "fresh")
    if gap == " ":
        with pytest.raises(JsonRpcException, match=r"not UTF-8.*b\.cl:2"):
            await vscode.client.text_document_rename_async(params)
    else:
        changes = (await vscode.client.text_document_rename_async(params)).document_changes
        (edit,) = next(change.edits for change in changes if change.text_document.uri.endswith("b.cl"))
        assert (edit.range.start.line, edit.range.start.character, edit.range.end.character) == (2, 17, 20)


async def test_a_define_of_the_host_is_refused(vscode):
    buffer, place = await start(vscode, {"a.cl": "constant int a = TI|LE;", "cl-lsp.toml": 'defines = ["TILE=4"]'})
    with pytest.raises(JsonRpcException, match="configuration"):
        await rename(buffer, place, "SIZE")


async def test_what_cannot_be_decided_is_left_and_named(vscode):
    header = "typedef struct { int ol|d; } A;\ntypedef struct { int old; } B;\n#define UNUSED(p) p.old\n"
    files = {"a.h": header, "a.cl": '#include "a.h"', "host.c": '#include "a.h"\nint f(A a) { return a.old; }'}
    buffer, place = await start(vscode, files)
    await rename(buffer, place, "fresh")
    assert buffer.text == header.replace("ol|d", "fresh")
    assert "a.fresh" in (vscode.folder / "host.c").read_text()
    assert "in a.h:3, where" in (await eventually(lambda: vscode.client.messages))[-1].message


async def test_a_file_that_the_host_may_join_to_this_one_is_named(vscode):
    files = {"common.cl": "int ol|d() { return 1; }", "b.cl": "int f() { return old(); }", "c.cl": "int old();"}
    buffer, place = await start(vscode, files)
    await rename(buffer, place, "fresh")
    assert "left as it is in b.cl:1, where" in (await eventually(lambda: vscode.client.messages))[-1].message


async def test_prepare(editor):
    buffer = await editor.open("a.cl", "/* é😀 */ float f(float value) { return sin(value); }")
    prepare = editor.client.text_document_prepare_rename_async
    assert await prepare(types.PrepareRenameParams(buffer.identifier, buffer.at("val|ue"))) == buffer.range_of("value")
    with pytest.raises(JsonRpcException, match="part of OpenCL C"):
        await prepare(types.PrepareRenameParams(buffer.identifier, buffer.at("s|in")))
