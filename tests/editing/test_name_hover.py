import pytest

pytestmark = pytest.mark.asyncio(loop_scope="session")

HEADER = """\
// Not about what follows.

/**
 * Blends <two> colours.
 *
 * @param over what lies on top
 */
float4 blend(float4 under, float4 over);
#define WIDTH 16 // of a tile
#define AREA (WIDTH * WIDTH)
#define JOIN(a, b) a##b
#define SQUARE(x) ((x) * \\
                   (x))
typedef struct { float4 position; /* in metres */
} Body;
"""
SOURCE = """\
#include "a.h"
enum Mode { FAST = 2, EXACT };
__constant float gain = 1.5f;
float4 blend(float4 under, float4 over) { return under + over; }
/* é😀 */ __kernel void shade(__global const Body *bodies, read_only image2d_t image) {
    __local uchar4 tile[AREA];
    float4 colour = blend(bodies->position, read_imagef(image, (int2)(0))) * gain;
    float step = SQUARE(colour.zy.x + JOIN(WID, TH)) + EXACT;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[0] = convert_uchar4_sat(step + colour);
}
"""


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("+ col|our)", ["float4 colour"]),
        ("ti|le[0]", ["__local uchar4 tile[256]"]),
        ("bod|ies->", ["__global const Body *bodies"]),
        ("->pos|ition", ["float4 position", "in metres"]),
        ("const Bo|dy", ["typedef struct {…} Body"]),
        ("= ble|nd(", ["float4 blend(float4 under, float4 over)", "Blends \\<two\\> colours.\n\n@param over what"]),
        ("sha|de", ["__kernel void shade(__global const Body *bodies, __read_only image2d_t image)"]),
        ("* ga|in", ["__constant float gain = 1.5f"]),
        ("+ EX|ACT", ["EXACT = 3"]),
        ("colour.z|y", ["float2 zy"]),
        ("(st|ep +", ["float step"]),
        ("bar|rier", ["void barrier(cl_mem_fence_flags flags)", "Waits for the whole work-group"]),
        ("convert_|uchar4", ["uchar4 convert_uchar4_sat(", "clamping"]),
        ("CLK_LO|CAL", ["local memory"]),
        ("__lo|cal", ["one work-group shares"]),
        ("[AR|EA]", ["#define AREA (WIDTH * WIDTH)", "(16 * 16)"]),
        ("SQU|ARE(", ["#define SQUARE(x)", "((colour.zy.x + 16) * (colour.zy.x + 16))"]),
    ],
)
async def test_hover(vscode, place, expected):
    vscode.write("a.h", HEADER)
    shown = await (await vscode.open("a.cl", SOURCE)).hover(place)
    assert [text for text in expected if text not in shown] == []
    assert "Not about" not in shown


async def test_plain_text_for_a_client_without_markdown(minimal):
    buffer = await minimal.open("a.cl", "#define N 4 // <n>\nkernel void k() { int a[N]; }")
    assert await buffer.hover("[|N]") == "#define N 4\n\n<n>"


async def test_the_definition_in_force_is_shown(neovim):
    text = "#if 0\n#define N 1\n#else\n#define N 2\n#endif\nconstant int a = N;\n#undef N\n#define N 3\nint b[N];"
    buffer = await neovim.open("a.cl", text)
    assert "#define N 2" in await buffer.hover("a = |N")
    assert "#define N 3" in await buffer.hover("b[|N")


@pytest.mark.parametrize(
    "macros",
    [
        "#define M0(x) x x\n" + "".join(f"#define M{n + 1}(x) M{n}(M{n}(x))\n" for n in range(40)),
        "#define C(x) x##x\n#define M0(x) C(x)\n" + "".join(f"#define M{n + 1}(x) M{n}(M0(x))\n" for n in range(40)),
        "#define M0(x) x\n" + "".join(f"#define M{n + 1}(x) M{n}(x) M{n}(x)\n" for n in range(40)),
    ],
    ids=["arguments", "pasting", "bodies"],
)
async def test_a_macro_that_doubles_is_not_expanded(vscode, macros):
    buffer = await vscode.open("a.cl", f"{macros}#define USE M40(a)\n")
    assert "too large to show" in await buffer.hover("USE M4|0")


async def test_circular_and_malformed_macros(vscode):
    buffer = await vscode.open("a.cl", "#define A B + 1\n#define B A\n#define F(x, y) x ## \nint a = A, b = F(1;")
    assert "A + 1" in await buffer.hover("= |A")
    assert "#define F(x, y)" in await buffer.hover("= |F")


async def test_a_changed_header_is_seen(vscode):
    header = await vscode.open("a.h", "#define N 4\n")
    buffer = await vscode.open("a.cl", '#include "a.h"\nkernel void k() { int a[N]; a[0] = missing; }')
    assert "#define N 4" in await buffer.hover("[|N]")
    header.replace("4", "8\n#define missing 0")
    await buffer.diagnostics(until=lambda found: not any(one.severity == 1 for one in found))
    assert "#define N 8" in await buffer.hover("[|N]")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'sqrt = 1\nsource = """\n__kernel void k(__global float *out) { out[0] = sqrt(2.f); }\n"""\n'),
        ("a.cpp", 'int sqrt = 1;\nauto source = R"(\n__kernel void k(__global float *out) { out[0] = sqrt(2.f); })";'),
    ],
)
async def test_kernels_in_strings(vscode, name, text):
    buffer = await vscode.open(name, text)
    assert "square root" in await buffer.hover("sq|rt(2")
    assert "__global float *out" in await buffer.hover("o|ut[0]")
    assert await buffer.hover("sq|rt = 1") == ""
