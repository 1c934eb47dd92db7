"""capture-by-reference, capture-this and not-device-copyable, with their fixes."""

import pytest

from tests.fixes.harness import apply_fix, assert_declined
from tests.support import codes
from tests.sycl.support import check

HEAD = "#include <sycl/sycl.hpp>\n#include <array>\n#include <cstdlib>\n#include <memory>\n#include <vector>\n"
USM = "using Shared = sycl::usm_allocator<float, sycl::usm::alloc::shared>;\n"


def program(kernel, locals_="", top=""):
    body = f"{locals_}\n  q.single_task({kernel}).wait();"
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
    assert codes(check(tmp_path, source)) == ["capture-by-reference"]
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
    assert codes(check(tmp_path, source)) == ["capture-by-reference"] * expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[=]() { data[0] = level * level; }", "[=, data = data, level = level]() { data[0] = level * level; }"),
        ("[this, out]() { *out = this->level; }", "[level = this->level, out]() { *out = level; }"),
    ],
)
def test_members_are_copied_in_place_of_this(tmp_path, before, after):
    assert codes(check(tmp_path, method(before))) == ["capture-this"]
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
        ("Own v;", "struct Own { Own(); Own(const Own &); int size() const { return 1; } };", False),
        ("Own v;", "struct Own { Own &operator=(const Own &); int size() const { return 1; } };", True),
        (
            "Own v;",
            "struct Own { ~Own() {} int size() const { return 1; } };\n"
            "template <> struct sycl::is_device_copyable<Own> : std::true_type {};",
            True,
        ),
    ],
)
def test_only_device_copyable_types_may_be_captured(tmp_path, declaration, top, is_copyable):
    found = check(tmp_path, program("[=]() { *out = v.size(); }", declaration, top))
    assert codes(found) == ([] if is_copyable else ["not-device-copyable"])


@pytest.mark.parametrize("vouches", [True, False])
def test_a_wrapper_may_vouch_for_what_it_holds(tmp_path, vouches):
    trait = "template <class F> struct sycl::is_device_copyable<Held<F>> : std::true_type {};"
    source = f"""{HEAD}template <class F> struct Held {{ F body; ~Held() {{}} }};\n{trait * vouches}
        template <class F> void launch(sycl::queue &q, F body) {{
          q.single_task([held = Held<F>{{body}}] {{ held.body(); }}); }}
        void run(sycl::queue &q, int *out, std::vector<int> all) {{ launch(q, [=] {{ *out = all.size(); }}); }}"""
    assert codes(check(tmp_path, source)) == ([] if vouches else ["not-device-copyable"])


def test_a_vector_in_usm_gives_way_to_its_data(tmp_path):
    declaration = "std::vector<float, Shared> v(4, Shared(q));"
    fixed = apply_fix(tmp_path, program("[=]() { *out = v[1]; }", declaration, USM), "capture-data", "a.cpp")
    assert (fixed.text, fixed.codes) == (program("[=, v = v.data()]() { *out = v[1]; }", declaration, USM), [])
    written = program("[=]() { v[1] = gain; }", declaration, USM)
    assert codes(check(tmp_path, written)) == ["not-device-copyable"]
    assert apply_fix(tmp_path, written, "capture-data", "a.cpp").codes == []
    assert_declined(tmp_path, program("[=]() { *out = v.size(); }", declaration, USM), "capture-data", "a.cpp")
    assert_declined(tmp_path, program("[=]() { *out = v[1]; }", "std::vector<float> v(4);"), "capture-data", "a.cpp")
