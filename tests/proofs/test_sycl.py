"""The same rules on SYCL, with what the host's code says of the launch."""

import pytest

from tests.summaries.support import check_sycl
from tests.support import codes

HELPERS = """
using Counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
struct Base { long first; };
struct Offset { size_t by; };
struct View : Base, Offset {
  int *cells;
  View(int *cells, size_t by) : cells(cells) { this->by = by; }
  int &operator()(size_t at) const { return cells[at + by]; }
};
template <class Work> void each(int count, Work work) { for (int i = 0; i < count; i++) work(i); }
"""


def program(body, sizes="256, 64"):
    return f"""#include <sycl/sycl.hpp>
{HELPERS}
void run(sycl::queue q, size_t all, size_t width, int *data) {{
  int *out = sycl::malloc_device<int>(256, q);
  sycl::buffer<int, 2> grid(sycl::range<2>(4, 64));
  q.submit([&](sycl::handler &h) {{
    sycl::local_accessor<int> tile(64, h);
    sycl::local_accessor<int, 2> square({{8, 8}}, h);
    sycl::accessor rows(grid, h);
    h.parallel_for(sycl::nd_range<1>({sizes}), [=](sycl::nd_item<1> it) {{
      size_t lid = it.get_local_id(0), gid = it.get_global_id(0);
      auto g = it.get_group();
      {body}
    }});
  }});
}}"""


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("tile[lid] = gid; out[gid] = tile[63 - lid];", "data-race"),
        (
            "tile[lid] = gid; it.barrier(sycl::access::fence_space::global_space); out[gid] = tile[63 - lid];",
            "data-race",
        ),
        ("square[lid / 8][lid % 8] = gid; out[gid] = square[sycl::id<2>(lid % 8, lid / 8)];", "data-race"),
        ("View view(&tile[0], 32); tile[lid] = 1; if (lid < 32) out[gid] = view(lid);", "data-race"),
        (
            "auto [own, other] = std::tuple<int, long>{lid, 63 - lid}; tile[own] = gid; out[gid] = tile[other];",
            "data-race",
        ),
        (
            "auto pair = std::make_pair(lid, 64); auto &[at, end] = pair; at = end; tile[pair.first] = 0;",
            "out-of-bounds",
        ),
        ("each(2, [&](int i) { tile[lid ^ 32 * i] += i; });", "data-race"),
        ("if (gid == 0) out[0] = 0; Counter(out[0])++;", "data-race"),
        ("rows[0][lid] = gid;", "data-race"),
        (
            "auto &own = *sycl::ext::oneapi::group_local_memory<int[64]>(g); own[lid] = 1; out[gid] = own[63 - lid];",
            "data-race",
        ),
        ("out[gid + 1] = 0;", "out-of-bounds"),
        ("tile[it.get_local_id() + 1] = 0;", "out-of-bounds"),
        ("rows[it.get_group(0) + 1][lid] = 0;", "out-of-bounds"),
        ("auto p = tile.get_multi_ptr<sycl::access::decorated::no>(); p[lid + 1] = 0;", "out-of-bounds"),
        ("tile[lid] += 1; out[gid] = tile[lid];", "uninitialized-read"),
        ("int at = gid << 24; data[at] = 0;", "index-overflow"),
        ("out[gid] = sycl::group_broadcast(g, 1, lid);", "divergent-barrier"),
        ("tile[lid] = gid; sycl::group_barrier(g); out[gid] = tile[63 - lid];", None),
        ("square[lid / 8][lid % 8] = gid; it.barrier(); out[gid] = square[lid % 8][lid / 8];", None),
        ("View view(&tile[0], 32); if (lid < 32) view(lid) = 1; else tile[lid - 32] = 2;", None),
        ("Counter(out[0]) += gid;", None),
        ("rows[sycl::id<2>(it.get_group(0), lid)] = gid;", None),
        ("auto [low, high] = std::pair(lid, gid); out[high] = low;", None),
        ("int at[2] = {0, 0}; for (int &place : at) place = gid; out[at[0]] = lid;", None),
        ("if (lid < tile.size()) tile[lid] = 1; out[gid] = sycl::reduce_over_group(g, 1, sycl::plus<>());", None),
        ("out[gid] = sycl::group_broadcast(g, lid, it.get_group(0));", None),
    ],
)
def test_kernels(body, code):
    assert codes(check_sycl(program(body))) == [code] * bool(code)


def test_an_unknown_launch_gives_a_warning_and_no_overrun():
    (finding,) = check_sycl(program("tile[lid] = gid; out[gid + 1] = tile[63 - lid];", "all, width"))
    assert (finding.code, finding.severity) == ("data-race", "warning")
    assert "assuming a group of 64" in finding.message


@pytest.mark.parametrize(
    ("launch", "expected"),
    [
        ("q.parallel_for(count, [=](sycl::id<1> i) { out[i] = 0; });", ["out-of-bounds"]),
        ("q.parallel_for(count, Clear{out, 100});", []),
        ("q.parallel_for(count, Clear{out, 101});", ["out-of-bounds"]),
        ("if (count <= 100) q.parallel_for(count, [=](sycl::id<1> i) { out[i] = 0; });", []),
        ("q.parallel_for(count, [=](sycl::item<1> i) { out[0] += i; });", ["data-race"]),
        ("q.single_task([=] { out[0] += count; });", []),
    ],
)
def test_values_come_through_callers_and_functors(launch, expected):
    source = f"""#include <sycl/sycl.hpp>
struct Clear {{ int *to; size_t end; void operator()(sycl::id<1> i) const {{ if (i[0] < end) to[i] = 0; }} }};
void clear(sycl::queue &q, int *out, size_t count) {{ {launch} }}
void run(sycl::queue q) {{ int *data = sycl::malloc_shared<int>(100, q); clear(q, data, 128); }}"""
    assert codes(check_sycl(source)) == expected


@pytest.mark.parametrize(("count", "expected"), [("int", ["index-overflow"]), ("long", [])])
def test_a_count_that_is_cut_short(count, expected):
    source = f"""#include <sycl/sycl.hpp>
void fill(char *out, {count} count, size_t at) {{ if (at < count) out[at] = 0; }}
void run(sycl::queue q, char *out) {{
  const long count = 3L << 30;
  q.parallel_for(count, [=](sycl::id<1> i) {{ fill(out, count, i); }});
}}"""
    assert codes(check_sycl(source)) == expected


def test_a_hierarchical_kernel_is_not_passed(tmp_path):
    source = """#include <sycl/sycl.hpp>
void run(sycl::handler &h, int *out) {
  h.parallel_for_work_group(sycl::range<1>(2), sycl::range<1>(8), [=](sycl::group<1> g) {
    g.parallel_for_work_item([&](sycl::h_item<1> item) { out[0] = item.get_local_id(0); });
  });
}"""
    assert [(found.code, found.subject) for found in check_sycl(source)] == [("not-checked", "hierarchical kernel")]
