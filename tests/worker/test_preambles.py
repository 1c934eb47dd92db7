"""A kept preamble leaves no file, and does not age."""

import os

import pytest

from cl_lsp.analysis.clang import preamble_store, translation_unit
from cl_lsp.analysis.clang.translation_unit import PREAMBLE_AT_ONCE, TranslationUnit

needs_anonymous_files = pytest.mark.skipif(not preamble_store.has_anonymous_files(), reason="no anonymous files")


def anonymous_files():
    paths = [f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd")]
    return {os.stat(path).st_ino for path in paths if os.path.exists(path) and "memfd:preamble" in os.readlink(path)}


class Editor:
    def __init__(self, folder):
        self.path, self.header = str(folder / "main.c"), str(folder / "size.h")
        for path in (self.path, self.header):
            open(path, "w").close()
        self.unit = TranslationUnit(self.path, ["-xc"], self.files(1, 1), PREAMBLE_AT_ONCE)

    def files(self, width, count):
        return {self.header: f"typedef char row[{width}];\n", self.path: f'#include "size.h"\nrow table[{count}];\n'}

    def size(self, width, count):
        self.unit.reparse(self.files(width, count))
        return self.unit.cursor.children()[-1].type.size


@needs_anonymous_files
def test_one_anonymous_file_serves_until_a_header_changes(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    others = anonymous_files()
    editor = Editor(tmp_path)
    (first,) = anonymous_files() - others
    assert [editor.size(1, count) for count in (2, 3)] == [2, 3]
    assert anonymous_files() - others == {first}
    assert [editor.size(16, count) for count in (2, 3)] == [32, 48]
    (second,) = anonymous_files() - others
    assert second != first
    assert list(temporary.iterdir()) == []
    editor.unit.close()
    assert anonymous_files() <= others


def test_without_anonymous_files_a_unit_is_renewed(tmp_path, monkeypatch):
    for module in (preamble_store, translation_unit):
        monkeypatch.setattr(module, "has_anonymous_files", lambda: False)
    monkeypatch.setattr(translation_unit, "_index", translation_unit._index.__wrapped__)
    monkeypatch.setattr(preamble_store, "MAX_LAYERS", 3)
    parses, parse = [], translation_unit._parse
    monkeypatch.setattr(translation_unit, "_parse", lambda *arguments: parses.append(1) or parse(*arguments))
    editor = Editor(tmp_path)
    assert [editor.size(1, count) for count in range(1, 10)] == list(range(1, 10))
    assert len(parses) == 3
