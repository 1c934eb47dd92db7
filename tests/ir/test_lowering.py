"""The IR of small functions. Sizes, offsets and conversions are the specifications'."""

import pickle
import textwrap

import pytest

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.frontend.summaries.lowering.module import Module
from cl_lsp.analysis.ir.printer import show_function
from cl_lsp.analysis.model import Language
from cl_lsp.analysis.session.session import Session
from tests.summaries.support import sycl_analysis
from tests.support import marked, request_for

TYPES = "typedef struct { char tag; int cells[4]; union { short low; long whole; }; } Row;"


def lowered(folder, body):
    source = f"{TYPES} kernel void k(global int *out, global Row *rows, int n) {{ local int tile[64]; {body} }}"
    (part,) = Session().analyse(request_for(folder, source, std="CL1.2")).parts
    unit = part.reader.translation_unit()
    kernel = [cursor for cursor in unit.cursor.children() if cursor.kind == Kind.FUNCTION_DECL and cursor.name == "k"]
    return source, Module(unit, Language.OPENCL).root(kernel[0])


def lowered_sycl(body):
    source = f"""#include <sycl/sycl.hpp>
void run(sycl::handler &h, int *out) {{
  sycl::local_accessor<float, 2> tile({{4, 8}}, h);
  h.parallel_for(sycl::nd_range<2>({{4, 8}}, {{4, 8}}), [=](sycl::nd_item<2> it) {{ {body} }});
}}"""
    (part,) = sycl_analysis(source).parts
    unit = part.reader.translation_unit()
    (closure,) = unit.cursor_at(unit.path, source.index("run")).descendants({Kind.LAMBDA_EXPR})
    (operator,) = [method for method in closure.type.methods() if method.name == "operator()"]
    return Module(unit, Language.SYCL).root(operator)


def body_of(function):
    return textwrap.dedent(show_function(function).partition("\n")[2])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("tile[n] = 1;", "store<local i32>((&tile.0@0 + n * 4), 1)"),
        ("((global char *)out)[1] = 1;", "store<global i8>((out + 1 * 1), 1)"),
        ("*(out - n) = 1;", "store<global i32>((out + n * -4), 1)"),
        ("rows->cells[n] = 1;", "store<global i32>((rows.cells@4.0@0 + n below 4 * 4), 1)"),
        ("rows->whole = 1;", "store<global i64>(rows.low…@24.whole@0, 1)"),
        ("uchar low = n;", "u8 low = u8(n)"),
        ("long wide = n;", "i64 wide = n"),
        ("uint sum = n + 1u;", "u32 sum = (u32(n) +.u32 1)"),
        ("short s = 1; s += n;", "i16 s = 1\ns = i16((s +.i32 n))"),
        ("int i = get_local_id(0);", "i32 i = i32(local_id(0))"),
        ("n = mad24(n, 2, min(n, 3));", "n = ((n *.i32 2) +.i32 (n min.i32 3))"),
        ("float f = sqrt((float)n);", "f32 f = sqrt(convert(n))"),
        ("n = n && out[0];", "n = (n && load<global i32>((out + 0 * 4)))"),
        ("int2 v = (int2)(n, 2); n = v.y;", "i32x2 v = {0@0: n, 1@4: 2}\nn = load<i32>(&v.1@4)"),
        ("int3 v = vload3(2, out);", "i32x3 v = load<global i32x3>((out + 2 * 12))"),
        (
            "vstore4((int4)(1, 2, 3, 4), 1, tile);",
            "store<local i32x4>((&tile.0@0 + 1 * 16), {0@0: 1, 1@4: 2, 2@8: 3, 3@12: 4})",
        ),
        ("atomic_inc(out);", "atomic add<global volatile i32>(out, 1)"),
        ("barrier(CLK_GLOBAL_MEM_FENCE);", "group barrier barrier(2)"),
        ("mem_fence(CLK_LOCAL_MEM_FENCE);", "fence(1)"),
        ("async_work_group_copy(tile, out, 8, 0);", "group copy async_work_group_copy(&tile.0@0, out, 8, 0)"),
        (
            "if (n) n = 1; else if (*out) n = 2; else n = 3;",
            "if n:\n  n = 1\nelse if load<global i32>(out):\n  n = 2\nelse:\n  n = 3",
        ),
        ("for (; n; n--) continue;", "while n:\n  continue\nstep:\n  n = (n -.i32 1)"),
        ("switch (n) { case 1: break; default: return; }", "switch n:\ncase 1:\n  break\ndefault:\n  return"),
        (
            "top: if (n) goto top;",
            "top:\nwhile 1:\n  if n:\n    goto top again\n  goto top done\n  top again:\ntop done:",
        ),
    ],
)
def test_opencl(tmp_path, body, expected):
    assert body_of(lowered(tmp_path, body)[1]) == expected


def test_an_address_with_an_effect_is_worked_out_once(tmp_path):
    function = lowered(tmp_path, "out[n++] += 1;")[1]
    stores = [node for node in ir.walk(function.body) if isinstance(node, ir.Store)]
    assert [isinstance(store.address, ir.Variable) for store in stores] == [True, False]


def test_objects_have_their_size_and_space_and_accesses_their_place(tmp_path):
    source, function = lowered(tmp_path, "short own[3]; own[n] = tile[n + 1];")
    nodes = list(ir.walk(function.body))
    arrays = [node for node in nodes if isinstance(node, ir.Variable) and node.type.sort is ir.Sort.ARRAY]
    assert [(array.name, array.type.size, array.space) for array in arrays] == [
        ("tile", 256, "local"),
        ("own", 6, "private"),
    ]
    accesses = [node for node in nodes if isinstance(node, ir.Load | ir.Store) and node.span]
    assert [(marked(source, node.span), node.type.size) for node in accesses] == [("own[n]", 2), ("tile[n + 1]", 4)]
    assert pickle.loads(pickle.dumps(function)) == function


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("tile[1][2] = 0;", "store<f32>(((tile + 1 * 4 * last 1 extents) + 2 * 4), convert(0))"),
        ("size_t x = it.get_local_id(1);", "u64 x = local_id(1)"),
        ("auto id = it.get_global_id();", "u64x2 id = {0@0: global_id(0), 1@8: global_id(1)}"),
        ("size_t n = tile.size();", "u64 n = extent(tile, -1)"),
        ("it.barrier(sycl::access::fence_space::local_space);", "group barrier barrier(1)"),
        ("sycl::group_barrier(it.get_sub_group());", "sub_group barrier group_barrier(3)"),
        (
            "sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(out[1]).fetch_sub(2);",
            "atomic subtract<i32>((out + 1 * 4), 2)",
        ),
    ],
)
def test_sycl(body, expected):
    assert body_of(lowered_sycl(body)) == expected
