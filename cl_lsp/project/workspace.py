"""The source files under a folder, and who includes whom."""

import os
import re
import time
from collections.abc import Iterator
from itertools import islice, takewhile

from pathspec import GitIgnoreSpec

from cl_lsp.base.sources import Stamp, read_text, stamp
from cl_lsp.project.file_kinds import SOURCE_SUFFIXES, suffix

MAX_ENTRIES = 100_000  # a file opened from a home folder must not start a walk of the whole disk
_FRESH_SECONDS = 5.0
_NEVER_SOURCE = {"node_modules", "__pycache__", "CMakeFiles"}
_INCLUDE = re.compile(r"#[ \t]*include\b([^\r\n]*)")
_FILE_NAME = re.compile(r"[^\s\"<>()/\\,]+\.\w+|(?<=\")[^\"/\\]+\.\w+(?=\")")

_Ignores = tuple[tuple[str, GitIgnoreSpec], ...]


def source_files(folder: str, limit: int | None = None, *, deep: bool = True) -> list[str]:
    """The sources below `folder`, in order, without hidden folders, Python environments and what git ignores."""
    entries = islice(_walk(folder, _inherited_ignores(os.path.abspath(folder)), deep), limit)
    return [path for path in entries if suffix(path) in SOURCE_SUFFIXES]


class Workspace:
    """A lazily taken, briefly kept listing of one root."""

    def __init__(self, root: str, *, is_project: bool = True) -> None:
        """A folder that is no project, such as a home folder, is listed without those below it."""
        self.root = root
        self._is_project = is_project
        self._files: list[str] = []
        self._suffixes: set[str] = set()
        self._stale_at = float("-inf")
        self._includers: dict[tuple[str, frozenset[str]], list[str]] = {}
        self._included: dict[str, tuple[Stamp, frozenset[str]]] = {}

    def files(self) -> list[str]:
        started = time.monotonic()
        if started > self._stale_at:
            self._files = source_files(self.root, MAX_ENTRIES, deep=self._is_project)
            self._suffixes = set(map(suffix, self._files))
            self._includers.clear()
            # A large tree is listed less often, so that listing never takes much of the time.
            self._stale_at = time.monotonic() + max(_FRESH_SECONDS, 50 * (time.monotonic() - started))
        return self._files

    def has_files(self, suffixes: frozenset[str]) -> bool:
        self.files()
        return not suffixes.isdisjoint(self._suffixes)

    def refresh(self) -> None:
        self._stale_at = float("-inf")

    def folders_holding(self, header: str, near: str) -> list[str]:
        """The folders from which `#include "header"` would resolve, the closest to `near` first."""
        parts = os.path.normpath(header).split(os.sep)
        up = parts.count(os.pardir)
        tail = os.sep + os.path.join("", *parts[up:])
        folders = [path[: -len(tail)] for path in self.files() if path.endswith(tail)]
        if up:  # any folder that far below would do, and those on the way to the header are known to exist
            folders = [os.path.join(folder, *parts[up : 2 * up]) for folder in folders if 2 * up < len(parts)]
        return closest_first(folders, near)

    def includers(self, header: str, suffixes: frozenset[str]) -> list[str]:
        """Files with one of `suffixes` that name `header` in an include, directly or through other headers.

        Matching is by file name, so the caller's compiler has the last word. Direct and close ones come first.
        """
        files = self.files()
        if (header, suffixes) not in self._includers:
            self._includers[header, suffixes] = self._find_includers(
                header, [p for p in files if suffix(p) in suffixes]
            )
        return self._includers[header, suffixes]

    def _find_includers(self, header: str, candidates: list[str]) -> list[str]:
        found: list[str] = []
        seen = {header}
        names = {os.path.basename(header)}
        while names:
            level = [path for path in candidates if path not in seen and names & self.included_names(path)]
            seen.update(level)
            found += closest_first(level, header)
            names = {os.path.basename(path) for path in level}
        return found

    def included_names(self, path: str) -> frozenset[str]:
        current = stamp(path)
        known = self._included.get(path)
        if known is None or known[0] != current:
            lines = _INCLUDE.findall(read_text(path) or "")
            known = self._included[path] = current, frozenset(_FILE_NAME.findall("\n".join(lines)))
        return known[1]


def closest_first(paths: list[str], near: str) -> list[str]:
    return sorted(paths, key=lambda path: (-shared_depth(path, near), len(path), path))


def shared_depth(one: str, other: str) -> int:
    """How many leading path components the two have in common."""
    pairs = zip(one.split(os.sep), other.split(os.sep), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _walk(folder: str, ignores: _Ignores, deep: bool) -> Iterator[str]:
    ignores = (*ignores, *_own_ignores(os.path.abspath(folder)))
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError:
        return
    folders = []
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            skipped = entry.name.startswith(".") or entry.name in _NEVER_SOURCE
            if not skipped and not _is_ignored(entry.path, "/", ignores):
                folders.append(entry.path)
        elif suffix(entry.name) not in SOURCE_SUFFIXES or not _is_ignored(entry.path, "", ignores):
            yield entry.path
    for path in folders if deep else ():
        if not os.path.exists(os.path.join(path, "pyvenv.cfg")):
            yield from _walk(path, ignores, deep)


def _is_ignored(path: str, ending: str, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(os.path.abspath(path)[len(folder) :].lstrip(os.sep) + ending).include
        if verdict is not None:
            return verdict
    return False


def _own_ignores(folder: str) -> _Ignores:
    text = read_text(os.path.join(folder, ".gitignore"))
    try:
        return ((folder, GitIgnoreSpec.from_lines(text.splitlines())),) if text else ()
    except ValueError:  # git itself passes over a pattern that it cannot read
        return ()


def _inherited_ignores(folder: str) -> _Ignores:
    """The ignore files between the repository's top and `folder`; none if they ignore the folder asked for."""
    ignores: _Ignores = ()
    current = folder
    while not os.path.exists(os.path.join(current, ".git")):
        if current == os.path.dirname(current):
            return ()
        current = os.path.dirname(current)
        ignores = (*_own_ignores(current), *ignores)
    return () if _is_ignored(folder, "/", ignores) else ignores
