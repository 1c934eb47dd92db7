"""Fixed texts that are not saved yet."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cl_lsp.analysis.model import Edit, Fix
from cl_lsp.base.edits import apply_edits
from cl_lsp.base.encoding import decode, encode
from cl_lsp.base.saving import Replacement, replace_files
from cl_lsp.cli.inputs import read_bytes


class Original(NamedTuple):
    data: bytes | None  # None for a file that does not exist
    text: str


class Applied(NamedTuple):
    path: str  # of the file whose finding it mends
    fix: Fix


class Change(NamedTuple):
    """Files that are saved together or not at all, since a fix spans them."""

    paths: frozenset[str]
    fixes: tuple[Applied, ...]


class Draft:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.changes: list[Change] = []
        self._originals: dict[str, Original] = {}

    def original(self, path: str) -> Original:
        """Raises UnreadableError."""
        if path not in self._originals:
            data = read_bytes(path) if os.path.lexists(path) else None
            self._originals[path] = Original(data, decode(data or b""))
        return self._originals[path]

    def text(self, path: str) -> str:
        return self.texts[path] if path in self.texts else self.original(path).text

    def edited(self, edits: list[Edit]) -> dict[str, str]:
        """The texts that the edits would give. The draft stays as it is."""
        paths = dict.fromkeys(edit.span.path for edit in edits)
        return {
            path: apply_edits(self.text(path), (edit for edit in edits if edit.span.path == path)) for path in paths
        }

    def accept(self, texts: dict[str, str], fixes: Iterable[Applied]) -> None:
        self.texts |= texts
        joined = [change for change in self.changes if not change.paths.isdisjoint(texts)]
        self.changes = [change for change in self.changes if change not in joined]
        paths = frozenset(texts).union(*(change.paths for change in joined))
        self.changes.append(Change(paths, (*(fix for change in joined for fix in change.fixes), *fixes)))

    def save(self, change: Change) -> None:
        """Raises an OSError that names the file."""
        replace_files(dict(self._replacements(sorted(change.paths))))

    def _replacements(self, paths: Iterable[str]) -> Iterator[tuple[str, Replacement]]:
        for path in paths:
            data = self.original(path).data
            yield path, Replacement(data, encode(self.texts[path], like=data or b""))
