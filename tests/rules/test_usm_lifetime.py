"""Each case is one function. A line that ends in a comment must draw a finding with those words, and no other may."""

import re

import pytest

from tests.support import check

HEAD = """#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <sycl/sycl.hpp>
#include <vector>
using id = sycl::id<1>;
void elsewhere(), replace(int *&), replace(int **);
sycl::event fill(sycl::queue &q, int *p) { return q.parallel_for(8, [=](id i) { p[i] = 1; }); }
template <class F> void each(sycl::queue &q, F f) {
  q.submit([&](auto &h) { h.parallel_for(8, [=](auto i) { f(i); }); });
}
struct View { int *p; int &operator[](int i) const { return p[i]; } };
struct Doubler { View v; void operator()(id i) const { v[i] *= 2; } };
struct Owner {
  sycl::queue &q;
  int *p;
  Owner(sycl::queue &q) : q(q), p(sycl::malloc_device<int>(8, q)) {}
  ~Owner() { q.wait(); sycl::free(p, q); }
  int *get() const { return p; }
};
void either(sycl::queue &q, int *p, bool on_host) { if (!on_host) return; p[0] = 1; }
"""
START = "int *d = sycl::malloc_device<int>(8, q), *s = sycl::malloc_shared<int>(8, q);\n"

FAULTS = [
    "int *both[2] = {s, d};\nx = both[1][0]; // which is device memory",
    "int *p = (int *)sycl::malloc(32, q, sycl::usm::alloc::device);\n*p = 1; // writes 'p', which is device memory",
    "std::vector<int> v(d, d + 8); // reads 'd', which is device memory",
    "std::unique_ptr<int[]> u(s); // 's' is USM, which delete cannot release",
    "std::vector<int> v(8); // 'v' goes out of scope while a memcpy\nq.memcpy(v.data(), d, 32);",
    "int sum; // 'sum' goes out of scope while a memcpy\nq.memcpy(&sum, d, 4);",
    "x = d[1]; // reads 'd', which is device memory",
    "*(d + 2) = 1; // writes 'd', which is device memory",
    "std::fill(d, d + 8, 0); // 'd', which is device memory",
    "Owner o(q);\nx = *o.get(); // which is device memory",
    "auto *v = sycl::malloc_device<View>(1, q);\nv->p = d; // writes 'v'",
    "fill(q, s);\nx = s[0]; // reads 's' while a kernel",
    "each(q, [=](int i) { s[i] = 1; });\nx = s[0]; // reads 's' while a kernel",
    "q.parallel_for(8, Doubler{{s}});\nx = s[0]; // reads 's' while a kernel",
    "q.single_task([t = s] { *t = 1; });\nx = *s; // reads 's' while a kernel",
    "auto e = fill(q, d); fill(q, s); e.wait();\nx = s[0]; // reads 's' while a kernel",
    "if (x) fill(q, s); else q.memset(s, 0, 4);\nx = s[0]; // reads 's'",
    "q.parallel_for(8, sycl::reduction(s, sycl::plus<>()), [=](id, auto &sum) { sum += 1; });\nx = *s; // reads 's'",
    "for (int t = 0; t < 9; t++) {\ns[0] = t; // writes 's' while a kernel\nq.single_task([=] { *d = *s; }); }",
    "std::vector<int> v(8); q.memcpy(v.data(), d, 32);\nx = v[0]; // reads 'v' while a memcpy",
    "int n; q.copy(d, &n, 1);\nx = n; // reads 'n' while a copy",
    "for (int t = 0; t < x; t++) fill(q, d);\nsycl::free(d, q); // 'd' is freed while a kernel",
    "q.submit([&](sycl::handler &h) { h.memcpy(s, d, 4); });\nsycl::free(d, q); // 'd' is freed while a memcpy",
    "fill(q, given);\nsycl::free(given, q); // is freed while a kernel",
    "int *t = s; sycl::free(s, q);\nx = *t; // the host uses 's' after it was freed",
    "sycl::free(d, q);\nq.single_task([=] { *d = 1; }); // the kernel uses 'd' after it was freed",
    "int *t; { Owner o(q); t = o.get(); }\nq.memset(t, 0, 4); // the memset uses 'p' after",
    "sycl::free(d, q);\nsycl::free(d, q); // freed twice",
    "free(s); // which free cannot release",
    "delete[] d; // which delete cannot release",
    "int *h = new int[8];\nsycl::free(h, q); // points to memory from new",
]

SOUND = [
    "View w{new int[8]}, *v = sycl::malloc_device<View>(1, q); q.memcpy(v, &w, sizeof w).wait();\n"
    "q.memcpy(&v->p, &d, sizeof d).wait(); q.single_task([=] { v->p[0] = 1; });",
    "int *all[2] = {d, d}; for (auto &p : all) p = s; x = all[0][0];",
    "int *all[2] = {d, s}; std::swap(all[0], all[1]); x = all[0][0]; all[x] = s; x = all[1][0];",
    "std::vector<int> a(8); a[0] = 1; auto b = a; auto e = q.memcpy(a.data(), d, 32); x = b[0]; e.wait();",
    "static std::vector<int> kept; std::vector<int> a(8); q.memcpy(a.data(), d, 32); kept = std::move(a);",
    "std::unique_ptr<int> u(s); given = u.release();",
    "int *h = new int[8];\nif (sycl::get_pointer_type(h, q.get_context()) == sycl::usm::alloc::shared)\n"
    "q.single_task([=] { *h = 1; });",
    "fill(q, s).wait(); x = s[0]; sycl::free(s, q);",
    "fill(q, s); q.wait_and_throw(); x = s[0];",
    "auto e = fill(q, s); auto f = q.single_task(e, [=] { *d = 1; }); f.wait(); x = s[0];",
    "std::vector<sycl::event> all{fill(q, s)}; for (auto &e : all) e.wait(); x = s[0];",
    "sycl::event::wait({fill(q, s)}); x = s[0];",
    "fill(q, s); elsewhere(); x = s[0];",
    "if (x) fill(q, s); if (!x) x = s[0];",
    "fill(q, s); if (x) q.wait(); if (x) x = s[0];",
    "q.single_task([=] { *d = *s; }); x = s[0];",
    "fill(q, s + 4); s[0] = 1;",
    "fill(q, s); while (*(volatile int *)s == 0) {}",
    "{ sycl::buffer<int> b(1); q.submit([&](sycl::handler &h) { sycl::accessor a(b, h); "
    "h.single_task([=] { a[0] = *s = 1; }); }); } x = *s;",
    "{ Owner o(q); fill(q, o.get()); fill(q, s); } x = *s;",
    "x = sizeof d[0]; int *t = &d[1], &r = d[2]; q.memset(t, 0, 4); q.memset(&r, 0, 4);",
    "either(q, d, false);",
    "int *t = x ? d : s; if (!x) *t = 1;",
    "sycl::free(d, q); d = nullptr; sycl::free(d, q); sycl::free(d, q);",
    "sycl::free(d, q); replace(d); fill(q, d).wait(); sycl::free(d, q); replace(&d); fill(q, d);",
    "std::swap(d, s); d[0] = 1;",
    "for (int t = 0; t < 9; t++) { int *p = sycl::malloc_device<int>(8, q); fill(q, p).wait(); sycl::free(p, q); }",
    "if (x) { sycl::free(s, q); return; } s[0] = 1;",
    "fill(q, s); q.submit([&](sycl::handler &h) { h.host_task([=] { sycl::free(s, q); }); });",
    "int h[8]; q.memcpy(d, h, 32); h[0] = 1;",
    "std::vector<int, sycl::usm_allocator<int, sycl::usm::alloc::shared>> v(8, {q}); View w{v.data()}; "
    "q.parallel_for(8, Doubler{w}).wait();",
    "std::vector<int> v(8); View w{v.data()}; w.p = s; q.parallel_for(8, Doubler{w});",
    "std::vector<int> v(8); sycl::span<int> w(v); q.single_task([=] { *d = w.size(); });",
    "int h[8] = {}; q.single_task([=] { *d = h[1]; });",
    "struct { int *host, *device; } both{new int[8], d}; q.single_task([=] { both.device[0] = 1; });",
]

AMONG_ERRORS = [
    "undeclared(q); fill(q, s);\nx = s[0]; // reads 's' while a kernel",
    "fill(q, s); undeclared(q); x = s[0];",
    "Undeclared stream(q); fill(q, s); stream.finish(); x = s[0];",
    "fill(q, s); { missing::finish(q); } x = s[0];",
]

VIEWS = [
    "View w{&x};\nq.single_task([=] { *w.p = 1; }).wait(); // 'x' on the host's stack",
    "int **rows = sycl::malloc_shared<int *>(2, q); rows[1] = new int[8];\n"
    "q.single_task([=] { rows[1][0] = 1; }); // follows 'rows[1]'",
    "View w{new int[8]}, *v = sycl::malloc_device<View>(1, q); q.memcpy(v, &w, sizeof w).wait();\n"
    "q.single_task([=] { v->p[0] = 1; }); // follows 'v->p'",
    "std::vector<int> v(8); View w{v.data()};\nq.parallel_for(8, [=](id i) { w[i] = 1; }); // follows 'w'",
    "std::vector<int> v(8); sycl::span<int> w(v);\neach(q, [=](int i) { d[i] = w[i]; }); // ordinary std::vector",
    "std::vector<int> v(8); auto it = v.begin() + 1;\nq.single_task([=] { *d = *it; }); // follows 'it'",
    "View w; w.p = new int[8];\nq.single_task([=] { w.p[0] = 1; }); // memory from new",
    "int h[8]; struct { View in; int n; } both{{h}, 8};\nq.single_task([=] { *d = both.in[0]; }); // 'h' on the host's",
    "int *h = (int *)malloc(32);\nq.single_task([=] { *h = 1; }); // follows 'h'",
]


def program(bodies):
    functions = (
        f"void case{n}(sycl::queue &q, int x, int *given) {{\n{START}{body}\n}}\n" for n, body in enumerate(bodies)
    )
    return HEAD + "".join(functions)


@pytest.mark.parametrize(
    ("bodies", "code"), [(FAULTS, "usm-lifetime"), (VIEWS, "host-pointer"), (SOUND, ""), (AMONG_ERRORS, "usm-lifetime")]
)
def test_finds_what_is_marked_and_nothing_else(tmp_path, bodies, code):
    text = program(bodies)
    lines = text.splitlines()
    expected = [(code, line) for line in lines if re.search(r" // ", line)]
    findings = [
        found for found in check(tmp_path, text, "main.cpp") if found.code != "not-checked" or "rule" in found.message
    ]
    marked = [lines[text.count("\n", 0, finding.span.start)] for finding in findings]
    assert [(finding.code, line) for finding, line in zip(findings, marked, strict=True)] == expected
    for finding, line in zip(findings, marked, strict=True):
        assert line.partition(" // ")[2] in finding.message


def test_a_file_without_kernels_is_checked(tmp_path):
    text = "#include <sycl/sycl.hpp>\nint f(sycl::queue q) { return *sycl::malloc_device<int>(1, q); }"
    assert [finding.code for finding in check(tmp_path, text, "main.cpp")] == ["usm-lifetime"]


def test_a_fault_in_a_header_stands_at_the_call(tmp_path):
    header = "#include <sycl/sycl.hpp>\ninline int first(int *p) { return *p; }"
    text = '#include "first.h"\nint f(sycl::queue q) { return first(sycl::malloc_device<int>(1, q)); }'
    (finding,) = check(tmp_path, text, "main.cpp", files={"first.h": header})
    assert text[finding.span.start :].startswith("first(")


@pytest.mark.parametrize(
    "macro", ["[&] { try { call; return 0; } catch (...) { return 1; } }()", "do { call; } while (0)"]
)
@pytest.mark.parametrize(
    ("waiter", "codes"), [("q.get_device()", ["usm-lifetime"]), ("broken.wait()", ["not-checked"])]
)
def test_an_error_elsewhere_costs_a_checking_macro_only_its_own_call(tmp_path, macro, waiter, codes):
    text = f"""#include <sycl/sycl.hpp>
    #define CHECK(call) {macro}
    Absent broken;
    int f(sycl::queue q) {{
      int *s;
      CHECK(s = sycl::malloc_shared<int>(1, q));
      CHECK(q.memset(s, 0, 4));
      CHECK({waiter});
      return s[0];
    }}"""
    assert [finding.code for finding in check(tmp_path, text, "main.cpp")] == codes


def test_a_question_about_another_functions_pointer_excuses_nothing(tmp_path):
    text = program([SOUND[6], "int *h = new int[8];\nq.single_task([=] { *h = 1; });"])
    (finding,) = check(tmp_path, text, "main.cpp")
    assert finding.code == "host-pointer" and finding.span.start > text.index("case1")


@pytest.mark.parametrize(
    ("before", "body", "words"),
    [
        ("", "fill(q, s); absent(); x = s[0];", "not followed past this statement"),
        (
            "".join(f"void f{n}(int *p) {{ {f'f{n - 1}(p)' if n else '*p = 1'}; }}\n" for n in range(30)),
            "f29(d);",
            "too much",
        ),
    ],
    ids=["error", "depth"],
)
def test_what_cannot_be_followed_draws_a_note(tmp_path, before, body, words):
    (note,) = check(tmp_path, program([body]).replace("void case0", f"{before}void case0"), "main.cpp")
    assert note.code == "not-checked" and words in note.message
