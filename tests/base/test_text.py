"""Decoding, lines, edits and masking."""

import json
import random

import pytest

from cl_lsp.base.edits import difference
from cl_lsp.base.encoding import as_json, decode, encode, not_text
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import LineIndex
from cl_lsp.project.listing import Listing


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "latin-1", "gbk", "shift_jis", "cp1251"])
def test_an_edit_leaves_the_other_bytes_as_they_were(codec):
    text = "// Größe 增益 ゲイン Шум\r\nkernel void k() {}"
    data = text.encode(codec, "ignore")
    edited = decode(data).replace("void k", "void gain")
    assert not not_text(edited)
    assert edited.startswith("//")
    assert encode(edited, like=data) == text.replace("void k", "void gain").encode(codec, "ignore")


@pytest.mark.parametrize("codec", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
def test_wide_text_is_named(codec):
    assert "UTF-16" in not_text(decode("int n;\n".encode(codec)))


def test_binary_data_is_named_but_a_stray_control_character_is_not():
    assert "binary" in not_text(decode(random.Random(1).randbytes(600)))
    assert not not_text("int n;\x01\x1a\n" + "\0" * 500)


def test_json_holds_no_lone_surrogate():
    assert json.loads(as_json({"a": "\udce9 😀 \\udce9"})) == {"a": "\ufffd 😀 \\udce9"}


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
    assert Listing(str(tmp_path / "src")).files == [str(tmp_path / "src/a.CL"), str(tmp_path / "src/keep/gen.cl")]
