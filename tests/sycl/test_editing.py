"""Whatever is kept between edits must never show."""

import os
import random
from dataclasses import replace

import pytest

from cl_lsp.analysis.clang import pool
from cl_lsp.analysis.frontend.sycl.parsing import files, recipe
from cl_lsp.analysis.session.session import Session
from cl_lsp.base.cache import Cache
from cl_lsp.project import include_tree
from tests.support import request_for

HEADER = (
    "#pragma once\n#define COUNT 4\nstruct Data { float values[COUNT]; };\ninline int twice(int x) { return 2 * x; }\n"
)
MAIN = """#include <sycl/sycl.hpp>
#include "data.h"
template <class T> void run(sycl::queue &q, T *out, Data data) {
  short step = 1;
  q.submit([&](auto &h) { h.parallel_for(8, [=](auto i) { out[i] = data.values[0] + twice(step); }); });
}
int main() { sycl::queue q; long extra = 0; run<int>(q, nullptr, {}); q.single_task([=] { (void)twice(extra); }); }
"""
EDITS = [
    ("COUNT 4", "COUNT 9"),
    ("float values", "char  values"),
    ("2 * x", "twice(x)"),
    ("short step", "Absent step"),
    ("twice(step)", "twice(step"),
    ("twice(extra)", "1"),
    ("run<int>", "run<double>"),
    ('#include "data.h"', "/* é */"),
]


def toggled(text, old, new):
    return text.replace(old, new) if old in text else text.replace(new, old)


def result(session, request):
    analysis = session.analyse(request)
    return [replace(part.context.unit, change=None) for part in analysis.parts], analysis.findings


def fresh(request, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_units", Cache())
        patch.setattr(files, "_kept", Cache())
        patch.setattr(include_tree, "_trees", Cache())
        return result(Session(), request)


@pytest.mark.parametrize(("header_limit", "steps"), [(10**6, 8), (0, 2)], ids=["small headers", "large headers"])
def test_edits_give_what_a_fresh_analysis_gives(tmp_path, session, monkeypatch, header_limit, steps):
    monkeypatch.setattr(recipe, "LARGE_HEADER_BYTES", header_limit)
    chance = random.Random(7)
    main, header = MAIN, HEADER
    result(session, request_for(tmp_path, main, "main.cpp", files={"data.h": header}))
    for old, new in [EDITS[0], *chance.sample(EDITS[1:], steps - 1)]:
        main, header = toggled(main, old, new), toggled(header, old, new)
        request = request_for(tmp_path, main, "main.cpp", files={"data.h": header})
        assert result(session, request) == fresh(request, monkeypatch)


LAUNCHING_HEADER = """#pragma once
#include <sycl/sycl.hpp>
template <class F> void each(sycl::queue q, F f) { q.single_task([=] { f(); }); }
inline void plain(sycl::queue q, char a) { q.single_task([a] {}); }
namespace lib {
struct Grid { void fill(sycl::queue q, short a) { q.submit([&](sycl::handler &h) { h.single_task([a] {}); }); } };
inline void wrapped(sycl::queue q, int a) { each(q, [a] {}); }
}
struct Functor { long a; void operator()() const {} };
extern "C" { inline void by_functor(sycl::queue q) { q.single_task(Functor{}); } }
#define DEFINE(name, T) inline void name(sycl::queue q, T a) { q.single_task([a] {}); }
DEFINE(from_macro, sycl::float4)
inline auto stored = [](sycl::queue q, sycl::float8 a) { q.single_task([a] {}); };
"""


def test_kernels_in_precompiled_headers_outlast_an_edit(tmp_path, session, monkeypatch):
    monkeypatch.setattr(recipe, "LARGE_HEADER_BYTES", 0)
    main = '#include "lib.h"\nvoid f(sycl::queue q, sycl::float16 a) { q.single_task([a] {}); }\n'
    request = request_for(tmp_path, main, "main.cpp", files={"lib.h": LAUNCHING_HEADER})
    for text in (main, main + "int added;\n", main.replace("[a] {}", "[a] { ; }"), main):
        edited = replace(request, text=text)
        units, findings = result(session, edited)
        assert sorted(kernel.closure.size for kernel in units[0].kernels) == [1, 2, 4, 8, 16, 32, 64]
        assert (units, findings) == fresh(edited, monkeypatch)


@pytest.mark.parametrize(
    ("use", "is_instantiated_once"),
    [
        ("inline void use(sycl::queue q) { Runner<long>{q}.run(); }", True),
        ("inline void use(sycl::queue q) { AtEnd<long> guard{q}; }", False),
    ],
    ids=["called", "through a destructor"],
)
def test_a_precompiled_headers_instances_outlast_an_edit(tmp_path, session, monkeypatch, use, is_instantiated_once):
    monkeypatch.setattr(recipe, "LARGE_HEADER_BYTES", 0)
    header = """#pragma once
    #include <sycl/sycl.hpp>
    template <class T> void go(sycl::queue q, T a) {
      q.submit([&](sycl::handler &h) { h.parallel_for(sycl::range<1>(1), [a](auto) { new T; }); });
    }
    template <class T> struct Runner { sycl::queue q; void run() { go(q, T()); } };
    template <class T> struct AtEnd { sycl::queue q; ~AtEnd() { go(q, T()); } };
    """
    request = request_for(tmp_path, '#include "lib.h"\n', "main.cpp", files={"lib.h": header + use})
    for text in (request.text, request.text + "int added;\n"):
        analysis = session.analyse(replace(request, text=text))
        (part,) = analysis.parts
        assert [kernel.closure.size for kernel in part.context.unit.kernels] == [8]
        assert [finding.code for finding in analysis.findings] == ["device-code"]
    assert ("-fpch-instantiate-templates" in part.reader.translation_unit().arguments) == is_instantiated_once


def test_an_error_in_a_precompiled_template_without_an_instance_costs_no_launch(tmp_path, session, monkeypatch):
    monkeypatch.setattr(recipe, "LARGE_HEADER_BYTES", 0)
    header = """#pragma once
    #include <sycl/sycl.hpp>
    template <class F> void unused(sycl::queue q, F body) {
      q.submit([&](sycl::handler &h) { auto engine = absent(1); h.single_task([=] { body(engine); }); });
    }
    """
    main = '#include "lib.h"\nvoid f(sycl::queue q) { q.single_task([] {}); }\n'
    request = request_for(tmp_path, main, "main.cpp", files={"lib.h": header})
    for text in (main, main + "int added;\n"):
        assert session.analyse(replace(request, text=text)).findings == ()


SUPPORTING_HEADER = """#pragma once
#include <sycl/sycl.hpp>
constexpr int WIDTH = 8;
struct Plain { Plain(); ~Plain(); };
struct Inside { Inside(); ~Inside(); };
struct Marked { Marked(); ~Marked(); };
struct Unmarked { Unmarked(); ~Unmarked(); };
template <class T> struct Box { Box(); ~Box(); };
template <> struct sycl::is_device_copyable<Plain> : std::true_type {};
namespace sycl {
template <> struct is_device_copyable<Inside> : std::true_type {};
template <class T> struct is_device_copyable<Box<T>> : std::true_type {};
}
#define COPYABLE(T) template <> struct sycl::is_device_copyable<T> : std::true_type {};
COPYABLE(Marked)
SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::single_task_kernel))
inline void free_kernel(int *out) {}
"""
SUPPORTED = """void f(sycl::queue q, Plain a, Inside b, Marked c, Box<int> d, Unmarked e) {
  q.parallel_for(sycl::nd_range<1>{}, [a, b, c, d, e](sycl::nd_item<1>) [[sycl::reqd_work_group_size(WIDTH)]] {});
}
"""


@pytest.mark.parametrize("is_forced", [False, True], ids=["large header", "-include"])
def test_traits_and_constants_in_precompiled_headers_outlast_an_edit(tmp_path, session, monkeypatch, is_forced):
    monkeypatch.setattr(recipe, "LARGE_HEADER_BYTES", 10**6 if is_forced else 0)
    main = ("#include <sycl/sycl.hpp>\n" if is_forced else '#include "lib.h"\n') + SUPPORTED
    flags = ("-include", str(tmp_path / "lib.h")) if is_forced else ()
    request = request_for(tmp_path, main, "main.cpp", files={"lib.h": SUPPORTING_HEADER}, flags=flags)
    for text in (main, main + "int added;\n"):
        edited = replace(request, text=text)
        units, findings = result(session, edited)
        assert ["'e'" in one.message for one in findings if one.code == "not-device-copyable"] == [True]
        assert [kernel.work_group_size for kernel in units[0].kernels] == [(8,), None]
        assert (units, findings) == fresh(edited, monkeypatch)


def test_an_unsaved_header_and_a_new_one_are_seen(tmp_path, session):
    def size(request):
        return session.analyse(request).parts[0].context.unit.kernels[0].closure.size

    request = request_for(tmp_path, MAIN, "main.cpp")
    assert size(request) is None
    (tmp_path / "data.h").write_text(HEADER)
    os.utime(tmp_path, ns=(0, 0))  # a coarse clock could otherwise hide the change
    assert size(request) == 32
    assert size(replace(request, overlays=((str(tmp_path / "data.h"), HEADER.replace("T 4", "T 8")),))) == 48
    assert size(request) == 32


def test_an_unchanged_file_gives_the_same_unit(tmp_path, session):
    request = request_for(tmp_path, MAIN, "main.cpp", files={"data.h": HEADER})
    assert session.analyse(request).parts[0].context.unit is session.analyse(request).parts[0].context.unit


def test_a_header_that_only_the_compiler_finds_is_precompiled(tmp_path, session, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "installed_library.hpp").write_text("struct Wide { char bytes[24]; };\n")
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(tmp_path / "elsewhere"))
    (tmp_path / "project").mkdir()
    text = """#include <installed_library.hpp>
    #include <half_typ>
    #include <sycl/sycl.hpp>
    void f(sycl::queue q, Wide wide) { q.single_task([wide] {}); }"""
    (part,) = session.analyse(request_for(tmp_path / "project", text, "main.cpp")).parts
    prelude = "".join(text for path, text in part.reader.translation_unit().files.items() if "generated" in path)
    assert [kernel.closure.size for kernel in part.context.unit.kernels] == [24]
    assert "installed_library.hpp" in prelude
    assert "half_typ" not in prelude
