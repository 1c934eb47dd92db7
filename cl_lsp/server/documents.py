"""The open documents. pygls's own class is not used: it breaks lines at a form feed, and then corrupts the text."""

import os
import re
import zlib
from collections.abc import Iterator

from pygls import uris

from cl_lsp.analysis.text.sources import Stamp, read_text, stamp
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.server.snapshots import Snapshot


class Document:
    def __init__(self, uri: str, path: str, language_id: str, version: int, snapshot: Snapshot) -> None:
        self.uri = uri  # as the client spells it
        self.path = path
        self.language_id = language_id
        self.version = version
        self.snapshot = snapshot
        self._on_disk: tuple[Stamp, str | None] = None, None

    @property
    def text(self) -> str:
        return self.snapshot.text

    @property
    def kind(self) -> FileKind:
        return file_kind(self.path, self.language_id)

    def differs_from_disk(self) -> bool:
        if (current := stamp(self.path)) != self._on_disk[0]:
            self._on_disk = current, read_text(self.path)
        return self._on_disk[1] != self.text


class Documents:
    def __init__(self) -> None:
        self._by_uri: dict[str, Document] = {}

    def __iter__(self) -> Iterator[Document]:
        return iter(list(self._by_uri.values()))

    def get(self, uri: str) -> Document | None:
        """Clients do not always escape one file's URI the same way twice."""
        return self._by_uri.get(uri) or ((path := path_of(uri)) and self.at(path)) or None

    def at(self, path: str) -> Document | None:
        key = os.path.normcase(path)
        return next((document for document in self._by_uri.values() if os.path.normcase(document.path) == key), None)

    def add(self, document: Document) -> None:
        self._by_uri[document.uri] = document

    def remove(self, document: Document) -> None:
        del self._by_uri[document.uri]


def path_of(uri: str) -> str | None:
    try:
        path = uris.to_fs_path(re.sub(r"^file://localhost/", "file:///", uri))
    except ValueError:
        return None
    return os.path.abspath(path) if path and "\0" not in path else None


def stand_in_path(uri: str, root: str | None) -> str:
    """A path that does not exist, for a document that has none. The root's configuration applies to it."""
    name = re.sub(r"[^\w.+-]", "_", re.split(r"[:/]", uri.partition("?")[0])[-1])[-100:].strip(".") or "untitled"
    folder = f".unsaved-{zlib.crc32(uri.encode(errors='replace')):08x}"
    return os.path.join(root or os.path.abspath(os.sep), folder, name)
