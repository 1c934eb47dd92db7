"""Whatever is guessed, capped or left to the host never hides an error without a word."""

from dataclasses import replace

import pytest

from cl_lsp.analysis.model import Severity
from cl_lsp.analysis.queries.checks import Measure
from cl_lsp.analysis.session.session import Session
from tests.opencl.test_reading import described, kernel
from tests.support import check, codes, marked, request_for

BROKEN = "\nkernel void other(global float *data) { data[0] = data.length; }\n"


def errors(findings, text):
    return [marked(text, finding.span) for finding in findings if finding.severity is Severity.ERROR]


@pytest.mark.parametrize(
    "source",
    [
        kernel("${DTYPE} sum = 0; out[0] = sum;"),
        kernel("out[0] = $scale * 2;"),
        "#define TILE %(tile)d\n" + kernel("__local int cells[TILE]; out[0] = cells[0];"),
        "#define TILE %d\n" + kernel("out[0] = TILE;"),
        "#define TILE <tile>\n" + kernel("out[0] = TILE;"),
        kernel("out[0] = max(<least>, 1);"),
        kernel("out[0] = %.3f;"),
        "${helpers}\n" + kernel("out[0] = helper(out[1]);"),
        "float scale_${kind}(float x) { return x; }\n" + kernel("out[0] = scale_fast(out[1]);"),
        kernel("\n% if fast:\n float x = 1;\n% else:\n float x = 2;\n% endif\n out[0] = x;"),
        kernel("int rows = {{ height }}; int columns = {{ width }}; out[0] = rows * columns;"),
        kernel("int d = %d; int e = %d; out[d] = e;"),
        kernel("@@UNROLLED LOOP@@"),
        kernel("out[0] = {{ scale }} * 2;"),
        kernel("{% for i in range(4) %} out[0] += 1; {% endfor %}"),
        "kernel void k(global ${T} *in, ${T} scale, global float *out) { out[0] = in[0] * scale; }",
        kernel("% for i in range(4):\n  out[0] += 1;\n  % endfor"),
    ],
)
def test_a_template_draws_a_note_and_only_the_errors_that_are_its_own(tmp_path, source):
    assert codes(check(tmp_path, source)) == ["not-checked"]
    assert codes(check(tmp_path, source + BROKEN)) == ["not-checked", "compile"]
    assert "the host fills in" in described(tmp_path, source)["template"]


@pytest.mark.parametrize(
    "body",
    [
        "out[0] = @;",
        "out[0] = $;",
        "int d = 2; out[0] = oops %d;",
        'printf("%(x)d ${y} = %d", oops);',
        "out[0] = oops; // ${x}",
        "int one = 1, grid[1][1] = {{one}}; out[0] = grid[0][0] + oops;",
        "out[0] = oops;\n#if 0\n${x}\n#endif",
    ],
)
def test_what_only_resembles_a_placeholder_hides_no_error(tmp_path, body):
    assert codes(check(tmp_path, kernel(body))) == ["compile"]


@pytest.mark.parametrize(
    "body",
    [
        'printf("i=%d\\n, 1);',
        "int z = 1, a[2][2] = {{z}}\n out[0] = a[0][0];",
        "int i = 1; out[1] =%i;",
        "float gain = 1; out[0] = $gain;",
        "if (out[0]) ${ out[1] = 1; }",
        "int n = 1; if $(n) out[0] = 1;",
        "out[0] = 1 <%2;",
    ],
)
def test_a_typo_is_no_placeholder(tmp_path, body):
    text = kernel(body) + BROKEN
    found = check(tmp_path, text)
    assert "template" not in [finding.subject for finding in found]
    assert any(finding.span.start < text.index(BROKEN) for finding in found)
    assert errors(found, text)


def test_an_error_beside_a_placeholder_in_the_same_kernel_shows(tmp_path):
    text = kernel("out[0] = ${scale};\n out[1] = oops;")
    assert errors(check(tmp_path, text), text) == ["oops"]


def test_an_error_shows_beside_a_missing_header_however_many_names_are_unknown(tmp_path):
    calls = "".join(f"EACH_{number}(i) {{ out[i] = f{number}(i); }}\n" for number in range(20))
    assert codes(check(tmp_path, '#include "gone.h"\n' + kernel(calls) + BROKEN)) == ["missing-include", "compile"]


def test_warnings_give_way_to_an_error_and_the_cut_is_noted(tmp_path):
    found = check(tmp_path, kernel("".join(f"int unused{number};\n" for number in range(120))) + BROKEN)
    (note,) = (finding for finding in found if finding.code == "not-checked")
    assert [finding.severity for finding in found].count(Severity.ERROR) == 1
    assert note.message.startswith("21 more of the compiler's findings are not shown, none of them errors")


@pytest.mark.parametrize("name", ["k.cl", "k.cpp"])
@pytest.mark.parametrize(("generated", "expected"), [("#define N 4000", ["guessed header"]), ("#define N 4", [])])
def test_a_guessed_header_is_noted_where_an_ignored_one_differs(tmp_path, name, generated, expected):
    files = {"tests/params.h": "#define N 4", "build/params.h": generated, ".gitignore": "build/"}
    text = '#include "params.h"\n' + ("#include <sycl/sycl.hpp>\nsycl::queue q;" if name == "k.cpp" else "")
    assert [finding.subject for finding in check(tmp_path, text, name, files=files)] == expected


def test_a_file_that_is_included_inside_a_function_is_checked_there(tmp_path):
    files = {"k.cl": kernel('\n#include "step.inc"\n')}
    assert check(tmp_path, "out[0] = 1;\n", "step.inc", files=files) == ()
    assert errors(check(tmp_path, "out[0] = oops;\n", "step.inc", files=files), "out[0] = oops;") == ["oops"]


def test_a_define_that_breaks_the_compilers_header_is_an_error(tmp_path):
    found = check(tmp_path, kernel("out[0] = 1;"), defines=("uchar=1",))
    assert "a define breaks" in found[0].message


@pytest.mark.parametrize("stray", [";", "--", "(", "#!"])
def test_a_stray_first_character_does_not_make_a_kernel_another_language(tmp_path, stray):
    assert errors(check(tmp_path, stray + BROKEN), stray + BROKEN)


def test_lisp_that_holds_a_kernel_in_a_string_is_still_lisp(tmp_path):
    assert check(tmp_path, f'(defparameter *source* "{BROKEN}")') == ()


def test_a_stray_loop_pragma_gives_the_same_kernels_typed_as_opened(tmp_path):
    request, session = request_for(tmp_path, "#define ONE 1\n" + kernel("out[0] = ONE;")), Session()
    assert session.run(Measure(request)).kernels
    typed = Measure(replace(request, text="#pragma unroll\n" + request.text))
    assert session.run(typed) == Session().run(typed)
