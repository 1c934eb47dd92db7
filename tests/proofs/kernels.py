"""Small kernels with and without faults. Oclgrind confirms each verdict in `test_oclgrind.py`."""

import re

from cl_lsp.project.settings import LaunchTable

GROUP, ITEMS, COUNT = 64, 256, 200
SIZES = {"in": 4 * ITEMS, "out": 4 * ITEMS, "given": 4 * GROUP}
LAUNCH = LaunchTable("k", (GROUP,), (ITEMS,), (("n", COUNT), *SIZES.items()))
HELPERS = """\
typedef struct { int count; int cells[4]; int after; } Row;
constant int ORDER[4] = {2, 0, 3, 1};
void put(local int *to, int at, int value) { to[at] = value; }
int mirrored(int at) { return get_local_size(0) - 1 - at; }
#define SUM(pair) (pair.x + pair.y)
void wait(int flags) { barrier(flags); }
"""


def kernel(body):
    """`LOCAL` and `GLOBAL` stand for barriers. Each statement gets a line of its own."""
    lines = re.sub(r"\b(LOCAL|GLOBAL)\b", r"barrier(CLK_\1_MEM_FENCE);", body).replace("; ", ";\n  ")
    return f"""{HELPERS}kernel void k(global const int *in, global int *out, local int *given, int n) {{
  local int tile[{GROUP}];
  int lid = get_local_id(0), gid = get_global_id(0), size = get_local_size(0), group = get_group_id(0);
  {lines}
}}"""


# By the specification, a copy waits for no earlier access. Oclgrind makes the copy at the wait, and misses this.
BEFORE_A_COPY = "tile[lid] = 0; event_t done = async_work_group_copy(tile, in, 64, 0); wait_group_events(1, &done);"
# These race within one group, so a guessed launch shows them too.
RACES = [
    "tile[lid] = in[gid]; out[gid] = tile[63 - lid];",
    "given[lid] = in[gid]; out[gid] = given[mirrored(lid)];",
    "put(tile, lid, gid); out[gid] = tile[(lid + 33) % 64];",
    "tile[lid] = gid; wait(0); out[gid] = tile[lid ^ 32];",
    "tile[lid] = gid; GLOBAL out[gid] = tile[lid ^ 32];",
    "tile[lid] = gid; mem_fence(CLK_LOCAL_MEM_FENCE); out[gid] = tile[lid ^ 32];",
    "out[gid] = gid; LOCAL tile[lid] = out[gid ^ 32];",
    "tile[0] = lid; LOCAL out[gid] = tile[0];",
    "out[group] += in[gid] + 1;",
    "for (int i = 0;i < 3;i++) { tile[lid] = gid + i; LOCAL out[gid] += tile[63 - lid]; }",
    "tile[lid] = gid; LOCAL for (int s = 1;s < size;s *= 2) { if (lid >= s) tile[lid] += tile[lid - s]; LOCAL }",
    "if (lid == 0) tile[0] = 0; atomic_inc(tile);",
    "tile[lid] = 0; LOCAL atomic_add(tile, 2); out[gid] = tile[0];",
    "((local char *)tile)[lid] = 1; out[gid] = lid == 63 ? tile[0] : 0;",
    "if (lid < 16) vstore4((int4)(lid), lid, tile); out[gid] = tile[63 - lid];",
    "int2 at = (int2)(lid, 63) * 1; tile[at.x] = gid; out[gid] = tile[at.y - at.x];",
    "tile[lid] = gid; out[gid] = tile[ORDER[lid % 4] * 16];",
    "tile[lid] = gid; switch (lid / 32) { case 0: break; default: out[gid] = tile[0]; }",
    "int i = 0; again: tile[lid] = i; LOCAL out[gid] = tile[63 - lid]; if (++i < 3) goto again;",
    "tile[lid] = 0; atomic_inc(tile + in[gid]);",
    "tile[lid] = gid; LOCAL if (in[gid] > 0) tile[lid] = 0; out[gid] = tile[63 - lid];",
    BEFORE_A_COPY,
    "local short2 *pairs = (local short2 *)tile; pairs[lid] = (short)gid; out[gid] = SUM(pairs[lid ^ 32]);",
    "event_t done = async_work_group_copy(tile, in, 64, 0); out[gid] = tile[lid]; wait_group_events(1, &done);",
    "tile[lid] = gid; LOCAL for (int d = 0;d < log2((float)size);d++) { tile[lid] += tile[lid ^ 1 << d]; LOCAL }",
]
RACES_BETWEEN_GROUPS = [
    "if (lid == 0) out[0] = group;",
    "out[gid] = gid; barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE); tile[lid] = out[(gid + 64) % 256];",
    "if (gid == 0) out[0] = 0; GLOBAL atomic_inc(out);",
]
OVERRUNS = [
    "out[gid + 1] = 0;",
    "out[gid] = in[gid - 1];",
    "tile[lid + 1] = 0;",
    "given[2 * lid] = 0;",
    "if (gid < n) out[gid + 57] = 0;",
    "if (gid % 4 == 0) vstore4((int4)(0), 0, out + gid + 1);",
    "put(given, lid + 1, 0);",
    "for (int i = gid;i <= 256;i += get_global_size(0)) out[i] = 0;",
    "int own[4]; for (int i = 0;i <= 4;i++) own[i] = in[gid]; out[gid] = own[0];",
    "Row row; row.cells[lid % 5] = 1; out[gid] = 0;",
]
UNSET_READS = [
    "tile[lid] += in[gid]; out[gid] = tile[lid];",
    "if (lid % 2) given[lid] = 1; LOCAL int sum = 2 * given[lid]; out[gid] = sum;",
]
SOUND = [
    "tile[lid] = in[gid]; LOCAL out[gid] = tile[63 - lid];",
    "tile[lid] = in[gid]; wait(CLK_LOCAL_MEM_FENCE); out[gid] = tile[mirrored(lid)];",
    "tile[lid] = in[gid]; out[gid] = tile[lid];",
    "out[gid] = gid; GLOBAL tile[lid] = out[gid ^ 32];",
    "tile[0] = n; LOCAL out[gid] = tile[0];",
    "tile[lid / 2] = in[gid / 2] * 3; LOCAL out[gid] = tile[lid / 2];",
    "if (in[gid]) out[0] = 1;",
    "atomic_add(out, in[gid]);",
    "tile[lid] = 0; LOCAL atomic_inc(tile + in[gid]); LOCAL out[gid] = tile[lid];",
    "tile[lid] = gid; for (int s = size / 2;s;s /= 2) { LOCAL if (lid < s) tile[lid] += tile[lid + s]; }",
    "((local char *)tile)[lid] = lid;",
    "if (gid >= n) return; out[gid + 56] = 0;",
    "out[gid] = gid > 0 && in[gid - 1];",
    "out[gid] = in[min(gid + 1, 255)] + in[clamp(gid - 1, 0, n)];",
    "uint before = gid - 1u; out[before + 1] = 0;",
    "out[gid] = in[(gid * 1103515245 + 12345) & 255];",
    "if (lid < 32) tile[lid] = 1; LOCAL int other = tile[lid]; out[gid] = lid < 32 ? other : 0;",
    "Row row; int *end = &row.cells[4]; end[-1] = 1; out[gid] = end[-1];",
    "event_t done = async_work_group_copy(tile, in, 64, 0); wait_group_events(1, &done); out[gid] = tile[63 - lid];",
    "for (int i = 0;i < 2000;i++) { tile[lid] = i; LOCAL out[gid] = tile[63 - lid]; LOCAL }",
]
