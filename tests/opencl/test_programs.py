"""A kernel file is read as its project builds it, with no configuration."""

import pytest

from cl_lsp.analysis.model import Severity
from cl_lsp.project.file_kinds import file_kind
from tests.support import check, codes, marked, measure

TILED = "kernel void k(global float *out) {\n  local float tile[TILE];\n  tile[0] = 1; out[get_global_id(0)] = 0;\n}\n"
TILED = TILED.replace("tile[0] = 1;", "if (get_local_id(0) == 0) tile[0] = 1;")
DEFAULT = "#ifndef TILE\n#define TILE 16\n#endif\n"


def python_host(source='open("kernel.cl").read()', options='""'):
    return (
        "import sys\nimport pyopencl as cl\ncontext = cl.create_some_context()\n"
        f"program = cl.Program(context, {source}).build({options})\n"
        "program.k(cl.CommandQueue(context), (8,), None, cl.Buffer(context, 0, 32))\n"
    )


def local_bytes(folder, text, files):
    (report,) = measure(folder, text, files=files).kernels
    return report.tightest.local.bytes, report.tightest.local.at_least


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ('"#define TILE 64\\n" + open("kernel.cl").read()', {}),
        ('"enum { TILE = 64 };\\n" + open("kernel.cl").read()', {}),
        ('"#define TILE 64\\n#include \\"kernel.cl\\"\\n"', {}),
        ('open("sizes.cl").read() + open("kernel.cl").read()', {"sizes.cl": "#define TILE 64\n"}),
        (
            '"#define HALF 32\\n" + open("z.cl").read() + open("kernel.cl").read()',
            {"z.cl": "#define TILE (2 * HALF)\n"},
        ),
    ],
)
def test_what_the_host_puts_in_front_is_read(tmp_path, source, files):
    files = {"run.py": python_host(source), **files}
    assert check(tmp_path, TILED, files=files) == ()
    assert local_bytes(tmp_path, TILED, files) == (64 * 4, False)


def test_each_set_of_options_is_checked_and_a_finding_names_its_own(tmp_path):
    files = {"a.py": python_host(options='"-DTILE=16 -DFAST"'), "b.py": python_host(options='"-DTILE=65536"')}
    (finding,) = check(tmp_path, TILED, files=files)
    assert (finding.code, finding.message.endswith("(In the build with -DTILE=65536.)")) == ("local-memory", True)
    assert marked(files["b.py"], finding.related[-1].span) == '"-DTILE=65536"'
    assert local_bytes(tmp_path, TILED, files) == (65536 * 4, False)


def test_a_fault_of_every_build_is_one_finding_that_names_none(tmp_path):
    files = {"a.py": python_host(options='"-DTILE=16"'), "b.py": python_host(options='"-DTILE=32"')}
    (finding,) = check(tmp_path, TILED.replace("= 0;", "= oops;"), files=files)
    assert finding.message == "use of undeclared identifier 'oops'"


def test_builds_past_the_limit_are_noted(tmp_path):
    files = {f"run{size}.py": python_host(options=f'"-DTILE={size}"') for size in range(1, 18)}
    assert [finding.subject for finding in check(tmp_path, TILED, files=files)] == ["builds"]


@pytest.mark.parametrize(
    "text", [TILED, DEFAULT + TILED, DEFAULT + "#define ALL TILE\n" + TILED.replace("TILE", "ALL")]
)
def test_a_size_that_the_host_works_out_is_not_shown_as_exact(tmp_path, text):
    files = {"run.py": python_host(options='f"-DTILE={sys.argv[1]}"')}
    (finding,) = check(tmp_path, text, files=files)
    assert (finding.code, "'TILE'" in finding.message) == ("not-checked", True)
    assert local_bytes(tmp_path, text, files) == (0, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("far/options.c", 'void f(char *o, int n) { sprintf(o, "-w -DTILE=%d", n); }'),
        ("far/options.cpp", 'void f(Table &t, int n) { t.add({"TILE", n}); }'),
        ("far/options.cpp", 'string f(int n) { return "\\n #define TILE " + to_string(n); }'),
        ("far/options.py", "make(source, dict(TILE=n))"),
        ("far/options.rs", 'fn f(n: u32) -> String { format!("-D TILE={}", n) }'),
    ],
)
def test_a_name_that_the_project_supplies_anywhere_is_not_missing(tmp_path, name, text):
    (finding,) = check(tmp_path, TILED, files={name: text})
    assert (finding.code, marked(text, finding.related[0].span)) == ("not-checked", "TILE")


@pytest.mark.parametrize("text", ["#define TILE 4\nint tile[TILE];", "// a 2-D TILE\n", 'puts("one TILE is done");'])
def test_a_hosts_own_use_of_a_name_supplies_nothing(tmp_path, text):
    assert codes(check(tmp_path, TILED, files={"far/main.c": text})) == ["missing-define"]


def test_a_slip_beside_a_supplied_name_stays_an_error(tmp_path):
    text = TILED.replace("= 0;", "= 0;\n  out[1] = 2").replace("  local", "  out[2] = ouut[0];\n  local")
    found = check(tmp_path, text, files={"options.c": 'char *o = "-DTILE=%d";'})
    assert [finding.message[:12] for finding in found if finding.severity is Severity.ERROR] == [
        "use of undec",
        "expected ';'",
    ]


def test_a_switch_that_every_host_passes_is_tried(tmp_path):
    files = {"sizes.h": "#define TILE 8\n", "far/build.c": 'char *options = "-w -D_ON_DEVICE";'}
    text = '#ifdef _ON_DEVICE\n#include "sizes.h"\n#endif\n' + TILED
    assert check(tmp_path, text, files=files) == ()
    assert local_bytes(tmp_path, text, files) == (32, False)


def test_a_part_with_kernels_is_read_behind_the_file_that_includes_it(tmp_path):
    files = {"all.cl": '#define TILE 8\n#include "kernel.cl"\n'}
    assert check(tmp_path, TILED, files=files) == ()
    assert local_bytes(tmp_path, TILED, files) == (32, False)


LIBRARIES = {"lib/types.cl": "typedef float real;\n", "lib/helpers.cl": "real twice(real x) { return 2 * x; }\n"}
USES_LIBRARIES = "kernel void k(global real *v) { v[get_global_id(0)] = twice(1); }\n"


def test_libraries_that_a_host_names_are_put_in_front_in_their_order(tmp_path):
    files = {**LIBRARIES, "lib/load.cpp": "Sources all = {embedded::helpers, embedded::types};"}
    assert check(tmp_path, USES_LIBRARIES, "lib/kernel.cl", files=files) == ()
    (finding,) = check(tmp_path, USES_LIBRARIES.replace("twice(1)", "twice(1, 2)"), "lib/kernel.cl", files=files)
    assert "too many arguments" in finding.message


def test_a_forgotten_include_is_not_guessed_away(tmp_path):
    files = {**LIBRARIES, "lib/other.cl": '#include "types.cl"\n#include "helpers.cl"\n', "load.c": "// types, helpers"}
    assert set(codes(check(tmp_path, USES_LIBRARIES, "lib/kernel.cl", files=files))) == {"missing-include"}


def test_kernels_that_a_macro_makes_name_its_header(tmp_path):
    files = {"make.h": "#define MAKE(name, T) kernel void name(global T *v) { v[get_global_id(0)] = 0; }\n"}
    text = "MAKE(zero_int, int)\nMAKE(zero_float, float)\n"
    (finding,) = check(tmp_path, text, files=files)
    assert (finding.code, "make.h" in finding.message) == ("missing-include", True)
    files["load.c"] = 'const char *parts[] = {"make.h", "kernel.cl"};'
    assert [report.kernel.name for report in measure(tmp_path, text, files=files).kernels] == ["zero_int", "zero_float"]


@pytest.mark.parametrize(
    ("text", "macro"),
    [
        ('#if BITS == 8\n#define T "u8"\n#endif\nkernel void k() { asm("ld." T " r0;"); }\n', "BITS"),
        ("kernel void k(global int *v) {\n enum { W = N > 8 ? 2 : 1 };\n v[get_global_id(0)] /= W; }\n", "N"),
        ('#include "tables.h"\nkernel void k(global int *v) { v[get_global_id(0)] = table[0]; }\n', "SMALL"),
        ("kernel void k(global int *v) {\n v[N] = 0;\n#if N < 4\n float4 x = v;\n#endif\n}\n", "N"),
    ],
)
def test_no_error_follows_from_a_missing_define(tmp_path, text, macro):
    files = {"tables.h": "#ifdef SMALL\nconstant int table[] = {1};\n#endif\n"}
    assert [(finding.code, finding.subject) for finding in check(tmp_path, text, files=files)] == [
        ("missing-define", macro)
    ]


def test_a_version_that_the_host_works_out_may_be_a_later_one(tmp_path):
    text = "kernel void k(global int *v) { int *own = v + get_global_id(0); *own = 0; }\n"
    assert codes(check(tmp_path, text, files={"run.py": python_host()})) == ["compile"]
    assert check(tmp_path, text, files={"run.py": python_host(options='"-cl-std=CL" + sys.argv[1]')}) == ()


@pytest.mark.parametrize(
    ("vendor", "expected"), [("", {"not-checked"}), ("qualcomm", {"not-checked"}), ("nvidia", {"compile"})]
)
def test_a_vendors_wide_vectors_are_known_where_they_can_exist(tmp_path, vendor, expected):
    text = (
        "#pragma OPENCL EXTENSION cl_qcom_extra_vector_types : enable\n"
        "kernel void k(global float *v) { float32 x = (float32)(0); v[get_global_id(0)] = x.hi.s0 + x.sv; }\n"
    )
    assert set(codes(check(tmp_path, text, device={"vendor": vendor}))) == expected
    assert set(codes(check(tmp_path, text.replace(" + x.sv", ""), device={"vendor": vendor}))) == expected - {
        "not-checked"
    }


def test_a_cpp_header_with_a_kernels_extension_is_no_kernel(tmp_path):
    files = {"mesh.h": "#include <map>\nstruct Mesh { std::map<int, int> cells; };\n"}
    assert check(tmp_path, '#include "mesh.h"\nvoid refine(Mesh &mesh);\n', "api.h.opencl", files=files) == ()
    assert check(tmp_path, files["mesh.h"], "mesh.h") == ()
    assert "missing-include" in codes(check(tmp_path, '#include "mesh.h"\n' + DEFAULT + TILED))


def test_kernels_behind_a_switch_that_the_project_can_set_are_checked(tmp_path):
    text = "#ifdef DRAW\nkernel void draw(global int *v) { v[get_global_id(0)] = 0; }\n#endif\n"
    assert measure(tmp_path, text).kernels == ()
    found = measure(tmp_path, text, files={"setup.cpp": 'void f() { if (on) text += "#define DRAW\\n"; }'}).kernels
    assert [report.kernel.name for report in found] == ["draw"]


def test_files_that_a_host_lists_before_this_one_are_put_in_front(tmp_path):
    files = {
        "first.cl": "#ifndef N\n#define N 2\n#endif\nkernel void first(global int *v) {}\n",
        "second.cl": "#define TILE (N * 4)\nkernel void second(global int *v) {}\n",
        "other.cl": "#define TILE 100\n",
        "plan.py": 'OTHER = ["other.cl"]\nPARTS = ["first.cl", "second.cl", "kernel.cl"]\n',
    }
    assert local_bytes(tmp_path, TILED, files) == (2 * 4 * 4, False)


def test_a_type_that_a_host_names_in_a_table_is_left_to_it_but_a_misspelt_variable_is_not(tmp_path):
    files = {"ops.cpp": 'void build() { compile("copy", "item_type", name_of(type), "cout", 1); }\n'}
    assert codes(check(tmp_path, "kernel void k(global item_type *v) {}\n", files=files)) == ["not-checked"]
    assert codes(check(tmp_path, "kernel void k(global int *v) { *v = cout; }\n", files=files)) == ["compile"]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("Makefile.OpenCL", "other"), ("run.h.OpenCL", "header"), ("run.cpp.opencl", "cpp"), ("gemv.opencl", "opencl")],
)
def test_the_opencl_edition_of_another_file_is_no_kernel(name, kind):
    assert file_kind(f"/project/{name}") == kind


def test_a_header_that_the_host_hands_over_as_a_program_is_no_error(tmp_path):
    source = '"""\n#include "scale.h"\n__kernel void k(__global int *v) { v[get_global_id(0)] = scale(); }\n"""'
    host = f"import pyopencl as cl\ncl.Program(context, {source}).compile(headers=[('scale.h', header)])\n"
    assert Severity.ERROR not in [finding.severity for finding in check(tmp_path, host, "run.py")]
    misspelt = host.replace("'scale.h'", "'scales.h'")
    assert Severity.ERROR in [finding.severity for finding in check(tmp_path, misspelt, "run.py")]


def test_a_macro_whose_name_the_host_fills_in_is_left_to_it(tmp_path):
    files = {"run.py": 'HEADER = """\n#define IMAGE_{key}_TYPE __global {pixel}*\n#define N{axis} 4\n"""\n'}
    assert codes(check(tmp_path, "kernel void k(IMAGE_src_TYPE src) {}\n", files=files)) == ["not-checked"]
    assert codes(check(tmp_path, "kernel void k(global int *v) { *v = N2; }\n", files=files)) == ["not-checked"]
    assert codes(check(tmp_path, "kernel void k(global int *v) { *v = NEAR; }\n", files=files)) == ["missing-define"]


PASTING_HOST = 'void build() { program("k", "#PARAMS", a, "#LOADS", b, "#SAVES", c, "index_type", d); }'


@pytest.mark.parametrize(
    "text",
    [
        "kernel void k(ulong total  PARAMS) {\n  if (total) out[0] = 1;\n}\n",
        "kernel void k(global int *out) {\n  int a = 0;\n  LOADS\n  int lid = 1;\n  out[lid] = a + loaded;\n}\n",
        "kernel void k(global index_type *out) { out[get_global_id(0)] = 1; }\n",
    ],
)
def test_code_that_a_host_pastes_in_through_macros_draws_only_a_note(tmp_path, text):
    files = {"host.cpp": PASTING_HOST, "other.cl": "#ifndef index_type\n#define index_type int\n#endif\n"}
    assert set(codes(check(tmp_path, text, files=files))) - {"unknown-size"} == {"not-checked"}
    broken = check(tmp_path, text + "kernel void other(global int *out) { out[0] = 1 }\n", files=files)
    assert "compile" in codes(broken)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cat common/sizes.h helpers.cl kernel.cl | xxd -i > source.inc", set()),
        ("cp common/sizes.h helpers.cl kernel.cl /usr/share/app", {"missing-include", "missing-define"}),
    ],
)
def test_files_that_a_script_joins_are_read_together(tmp_path, script, expected):
    files = {"embed.sh": script, "common/sizes.h": "#define STEP 2\n#define BIAS 1\n"}
    files["helpers.cl"] = "int scaled(int x) { return x * STEP; }\nkernel void other() {}\n"
    text = "kernel void k(global int *out) {\n  int a = BIAS;\n  out[get_global_id(0)] = scaled(a);\n}\n"
    assert set(codes(check(tmp_path, text, files=files))) == expected


def test_a_header_that_the_host_reads_is_put_in_front(tmp_path):
    files = {"host.c": 'char *head = load("conf/sizes.h");\nchar *body = load("kernel.cl");'}
    files["conf/sizes.h"] = "#define TILE 64\n"
    assert local_bytes(tmp_path, TILED, files) == (256, False)


def test_a_type_that_a_host_s_string_defines_draws_only_a_note(tmp_path):
    files = {"host.py": 'SINGLE = """\ntypedef float real;\n"""\nDOUBLE = "typedef double real;"\n'}
    text = "kernel void k(global real *out) {\n  real a, P;\n  P = 1;\n  out[get_global_id(0)] = P;\n}"
    assert set(codes(check(tmp_path, text, files=files))) - {"unknown-size"} == {"not-checked"}
    assert [finding.subject for finding in check(tmp_path / "alone", text) if finding.code == "missing-define"] == []


def test_an_option_right_behind_a_filled_in_part_is_seen(tmp_path):
    files = {"host.c": 'void add(char *to, char *more, int n) { sprintf(to, "%s-D TILE=%d", more, n); }'}
    assert set(codes(check(tmp_path, TILED, files=files))) - {"unknown-size"} == {"not-checked"}


def test_a_name_may_come_from_a_template_in_front(tmp_path):
    files = {"sizes.cl": "#define BITS <bits>\n#if BITS == 32\n#define twice(x) (2 * x)\n#endif\n"}
    text = '#include "sizes.cl"\nkernel void k(global int *out) { out[0] = twice(1); }'
    assert codes(check(tmp_path, text, files=files)) == ["not-checked"]
