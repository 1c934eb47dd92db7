"""capture-by-reference, capture-this, not-device-copyable and host-pointer, with their fixes."""

import pytest

from tests.fixes.harness import apply_fix, assert_declined
from tests.support import check, codes, marked

HEAD = "#include <sycl/sycl.hpp>\n#include <array>\n#include <cstdlib>\n#include <memory>\n#include <vector>\n"
USM = "using Shared = sycl::usm_allocator<float, sycl::usm::alloc::shared>;\n"


def program(kernel, locals_="", top=""):
    body = f"{locals_}\n  q.single_task({kernel});"
    return f"{HEAD}{top}\nvoid run(sycl::queue &q, float *out, float gain) {{\n  {body}\n}}\n"


def method(kernel):
    return (
        f"{HEAD}struct Dimmer {{\n  float level, *data, table[4];\n  std::vector<float> all;\n  float get() const;\n"
        f"  void run(sycl::queue &q, float *out) {{\n"
        f"    q.submit([&](sycl::handler &h) {{ h.single_task({kernel}); }}); }}\n}};\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [("[&]", "[out, gain]"), ("[=, &gain]", "[=]"), ("[&out, gain]", "[out, gain]"), ("[&, gain]", "[out, gain]")],
)
def test_references_become_copies(tmp_path, before, after):
    fixed = apply_fix(tmp_path, program(before + "() { *out = gain; }"), "capture-by-copy", "a.cpp")
    assert (fixed.text, fixed.codes) == (program(after + "() { *out = gain; }"), [])


@pytest.mark.parametrize("body", ["gain = 1;", "*out = *&gain; gain++;", "*out = all[0];"])
def test_no_copy_is_offered_where_it_would_not_do(tmp_path, body):
    source = program(f"[&]() {{ {body} }}", "std::vector<float> all(4);")
    assert codes(check(tmp_path, source, "a.cpp")) == ["capture-by-reference"]
    assert_declined(tmp_path, source, "capture-by-copy", "a.cpp")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (program("[=]() { *out = view.value; }", "View view{gain};", "struct View { float &value; };"), 1),
        (program("Set{gain}", top="struct Set { float &value; void operator()() const { value = 1; } };"), 1),
        (program("[=]() { *out = get(); }", "auto get = [&] { return gain; };"), 1),
        (program("[&]() { int own = 0; own++; }"), 0),
        (program("[=]() { auto set = [&] { *out = gain; }; set(); }"), 0),
        (program("[=]() { *out = alias; }", "float &alias = gain;"), 0),
    ],
)
def test_references_are_found_inside_objects_and_only_there(tmp_path, source, expected):
    assert codes(check(tmp_path, source, "a.cpp")) == ["capture-by-reference"] * expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[=]() { data[0] = level * level; }", "[=, data = data, level = level]() { data[0] = level * level; }"),
        ("[this, out]() { *out = this->level; }", "[level = this->level, out]() { *out = level; }"),
    ],
)
def test_members_are_copied_in_place_of_this(tmp_path, before, after):
    assert codes(check(tmp_path, method(before), "a.cpp")) == ["capture-this"]
    fixed = apply_fix(tmp_path, method(before), "copy-members", "a.cpp")
    assert (fixed.text, fixed.codes) == (method(after), [])


@pytest.mark.parametrize(
    "body",
    ["*out = get();", "*out = table[1];", "level = 1;", "*out = all[0];", "float level = this->level; *out = level;"],
)
def test_members_are_not_copied_where_that_would_break(tmp_path, body):
    assert_declined(tmp_path, method(f"[=]() {{ {body} }}"), "copy-members", "a.cpp")


@pytest.mark.parametrize(
    ("declaration", "top", "is_copyable"),
    [
        ("std::vector<float> v(4);", "", False),
        ("std::string v;", "#include <string>", False),
        ("sycl::buffer<float> v(4);", "", False),
        ("Owner v;", "struct Owner { std::vector<int> cells; int size() const { return 1; } };", False),
        ("Own v;", "struct Own { ~Own(); int size() const { return 1; } };", False),
        ("std::array<float, 4> v{};", "", True),
        (
            "Own v;",
            "struct Own { ~Own() {} int size() const { return 1; } };\n"
            "template <> struct sycl::is_device_copyable<Own> : std::true_type {};",
            True,
        ),
    ],
)
def test_only_device_copyable_types_may_be_captured(tmp_path, declaration, top, is_copyable):
    found = check(tmp_path, program("[=]() { *out = v.size(); }", declaration, top), "a.cpp")
    assert codes(found) == ([] if is_copyable else ["not-device-copyable"])


def test_a_vector_in_usm_gives_way_to_its_data(tmp_path):
    declaration = "std::vector<float, Shared> v(4, Shared(q));"
    fixed = apply_fix(tmp_path, program("[=]() { *out = v[1]; }", declaration, USM), "capture-data", "a.cpp")
    assert (fixed.text, fixed.codes) == (program("[=, v = v.data()]() { *out = v[1]; }", declaration, USM), [])
    assert_declined(tmp_path, program("[=]() { *out = v.size(); }", declaration, USM), "capture-data", "a.cpp")
    assert_declined(tmp_path, program("[=]() { *out = v[1]; }", "std::vector<float> v(4);"), "capture-data", "a.cpp")


@pytest.mark.parametrize(
    ("declaration", "origin"),
    [
        ("float *p = new float[4];", "new float[4]"),
        ("float *p; p = (float *)std::malloc(16);", "std::malloc(16)"),
        ("float cells[4]; float *p = cells + 1;", "cells"),
        ("float *p = &gain;", "gain"),
        ("std::vector<float> v(4); auto *first = v.data(); auto p = first;", "v.data()"),
        ("std::vector<float> v(4); float *p = &v[0];", "v[0]"),
        ("std::array<float, 4> a; float *p = a.data();", "a"),
        ("auto owner = std::make_unique<float[]>(4); float *p = owner.get();", "owner.get()"),
        ("float *p = sycl::malloc_shared<float>(4, q);", None),
        ("float *p = (float *)sycl::malloc(16, q, sycl::usm::alloc::shared);", None),
        ("std::vector<float, Shared> v(4, Shared(q)); float *p = v.data();", None),
        ("std::vector<float *> v(4); float *p = v[0];", None),
        ("float *p = new (out) float;", None),
        ("float *p = new float[4]; p = out;", None),
        ("float *p = new float[4]; std::swap(p, out);", None),
        ("float &alias = *out; float *p = &alias;", None),
        ("float *p = &out[2];", None),
    ],
)
def test_a_host_pointer_is_reported_only_where_its_origin_is_certain(tmp_path, declaration, origin):
    source = program("[=]() { p[0] = 1; }", declaration, USM)
    found = check(tmp_path, source, "a.cpp")
    assert [(one.code, marked(source, one.related[0].span)) for one in found] == [("host-pointer", origin)] * bool(
        origin
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [("set(p + 1);", 1), ("float *at = p; *at = 1;", 1), ("*out = p != nullptr;", 0), ("*out = is_set(p);", 0)],
)
def test_a_host_pointer_matters_only_if_it_is_followed(tmp_path, body, expected):
    helpers = "void set(float *at) { *at = 1; }\nbool is_set(float *at) { return at; }"
    source = program(f"[=]() {{ {body} }}", "float *p = new float[4];", helpers)
    assert codes(check(tmp_path, source, "a.cpp")) == ["host-pointer"] * expected


def test_a_host_pointer_is_followed_through_parameters(tmp_path):
    callers = "template <class T> void pass(sycl::queue &q, T *p) { run(q, p, 1); }\n"
    source = program("[=]() { *out = gain; }") + callers + "void top(sycl::queue &q) { float a[4]; pass(q, %s); }"
    assert codes(check(tmp_path, source % "a", "a.cpp")) == ["host-pointer"]
    assert check(tmp_path, source % "sycl::malloc_device<float>(4, q)", "a.cpp") == ()
