"""The open documents. pygls's own class is not used: it breaks lines at a form feed, and then corrupts the text."""

import os
from collections.abc import Iterator

from cl_lsp.analysis.model.usage import Usage
from cl_lsp.base.sources import Stamp, read_text, stamp
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.server.protocol.uris import path_of
from cl_lsp.server.state.snapshots import Snapshot


class Document:
    def __init__(self, uri: str, path: str, language_id: str, version: int, snapshot: Snapshot) -> None:
        self.uri = uri  # as the client spells it
        self.path = path
        self.language_id = language_id
        self.version = version
        self.snapshot = snapshot
        self.usages: tuple[Usage, ...] = ()  # what its hosts do with its kernels, once the background has read them
        self.has_sought_hosts = False
        self.registers: tuple[tuple[int, int, str], ...] = ()  # for `Settings`, once a compiler has counted them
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
