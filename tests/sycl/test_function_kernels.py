"""The sizes are those of DPC++ 2025.3's integration header."""

import pytest

from tests.fixes.harness import offered
from tests.support import codes
from tests.sycl.support import check

OPENING = """#include <sycl/sycl.hpp>
#include <syclcompat.hpp>
namespace syclex = sycl::ext::oneapi::experimental;
#define KERNEL SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclex::nd_range_kernel<1>))
struct Table { char tag; double values[200]; char end; };
"""


@pytest.fixture
def sizes(read):
    def by_kernel(text):
        closures = ((one.name, one.closure) for one in read(text, opening=OPENING).kernels)
        return sorted((name, one.size, one.at_least) for name, one in closures)

    return by_kernel


def test_a_free_function_passes_its_parameters_without_padding(sizes):
    source = """namespace grid { KERNEL void scale(char c, float *p, short s, int row[4]); }
        void grid::scale(char c, float *p, short s, int row[4]) {}
        SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclex::sub_group_size<16>)) void helper(float *p) {}"""
    assert sizes(source) == [("scale", 19, False)]


def test_each_instance_of_a_free_function_has_its_size(sizes):
    source = """template <class T> SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclex::single_task_kernel))
        void put(T *p, T value) { *p = value; }
        template void put<double>(double *, double);
        void run(sycl::queue q, float *p) { syclex::single_task(q, syclex::kernel_function<put<float>>, p, 1.0f); }"""
    assert sizes(source) == [("put", 12, False), ("put", 16, False)]


def test_syclcompat_passes_the_types_at_the_call(sizes):
    source = """void add(char c, float *p, long n) {}
        template <class T> void put(T *p, T value) {}
        template <auto Kernel, class... A> void go(A... a) { syclcompat::launch<Kernel>(1, 64, a...); }
        void run(sycl::queue q, float *p, short n) {
          syclcompat::launch<add>(syclcompat::dim3(1), syclcompat::dim3(64), 'c', p, n);
          syclcompat::launch<add>(sycl::nd_range<1>(64, 64), q, 'c', p, n);
          go<put<float>>(p, 1.0f); }"""
    assert sizes(source) == [("add", 24, False), ("put", 16, False)]


def test_a_launch_policy_leaves_a_lower_bound(sizes):
    source = """void add(float *p, int n, char *local) {}
        namespace compat = syclcompat::experimental;
        void run(sycl::queue q, float *p) {
          compat::launch<add>(compat::launch_policy{syclcompat::dim3(1), compat::local_mem_size(8)}, q, p, 3); }"""
    assert sizes(source) == [("add", 12, True)]


def test_a_parameter_of_unknown_type_gives_no_size(sizes):
    assert sizes("KERNEL void scale(float *p, real factor) {}") == [("scale", None, False)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("KERNEL void k(Table table) {}", ["argument-size"]),
        ("void k(Table table) {} void run(Table t) { syclcompat::launch<k>(1, 1, t); }", ["argument-size"]),
        ("KERNEL void k(std::vector<int> values) {}", ["not-device-copyable"]),
        ("KERNEL void k(int **p) { *p = new int; }", ["device-code"]),
        ("KERNEL void k(int n) { auto it = ITEM; if (it.get_global_id(0) < n) it.barrier(); }", ["divergent-barrier"]),
        ("KERNEL void k(int n) { auto it = ITEM; if (n > 4) it.barrier(); }", []),
    ],
)
def test_the_rules_apply(tmp_path, source, expected):
    source = source.replace("ITEM", "sycl::ext::oneapi::this_work_item::get_nd_item<1>()")
    assert codes(check(tmp_path, OPENING + source)) == expected


def test_no_fix_treats_the_parameters_as_captures(tmp_path):
    source = OPENING + "KERNEL void k(char c, Table table, double *out, double x) { *out = table.values[c] * x; }"
    titles = {fix.id: fix.title for fix in offered(tmp_path, source, "a.cpp")}
    assert titles.keys() <= {"reorder-fields", "narrow-type", "ignore"}
    assert "1633 → 1625 B" in titles["reorder-fields"]
