import ntpath
import os
from types import SimpleNamespace

import pytest
from pygls import uris

from cl_lsp.server.protocol.uris import path_of, stand_in_path
from cl_lsp.server.state.documents import Document, Documents
from cl_lsp.server.state.snapshots import Snapshot


@pytest.fixture
def windows(monkeypatch):
    for module in ("state.documents", "protocol.uris"):
        monkeypatch.setattr(f"cl_lsp.server.{module}.os", SimpleNamespace(path=ntpath))
    monkeypatch.setattr(uris, "IS_WIN", True)


def test_windows_uris_name_one_file_however_they_are_spelled(windows):
    uri = "file:///c%3A/My%20Kernels/a.cl"
    document = Document(uri, path_of(uri), "opencl", 1, Snapshot("", "utf-16"))
    opened = Documents()
    opened.add(document)
    assert document.path == "c:\\My Kernels\\a.cl"
    assert opened.get("file:///C:/my%20kernels/A.cl") is document
    assert path_of("file://host/share/a.cl") == "\\\\host\\share\\a.cl"


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "git:/a/../../b.cl?ref=x", "file:///a%00.cl", "file://[", ""])
def test_a_document_without_a_path_gets_one_below_the_root(uri, tmp_path):
    assert path_of(uri) is None
    path = stand_in_path(uri, str(tmp_path))
    assert os.path.dirname(os.path.dirname(os.path.normpath(path))) == str(tmp_path)
    assert not os.path.exists(path)
