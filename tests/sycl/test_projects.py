"""Headers, flags and installed implementations."""

import os

import pytest

from cl_lsp.analysis.frontend.sycl.parsing import recipe

ONE_KERNEL = "void f(sycl::queue q, int *p) { q.single_task([=] { *p = 1; }); }\n"
LIBRARY = {
    "lib/include/lib/config.h": "#pragma once\n#ifdef LIB_SYCL\n#include <sycl/sycl.hpp>\n#endif\n",
    "lib/include/lib/each.h": """#ifndef LIB_EACH_H
#define LIB_EACH_H
#include <lib/config.h>
#define LIB_LAMBDA [=]
template <class F> void each(int n, F f) {
#ifdef LIB_SYCL
  sycl::queue().parallel_for(n, [=](sycl::id<1> i) { f(i); });
#endif
}
#endif
""",
}
USES_LIBRARY = "#include <lib/each.h>\nvoid f(int *p, double a) { each(4, LIB_LAMBDA(int i) { p[i] = a; }); }\n"
SDK = """
namespace sycl {
struct accessor { char state[12]; };
struct special { double state[5]; };
struct queue { template <class Name = void, class K> void single_task(K) {} };
}"""


def sizes(unit):
    return [kernel.closure.size for kernel in unit.kernels]


def test_ordinary_cpp_is_not_read(read):
    assert read("#include <vector>\n// #include <sycl/sycl.hpp>\nint main() { broken }", opening="") is None


def test_a_library_whose_sycl_back_end_is_off_is_not_read(read):
    assert read(USES_LIBRARY, opening="", files=LIBRARY) is None


@pytest.mark.parametrize("large", [False, True])
def test_sycl_comes_through_a_library_that_is_found_in_the_workspace(read, text_at, monkeypatch, large):
    monkeypatch.setattr(recipe, "LARGE_HEADER_BYTES", 0 if large else 10**6)
    unit = read(USES_LIBRARY, opening="", files=LIBRARY, defines=("LIB_SYCL",))
    assert sizes(unit) == [16]
    assert (text_at(unit.kernels[0].span), unit.kernels[0].closure.default_capture) == ("LIB_LAMBDA", "=")
    assert {text_at(line) for _, line in unit.includes} == {"#include <lib/each.h>"}


def test_an_opened_header_shows_its_includers_instances(read):
    header = "template <class T> void put(sycl::queue q, T a) { q.single_task([=] { (void)T(a); }); }\n"
    includer = '#include <sycl/sycl.hpp>\n#include "put.h"\nvoid g(sycl::queue q) { put(q, %s); }\n' + ONE_KERNEL
    unit = read(header, "put.h", opening="", files={"a.cpp": includer % "'a'", "b.cpp": includer % "2.0"})
    assert sorted(sizes(unit)) == [1, 8]


def test_the_old_header_and_namespace(read):
    assert sizes(read(ONE_KERNEL.replace("sycl::", "cl::sycl::"), opening="#include <CL/sycl.hpp>\n")) == [8]


def test_a_define_does_not_reach_into_the_declarations(read):
    text = "void f(queue q) { float4 a[N]; q.single_task([a] {}); }"
    assert sizes(read(text, defines=("N=4", "T=1", "D"))) == [64]


def test_migrated_code_needs_no_copy_of_its_helpers(read):
    text = """#include <dpct/dpct.hpp>
        #include <oneapi/dpl/execution>
        dpct::constant_memory<float, 1> weights(8);
        void f(float *p, dpct::dim3 grid) {
          dpct::get_in_order_queue().submit([&](handler &h) {
            auto w = weights.get_ptr();
            h.parallel_for(nd_range<3>(grid, grid), [=](nd_item<3>) { dpct::atomic_fetch_add(p, w[grid.x]); });
          });
        }"""
    unit = read(text)
    assert sizes(unit) == [32]
    assert "C++ error" not in dict(unit.notes)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_an_included_pipe_is_read_as_empty(read, tmp_path):
    os.mkfifo(tmp_path / "pipe.h")
    assert sizes(read('#include "pipe.h"\n' + ONE_KERNEL)) == [8]


@pytest.mark.parametrize(
    ("choice", "type_", "size"),
    [
        ("installed", "accessor", 12),
        ("auto", "special", 40),
        ("auto", "accessor<int>", 32),
        ("shipped", "special", None),
    ],
)
def test_installed_headers_serve_on_request_or_for_what_ours_lack(read, tmp_path, choice, type_, size):
    unit = read(
        f"void f(queue q, sycl::{type_} a) {{ q.single_task([a] {{}}); }}",
        files={"sdk/sycl/sycl.hpp": "#pragma once" + SDK},
        sycl_include=(str(tmp_path / "sdk"),),
        sycl_headers=choice,
    )
    closure = unit.kernels[0].closure
    assert (None if closure.unknown else closure.size) == size


def test_adaptivecpp_is_named_and_has_no_range_rounding(read, tmp_path):
    files = {
        "sdk/sycl/sycl.hpp": '#include "../hipSYCL/sycl/sycl.hpp"',
        "sdk/hipSYCL/sycl/sycl.hpp": f"#pragma once\nnamespace hipsycl {{{SDK}}}\nnamespace sycl = hipsycl::sycl;",
    }
    unit = read(ONE_KERNEL, files=files, sycl_include=(str(tmp_path / "sdk"),), sycl_headers="installed")
    assert (unit.kernels[0].closure.implementation, unit.kernels[0].closure.passed_size) == ("AdaptiveCpp", None)


def test_a_library_may_declare_the_queue_ahead(kernel):
    before = "namespace sycl { inline namespace _V1 { class queue; } }\nsycl::queue *shared();"
    assert kernel("shared()->single_task([=] { *out = 1; });", before).closure.size == 8


@pytest.mark.parametrize(
    ("header", "body", "size"),
    [
        ("oneapi/mkl.hpp", "namespace rng = oneapi::mkl::rng::device; const int seed = 1;\n"
         "q.single_task([=] { rng::mcg59<> e(seed, 2); rng::bits<> b; *out = rng::generate(b, e); });", 8),
        ("oneapi/mkl/rng/device.hpp", "oneapi::mkl::rng::device::philox4x32x10<> e; q.single_task([e] {});", 44),
        ("oneapi/dpl/random", "oneapi::dpl::normal_distribution<float> d; q.single_task([d] {});", 28),
    ],
)  # fmt: skip
def test_random_numbers_have_the_libraries_sizes(kernel, header, body, size):
    """As DPC++ gives them with the libraries' own headers."""
    closure = kernel(body, f"#include <{header}>").closure
    assert (closure.size, closure.at_least) == (size, False)
