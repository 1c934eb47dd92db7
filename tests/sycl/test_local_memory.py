"""Local memory that is not a captured accessor."""

import pytest

from tests.support import measure

HEAD = "#include <sycl/sycl.hpp>\nusing namespace sycl;\nvoid run(handler &h, float *out, stream log) {\n"


@pytest.mark.parametrize(
    ("launch", "expected"),
    [
        (
            """h.parallel_for(nd_range<1>(8, 8), [=](nd_item<1> it) {
                 auto tile = ext::oneapi::group_local_memory_for_overwrite<float[100]>(it.get_group());
                 *out = (*tile)[0]; });""",
            (400, 0, 0),
        ),
        (
            """h.parallel_for_work_group(range<1>(2), range<1>(8), [=](group<1> g) {
                 float tile[100];
                 g.parallel_for_work_item([&](h_item<1>) { float own[2]; *out = tile[0] + own[0]; }); });""",
            (400, 8, 0),
        ),
        (
            """struct Task {
                 local_accessor<float> tile;
                 Task(local_accessor<float> given) : tile(given) {}
                 void operator()(nd_item<1>) const { tile[0] = 1; } };
               local_accessor<float> tile(100, h);
               h.parallel_for(nd_range<1>(8, 8), Task(tile));""",
            (400, 0, 0),
        ),
        ("h.single_task([=] { float own[100]; log << own[0] << endl; });", (0, 400, 0)),
    ],
)
def test_local_private_and_constant_bytes(tmp_path, launch, expected):
    (report,) = measure(tmp_path, HEAD + launch + "}", "a.cpp").kernels
    budget = report.tightest
    assert (budget.local.bytes, budget.private.bytes, budget.constant.bytes) == expected
