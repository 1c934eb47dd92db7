"""Incremental analysis must never show: after any edit, the results equal a fresh analysis."""

import random
import re
from dataclasses import replace

import pytest

from cl_lsp.analysis.frontend.opencl import reader
from cl_lsp.analysis.queries.checks import Check, Measure
from cl_lsp.analysis.session.session import Session
from tests.support import request_for

HEADER = """#ifndef SHARED_H
#define SHARED_H
#define GROUP 64
#define SCALED(x) ((x) * GAIN)
typedef struct { float4 colour[60]; int count; } Palette;
inline int lane(void) { return get_local_id(0); }
inline void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }
#endif
"""
PRELUDE = "int in_front(void) { return unknown; }\n"
SOURCE = """// Größe: a comment that is not ASCII
#include "shared.h"
#define GAIN 2.0f
#define ROWS 16
#define CLEAR(p) clear(p)
enum { DEPTH = 8 };
typedef struct { char tag; double weight[ROWS]; } Filter;
typedef union { float real; uint bits; } Word;
__constant float table[DEPTH] = {1.0f, 2.0f};

float later(float x);

float window(__global const float *in, int at) {
  float cells[ROWS * 100];
  for (int i = 0; i < ROWS; ++i) cells[i] = in[at + i];
  return cells[at % ROWS] + table[at % DEPTH];
}

int sign_of(int x) {
  if (x < 0) return -1;
}

__kernel void clear(__global float *out) {
  int unused;
  out[get_global_id(0)] = 0.0f;
}

__kernel void blur(__global float *out, __global const float *in, Filter filter) {
  __local float tile[GROUP * ROWS];
  int id = lane();
#pragma unroll
  for (int i = 0; i < 4; ++i) tile[id + i] = window(in, id);
  sync();
  out[id] = SCALED(tile[id]) + later(filter.weight[0]);
}

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
__kernel void paint(__global float *out, Palette palette, Filter filter) {
#define INNER 3
  Word word;
  word.real = palette.colour[INNER].x;
  out[0] = word.bits;
}

float later(float x) {
#ifdef FAST
  return x;
#else
  return x * INNER + sign_of(2);
#endif
}

__kernel void trace(__global float *out) {
  CLEAR(out);
  for (int i = 0; i < ROWS; ++i) printf("%d\\n", i);
}
"""
STATEMENTS = [
    "int fresh = 1;",
    "float big[20000];",
    "if (get_local_id(0) > 3) return;",
    "if (get_local_id(0)) sync();",
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "oops + 1;",
    "MISSING + 1;",
    "sign_of(1);",
    "later(1.0f);",
    "window(0, 1);",
    "CLEAR(0);",
    "work_group_barrier(CLK_LOCAL_MEM_FENCE);",
    "double wide = 0.5;",
    "// é\n",
    "/* cl-lsp: ignore[compile] */",
    "\n#undef ROWS\n#define ROWS 200\n",
    "\n#define FAST\n",
    "\n#if 0\n{\n#endif\n",
]
DECLARATIONS = [
    "// a note",
    "#define FAST",
    "#define MISSING 4",
    "#undef GAIN",
    "#define float double",
    "__constant int oops = 2;",
    "typedef int fresh;",
    "int broken = ;",
    "int twice(int x) { return 2 * x; }",
    "__kernel void extra(Palette a, Palette b) { sign_of(1); }",
    "__kernel void clear(__global int *out) {}",
    "__kernel void half_typed(__global float *a,",
    "#pragma pack(1)",
]
WORDS = ["float", "double", "char", "ROWS", "GROUP", "4", "3000", "Filter", "Palette", "id", "nothing", "lane"]


def edited(text, rng):
    choice = rng.random()
    if choice < 0.4:
        at = rng.choice([match.end() for match in re.finditer(r"^  .*;$", text, re.MULTILINE)] or [0])
        return text[:at] + " " + rng.choice(STATEMENTS) + text[at:]
    if choice < 0.55:
        at = rng.choice([match.start() + 1 for match in re.finditer("\n\n", text)] or [0])
        return text[:at] + rng.choice(DECLARATIONS) + "\n" + text[at:]
    if choice < 0.8:
        word = rng.choice(list(re.finditer(r"\w+", text)))
        return text[: word.start()] + rng.choice(WORDS) + text[word.end() :]
    at = rng.randrange(len(text))
    if choice < 0.9:
        return text[:at] + rng.choice([*'{}();"*\\\n x', "/*", "//"]) + text[at:]
    return text[:at] + text[at + rng.randint(1, 12) :]


def results(request, session):
    return session.run(Check(request)).findings, session.run(Measure(request))


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_give_the_results_of_a_fresh_analysis(tmp_path, seed):
    rng = random.Random(seed)
    device = {"fp64": seed % 2 == 0, "max_work_group_size": 256, "local_mem_size": 8192}
    files = {"shared.h": HEADER, "front.cl": PRELUDE}
    prelude = (str(tmp_path / "front.cl"),) if seed % 3 == 0 else ()
    start = request = request_for(tmp_path, SOURCE, files=files, device=device, prelude=prelude)
    header, session, past = str(tmp_path / "shared.h"), Session(), []
    for step in range(60):
        past.append(request)
        choice = rng.random()
        if choice < 0.1:
            request = replace(request, overlays=((header, edited(HEADER, rng)),))
        elif choice < 0.45:  # undoing keeps the source from drifting into noise
            request = start if choice < 0.2 else past[max(0, len(past) - 2)]
        else:
            request = replace(request, text=edited(request.text, rng))
        assert results(request, session) == results(request, Session()), f"step {step}:\n{request.text}"


@pytest.mark.parametrize(
    ("old", "new", "bodies_read"),
    [
        ("int id = lane();", "int id = lane() + oops;", None),
        ("float later(float x);", "float later(float x); // a note", 1),
        ("DEPTH = 8", "DEPTH = 9", 3),
    ],
)
def test_an_edit_leaves_the_bodies_that_it_cannot_affect_unread(tmp_path, monkeypatch, old, new, bodies_read):
    request = request_for(tmp_path, SOURCE, files={"shared.h": HEADER})
    session = Session()
    functions = sum(
        one.span.path == request.path for one in session.analyse(request).parts[0].context.unit.functions.values()
    )
    reads = []
    read_whole = reader.read_whole
    monkeypatch.setattr(reader, "read_whole", lambda *given: reads.append(given[1]) or read_whole(*given))

    session.run(Check(replace(request, text=SOURCE.replace(old, new))))

    # `paint` defines a macro, so it is read with any edit outside a body.
    assert [functions - len(reuse.functions) for reuse in reads] == ([] if bodies_read is None else [bodies_read])


def test_a_header_saved_twice_within_a_second_is_read_again(tmp_path):
    request = request_for(tmp_path, SOURCE, files={"shared.h": HEADER})
    session = Session()
    for count in (60, 61, 62, 63):
        (tmp_path / "shared.h").write_text(HEADER.replace("[60]", f"[{count}]"))
        request = replace(request, text=request.text + "\n")
        paint = next(one.kernel for one in session.run(Measure(request)).kernels if one.kernel.name == "paint")
        assert paint.arguments[1].layout.size == 16 * count + 16


@pytest.mark.parametrize(
    "opening",
    [
        " /* größe */ #define SIZE 4\n",
        '#include "shared.h"\n\t/* two\n lines */ /* more */ #define SIZE /* kept\n */ 4\n',
        "#ifndef SIZE // a /* in a comment\n  /* default */ #define SIZE 4\n#endif\n",
    ],
)
def test_a_comment_before_an_opening_directive_does_not_undo_it_on_a_reparse(tmp_path, opening):
    session = Session()
    request = request_for(
        tmp_path, f"{opening}kernel void k(global int *out) {{ *out = SIZE; }}", files={"shared.h": ""}
    )
    for _ in range(3):
        assert session.run(Check(request)).findings == ()
        request = replace(request, text=f"{request.text}\n#undef OTHER")
