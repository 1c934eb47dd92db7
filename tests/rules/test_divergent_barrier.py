import pytest

from cl_lsp.project.settings import LaunchTable
from tests.summaries.support import check, check_sycl
from tests.support import codes, marked

SYNC = "barrier(CLK_LOCAL_MEM_FENCE);"
HELPERS = """
#define FOREVER for (;;)
typedef struct { int lane; int count; } Work;
int lane(void) { return get_local_id(0); }
int group(void) { return get_group_id(0); }
int twice(int x) { return 2 * x; }
int second(int a, int b) { return get_local_id(0) * 0 + b; }
int count_of(const Work *work) { return work->count; }
void prepare(Work *work, int lane, int count) { work->lane = lane; work->count = count; }
void locate(int *place) { *place = get_global_id(0); }
void wait(void) { SYNC }
void wait_if(int wanted) { if (wanted) wait(); }
void work_or_leave(__global int *out) { if (get_local_id(0) > 3) return; out[0] = 1; }
int agree(__local int *cell) { if (get_local_id(0) == 0) *cell = 1; SYNC return *cell; }
"""


def opencl(body, attribute=""):
    return f"""{HELPERS}
__kernel {attribute} void k(__global int *out, int n) {{
  __local int tile[256];
  int gid = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
  {body}
}}""".replace("SYNC", SYNC)


def sycl(body, helpers="", sizes="n + m, m"):
    return f"""#include <sycl/sycl.hpp>
{helpers}
void run(sycl::queue q, int *out, size_t n, size_t m) {{
  q.parallel_for(sycl::nd_range<1>({sizes}), [=](sycl::nd_item<1> it) {{
    auto g = it.get_group();
    auto sg = it.get_sub_group();
    size_t gid = it.get_global_id(0), lid = it.get_local_id(0);
    {body}
  }});
}}"""


@pytest.mark.parametrize(
    "body",
    [
        "if (lid < n) SYNC",
        "if (lid) out[0] = 1; else SYNC",
        "if (lid == 0) SYNC else SYNC",
        "if (gid >= n) return; SYNC",
        "if (n) { if (gid >= n) return; } SYNC",
        "if (lid) { if (n) return; } SYNC",
        "if (out[gid] > 0) SYNC",
        "if (tile[lid]) SYNC",
        "for (int i = lid; i < n; i += size) SYNC",
        "for (int i = 0; i < lid; i++) SYNC",
        "int i = lid; for (; i < n;) { SYNC i *= 2; }",
        "int i = lid; while (i--) SYNC",
        "do { SYNC } while (out[gid]);",
        "for (int i = 0; i < n; i++) { SYNC if (out[gid] == i) break; }",
        "for (int i = 0; i < n; i++) { if (lid < i) continue; SYNC }",
        "for (int i = 0; i < n; i++) { SYNC if (lid < i) return; }",
        "for (int i = 0; i < n; i++) { if (lid < i) break; if (out[i]) return; } SYNC",
        "FOREVER { SYNC if (out[gid]) break; }",
        "for (int s = size / 2; s > 0; s >>= 1) if (lid < s) { tile[lid] += tile[lid + s]; SYNC }",
        "int flag = 0; if (lid == 0) flag = 1; if (flag) SYNC",
        "int i = 0; while (i < lid) i++; if (i > 3) SYNC",
        "int x = 0; for (int i = 0; i < n; i++) { if (x) SYNC x = lid; }",
        "int limit = lid < 4 ? 1 : 2; for (int i = 0; i < limit; i++) SYNC",
        "switch (lid) { case 0: SYNC break; default: break; }",
        "switch (lid & 1) { case 0: return; } SYNC",
        "if (gid >= n) goto done; SYNC done: out[0] = 1;",
        "int i = 0; again: SYNC if (++i < lid) goto again;",
        "int x = 0; again: if (x) SYNC x = lid; if (n--) goto again;",
        "first: SYNC second: n--; if (n > 9) goto first; if (lid > n) goto second;",
        "if (lane() == 0) SYNC",
        "if (twice(lid) < n) SYNC",
        "int place; locate(&place); if (place < n) SYNC",
        "if (lid < n) wait();",
        "wait_if(lid < n);",
        "out[0] = lid && agree(tile);",
        "Work work = {lid, n}; if (work.lane) SYNC",
        "int2 place = (int2)(lid, n); if (place.x) SYNC",
        "int own[2] = {n, lid}; if (own[1]) SYNC",
        "float f = lid * 0.5f; if (f > 1.0f) SYNC",
        "if (atomic_inc(out) == 0) SYNC",
        "if (atomic_add(out, 1) == 0) SYNC",
        "if (atomic_add(out + lid, 0)) SYNC",
        "if (get_local_id(1) == 0) SYNC",
        "if (lid / 32 == 0) SYNC",
        "if (lid < size / 2) SYNC",
        "if (lid < size - 1) SYNC",
        "if (size == 1) out[0] = 1; else if (gid < n) SYNC",
        "for (int i = gid; i < n; i += get_global_size(0)) SYNC",
        "if (get_global_id(1) >= n) return; tile[lid + 16 * get_local_id(1)] = 0; SYNC",
        "for (__global int *p = out + lid; p < out + n; p += size) SYNC",
        "if (lid == 0) async_work_group_copy(tile, out, 16, 0);",
    ],
)
def test_reports(tmp_path, body):
    assert codes(check(tmp_path, opencl(body))) == ["divergent-barrier"]


@pytest.mark.parametrize(
    "body",
    [
        "if (n > 0) SYNC",
        "if (n == 0) return; SYNC",
        "if (get_group_id(0) >= n) return; SYNC",
        "if (group() == 0) SYNC",
        "if (out[get_group_id(0)]) SYNC",
        "if (lid < n) tile[lid] = 0; SYNC",
        "SYNC if (gid >= n) return; out[gid] = 1;",
        "if (n) { if (gid >= n) return; } else SYNC",
        "if (n) { if (gid >= n) return; out[gid] = 1; return; } SYNC",
        "for (int i = lid; i < n; i += size) tile[i] = 0; SYNC",
        "for (int s = size / 2; s > 0; s >>= 1) { if (lid < s) tile[lid] += tile[lid + s]; SYNC }",
        "for (int i = 0; i < n; i++) { SYNC if (lid < i) continue; out[gid] = i; }",
        "for (int i = 0; i < n; i++) { if (out[i]) return; if (lid) continue; out[gid] = i; } SYNC",
        "for (int i = 0; i < n; i++) if (out[gid] == i) break; SYNC",
        "for (int i = 0; i < n; i++) { for (int j = 0; j < lid; j++) if (out[j]) break; SYNC }",
        "int i; for (i = lid; i < n; i++) out[i] = 0; for (i = 0; i < n; i++) SYNC",
        "int x = lid; x = n; if (x) SYNC",
        "int x = n; if (lid) x = n; if (x) SYNC",
        "for (int i = lid; i < lid + 4; i++) SYNC",
        "for (int i = gid * 8; i < (gid + 1) * 8; i++) SYNC",
        "for (int i = lid; i < 1024; i += 64) SYNC",
        "for (int i = lid; i < n + lid; i += size) SYNC",
        "int end = (n + size - 1) & ~(size - 1); for (int i = lid; i < end; i += 2 * size) SYNC",
        "int end = (n + size - 1) / size * size; for (int i = lid; i < end; i += size) SYNC",
        "for (int i = lid; i < n - n % size; i += size) SYNC",
        "for (int i = lid; i < ((n + 63) & ~63); i += 64) SYNC",
        "for (int i = gid; i < n * get_global_size(0); i += get_global_size(0)) SYNC",
        "if (gid < get_global_size(0) && lid < size) SYNC",
        "int x = size == 1 ? lane() : n; if (x) SYNC",
        "if (size > 1) out[0] = 1; else if (gid < n) SYNC",
        "if (get_global_id(1) >= n) return; tile[lid] = 0; SYNC",
        "if (gid - lid >= n) return; SYNC",
        "if (gid / size >= n) return; SYNC",
        "if (gid / 64 >= n) return; SYNC",
        "if (gid >> 6 >= n) return; SYNC",
        "if ((gid & ~63) >= n) return; SYNC",
        "if (gid - gid % size >= n) return; SYNC",
        "__local int stop; stop = 0; SYNC if (lid == 0) stop = out[gid]; SYNC if (stop) return; SYNC",
        "if (lid == 0) tile[0] = atomic_inc(out); SYNC if (tile[0] > n) return; SYNC",
        "while (atomic_add(out, 0) < n) SYNC",
        "if (agree(tile)) SYNC",
        "work_or_leave(out); SYNC",
        "wait_if(n);",
        "if (lid) wait_if(0);",
        "if (second(lid, n)) SYNC",
        "Work work = {lid, n}; if (work.count) SYNC",
        "Work work = {.count = n, .lane = lid}; if (count_of(&work)) SYNC",
        "Work work; prepare(&work, lid, n); if (work.count) SYNC",
        "int2 place = (int2)(lid, n); if (place.y) SYNC",
        "int2 place; place.s0 = lid; place.s1 = n; if (place.y) SYNC",
        "int own[2] = {n, lid}; if (own[0]) SYNC",
        "if (sizeof(lid) == 4) SYNC",
        "if (0 && lid) SYNC",
        "switch (lid) { case 0: out[0] = 1; break; default: break; } SYNC",
        "switch (n) { case 0: SYNC break; case 1: if (lid) return; break; default: SYNC }",
        "if (gid >= n) goto done; out[gid] = 1; done: SYNC",
        "again: out[gid]--; if (out[gid]) goto again; SYNC",
        "again: SYNC if (n--) goto again;",
        "for (int i = 0; i < n; i++) { SYNC again: if (out[gid]++) goto again; if (out[i]) break; }",
        "do { if (lid) break; out[0] = 1; } while (0); SYNC",
        "if (lid == 0) mem_fence(CLK_LOCAL_MEM_FENCE);",
    ],
)
def test_stays_quiet(tmp_path, body):
    assert codes(check(tmp_path, opencl(body), rules=(("data-race", None),))) == []  # two of them do race


@pytest.mark.parametrize(
    ("body", "is_divergent"),
    [
        ("if (lid < 64) SYNC", False),
        ("if (lid < 32) SYNC", True),
        ("if (gid >= 1024) return; SYNC", False),
        ("if (gid > 1023) return; SYNC", False),
        ("if (gid >= 1000) return; SYNC", True),
        ("if (gid >= n * 64) return; SYNC", False),
        ("if (get_global_id(1) >= n) return; SYNC", False),
        ("if (gid / 32 >= n) return; SYNC", True),
        ("for (int i = lid; i < 256; i += size) SYNC", False),
        ("for (int i = lid; i < 100; i += size) SYNC", True),
        ("for (int i = lid * 4; i < 1024; i += 256) SYNC", False),
        ("for (int i = lid * 4; i < 1000; i += 256) SYNC", True),
    ],
)
def test_uses_a_required_group_size(tmp_path, body, is_divergent):
    source = opencl(body, "__attribute__((reqd_work_group_size(64, 1, 1)))")
    assert codes(check(tmp_path, source)) == ["divergent-barrier"] * is_divergent


@pytest.mark.parametrize(
    ("body", "is_divergent"),
    [
        ("if (gid < n) out[0] = work_group_reduce_add(1);", True),
        ("if (work_group_any(out[gid])) SYNC", False),
        ("if (work_group_scan_inclusive_add(1) < n) SYNC", True),
        ("if (sub_group_any(out[gid])) SYNC", True),
        ("if (get_sub_group_id() == 0) SYNC", True),
        ("if (get_sub_group_id() == 0) out[0] = sub_group_reduce_add(1);", False),
        ("for (int i = get_sub_group_local_id(); i < 64; i += get_sub_group_size()) sub_group_any(i);", False),
        ("for (int i = get_sub_group_local_id(); i < n; i += get_sub_group_size()) sub_group_any(i);", True),
        ("for (int i = get_sub_group_local_id(); i < 16; i += 16) sub_group_any(i);", False),
        ("if (lid < 32) out[0] = sub_group_reduce_add(1);", False),
        ("if (lid / 16 == n) out[0] = sub_group_reduce_add(1);", False),
        ("if (lid < get_sub_group_size()) out[0] = sub_group_reduce_add(1);", False),
        ("if ((lid + size * get_local_id(1)) / 32 == 0) sub_group_any(1);", False),
        ("for (int i = lid + 16 * get_local_id(1); i < 1024; i += 256) SYNC", False),
        ("for (int i = lid + 16 * get_local_id(1); i < 1000; i += 256) SYNC", True),
        ("if (lid + 8 * get_local_id(1) < 32) sub_group_any(1);", False),
        ("if (lid + 8 * get_local_id(1) < n) sub_group_any(1);", True),
        ("if ((lid + 8 * get_local_id(1)) / 32 == 0) SYNC", True),
        ("if ((lid + 8 * get_local_id(1)) % 32 == 0) sub_group_any(1);", True),
        ("if (gid < 1 << n) sub_group_any(1);", False),
        ("if (lid < 1 << n) sub_group_any(1);", True),
        ("if (get_sub_group_local_id() == 0) sub_group_barrier(CLK_LOCAL_MEM_FENCE);", True),
    ],
)
def test_group_functions(tmp_path, body, is_divergent):
    assert codes(check(tmp_path, opencl(body), std="CL2.0")) == ["divergent-barrier"] * is_divergent


def test_points_to_both_places_and_counts_one_fault_once(tmp_path):
    source = opencl("if (gid >= n) return; SYNC tile[lid] = 1; SYNC")
    (finding,) = check(tmp_path, source)
    assert marked(source, finding.span) == SYNC[:-1]
    assert [marked(source, one.span) for one in finding.related] == [
        "gid >= n",
        "return",
        "get_global_id(0)",
        SYNC[:-1],
    ]


def test_stands_at_the_call_that_leads_to_a_barrier_in_a_header(tmp_path):
    source = '#include "wait.h"\n__kernel void k(void) { if (get_local_id(0)) wait(); }'
    (finding,) = check(tmp_path, source, files={"wait.h": f"void wait(void) {{ {SYNC} }}"})
    assert marked(source, finding.span) == "wait"
    assert str(tmp_path / "wait.h") in [one.span.path for one in finding.related]


@pytest.mark.parametrize(
    ("body", "is_divergent"),
    [
        ("if (gid >= n) return; sycl::group_barrier(g);", True),
        ("if (lid == 0) it.barrier();", True),
        ("if (g.leader()) sycl::group_barrier(g);", True),
        ("if (it.get_global_id()[0] < n) sycl::group_barrier(g);", True),
        ("if (it.get_local_id() == 0) sycl::group_barrier(g);", True),
        ("if (out[gid]) out[0] = sycl::reduce_over_group(g, 1, sycl::plus<int>());", True),
        ("if (sg.get_local_linear_id() < 4) sycl::group_barrier(sg);", True),
        ("auto sync = [&] { sycl::group_barrier(g); }; if (lid) sync();", True),
        ("auto sync = [&] { if (lid) sycl::group_barrier(g); }; sync();", True),
        ("if (Place(it).lane) it.barrier();", True),
        ("size_t place; locate(it, place); if (place) it.barrier();", True),
        ("apply(lid, [&] { it.barrier(); });", True),
        ("if (size_t rest = lid % 2; rest) it.barrier();", True),
        ("apply(n, [&] { it.barrier(); });", False),
        ("if (Place(it).group) it.barrier();", False),
        ("if (std::make_pair(n, lid).first) it.barrier();", False),
        ("auto [all, own] = std::make_tuple(n, lid); if (all) it.barrier();", False),
        ("auto [all, own] = std::make_tuple(n, lid); if (own) it.barrier();", True),
        ("sycl::int2 at(n, lid); if (at.x()) it.barrier();", False),
        ("sycl::int2 at(n, lid); if (at.y()) it.barrier();", True),
        ("if (gid / it.get_local_range().size() < n) it.barrier();", False),
        ("if (gid - sg.get_local_linear_id() < n) sycl::group_barrier(sg);", False),
        ("if (gid - sg.get_local_linear_id() < n) it.barrier();", True),
        ("if (sycl::ext::oneapi::group_ballot(sg, out[gid]).any()) sycl::group_barrier(sg);", False),
        ("if (warp_sum(sg, out[gid])) sycl::group_barrier(sg);", False),
        ("if (warp_sum(sg, out[gid])) it.barrier();", True),
        ("if (sycl::permute_group_by_xor(sg, out[gid], 1)) sycl::group_barrier(sg);", True),
        ("if (it.get_group(0) >= n) return; sycl::group_barrier(g);", False),
        ("if (g.get_group_id()[0] || it.get_local_range(0) > 4) sycl::group_barrier(g);", False),
        ("if (sycl::any_of_group(g, out[gid] > 0)) sycl::group_barrier(g);", False),
        ("if (sg.get_group_linear_id() == 0) sycl::group_barrier(sg);", False),
        ("auto work = [&] { if (gid >= n) return; out[gid] = 1; }; work(); it.barrier();", False),
        ("int steps[2] = {1, 2}; for (int step : steps) { if (lid < step) out[0] = 1; it.barrier(); }", False),
    ],
)
def test_sycl(body, is_divergent):
    helpers = """
struct Place {
  size_t lane, group;
  Place(const sycl::nd_item<1> &it) : lane(it.get_local_id(0)), group(it.get_group(0)) {}
};
void locate(sycl::nd_item<1> it, size_t &place) { place = it.get_global_id(0); }
int warp_sum(sycl::sub_group sg, int x) {
  for (int step = 16; step; step /= 2) x += sycl::permute_group_by_xor(sg, x, step);
  return x;
}
template <class F> void apply(size_t wanted, F f) { if (wanted) f(); }
"""
    assert codes(check_sycl(sycl(body, helpers))) == ["divergent-barrier"] * is_divergent


def test_sycl_uses_the_launch():
    body = "if (gid >= 1024) return; it.barrier();"
    assert codes(check_sycl(sycl(body, sizes="1024, 64"))) == []
    assert codes(check_sycl(sycl(body, sizes="1056, 96"))) == ["divergent-barrier"]


@pytest.mark.parametrize(
    ("host", "sizes", "condition", "is_divergent"),
    [
        ("", "n, m", "it.get_global_id(0) < n", False),
        ("", "n, m", "it.get_local_id(0) < m", False),
        ("", "n, m", "it.get_local_id(0) < m - 1", True),
        ("", "n + m, m", "it.get_global_id(0) < n", True),
        ("const int width = m; sycl::range<1> group(width);", "group * n, group", "it.get_local_id(0) < width", False),
        ("sycl::range<1> all(n); n -= 3;", "all, m", "it.get_global_id(0) < n", True),
        ("int count = 1024;", "n, 64", "it.get_global_id(0) < count", False),
        ("int count = 1000;", "n, 64", "it.get_global_id(0) < count", True),
        ("int count = 1024; if (m) count = m;", "n, 64", "it.get_global_id(0) < count", True),
    ],
)
def test_sycl_uses_what_the_host_says_of_a_capture(host, sizes, condition, is_divergent):
    source = f"""#include <sycl/sycl.hpp>
void run(sycl::queue q, size_t n, size_t m) {{
  {host}
  q.parallel_for(sycl::nd_range<1>({sizes}), [=](sycl::nd_item<1> it) {{ if ({condition}) it.barrier(); }});
}}"""
    assert codes(check_sycl(source)) == ["divergent-barrier"] * is_divergent


@pytest.mark.parametrize("flag", ["bool &flag = cell;", "auto flag = cell;", "bool &flag = cells[0];"])
def test_sycl_references_to_local_memory_are_shared(flag):
    source = f"""#include <sycl/sycl.hpp>
void run(sycl::handler &h, size_t n, int *in) {{
  sycl::local_accessor<bool, 0> cell(h);
  sycl::local_accessor<bool, 1> cells(1, h);
  h.parallel_for(sycl::nd_range<1>(n, n), [=](sycl::nd_item<1> it) {{
    {flag}
    if (it.get_local_id(0) == 0) flag = in[it.get_global_id(0)] > 0;
    it.barrier();
    if (flag) it.barrier();
  }});
}}"""
    assert codes(check_sycl(source)) == []


@pytest.mark.parametrize(
    "before",
    [
        "R(R(R(R(n ^= 1;))))",
        "if (n == 0) out[0] = 0; " + "else if (n == 1) out[0] = 1; " * 700 + "else",
        "n = " + " + ".join(["n"] * 700) + ";",
    ],
    ids=["10000 statements", "else if", "long sum"],
)
def test_long_code_is_followed(tmp_path, before):
    source = "#define R(step) step step step step step step step step step step\n"
    assert codes(check(tmp_path, source + opencl(f"{before} if (lid) SYNC"))) == ["divergent-barrier"]


def test_an_id_at_the_start_of_a_long_sum_counts(tmp_path):
    assert codes(check(tmp_path, opencl(f"if (lid{' + n' * 300}) SYNC"))) == ["divergent-barrier"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("if (n) goto inside; if (out[0]) { inside: SYNC }", "'k' jumps into a nested block"),
        ("switch (n) { case 0: do { SYNC case 1: n--; } while (n); }", "'k' jumps into a nested block"),
        ("if (n) " * 300 + "SYNC", "'k' nests"),
    ],
    ids=["goto", "case", "nesting"],
)
def test_what_cannot_be_followed_is_named(tmp_path, body, reason):
    (finding,) = check(tmp_path, opencl(body))
    assert finding.code == "not-checked"
    assert reason in finding.message


@pytest.mark.parametrize(
    ("bound", "expected"), [("rounds * 64 * groups", []), ("rounds * groups", ["divergent-barrier"])]
)
def test_a_product_stays_a_multiple_of_the_groups_size(tmp_path, bound, expected):
    source = f"""__attribute__((reqd_work_group_size(64, 1, 1))) kernel void k(int rounds) {{
  int groups = get_num_groups(0);
  for (int i = get_global_id(0); i < {bound}; i += 64 * groups) barrier(CLK_LOCAL_MEM_FENCE); }}"""
    assert codes(check(tmp_path, source)) == expected


def test_every_instance_of_a_template_is_followed():
    source = """#include <sycl/sycl.hpp>
template <int N> void run(sycl::queue &q) {
  q.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> it) {
    if (N == 17 && it.get_local_id(0)) it.barrier(); });
}
""" + "".join(f"template void run<{number}>(sycl::queue &);\n" for number in range(1, 18))
    assert codes(check_sycl(source)) == ["divergent-barrier"]


@pytest.mark.parametrize(
    ("call", "is_divergent"),
    [
        ("out[n + gid] = intel_sub_group_block_read((__global uint *)out);", True),
        ("intel_sub_group_block_write((__global uint *)out, 1u);", True),
        ("out[0] = intel_sub_group_shuffle(n, 0);", False),  # it needs only the lanes that it reads
    ],
)
def test_intel_sub_group_functions(tmp_path, call, is_divergent):
    source = opencl(f"if (get_sub_group_local_id() < 3) {call}")
    found = check(tmp_path, source, device={"vendor": "intel", "extensions": ("cl_intel_subgroups",)})
    assert codes(found) == ["divergent-barrier"] * is_divergent


@pytest.mark.parametrize(
    ("call", "is_varying"),
    [
        ("barrier(lid & 1);", True),
        ("barrier(n & 1);", False),
        ("event_t done = async_work_group_copy(tile, out + lid, 8, 0); wait_group_events(1, &done);", True),
        ("event_t done = async_work_group_copy(tile, out + gid - lid, 8, 0); wait_group_events(1, &done);", False),
        ("out[gid] = work_group_broadcast(n, lid);", True),
        ("out[gid] = work_group_broadcast(lid, n);", False),
    ],
)
def test_arguments_that_must_be_uniform(tmp_path, call, is_varying):
    found = [finding for finding in check(tmp_path, opencl(call), std="CL2.0") if finding.code == "divergent-barrier"]
    assert ["must be the same in every work-item" in finding.message for finding in found] == [True] * is_varying


@pytest.mark.parametrize(("count", "expected"), [(1024, []), (960, []), (1000, ["divergent-barrier"])])
def test_a_launch_can_make_a_bounds_check_uniform(tmp_path, count, expected):
    launch = LaunchTable("k", (64,), (1024,), (("n", count),))
    assert codes(check(tmp_path, opencl("if (gid >= n) return; SYNC"), launches=(launch,))) == expected
