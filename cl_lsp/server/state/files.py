"""Spans and edits of any file, in the client's terms."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from lsprotocol import types

from cl_lsp.analysis.model import Edit, Span
from cl_lsp.base.encoding import valid_unicode
from cl_lsp.base.lines import line_start
from cl_lsp.base.sources import read_text
from cl_lsp.server.protocol.client import Client
from cl_lsp.server.protocol.uris import uri_of
from cl_lsp.server.state.documents import Document
from cl_lsp.server.state.snapshots import Snapshot


class _Open(NamedTuple):
    document: Document
    snapshot: Snapshot
    version: int


class Files:
    """The texts as they were when a request was made. Ranges come out as they are now, after any edits since."""

    def __init__(self, documents: Iterable[Document], client: Client) -> None:
        self._client = client
        self._open = {
            os.path.normcase(document.path): _Open(document, document.snapshot, document.version)
            for document in documents
        }
        self._closed: dict[str, Snapshot] = {}

    def snapshot(self, path: str) -> Snapshot:
        if known := self._open.get(os.path.normcase(path)):
            return known.snapshot
        if path not in self._closed:
            self._closed[path] = Snapshot(read_text(path) or "", self._client.encoding)
        return self._closed[path]

    def uri(self, path: str) -> str:
        known = self._open.get(os.path.normcase(path))
        return known.document.uri if known else uri_of(path)

    def offset(self, path: str, position: types.Position) -> int | None:
        """Where a position of now was then; None if it has been typed since."""
        return self.snapshot(path).backward(self._present(path).offset(position))

    def surviving_range(self, span: Span) -> types.Range | None:
        """None if the text has been replaced since."""
        moved = self.snapshot(span.path).forward(span.start, span.end)
        return self._present(span.path).range(*moved) if moved else None

    def range(self, span: Span) -> types.Range:
        return self.surviving_range(span) or self.snapshot(span.path).range(span.start, span.end)

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.path), self.range(span))

    def any_edited(self, paths: Iterable[str]) -> bool:
        known = (self._open.get(os.path.normcase(path)) for path in paths)
        return any(file and file.snapshot is not file.document.snapshot for file in known)

    def can_place(self, edit: Edit) -> bool:
        """Whether the editor will put the edit where it is meant.

        It opens a closed file that is not UTF-8 in an encoding of its choice, and counts the columns by that.
        """
        path, start, end = edit.span
        text = self.snapshot(path).text
        if os.path.normcase(path) in self._open or (text[line_start(text, start) : end] + edit.text).isascii():
            return True
        return valid_unicode(text) == text

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit | None:
        """None where a file has changed since, an edit cannot be placed, or the client cannot create a file."""
        by_path: dict[str, list[types.TextEdit]] = {}
        for edit in sorted(edits, key=lambda edit: edit.span):
            if self.any_edited([edit.span.path]) or not self.can_place(edit):
                return None
            by_path.setdefault(edit.span.path, []).append(types.TextEdit(self.range(edit.span), edit.text))
        created = [path for path in by_path if os.path.normcase(path) not in self._open and not os.path.exists(path)]
        if created and not self._client.creates_files:
            return None
        if not (created or self._client.versioned_edits):
            return types.WorkspaceEdit(changes={self.uri(path): changes for path, changes in by_path.items()})
        return types.WorkspaceEdit(
            document_changes=[
                *(types.CreateFile(self.uri(path)) for path in created),
                *(types.TextDocumentEdit(self._identifier(path), changes) for path, changes in by_path.items()),
            ]
        )

    def _present(self, path: str) -> Snapshot:
        known = self._open.get(os.path.normcase(path))
        return known.document.snapshot if known else self.snapshot(path)

    def _identifier(self, path: str) -> types.OptionalVersionedTextDocumentIdentifier:
        known = self._open.get(os.path.normcase(path))
        return types.OptionalVersionedTextDocumentIdentifier(self.uri(path), known.version if known else None)
