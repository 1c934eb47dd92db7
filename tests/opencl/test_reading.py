"""Reading a file as its host builds it, and what is said when that fails."""

import os
from dataclasses import replace

import pytest

from cl_lsp.analysis.model import Severity
from cl_lsp.analysis.queries.checks import Check, Describe
from cl_lsp.analysis.session.session import Session
from cl_lsp.base.edits import apply_edits
from cl_lsp.base.sources import read_text
from tests.fixes.harness import apply_fix
from tests.support import check, codes, marked, measure, request_for


def kernel(body):
    return f"__kernel void k(__global float *out) {{\n  {body}\n}}\n"


def described(folder, text, **options):
    return dict(Session().run(Describe(request_for(folder, text, **options))))


def test_errors_have_true_ranges_and_notes(tmp_path):
    source = "/* é 😀 */ float twice(float x) { return 2 * x; }\n" + kernel("out[0] = twice(1, 2) + oops;")
    too_many, unknown = check(tmp_path, source)
    assert (marked(source, too_many.span), marked(source, unknown.span)) == ("2", "oops")
    assert [marked(source, note.span) for note in too_many.related] == ["twice"]


def test_an_error_does_not_hide_warnings_in_later_functions(tmp_path):
    source = kernel("oops();") + "int sign_of(int x) { int idle; if (x) return 1; }\n"
    found = check(tmp_path, source)
    assert [(marked(source, one.span), one.severity) for one in found] == [
        ("oops", "error"),
        ("idle", "warning"),
        ("}", "warning"),
    ]


def test_an_unclosed_body_draws_its_errors_inside_it(tmp_path):
    source = "kernel void a(global int *p) {\n  p[0] = 1;\n\nint helper(int x) { return x; }\n" + kernel("helper(1);")
    (finding,) = check(tmp_path, source)
    assert "expected '}'" in finding.message
    assert finding.span.end <= source.index("int helper")


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("out[0] = 1.0f", "out[0] = 1.0f;"),
        ("float total = 1; out[0] = totl + total;", "float total = 1; out[0] = total + total;"),
        ("out[get_globl_id(0)] = 0;", "out[get_global_id(0)] = 0;"),
    ],
)
def test_the_compilers_guesses_are_fixes(tmp_path, broken, mended):
    assert apply_fix(tmp_path, kernel(broken), "compiler-fix").text == kernel(mended)


@pytest.mark.parametrize(
    ("source", "std"),
    [
        (kernel("out[0] = work_group_reduce_add(out[1]);"), "CL2.0"),
        ("kernel void k(global atomic_int *n) { atomic_fetch_add(n, 1); }", "CL2.0"),
        ("kernel void k(read_write image2d_t picture) {}", "CL2.0"),
        (kernel("void (^clear)(void) = ^{ out[0] = 0; }; clear();"), "CL2.0"),
        ("channel float line[2];\n" + kernel("write_channel_intel(line[0], read_channel_intel(line[1]));"), "CL1.2"),
        ("#if __OPENCL_C_VERSION__ < 300\n#error too old\n#endif\n", "CL3.0"),
        ("template <class T> T twice(T x) { return 2 * x; }\n" + kernel("out[0] = twice(out[1]);"), "CLC++2021"),
        ("#if __OPENCL_C_VERSION__ >= 200\nvoid f() { work_group_barrier(1); }\n#endif\n", "CL1.2"),
        (kernel("out[0] = intel_sub_group_shuffle(out[1], 1u);"), "CL1.2"),
    ],
)
def test_the_language_follows_positive_evidence(tmp_path, source, std):
    assert check(tmp_path, source) == ()
    assert described(tmp_path, source)["language"].startswith(std)


@pytest.mark.parametrize(
    "statement",
    [
        "out[0] = __builtin_amdgcn_readlane(1, 0);",
        'asm("" : "=v"(out[0]));',
        'uint lane; asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane)); out[0] = lane;',
    ],
)
def test_what_only_a_vendor_compiles_is_no_error_and_not_passed(tmp_path, statement):
    assert [(found.code, found.subject) for found in check(tmp_path, kernel(statement))] == [
        ("not-checked", "vendor's code")
    ]


def test_a_call_that_double_literals_make_ambiguous_has_a_fix(tmp_path):
    applied = apply_fix(tmp_path, kernel("out[0] = clamp(out[1], -.5, 1e3) * 2.0;"), "float-literal")
    assert (applied.text, applied.codes) == (kernel("out[0] = clamp(out[1], -.5f, 1e3f) * 2.0;"), [])


def test_an_error_that_a_later_version_would_accept_raises_nothing(tmp_path):
    assert codes(check(tmp_path, "void set(float *p) { *p = 0; }\n" + kernel("set(out);"))) == ["compile"]


def test_a_configured_version_is_kept(tmp_path):
    assert codes(check(tmp_path, kernel("out[0] = work_group_reduce_add(out[1]);"), std="CL1.2")) == ["compile"]


def test_device_macros_come_from_the_profile(tmp_path):
    source = "#if __OPENCL_VERSION__ == 300 && defined cl_acme_turbo && !defined cl_khr_fp64\n#error turbo\n#endif\n"
    assert check(tmp_path, source) == ()
    device = {"opencl_version": "3.0", "extensions": ("cl_acme_turbo",), "fp64": False}
    assert [one.message for one in check(tmp_path, source, device=device, std="CL1.2")] == ["turbo"]


def test_a_missing_define_is_one_finding_and_the_rest_is_still_checked(tmp_path):
    source = kernel("REAL sum = 0;\n  for (int i = 0; i < TILE; ++i) sum += out[i * TILE];\n  out[0] = sum;\n  oops();")
    assert [(one.code, one.subject) for one in check(tmp_path, source)] == [
        ("missing-define", "REAL"),
        ("missing-define", "TILE"),
        ("compile", "oops"),
    ]


@pytest.mark.parametrize(
    "source",
    [
        kernel("barrier(CLK_LOCAL_MEM_FENC);"),
        "#define TILE_WIDTH 4\n" + kernel("out[TILE_WIDH] = 0;"),
        kernel("out[LATE] = 0;") + "#define LATE 1\n",
    ],
)
def test_a_slip_is_not_taken_for_a_build_option(tmp_path, source):
    assert codes(check(tmp_path, source)) == ["compile"]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("#define J(a, b) a##b\n#define AS(t) J(convert_, t)\n" + kernel("out[0] = AS(TYPE)(1);"), ["TYPE"]),
        ("#if WIDTH == 2\ntypedef float2 vec;\n#endif\n" + kernel("vec v = 0; out[0] = v.x;"), ["WIDTH"]),
        ("#if defined(NARROW)\n#elif defined(WIDE)\n#else\n#error\n#endif\n", ["NARROW"]),
        ("#if GROUP_SIZE > 1\n#endif\n#define GROUP_SIZES\n" + kernel("*out = GROUP_SIZE;"), ["GROUP_SIZE"]),
        (kernel("out[0] = SCALE;\n out[rowsPerItem] = 0;\n out[cn] = cn;"), ["SCALE", "rowsPerItem", "cn"]),
    ],
)
def test_an_option_is_named_for_what_its_lack_brings_about(tmp_path, source, options):
    assert [(one.code, one.subject) for one in check(tmp_path, source)] == [("missing-define", one) for one in options]


@pytest.mark.parametrize(
    "slip",
    [
        "float rowSum = 1; out[1] = rowSum;\n out[2] = rowSun;",
        "rowSum = 1;",
        "{ float rowSum = 1; out[1] = rowSum; }\n out[2] = rowSum;",
    ],
)
def test_a_slip_beside_an_option_stays_an_error(tmp_path, slip):
    assert codes(check(tmp_path, kernel(f"out[0] = SCALE;\n {slip}"))) == ["missing-define", "compile"]


@pytest.mark.parametrize("use", ["float *p = SPACE;", "float *p; p = SPACE;", "take(SPACE);", "take((float *)SPACE);"])
def test_an_address_space_error_names_the_version_that_accepts_it(tmp_path, use):
    def errors(space, **options):
        source = f"void take(float *p) {{}}\nkernel void k({space} float *in) {{ {use.replace('SPACE', 'in')} }}\n"
        return [one.message for one in check(tmp_path, source, **options) if one.severity is Severity.ERROR]

    assert ["CL2.0" in message for message in errors("global")] == [True]
    assert errors("global", std="CL2.0") == []
    assert ["CL2.0" in message for message in errors("global", std="CL1.2") + errors("constant")] == [False, False]


def test_an_error_directive_that_no_option_avoids_is_an_error(tmp_path):
    (finding,) = check(tmp_path, "#define N 3\n#if N > 2\n#error\n#endif\n")
    assert (finding.code, finding.message) == ("compile", "an #error is reached here")


@pytest.mark.parametrize(("vendor", "expected"), [("", []), ("arm", []), ("nvidia", ["compile"])])
def test_a_vendors_built_in_is_an_error_only_on_anothers_device(tmp_path, vendor, expected):
    assert codes(check(tmp_path, kernel("out[0] = arm_get_core_id();"), device={"vendor": vendor})) == expected


def test_includes_behind_a_macro_name_that_macro(tmp_path):
    source = '#ifdef STATIC\n#include "types.h"\n#endif\nKERNEL void k(GLOBAL u32 *out) { u32 x = 1; out[0] = x; }\n'
    assert [(one.code, one.subject) for one in check(tmp_path, source)] == [("missing-define", "STATIC")]


def test_the_fix_adds_the_define_and_keeps_the_comments(tmp_path):
    config = "# the lab\ndefines = [\n  'A=1', # first\n]\n"
    options = {"files": {"cl-lsp.toml": config}, "config_path": str(tmp_path / "cl-lsp.toml")}
    (finding,) = check(tmp_path, kernel("out[TILE] = 0;"), with_fixes=True, **options)
    edited = apply_edits(config, finding.fixes[0].edits)
    assert all(part in edited for part in ("# the lab", "# first", '"TILE=?"'))


def test_doctor_lists_macros_that_are_tested_but_never_defined(tmp_path):
    source = "#ifndef OWN\n#define OWN\n#endif\n#ifdef FAST\n#elif LEVEL > 2\n#endif\n"
    assert described(tmp_path, source)["tested but never defined"] == "FAST, LEVEL"


def test_a_header_is_found_in_the_workspace(tmp_path):
    source = '#include "maths/gain.h"\n' + kernel("out[0] = GAIN;")
    assert check(tmp_path, source, "src/k.cl", files={"lib/include/maths/gain.h": "#define GAIN 2"}) == ()


def test_equally_close_headers_are_offered_not_guessed(tmp_path):
    source = '#include "gain.h"\n' + kernel("out[0] = gain(GAIN);")
    files = {"a/gain.h": "#define GAIN 1", "b/gain.h": "#define GAIN 2"}
    (finding,) = check(tmp_path, source, "src/k.cl", files=files, with_fixes=True)
    assert finding.code == "missing-include"
    assert [fix.edits[0].text for fix in finding.fixes] == ['include = ["a"]\n', 'include = ["b"]\n']


def test_a_header_that_appears_is_noticed(tmp_path):
    request, session = request_for(tmp_path, '#include "gain.h"\n' + kernel("out[0] = GAIN;")), Session()
    assert codes(session.run(Check(request)).findings) == ["missing-include"]
    (tmp_path / "gain.h").write_text("#define GAIN 2\n")
    assert session.run(Check(request)).findings == ()


def test_a_neighbour_that_defines_the_names_is_offered_as_a_prelude(tmp_path):
    source, files = kernel("out[0] = twice(twice(1));"), {"maths.cl": "float twice(float x) { return 2 * x; }"}
    (finding,) = check(tmp_path, source, files=files, with_fixes=True)
    assert (finding.code, finding.fixes[0].edits[0].text) == ("missing-include", 'prelude = ["maths.cl"]\n')
    assert check(tmp_path, source, prelude=(str(tmp_path / "maths.cl"),)) == ()


INCLUDER = 'typedef float4 pixel;\n#ifndef NO_MATHS\n#include "outer.h"\n#endif\n' + kernel("out[0] = dim(1).x;")
NESTED = {"main.cl": INCLUDER, "outer.h": '#pragma once\n#define DIM 0.5f\n#include "inner.h"\n'}


def test_a_header_is_read_behind_the_file_that_includes_it(tmp_path):
    header = "pixel dim(pixel p) { return p * DIM; }\n"
    assert check(tmp_path, header, "inner.h", files=NESTED) == ()
    (finding,) = check(tmp_path, header.replace("p *", "q *"), "inner.h", files=NESTED)
    assert finding.subject == "q"


def test_an_unsaved_error_in_a_header_shows_on_the_include_line(tmp_path):
    request = request_for(
        tmp_path, INCLUDER, "main.cl", files={**NESTED, "inner.h": "pixel dim(pixel p) { return p; }"}
    )
    inner, session = str(tmp_path / "inner.h"), Session()
    checked = session.run(Check(request))
    assert checked.findings == ()
    assert inner in checked.dependencies
    (finding,) = session.run(Check(replace(request, overlays=((inner, "pixel dim(pixel p) { return q; }"),)))).findings
    assert marked(INCLUDER, finding.span) == '#include "outer.h"'
    assert finding.related[0].span.path == inner


def test_a_cpp_header_that_only_shares_its_name_draws_nothing(tmp_path):
    files = {"gpu/k.cl": '#include "util.h"\n' + kernel(""), "gpu/util.h": ""}
    assert check(tmp_path, "#include <vector>\nclass Thing { std::vector<int> v; };", "host/util.h", files=files) == ()


@pytest.mark.parametrize("source", [";;; A package\n(defun f (x) x)\n", "(in-package :cl-user)\n", "#| note |#\n(f)"])
def test_common_lisp_draws_nothing(tmp_path, source):
    assert check(tmp_path, source) == ()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "latin-1"])
def test_places_in_headers_hold_in_any_encoding(tmp_path, encoding):
    header = "// é×ü\r\ntypedef struct { int count; } Size;\r\n"
    report = measure(tmp_path, '#include "é s.h"\nkernel void k(Size s) {}', files={"é s.h": header.encode(encoding)})
    span = report.kernels[0].kernel.arguments[0].layout.fields[0].span
    assert marked(read_text(span.path), span) == "count"


def test_a_utf16_header_draws_one_error_with_the_cause(tmp_path):
    files = {"gain.h": "float gain(float x);".encode("utf-16")}
    (finding,) = check(tmp_path, '#include "gain.h"\n' + kernel("out[0] = gain(1);"), files=files)
    assert (finding.severity, "'gain.h' is UTF-16" in finding.message) == (Severity.ERROR, True)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_including_a_pipe_is_an_error_not_a_hang(tmp_path):
    os.mkfifo(tmp_path / "pipe.h")
    (finding,) = check(tmp_path, '#include "pipe.h"\n')
    assert "not a regular file" in finding.message


@pytest.mark.parametrize(
    ("body", "silenced"),
    [
        ("oops(); // cl-lsp: ignore[compile]", True),
        ("// cl-lsp: ignore[fp64, compile]\r\n  oops();", True),
        ("oops(); // cl-lsp: ignore[fp64]", False),
        ("out[0] = 1; // cl-lsp: ignore[compile]\n  oops();", False),
        ("/* cl-lsp: ignore[compile] */ out[0] = 1;\n  oops();", False),
    ],
)
def test_an_ignore_comment_reaches_one_line(tmp_path, body, silenced):
    assert codes(check(tmp_path, kernel(body))) == ([] if silenced else ["compile"])


def test_a_local_variable_that_one_work_item_sets_is_not_uninitialised(tmp_path):
    body = "%s int stop; if (get_local_id(0) == 0) stop = 1; barrier(CLK_LOCAL_MEM_FENCE); out[get_local_id(0)] = stop;"
    assert check(tmp_path, kernel(body % "__local")) == ()
    assert codes(check(tmp_path, kernel(body % ""))) == ["compile"]


def test_a_prelude_that_does_not_exist_is_named(tmp_path):
    (finding,) = check(tmp_path, kernel("helper();"), prelude=(str(tmp_path / "gone.cl"),))
    assert (finding.code, "`prelude`" in finding.message) == ("missing-include", True)


def test_a_chained_comparison_is_a_warning_since_drivers_build_it(tmp_path):
    (finding,) = check(tmp_path, kernel("out[0] = 0 < out[1] <= out[2];"))
    assert (finding.code, finding.severity) == ("compile", Severity.WARNING)


def test_a_header_that_pyopencl_supplies_is_only_a_note(tmp_path):
    found = check(tmp_path, "#include <pyopencl-complex.h>\n" + kernel("out[0] = cfloat_new(1, 2).real;"))
    assert codes(found) == ["missing-include", "not-checked"]
    assert {finding.severity for finding in found} == {Severity.INFORMATION}


def test_a_header_that_is_named_from_a_build_folder_is_found(tmp_path):
    source = '#include "../shared/sizes.h"\n' + kernel("out[0] = ROWS;")
    files = {"shared/sizes.h": "#define ROWS 4\n"}
    assert check(tmp_path, source, "tests/kernels/rows.cl", files=files) == ()


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ('options = "-w -D radix=" + str(n)', "not-checked"),
        ('options = ["-D", "radix=4"]', "not-checked"),
        ("radix = 4  # of a 2-D radix sort", "compile"),
    ],
)
def test_a_lower_case_name_is_an_option_if_a_host_nearby_passes_it(tmp_path, host, expected):
    assert codes(check(tmp_path, kernel("out[0] = radix;"), files={"run.py": host})) == [expected]
