import pytest
from lsprotocol import types

from tests.editing.asking import completions, signature
from tests.server.editor import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

HEADER = """\
#define TILE 16
#define SCALE(value, x) ((value) * (x))
typedef struct { float4 position; float mass; } Body;
typedef struct System { Body bodies[4]; union { int count; uint bits; }; } System;
/// Blends two colours.
float4 blend(float4 under, float4 over, float opacity);
"""
SOURCE = """\
#include "bodies.h"
// größe 😀
float earlier(float unrelated) { return unrelated; }
__kernel void step_all(__global System *systems, float2 wind) {
    int outer = 0;
    { int gone = 1; outer += gone; }
    for (int index = 0; index < TILE; index++) {
        HERE
    }
    int later = outer;
}
"""


async def typed(editor, text, *, source=SOURCE):
    """The buffer after `text` has been typed at HERE, and before any check of it."""
    editor.write("bodies.h", HEADER)
    buffer = await editor.open("a.cl", source.replace("HERE", "/**/"))
    await buffer.hover("step_|all")
    buffer.replace("/**/", text.replace("|", ""))
    return buffer


async def test_names_in_scope_come_before_built_ins(editor):
    items = await completions(await typed(editor, "outer = |;;"), "outer = |;;")
    assert list(items)[:4] == ["index", "outer", "systems", "wind"]
    assert {"earlier", "blend", "Body", "TILE", "get_global_id", "float4", "__local", "M_PI_F", "for"} <= set(items)
    assert not {"gone", "later", "unrelated", "mass"} & set(items)
    assert items["systems"].detail == "__global System *systems"
    assert items["get_global_id"].detail == "size_t get_global_id(uint dimindx)"


async def test_what_was_just_typed_is_known(vscode):
    buffer = await typed(vscode, "Body fresh, *other;\n fresh.ma|\n oth")
    assert list(await completions(buffer, "fresh.ma|")) == ["mass"]
    assert "other" in await completions(buffer, "\n oth|")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("systems->|", ["bodies", "count", "bits"]),
        ("systems[index + 1].bodies[outer].|", ["position", "mass"]),
        ("outer = (*systems).bodies->|", ["position", "mass"]),
        ("((__global Body *)systems)->|", ["position", "mass"]),
        ("Body made = {.mass = 1, .|", ["position", "mass"]),
        ("wind.|", ["x", "y", "xy", "s0", "s1", "lo", "hi", "even", "odd"]),
        ("wind.yx|", ["yx", "yxx", "yxy"]),
        ("systems->bodies[0].position.hi.s|", ["s0", "s1"]),
        ("blend(0, 1, 2).w|", ["w", "wx", "wy", "wz", "ww"]),
        ("outer.|", []),
        ("float f = 1.|", []),
        ("// wind.|", []),
        ('printf("wind.|', []),
    ],
)
async def test_members(vscode, text, expected):
    buffer = await typed(vscode, text)
    assert list(await completions(buffer, text)) == expected
    await buffer.diagnostics()
    await vscode.client.text_document_document_symbol_async(types.DocumentSymbolParams(buffer.identifier))
    assert list(await completions(buffer, text)) == expected  # now from an index of the broken text


async def test_built_ins_follow_the_version_and_the_device(vscode):
    old = await vscode.open("old/a.cl", "kernel void k() { work_group_; convert_double; }")
    assert "work_group_barrier" not in await completions(old, "work_group_|")
    assert "convert_double4" in await completions(old, "convert_double|")
    vscode.write("new/cl-lsp.toml", 'std = "CL2.0"\ndevices = ["d"]\n[device.d]\nbase = "portable"\nfp64 = false\n')
    new = await vscode.open("new/a.cl", old.text)
    await new.hover("void |k")
    assert "work_group_barrier" in await completions(new, "work_group_|")
    assert "convert_double4" not in await completions(new, "convert_double|")


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("__attribute__((req|", "reqd_work_group_size", "remquo"),
        ("struct |", "System", "Body"),
        ("#ifd|", "ifdef", "isfinite"),
        ("#ifdef T|", "TILE", "tan"),
        ("#pragma OPENCL EXTENSION cl_khr_f|", "cl_khr_fp64", "TILE"),
        ('#include "bo|', "bodies.h", "Body"),
        ("#define TWICE(amount) am|", "amount", "mass"),
    ],
)
async def test_places_that_take_only_some_names(vscode, text, offered, withheld):
    items = await completions(await typed(vscode, text), text)
    assert offered in items
    assert withheld not in items


async def test_a_comparison_triggers_nothing(vscode):
    assert await completions(await typed(vscode, "if (outer >|"), "outer >|", trigger=">") == {}


@pytest.mark.parametrize(
    ("text", "label", "parameter"),
    [
        ("clamp(wind.x, fmin(1, 2), |", "gentype clamp(gentype x, gentype minval, gentype maxval)", "gentype maxval"),
        ("blend((float4)(1, 2, |", "float4 blend(float4 under, float4 over, float opacity)", "float4 under"),
        ("outer = SCALE(outer, |", "SCALE(value, x)", "x"),
        ('printf("%d, %d", 1, |', "int printf(__constant char *format, ...)", "..."),
        ("__attribute__((reqd_work_group_size(1, |", "reqd_work_group_size(X, Y, Z)", "Y"),
    ],
)
async def test_signature_help(editor, text, label, parameter):
    assert await signature(await typed(editor, text), text) == (label, parameter)


async def test_no_signature_outside_a_call(vscode):
    buffer = await typed(vscode, "outer = min(1, 2) + (3|")
    assert await signature(buffer, "+ (3|") is None


async def test_completion_and_hover_answer_while_the_analysis_hangs(launch):
    editor = await launch(environment={"CL_LSP_DEADLINE": "60"})
    buffer = await typed(editor, "wind.")
    await buffer.diagnostics()
    doubling = "".join(f"#define D{n + 1} D{n} D{n}\n" for n in range(40))
    buffer.replace("float earlier", f"#define D0 ;\n{doubling}D40\nfloat earlier")
    assert "xy" in await completions(buffer, "wind.|")
    assert "float2 wind" in await buffer.hover("wi|nd.")
    assert "too large to show" in await buffer.hover("\nD4|0\n")
    assert (await eventually(lambda: editor.published))[-1].version < buffer.version


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.cpp", "int get_size() { return get; }"), ("a.py", "get"), ("a.h", "int get;"), ("a.cl", "(defun get ())")],
)
async def test_other_languages_get_nothing(vscode, name, text):
    assert await completions(await vscode.open(name, text), "get|") == {}
