"""What the model says of a kernel besides its size."""

import pytest

from cl_lsp.analysis.model import Capture

WRAPPER = """
template <class Body> void inner(sycl::queue &q, long count, Body body) {
  q.parallel_for(sycl::range<1>(count), [=](sycl::id<1> i) { if (i[0] < count) body(i[0]); });
}
template <class Body> void outer(sycl::queue &q, long count, const Body &body) { inner(q, count, body); }
"""


def test_captures_have_kinds_offsets_and_uses(kernel, text_at):
    found = kernel("char a = 1; double b = 2; q.single_task([=, &b, c = a + 1] { *out = a + b + c + a; });")
    assert [(one.name, one.capture, one.offset, len(one.uses)) for one in found.arguments] == [
        ("b", Capture.REFERENCE, 0, 1),
        ("c", Capture.INIT, 8, 1),
        ("out", Capture.COPY, 16, 1),
        ("a", Capture.COPY, 24, 2),
    ]
    assert text_at(found.span) == "[=, &b, c = a + 1]"
    assert text_at(found.arguments[3].declaration) == "char a = 1"
    assert found.closure.default_capture == "="


@pytest.mark.parametrize(("introducer", "capture", "size"), [("=", Capture.THIS, 8), ("*this", Capture.THIS_COPY, 12)])
def test_this(read, text_at, introducer, capture, size):
    unit = read(f"struct S {{ int a, b, c; void f(queue q) {{ q.single_task([{introducer}] {{ (void)b; }}); }} }};")
    (argument,) = unit.kernels[0].arguments
    assert (argument.capture, argument.layout.size, list(map(text_at, argument.uses))) == (capture, size, ["b"])


def test_an_array_parameter_is_a_pointer_and_other_arrays_are_copied(read):
    (found,) = read("""
        void f(queue q, int open[], int sized[9], int (&whole)[4]) {
          auto copy = sized;
          int own[6] = {}, bare[6];
          char text[] = "fifteen letters";
          q.single_task([=, init = open] { *open = *sized + *copy + *whole + *own + *bare + *text + *init; });
        }""").kernels
    sizes = {argument.name: argument.layout.size for argument in found.arguments}
    assert sizes == {"open": 8, "sized": 8, "copy": 8, "init": 8, "whole": 16, "own": 24, "bare": 24, "text": 16}
    assert found.closure.size == sum(sizes.values())


def test_a_pack_gives_one_argument_for_each_value(read):
    unit = read(
        "template <class... T> void f(queue q, T... values) { q.single_task([=] { (void)(... + values); }); }\n"
        "void g(queue q) { f(q, 'a', 2.0); }"
    )
    assert [(one.name, one.layout.size) for one in unit.kernels[0].arguments] == [("values", 1), ("values", 8)]


def test_a_functor_lists_inherited_members(kernel):
    functor = "struct Base { int *p; }; struct Twice : Base { char k; void operator()() const { *p *= k; } };"
    found = kernel("q.single_task(Twice{{out}, 2});", functor)
    assert found.name == "Twice"
    assert [(one.name, one.offset, len(one.uses)) for one in found.arguments] == [("p", 0, 1), ("k", 8, 1)]
    assert found.closure.introducer is None


def test_names(read):
    unit = read("""
        void one(queue q) { q.single_task([] {}); }
        void several(queue q) {
          q.single_task([] {});
          q.single_task<class given>([] {});
          auto kept = [] {};
          q.single_task(kept);
          q.single_task([] {});
        }""")
    assert [found.name for found in unit.kernels] == ["one", "several#1", "given", "kept", "several#2"]


def test_each_instance_is_a_kernel_and_an_unused_template_is_none(read):
    unit = read("""
        template <class T, int N> void used(queue q) { T a[N]{}; q.single_task([=] { (void)a[0]; }); }
        template <class T> void unused(queue q, T a) { q.single_task([=] { (void)a; }); }
        void f(queue q) { used<char, 3>(q); used<double, 2>(q); }""")
    assert [(one.closure.instance, one.closure.size) for one in unit.kernels] == [
        ("used<char, 3>", 3),
        ("used<double, 2>", 16),
    ]


def test_a_generic_lambda_that_only_the_standard_library_calls(kernel):
    found = kernel("std::function<void(handler &)> f = [&](auto &h) { h.single_task([=] { *out = 1; }); };")
    assert (found.closure.size, [launch.form for launch in found.launches]) == (8, ["single_task"])


def test_a_generic_lambda_that_an_algorithm_calls(kernel):
    launch = "[&](auto v) { q.single_task([=] { *out = v; }); }"
    assert kernel(f"double all[2]; std::for_each(all, all + 2, {launch});").closure.size == 16


def test_a_generic_lambda_that_nothing_calls_is_no_kernel(read):
    assert read("void f(queue q) { auto g = [&](auto v) { q.single_task([=] { (void)v; }); }; }").kernels == ()


def test_a_deduced_accessor_has_its_plain_name(read):
    (found,) = read("void f(handler &h, buffer<int> b) { accessor a{b, h}; h.single_task([=] { a[0] = 1; }); }").kernels
    assert found.arguments[0].layout.spelling == "sycl::accessor<int>"


def test_a_long_instance_name_loses_its_deepest_arguments(read):
    nested = "std::array<" * 12 + "int" + ", 1>" * 12
    text = f"template <class T> void f(queue q) {{ q.single_task([] {{}}); }}\ntemplate void f<{nested}>(queue);"
    instance = read(text).kernels[0].closure.instance
    assert instance.startswith("f<std::array<std::array<") and "<…>" in instance and len(instance) <= 120


def test_reductions_and_kernel_handlers_reach_a_generic_kernel(read):
    unit = read("""
        int helper(int x) { return x; }
        void f(queue q, int *sum) {
          q.parallel_for(range{8}, reduction(sum, plus<>()), [=](auto i, auto &total, kernel_handler) {
            total += helper(i);
          });
        }""")
    assert [one.name for one in unit.reachable(unit.kernels[0].function)] == ["operator()", "helper"]


def test_a_wrapped_lambda_stands_at_the_users_and_counts_the_wrappers_bytes(kernel, text_at):
    found = kernel("outer(q, 8, [out](long i) { out[i] = 1; });", '#include "wrap.h"', files={"wrap.h": WRAPPER})
    assert (text_at(found.span), found.closure.size) == ("[out]", 16)
    assert found.closure.written_at.path.endswith("wrap.h")
    assert [(one.name, one.capture, one.offset) for one in found.arguments] == [
        ("count", Capture.WRAPPER, 0),
        ("out", Capture.COPY, 8),
    ]


def test_a_helper_lambda_is_only_a_capture(kernel):
    found = kernel("auto twice = [](int x) { return 2 * x; }; q.single_task([=] { *out = twice(1); });")
    assert found.closure.written_at == found.span
    assert [one.name for one in found.arguments] == ["out", "twice"]


@pytest.mark.parametrize("before", ["namespace lib { template <class F> void each(int, F); }", '#include "absent.h"'])
def test_a_listed_wrapper_gives_a_lower_bound(kernel, before):
    found = kernel("lib::each(8, [=](int i) { out[i] = 1; });", before, sycl_wrappers=("lib::each",))
    assert (found.closure.size, found.closure.at_least) == (8, True)


def test_host_tasks_and_other_libraries_loops_are_no_kernels(read):
    unit = read("""
        namespace tbb { template <class F> void parallel_for(int, F) {} }
        void f(queue q) { q.submit([&](handler &h) { h.host_task([&] {}); }); tbb::parallel_for(1, [&](int) {}); }""")
    assert unit.kernels == ()


@pytest.mark.parametrize(
    ("setup", "space", "expected"),
    [
        ("", "range<2>(4, 8)", ("range", (4, 8), None)),
        ("const int n = 32;", "nd_range<1>{2 * n, n}", ("nd_range", (64,), (32,))),
        ("size_t n = 32; range<1> all{n * 4}, part{n};", "nd_range{all, part}", ("nd_range", (128,), (32,))),
        ("range<1> groups(3), part(8);", "nd_range<1>(groups * part, part)", ("nd_range", (24,), (8,))),
        ("size_t n = 32; if (*out) n = 8;", "nd_range<1>{64, n}", ("nd_range", (64,), (None,))),
        ("range<1> part{2048}; part[0] = 8;", "nd_range<1>{64, part}", ("nd_range", (64,), (None,))),
        ("int n = 2048; std::cin >> n;", "nd_range<1>(64, n)", ("nd_range", (64,), (None,))),
    ],
)
def test_launch_sizes(kernel, setup, space, expected):
    (launch,) = kernel(f"{setup} q.parallel_for({space}, [=](auto) {{}});").launches
    assert (launch.form, launch.global_size, launch.local_size) == expected


def test_local_accessor_bytes_are_given_where_they_are_constant(kernel):
    found = kernel("""q.submit([&](handler &h) {
        local_accessor<float, 2> tile({4, 8}, h);
        auto row = local_accessor<double>(16, h);
        local_accessor<int> open(*out, h);
        h.parallel_for(nd_range<1>{8, 8}, [=](nd_item<1>) { tile[0][0] = row[0] + open[0]; });
    });""")
    assert found.launches[0].memory_bytes == (("tile", 128), ("row", 128))


def test_required_work_group_size(kernel):
    found = kernel(
        "q.parallel_for(nd_range<3>{}, [=](nd_item<3>) [[sycl::reqd_work_group_size(2u, TILE * 2, depth)]] {});",
        "#define TILE 8\nconstexpr int depth = 4;",
    )
    assert found.work_group_size == (2, 16, 4)


def test_what_dpcpp_passes_and_adds(kernel):
    found = kernel("""q.submit([&](handler &h) {
        stream log(64, 64, h);
        char c = 0;
        h.parallel_for(range<2>(2, 2), [=](id<2>) { log << c; });
    });""")
    assert (found.closure.size, found.closure.passed_size, found.closure.rounding_bytes) == (152, 105, 16)


@pytest.mark.parametrize(
    ("type_", "copyable"),
    [
        ("std::vector<int>", False),
        ("std::string", False),
        ("queue", False),
        ("Counted", False),
        ("std::pair<int, Counted>", False),
        ("std::tuple<int, float>", True),
        ("std::array<Plain, 2>", True),
        ("accessor<int>", True),
        ("Plain", True),
        ("OptedIn", True),
        ("Box<int>", True),
    ],
)
def test_device_copyable(kernel, type_, copyable):
    types = """
        struct Plain { Plain() : a(1) {} int a; };
        struct Counted { ~Counted(); };
        struct OptedIn { ~OptedIn(); };
        template <class T> struct Box { ~Box(); };
        template <> struct sycl::is_device_copyable<OptedIn> : std::true_type {};
        namespace sycl { template <class T> struct is_device_copyable<Box<T>> : std::true_type {}; }"""
    found = kernel(f"{type_} value; q.single_task([value] {{}});", types)
    assert found.arguments[0].device_copyable is copyable


def test_records_are_those_that_reach_a_kernel(read, text_at):
    unit = read("""
        struct Inner { char c; }; struct Outer { Inner inner; }; struct HostOnly { int a; };
        void f(queue q, Outer *p) { q.single_task([=] { p->inner.c = 1; }); }""")
    assert [text_at(span) for span, _ in unit.records] == ["Inner", "Outer"]


@pytest.mark.parametrize(
    "source",
    [
        "template <class T> void run(queue &q, T *p) { SMALL; LARGE; } template void run(queue &, int *);",
        "inline void run(queue &q, int *p) { SMALL; LARGE; }",
        "struct Solver { void run(queue &q, int *p) { SMALL; LARGE; } };",
        "#define EACH(launch) { using T = char; launch; } { using T = int; launch; }\n"
        "void run(queue &q, int *p) { EACH(q.single_task([=] { T a[4]; a[*p] = 1; })) }",
        "template <class F> void call(F f) { f(); }\ninline void run(queue &q, int *p) {\n"
        "q.single_task([=] { call([&] { char a[4]; a[*p] = 1; }); });\n"
        "q.single_task([=] { call([&] { int a[4]; a[*p] = 1; }); }); }",
    ],
)
def test_lambdas_that_clang_names_alike_keep_their_own_code(read, source):
    for name, element in (("SMALL", "char"), ("LARGE", "int")):
        source = source.replace(name, f"q.single_task([=] {{ {element} a[4]; a[*p] = 1; }})")
    unit = read(source)
    reached = [unit.reachable(kernel.function) for kernel in unit.kernels]
    arrays = [[one.layout.size for function in functions for one in function.variables] for functions in reached]
    assert sorted(arrays) == [[4], [16]]


@pytest.mark.parametrize(
    "functor",
    [
        "struct Step { void operator()(int, int) { throw 1; } void operator()(id<1>) const { OWN } };",
        "struct Step { template <class T> void operator()(T, T) const { throw 1; }\n"
        "void operator()(id<1>) const { OWN } }; void host() { Step()(1, 2); }",
        "struct Step { template <class T> void operator()(T) const { if constexpr (sizeof(T) == 1) throw 1; OWN } };\n"
        "void host() { Step()('a'); }",
        "struct A { void operator()(int, int) const { throw 1; } };\n"
        "struct B { void operator()(id<1>) const { OWN } };\n"
        "struct Step : A, B { using A::operator(), B::operator(); };",
    ],
)
def test_the_code_is_that_of_the_overload_that_is_launched(read, functor):
    unit = read(functor.replace("OWN", "int own[4];") + "\nvoid run(queue &q) { q.parallel_for(8, Step()); }")
    (kernel,) = unit.kernels
    code = unit.functions[kernel.function]
    assert ([one.name for one in code.variables], code.facts, kernel.closure.is_mutable) == (["own"], (), False)


def test_a_generic_lambda_that_the_host_calls_too_has_the_launched_code(read):
    unit = read("""void run(queue &q) {
        auto step = [](auto i) { if constexpr (sizeof(i) == 1) throw 1; };
        step('a'); q.parallel_for(8, step); }""")
    assert unit.functions[unit.kernels[0].function].facts == ()


def test_a_wrapper_decides_which_overload_runs(read):
    wrapper = """struct OnHost {}; struct OnDevice {};
        template <class F> void step(const F &f) { f(OnDevice()); }
        template <class F> void launch(sycl::queue &q, F f) { q.single_task([=] { step(f); }); }"""
    unit = read(
        """#include "wrapper.hpp"
        struct Work { void operator()(OnHost) const { throw 1; } void operator()(OnDevice) const { int own[4]; } };
        void run(queue &q) { launch(q, Work()); }""",
        files={"wrapper.hpp": wrapper},
    )
    (kernel,) = unit.kernels
    assert (kernel.name, [one.name for one in unit.functions[kernel.function].variables]) == ("Work", ["own"])
