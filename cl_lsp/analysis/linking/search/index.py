"""What a search of the workspace's text tells: which files are hosts, and where each kernel is defined."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.hosts.markers import host_language
from cl_lsp.analysis.model.host import HostLanguage
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import without_comments
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import file_kind
from cl_lsp.project.workspace import Workspace

MAX_FILES = 20_000

_ATTRIBUTE = r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)"
_GAP = rf"(?:\s|\\n|\\|\"|{_ATTRIBUTE})+"  # in a string, a signature may run over several pieces
_KERNEL = re.compile(rf"kernel{_GAP}void{_GAP}(\w+)")
_QUOTED = re.compile(r'"(\w+)')
_QUOTED_OR_ATTRIBUTE = re.compile(r"""["'.](\w+)""")
_IN_OTHER_ORDER = re.compile(rf"void{_GAP}(?:__)?kernel{_GAP}(\w+)\s*\(")


class Entry(NamedTuple):
    language: HostLanguage | None
    text: str  # kept for hosts only
    kernels: frozenset[str]
    mentions: frozenset[str]  # in a host: the words that could name a kernel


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
        self._entries: dict[str, Entry] = {}  # of the saved files, since the last listing
        self._telling: list[str] | None = None  # the hosts, and the files with kernels

    @property
    def is_complete(self) -> bool:
        return self.workspace.listing.is_complete and len(self.workspace.files()) <= MAX_FILES

    def advance(self, count: int) -> tuple[int, int]:
        """Reads some more files. How many have been read, and how many there are."""
        paths = self._paths()
        if len(self._entries) < len(paths):
            for path in [path for path in paths if path not in self._entries][:count]:
                self._entry(path, None)
        return len(self._entries), len(paths)

    def hosts(self, sources: Sources) -> Iterator[tuple[str, Entry]]:
        return ((path, entry) for path, entry in self._telling_entries(sources) if entry.language)

    def defining(self, name: str, sources: Sources) -> list[str]:
        return [path for path, entry in self._telling_entries(sources) if name in entry.kernels]

    def named(self, file_name: str) -> list[str]:
        return self.workspace.listing.named(file_name)

    def defines(self, path: str, name: str, sources: Sources) -> bool:
        return name in _scan(path, sources).kernels

    def _telling_entries(self, sources: Sources) -> Iterator[tuple[str, Entry]]:
        paths = self._paths()
        if self._telling is None:
            entries = ((path, self._entry(path, None)) for path in paths)
            self._telling = [path for path, entry in entries if entry.language or entry.kernels]
        for path in dict.fromkeys([*self._telling, *filter(self._holds, sources.overlays)]):
            yield path, self._entry(path, sources)

    def _holds(self, path: str) -> bool:
        return path.startswith(self.workspace.root + os.sep)

    def _paths(self) -> list[str]:
        listing = self.workspace.files()
        if listing is not self._listing:
            self._listing = listing
            self._entries = {}
            self._telling = None
        return listing[:MAX_FILES]

    def _entry(self, path: str, sources: Sources | None) -> Entry:
        if sources and path in sources.overlays:
            return _scan(path, sources)
        if path not in self._entries:
            self._entries[path] = _scan(path, Sources())
        return self._entries[path]


@per_file(weight=0.2)
def _scan(path: str, text: str) -> Entry:
    language = host_language(text, file_kind(path))
    naming = _QUOTED_OR_ATTRIBUTE if language is HostLanguage.PYTHON else _QUOTED
    kept = text if language else ""
    return Entry(language, kept, kernel_names(text), frozenset(naming.findall(kept)))
