"""Kernels in the strings of host files."""

import random

import pytest

from cl_lsp.analysis.frontend.embedded import strings
from cl_lsp.analysis.frontend.embedded.strings import kernel_strings
from cl_lsp.base.wrapped import unwrapped
from tests.fixes.harness import apply_fix
from tests.support import check, marked, measure

HOSTS = {
    "raw.cpp": 'auto source = R"CL(\nkernel void k(global int *out, long n) {\n  out[0] = NAME;\n}\n)CL";\n',
    "joined.c": (
        'const char *source = "#define ONE \\\\\\n" // é\n  "  1\\n"\n'
        '  "__kernel void k(__glo" "bal int *out, long n) {\\n"\n'
        '  "  if (n == \'\\\\n\') printf(\\"%d\\\\n\\", ONE); // a note\\n"\n  "  out[0] = NAME;\\n}";\n'
    ),
    "continued.c": 'char *source = "\\\n__kernel void k(__global int *out, long n) { \\\n  out[0] = NAME; \\\n}";\n',
    "lines.c": 'const char *lines[] = {\n "kernel void k(global int *out, long n)\\n",\n "{ out[0] = NAME; }\\n"};\n',
    "line_macro.c": (
        '#define NL "\\n"\nconst char *lines[] = {\n NL, "kernel void k(global int *out, long n) { // a note"\n'
        ' NL, "out[0] = NAME; }" NL};\n'
    ),
    "reversed.cpp": 'std::string source = "void kernel k(global int *out, long n) { out[0] = NAME; }";\n',
    "long.py": '# "é"\nSOURCE = """\nkernel void k(global int *out, long n) {\n  out[0] = NAME;\n}"""\n',
    "added.py": "build(context, 'kernel void k(global int *out, long n) {' +\n  r'out[0] = NAME; }')\n",
    "filled.py": 'AT = 3\nsource = f"""kernel void k(global int *out, long n) {{\n  out[{AT}] = NAME;\n}}"""\n',
    "stringified.c": (
        "#define TEXT(...) #__VA_ARGS__\nint size = f(1);\nconst char *source = TEXT(\n"
        '  kernel void k(global int *out, long n) { printf("%ld\\n", n); out[0] = NAME; }\n);\n'
    ),
    "preamble.cpp": (
        'const std::string types = "typedef long count;\\n";\n'
        'const std::string source = ns::types + R"(kernel void k(global int *out, count n) { out[0] = NAME; })";\n'
    ),
    "preamble.py": (
        'TYPES = "typedef long count;"\nS = TYPES + "kernel void k(global int *out, count n) { out[0] = NAME; }"\n'
    ),
    "macro_pieces.cpp": (
        'string source() { return Q(typedef long count;) + Q(kernel void k) + "(" + Q(global int *out, count n)\n'
        '+ "#ifdef MASKED" + Q(, global int *mask) + "#endif" + ") {" + Q(out[0] = NAME;) + "}"; }\n'
    ),
    "macro.cl": (
        "// A licence\nMSTRINGIFY(\\n#define ONE 1\\n\n"
        'kernel void k(global int *out, long n) { printf("%d\\n", ONE); out[0] = NAME; }\n);\n'
    ),
    "defined_macro.cl": (
        "#define STRINGIFY(A) #A\nSTRINGIFY(\nkernel void k(global int *out, long n) { out[0] = NAME; }\n)\n"
    ),
    "declared_macro.cl": (
        "#define QUOTE(A) #A\nstd::string source = QUOTE(\n"
        "kernel void k(global int *out, long n) { out[0] = NAME; }\n);\n"
    ),
    "declared_raw.cl": (
        '#pragma once\nconst char *source = R"(\nkernel void k(global int *out, long n) { out[0] = NAME; }\n)";\n'
    ),
    "lines.cl": '// A licence\n"kernel void k(global int *out, long n)\\n"\n"{ out[0] = NAME; }\\n"\n',
    "wrapped.opencl": '// A licence\nR"(\nkernel void k(global int *out, long n)\n)"\nR"({ out[0] = NAME; })"\n',
}


@pytest.mark.parametrize("name", HOSTS)
def test_sizes_errors_and_fixes_land_in_the_right_place(tmp_path, name):
    sound, broken = HOSTS[name].replace("NAME", "n"), HOSTS[name].replace("NAME", "oops")
    assert check(tmp_path, sound, name) == ()
    (report,) = measure(tmp_path, sound, name).kernels
    assert [(marked(sound, one.span), one.layout.size) for one in report.kernel.arguments] == [("out", 8), ("n", 8)]
    assert [marked(broken, one.span) for one in check(tmp_path, broken, name)] == ["oops"]
    assert apply_fix(tmp_path, sound.replace("= n;", "= n "), "compiler-fix", name).text == sound.replace(
        "= n;", "= n; "
    )


@pytest.mark.parametrize(
    "source",
    [
        'S = """kernel void k(global %(type)s *out) { out[0] = %(value)s; }""" % values',
        'S = """kernel void k(global %s *out) { out[0] = 1; }"""',
        'S = """kernel void k(global ${type} *out) { out[0] = 1; }"""',
        'S = f"""kernel void k(global {kind} *out) {{ out[0] = 1; }}"""',
        'S = """kernel void k(global {0} *out) {{\n out[0] = 1; }}"""',
        'S = preamble + "kernel void k(global real *out) { helper(out); }"',
    ],
)
def test_a_string_that_is_completed_at_run_time_is_noted_as_not_checked(tmp_path, source):
    (finding,) = check(tmp_path, source + "\n", "host.py")
    assert (finding.code, marked(source, finding.span)) == ("not-checked", "kernel void k(")


def test_a_lost_brace_does_not_make_a_string_pass(tmp_path):
    (finding,) = check(tmp_path, HOSTS["raw.cpp"].replace("}", ""), "raw.cpp")
    assert (finding.code, "braces" in finding.message) == ("not-checked", True)


def test_each_of_many_strings_is_checked_and_those_past_the_limit_are_noted(tmp_path, monkeypatch):
    monkeypatch.setattr(strings, "MAX_PROGRAMS", 34)
    values = ["1"] * 33 + ["oops", "1"]
    source = "".join(f'S{at} = "kernel void k(global int *o) {{ *o = {value}; }}"\n' for at, value in enumerate(values))
    assert [finding.code for finding in check(tmp_path, source, "host.py")] == ["compile", "not-checked"]


@pytest.mark.parametrize(
    "source",
    [
        'S = "kernel void k(global TYPE *out) { out[0] = 1; }"\nbuild(S.replace("TYPE", name))',
        'S = "kernel void k(global int *out) { out[WIDTH] = 1; }"\nbuild(S, f"-DWIDTH={width}")',
        'A = "int one() { return 1; }"\nB = "kernel void k(global int *p) { *p = one(); }"\nbuild(A + B)',
    ],
)
def test_a_name_that_the_host_supplies_is_no_error_but_is_noted(tmp_path, source):
    assert [finding.code for finding in check(tmp_path, source + "\n", "host.py")] == ["not-checked"]


@pytest.mark.parametrize(
    "source",
    [
        'def f():\n    """Builds kernel void k(args) { body }."""',
        'S = "kernel void k(device float *out [[buffer(0)]]) { out[0] = 1; }"',
        '# S = "kernel void k(oops x) {}"',
    ],
)
def test_prose_and_other_languages_stay_quiet(tmp_path, source):
    assert check(tmp_path, source + "\n", "host.py") == ()


@pytest.mark.parametrize("seed", range(5))
def test_mutated_hosts_keep_their_offsets(seed):
    rng = random.Random(seed)
    for _ in range(300):
        name = rng.choice(list(HOSTS))
        text = HOSTS[name]
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(["", *"\"'\\\n\r(){}é#", 'R"', '"""', "/*"]) + text[at + rng.randint(0, 3) :]
        programs = [*kernel_strings(text, is_python=name.endswith(".py")), unwrapped(text) or text]
        assert {len(program) for program in programs} == {len(text)}, text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("out[0] = helper(1);", ["not-checked"]),
        ("half h = 1;", ["not-checked"]),
        ("out[0] = 1", ["not-checked", "compile"]),
    ],
)
def test_a_string_behind_unknown_text_is_measured_and_held_to_the_syntax(tmp_path, body, expected):
    source = f'S = preamble() + "kernel void k(global int *out) {{ {body} }}"\n'
    assert [finding.code for finding in check(tmp_path, source, "host.py")] == expected
    assert [report.kernel.name for report in measure(tmp_path, source, "host.py").kernels] == ["k"]
