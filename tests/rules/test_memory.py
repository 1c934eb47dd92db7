"""The memory figures, and the rules on them and on work-group size."""

import pytest

from tests.support import check, codes, marked, measure

SOURCE = """
__constant float table[100] = {1};
__constant float unused[9000] = {1};
__constant sampler_t nearest = CLK_FILTER_NEAREST;
typedef struct { int cell[10]; } Row;
float leaf(int at) { float a[50]; a[at] = table[at]; return a[0]; }
float shallow(int at) { float b[60]; b[at] = 1; return b[0]; }
float deep(int at) { Row row; row.cell[at] = 1; float c[5]; c[at] = leaf(at); return c[0] + row.cell[0]; }
__kernel void k(__global float *out, __local float *scratch, int at) {
  __local float3 tile[10];
  __local int count;
  char own[3];
  own[at] = count = 1;
  tile[at].x = shallow(at) + deep(at) + own[0];
  out[0] = tile[at].x + count;
}
"""


def test_memory_is_counted_for_each_kernel_along_its_calls(tmp_path):
    budget = measure(tmp_path, SOURCE).kernels[0].tightest
    assert (budget.local.bytes, budget.local.at_least) == (164, True)
    assert (budget.constant.bytes, budget.constant.at_least) == (400, False)
    assert [(item.name, item.bytes) for item in budget.private.items] == [
        ("own", 3),
        ("row", 40),
        ("c", 20),
        ("a", 200),
    ]


@pytest.mark.parametrize(
    ("limit", "amount", "code"),
    [
        ("local_mem_size", 164, "local-memory"),
        ("private_mem_limit", 263, "private-memory"),
        ("max_constant_buffer_size", 400, "constant-memory"),
    ],
)
def test_a_limit_may_be_reached_but_not_passed(tmp_path, limit, amount, code):
    assert check(tmp_path, SOURCE, device={limit: amount}) == ()
    assert check(tmp_path, SOURCE, device={limit: None}) == ()
    (warning,) = check(tmp_path, SOURCE, device={limit: amount - 1})
    (error,) = check(tmp_path, SOURCE, device={limit: amount - 1, "enforced": frozenset({limit})})
    assert (warning.code, warning.severity, error.severity) == (code, "warning", "error")
    assert f"{amount} bytes" in warning.message


def test_an_array_of_unknown_length_makes_a_lower_bound(tmp_path):
    source = "kernel void k(global int *p) { local int a[4]; local int b[TILE]; int c[TILE]; a[0] = 1; *p = a[1]; }"
    budget = measure(tmp_path, source).kernels[0].tightest
    assert (budget.local.bytes, budget.local.at_least, budget.private.at_least) == (16, True, True)


@pytest.mark.parametrize(
    ("size", "fits"),
    [("16, 16, 1", True), ("W, W / 2, 1", False), ("DEPTH << 1, 0x10u, 1", False), ("(8), 8, 4", True)],
)
def test_the_required_work_group_size_is_a_product(tmp_path, size, fits):
    source = f"#define W 32\nenum {{ DEPTH = 16 }};\nkernel __attribute__((reqd_work_group_size({size}))) void k() {{}}"
    found = check(tmp_path, source, device={"max_work_group_size": 256})
    assert [marked(source, one.span) for one in found] == ([] if fits else [f"reqd_work_group_size({size})"])


SYCL = """#include <sycl/sycl.hpp>
void run(sycl::queue &q, int n) {
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<float, 2> tile(sycl::range<2>(128, %s), h);
    h.parallel_for(sycl::nd_range<2>({1024, 1024}, {32, 32}), [=](sycl::nd_item<2> it) { tile[0][0] = 1; });
  });
}
"""


def test_sycl_launches_are_held_to_the_same_limits(tmp_path):
    device = {"max_work_group_size": 256}
    assert sorted(codes(check(tmp_path, SYCL % 128, "a.cpp", device=device))) == ["local-memory", "work-group-size"]
    local = measure(tmp_path, SYCL % "n", "a.cpp").kernels[0].tightest.local
    assert (local.bytes, local.at_least) == (0, True)
