"""The listing, the include graph, and one file's headers."""

import os

import pytest

from cl_lsp.base import sources
from cl_lsp.base.lexer import includes
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, SOURCE_SUFFIXES
from cl_lsp.project.include_tree import HeaderSearch, include_tree
from cl_lsp.project.listing import Listing
from cl_lsp.project.workspace import Workspace
from tests.projects import write


def includers(folder, header):
    found = Workspace(str(folder)).includes.includers(str(folder / header), SOURCE_SUFFIXES)
    return [os.path.relpath(path, folder).replace(os.sep, "/") for path in found]


def test_includers_come_direct_first_and_a_namesake_has_its_own(tmp_path):
    files = {
        "a/util.h": '#include "outer.h"',
        "a/outer.h": '#include "util.h"',
        "a/k.cl": '#include "outer.h"',
        "a/idle.cl": '/* #include "util.h" */',
        "b/util.h": "",
        "b/k.cl": '#include "util.h"',
        "c/k.cl": "#include QUOTE(FOLDER/util.h)",
    }
    write(tmp_path, files)
    assert includers(tmp_path, "a/util.h") == ["a/outer.h", "c/k.cl", "a/k.cl"]
    assert includers(tmp_path, "b/util.h") == ["b/k.cl", "c/k.cl"]


def test_each_file_is_read_once_and_only_if_it_is_reached(tmp_path, monkeypatch):
    headers = {f"h{number}.h": f'#include "h{number + 1}.h"' for number in range(50)}
    write(tmp_path, {**headers, "k.cl": '#include "h48.h"'})
    read, read_text = [], sources.read_text
    monkeypatch.setattr(sources, "read_text", lambda path: read.append(os.path.basename(path)) or read_text(path))
    graph = Workspace(str(tmp_path)).includes
    included = [name for name in headers if list(graph.includers(str(tmp_path / name), OPENCL_SUFFIXES))]
    assert (included, sorted(read)) == (["h48.h", "h49.h"], ["h48.h", "h49.h", "k.cl"])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"src/lib/gain.h": "1", "far/gain.h": "2"}, "src/lib"),
        ({"a/gain.h": "1", "b/gain.h": "1"}, "a"),
        ({"a/gain.h": "1", "b/gain.h": "2"}, None),
    ],
    ids=["closest", "copies", "tie"],
)
def test_a_header_is_guessed_unless_equally_close_ones_differ(tmp_path, files, expected):
    write(tmp_path, files)
    guess = Workspace(str(tmp_path)).guess_folder("gain.h", str(tmp_path / "src" / "k.cl"))
    assert guess == (expected and str(tmp_path / expected))


def test_a_tree_is_kept_until_a_header_changes_or_a_closer_one_appears(tmp_path):
    write(tmp_path, {"include/a.h": '#include "b.h"', "include/b.h": ""})
    search, workspace = HeaderSearch((str(tmp_path / "include"),)), Workspace(str(tmp_path))

    def tree():
        return include_tree(str(tmp_path / "k.c"), includes('#include "a.h"'), search, Sources(), workspace)

    assert tree() is tree()
    assert len(tree().headers) == 2
    write(tmp_path, {"include/a.h": ""})
    assert list(tree().headers) == [str(tmp_path / "include" / "a.h")]
    write(tmp_path, {"a.h": ""})
    os.utime(tmp_path, (0, 0))  # the clock may not have ticked
    assert list(tree().headers) == [str(tmp_path / "a.h")]


def test_a_folder_that_cannot_be_read_is_named(tmp_path, monkeypatch):
    write(tmp_path, {"locked/a.cl": "", "k.cl": ""})
    scandir = os.scandir

    def refusing(folder):  # permissions do not hold for root
        if folder.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert Listing(str(tmp_path)).skipped() == [
        (str(tmp_path / "locked"), "this folder cannot be read: Permission denied", True)
    ]
