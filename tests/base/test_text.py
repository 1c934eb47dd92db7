"""Decoding, lines, edits and masking."""

import pytest

from cl_lsp.base.edits import difference
from cl_lsp.base.encoding import decode
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import LineIndex
from cl_lsp.project.workspace import source_files


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"])
def test_decoding_gives_the_text_and_a_way_back(codec):
    text = "// Größe\r\nkernel void k() {}"
    decoded, encoding = decode(text.encode(codec))
    assert (decoded, encoding.encode(decoded)) == (text, text.encode(codec))


def test_only_line_feeds_and_carriage_returns_end_lines():
    lines = LineIndex("a\fb\u2028c\r\nd\re\n")
    assert [lines.line(number) for number in range(4)] == ["a\fb\u2028c", "d", "e", ""]
    assert (lines.offset(0, 99), lines.offset(9, 0), lines.position(7)) == (5, 11, (1, 0))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("abc", "abc", (3, 3, 3)), ("abc", "aXbc", (1, 1, 2)), ("aaa", "aa", (2, 3, 2)), ("", "x", (0, 0, 1))],
)
def test_difference_is_the_smallest_replacement(old, new, expected):
    assert difference(old, new) == expected


def test_masking_keeps_code_and_length():
    text = 'a /* { */ "//\\"" \'}\' R"x()")x" 1\'000\'000 // b \\\n c\nd'
    assert code_only(text).split() == ["a", "1'000'000", "d"]
    assert len(code_only(text)) == len(text)


def test_a_walk_honours_ignore_files(tmp_path):
    for name in ("src/a.CL", "src/gen.cl", "src/keep/gen.cl", "src/build/b.cl", "src/.hidden/c.cl", ".git/HEAD"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / ".gitignore").write_text("build/\ngen.cl\n")
    (tmp_path / "src/keep/.gitignore").write_text("!gen.cl\n")
    assert source_files(str(tmp_path / "src")) == [str(tmp_path / "src/a.CL"), str(tmp_path / "src/keep/gen.cl")]
