"""Directives and brackets. What counts as a directive is held to a real preprocessor."""

import shutil
import subprocess

import pytest

from cl_lsp.base.brackets import closing_bracket, opening_bracket, split_at_commas, top_level_part
from cl_lsp.base.lexer import branches_at, code_only, defined_macros, directives, includes

DEFINES = r"""#define M_PLAIN 1
  #  define M_SPACED 1 // #define M_TRAILING
/* a comment */ #define M_AFTER_COMMENT 1
/*
#define M_IN_COMMENT 1
*/
// continued \
#define M_IN_LINE_COMMENT 1
#define M_CONTINUED 1 \
#define M_IN_BODY
const char *raw = R"x(
#define M_IN_RAW_STRING 1
)x", *text = "#define M_IN_STRING /*"; int n = 1'000;
#define M_LAST "*/"
"""


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_macros_are_those_that_gcc_defines(newline):
    text = DEFINES.replace("\n", newline)
    listed = subprocess.run(["g++", "-xc++", "-dM", "-E", "-"], input=text.encode(), capture_output=True, check=True)
    names = {line.split()[1] for line in listed.stdout.decode().splitlines()}
    assert set(defined_macros(text)) == {name for name in names if name.startswith("M_")}


def test_branches_are_given_innermost_first_and_the_guard_is_no_condition():
    text = '#ifndef G\n#define G\n#if A\n#elif B // or C\n#ifdef D\n#include "x.h"\n#endif\nint y;\n#endif\n#endif\n'
    assert [branch.rest for branch in branches_at(text, text.index("int y"))] == ["B", "G"]
    (include,) = (directive for directive in directives(text) if directive.header)
    assert [branch.rest for branch in include.conditions] == ["D", "B"]
    assert [branch.rest for branch in include.conditions[1].branches] == ["A", "B"]


def test_includes_keep_their_names_and_equal_those_of_an_edited_text():
    text = '#include "a b.h" // "c.h"\n// #include "d.h"\nint n;\n#include <e/f.h>\n#include NAME\n'
    assert [include.header for include in includes(text)] == ["a b.h", "e/f.h", ""]
    assert includes(text) == includes(text.replace("int n", "long count"))


def test_brackets_and_arguments():
    text = 'f(a[1], g(")", 2), [] { x, y; }) + 1'
    code = code_only(text)
    closing = closing_bracket(code, 1)
    assert (text[closing:], opening_bracket(code, closing)) == (") + 1", 1)
    items = [text[start:end].strip() for start, end in split_at_commas(code, 2, len(code))]
    assert items == ["a[1]", 'g(")", 2)', "[] { x, y; }"]
    assert closing_bracket("f(a, (b)", 1) is None


def test_the_part_at_file_scope_around_an_offset():
    code = "struct S { int a; } s; void f(int b) { if (b) { b = 1; } } int c;"
    parts = [top_level_part(code, code.index(word)) for word in ("a;", "int b", "b = 1")]
    assert [code[start:end].split()[0] for start, end, _ in parts] == ["struct", "void", "void"]
    assert ([part.is_in_body for part in parts], code[parts[2].end :]) == ([False, False, True], " int c;")
