"""What may be applied with nobody looking."""

import os

import pytest

from cl_lsp.analysis.queries.fixes import CountErrors
from cl_lsp.analysis.session.session import Session
from tests.fixes.harness import assert_declined, offered
from tests.projects import diagnostics, isolated, run, write  # noqa: F401
from tests.support import check, request_for

KERNEL = "__kernel void k(__global cl_float *out) { out[0] = 1; }\n"


def safety(folder, text, fix_id, name="kernel.cl", **options):
    return {fix.safe for fix in offered(folder, text, name, **options) if fix.id == fix_id}


def sycl(fields, body, before="", head="void"):
    return (
        f"#include <sycl/sycl.hpp>\n#include <algorithm>\n#include <memory>\n{before}\n"
        f"struct P {{ {fields} float big[600]; }};\n"
        f"{head} run(sycl::queue &q, float *out, P p) {{\n  q.single_task([=]() {{ {body} }});\n}}\n"
    )


@pytest.mark.parametrize(
    ("fields", "body", "before", "is_safe"),
    [
        ("float x, y;", "out[0] = p.x * sycl::sqrt(p.y) + std::min(p.x, 1.0f);", "", True),
        ("float *data; sycl::float4 v;", "p.data[0] = p.v.x() + p.v[1];", "", True),
        ("float x, y;", "out[0] = twice(p.x);", "float twice(float x) { return 2 * x; }", True),
        ("float x, y;", "out[0] = next(p.x);", "float next(const float &x) { return (&x)[1]; }", False),
        ("float x, y;", "out[0] = reinterpret_cast<const V &>(p.x).b;", "struct V { float a, b; };", False),
        ("float x, y;", "const float &x = p.x; out[0] = (&x)[1];", "", False),
        ("float x, y;", "out[0] = std::addressof(p.x)[1];", "", False),
        ("V v;", "out[0] = p.v.get();", "struct V { float a; float get() const { return (&a)[1]; } };", False),
        ("float x; P(); P(const P &other) : x(2 * other.x) {}", "out[0] = p.x;", "", False),
    ],
)
def test_splitting_is_safe_where_only_values_are_used(tmp_path, fields, body, before, is_safe):
    assert safety(tmp_path, sycl(fields, body, before), "split-struct", "main.cpp") == {is_safe}


@pytest.mark.parametrize("body", ["p.n += 1; out[0] = p.n;", "out[0] = pick(p.n);"])
def test_a_mutable_field_is_not_split_off(tmp_path, body):
    text = sycl("mutable int n;", body, "int pick(int &) { return 1; } int pick(const int &) { return 2; }")
    assert_declined(tmp_path, text, "split-struct", "main.cpp")


@pytest.mark.parametrize("fix_id", ["split-struct", "expand-captures"])
def test_a_template_in_a_header_has_instances_out_of_sight(tmp_path, fix_id):
    text = sycl("float x;", "out[0] = p.x;", head="template <class T> void")
    text += "void use(sycl::queue &q, float *out, P p) { run<int>(q, out, p); }\n"
    assert safety(tmp_path, text, fix_id, "main.cpp") == {True}
    assert safety(tmp_path, text, fix_id, "run.hpp") == {False}


def test_a_macro_may_capture_more_in_another_build(tmp_path):
    macro = "#ifdef TRACING\n#define TRACE(x) out[1] = (x)\n#else\n#define TRACE(x)\n#endif"
    text = sycl("float x;", "out[0] = p.x; TRACE(level);", macro).replace("P p)", "P p, int level)")
    assert safety(tmp_path, text, "expand-captures", "main.cpp") == {False}


@pytest.mark.parametrize("name", ["types.clh", "types.cl", "types.h"])
def test_a_file_that_a_host_can_compile_is_not_changed_unasked(tmp_path, name):
    types = "typedef struct { cl_float4 place; } Body;\n"
    assert safety(tmp_path, f'#include "{name}"\n', "device-type", files={name: types}) == {False}


def test_nor_is_a_kernel_file_that_a_host_includes_as_code(tmp_path):
    assert safety(tmp_path, KERNEL, "device-type") == {True}
    files = {"on_cpu.c": '#define __kernel\n#define __global\n#include "all.h"\n', "all.h": '#include "kernel.cl"\n'}
    assert safety(tmp_path, KERNEL, "device-type", files=files) == {False}
    assert safety(tmp_path, f'R"(\n{KERNEL})"\n', "device-type", files=files) == {True}


def test_a_literal_that_others_compile_may_be_a_double_there(tmp_path):
    kernel, lacking = "__kernel void k(__global float *x) { x[0] *= THIRD; }\n", {"fp64": False}
    third = "#define THIRD 0.333333333333\n"
    assert safety(tmp_path, third + kernel, "float-literal", device=lacking) == {True}
    shared = {"third.cl": third + "__constant float one = 1;\n"}
    assert safety(tmp_path, f'#include "third.cl"\n{kernel}', "float-literal", device=lacking, files=shared) == {False}


@pytest.mark.parametrize(
    ("types", "value"),
    [
        ("typedef struct { const int a; int b; } In;", "in"),
        ("typedef struct { int a; } Part; typedef struct { Part a; int b; } In;", "in.a"),
    ],
)
def test_what_can_be_initialised_cannot_always_be_assigned(tmp_path, types, value):
    text = (
        f"{types} typedef union {{ In first; long whole; }} U;\n"
        f"kernel void k(global long *out, In in) {{\n  U u = {{{value}}};\n  out[0] = u.whole;\n}}\n"
    )
    assert_declined(tmp_path, text, "declare-then-assign", rules=(("union-initializer", "warning"),))


def test_errors_are_counted_where_no_finding_shows_them(tmp_path):
    broken = sycl("int n;", "p.n += 1;")
    assert "compile" not in {finding.code for finding in check(tmp_path, broken, "main.cpp")}
    assert Session().run(CountErrors(request_for(tmp_path, broken, "main.cpp"))) == 1
    assert Session().run(CountErrors(request_for(tmp_path, sycl("int n;", "out[0] = p.n;"), "main.cpp"))) == 0


def test_no_value_is_made_up(tmp_path):
    files = {
        "cl-lsp.toml": "",
        "size.cl": "typedef struct { float a[N]; } S;\nkernel void k(S s) {}\n",
        "level.cl": "#if LEVEL < 2\n#error LEVEL is too low\n#endif\nkernel void k(void) {}\n",
        "buffer.cl": "kernel void k(cl_mem data) {}\n",
        "unset.cl": "kernel void k(global int *out) { int sum; out[0] = sum; }\n",
    }
    run(tmp_path, "check", "--fix", "--unsafe-fixes", files=files)
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_a_blank_that_was_not_filled_in_is_named(tmp_path):
    finished = run(tmp_path, "check", files={"cl-lsp.toml": 'defines = ["N=?"]\n', "k.cl": "kernel void k(void) {}"})
    assert finished.returncode == 2 and "'N=?' has no value yet" in finished.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_no_link_leads_a_fix_out_of_the_root(tmp_path):
    outside = {"sdk/part.cl": KERNEL, "sdk/whole.cl": KERNEL}
    write(tmp_path, {**outside, "own/cl-lsp.toml": "", "own/k.cl": '#include "vendor/part.cl"\n'})
    (tmp_path / "own/vendor").symlink_to(tmp_path / "sdk")
    (tmp_path / "own/linked.cl").symlink_to(tmp_path / "sdk/whole.cl")
    finished = run(tmp_path / "own", "check", "--fix", "--unsafe-fixes")
    assert {name: (tmp_path / name).read_text() for name in outside} == outside
    assert all(f"{os.path.basename(name)} is outside the project's root" in finished.stderr for name in outside)


def test_an_unsafe_fix_prints_its_title(tmp_path):
    kernel = "typedef struct { float w[600]; int n; } F;\nkernel void k(global int *out, F f) { out[0] = f.n; }\n"
    finished = run(tmp_path, "check", "--fix", "--unsafe-fixes", files={"k.cl": kernel})
    assert finished.stderr.startswith("k.cl: Split `f`") and "must change" in finished.stderr
