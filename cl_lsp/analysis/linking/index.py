"""What a search of the workspace's text tells: which files are hosts, and where each kernel is defined."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cl_lsp.analysis.frontend.host.markers import host_language
from cl_lsp.analysis.model.host import HostLanguage
from cl_lsp.analysis.text.masking import without_comments
from cl_lsp.analysis.text.sources import Sources, Stamp, read_text, stamp
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.workspace import Workspace

MAX_FILES = 20_000
MAX_FILE_BYTES = 2 << 20

_ATTRIBUTE = r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)"
_GAP = rf"(?:\s|\\n|\\|\"|{_ATTRIBUTE})+"  # in a string, a signature may run over several pieces
_KERNEL = re.compile(rf"kernel{_GAP}void{_GAP}(\w+)")
_IN_OTHER_ORDER = re.compile(rf"void{_GAP}(?:__)?kernel{_GAP}(\w+)\s*\(")


class Entry(NamedTuple):
    stamp: Stamp
    language: HostLanguage | None
    text: str  # kept for hosts only
    kernels: frozenset[str]


def kernel_names(text: str) -> frozenset[str]:
    if "kernel" not in text:
        return frozenset()
    found = _KERNEL.findall(text) + _IN_OTHER_ORDER.findall(text)
    if found and ("//" in text or "/*" in text):
        code = without_comments(text)
        found = [name for name in found if name in code]
    return frozenset(found)


class Index:
    """Brought up to date when it is asked, and whenever the workspace has been listed anew."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._listing: list[str] | None = None
        self._kinds: dict[str, FileKind] = {}
        self._entries: dict[str, Entry] = {}
        self._checked: set[str] = set()  # since the last listing

    @property
    def is_complete(self) -> bool:
        return len(self.workspace.files()) <= MAX_FILES

    def refresh(self) -> None:
        self._checked.clear()

    def advance(self, count: int) -> tuple[int, int]:
        """Reads some more files. How many have been read, and how many there are."""
        paths = self._paths()
        for path in [path for path in paths if path not in self._checked][:count]:
            self._entry(path, None)
        return len(self._checked), len(paths)

    def hosts(self, sources: Sources) -> Iterator[tuple[str, Entry]]:
        for path, kind in self._paths().items():
            if kind is not FileKind.OPENCL and (entry := self._entry(path, sources)).language:
                yield path, entry

    def defining(self, name: str, sources: Sources) -> list[str]:
        paths = dict.fromkeys([*self._paths(), *filter(self._holds, sources.overlays)])
        return [path for path in paths if name in self._entry(path, sources).kernels]

    def defines(self, path: str, name: str, sources: Sources) -> bool:
        return name in _entry_of_text(path, sources.text(path) or "").kernels

    def _holds(self, path: str) -> bool:
        return path.startswith(self.workspace.root + os.sep)

    def _paths(self) -> dict[str, FileKind]:
        listing = self.workspace.files()
        if listing is not self._listing:
            self._listing, self._kinds = listing, {path: file_kind(path) for path in listing[:MAX_FILES]}
            self._entries = {path: entry for path, entry in self._entries.items() if path in self._kinds}
            self._checked.clear()
        return self._kinds

    def _entry(self, path: str, sources: Sources | None) -> Entry:
        if sources and path in sources.overlays:
            return _entry_of_text(path, sources.overlays[path])
        if path not in self._checked:
            self._checked.add(path)
            current = stamp(path)
            if path not in self._entries or self._entries[path].stamp != current:
                text = read_text(path) if current and current[1] <= MAX_FILE_BYTES else None
                self._entries[path] = _scan(path, text or "", current)
        return self._entries[path]


@lru_cache(maxsize=16)
def _entry_of_text(path: str, text: str) -> Entry:
    return _scan(path, text, None)


def _scan(path: str, text: str, current: Stamp) -> Entry:
    language = host_language(text, file_kind(path))
    return Entry(current, language, text if language else "", kernel_names(text))
