"""The source files below a folder."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from cl_lsp.base.sources import read_text
from cl_lsp.project.file_kinds import SOURCE_SUFFIXES, suffix

MAX_ENTRIES = 100_000  # a file opened from a home folder must not start a walk of the whole disk
_OTHER_HOSTS = frozenset(
    {
        ".m",
        ".mm",
        ".cu",
        ".hip",
        ".rs",
        ".go",
        ".java",
        ".kt",
        ".scala",
        ".cs",
        ".jl",
        ".f90",
        ".swift",
        ".pyx",
        ".ipynb",
    }
)
_BUILD_SCRIPT = re.compile(
    r"(?i:(?:gnu)?makefile.*)|CMakeLists\.txt|meson\.build|BUILD|.*\.(?:mk|cmake|bazel|vcxproj|sh)"
)
_NEVER_SOURCE = {"node_modules", "__pycache__", "CMakeFiles"}

_Ignores = tuple[tuple[str, GitIgnoreSpec], ...]


class Skipped(NamedTuple):
    """A folder that may hold sources, but was not entered."""

    path: str
    reason: str  # with the remedy
    is_unreadable: bool


class Listing:
    """In order, and without hidden folders, Python environments and what git ignores."""

    def __init__(self, folder: str, limit: int | None = None, *, deep: bool = True, with_ignored: bool = False) -> None:
        """The walk stops after `limit` files of any kind. `with_ignored` also takes in hosts that cannot be read."""
        self._deep, self._with_ignored = deep, with_ignored
        self._links: list[str] = []
        self._unreadable: list[Skipped] = []
        self.folder = folder
        walk = self._walk(folder, () if with_ignored else _inherited_ignores(os.path.abspath(folder)))
        suffixes = SOURCE_SUFFIXES | _OTHER_HOSTS if with_ignored else SOURCE_SUFFIXES
        self.files: list[str] = []
        self.build_scripts: list[str] = []
        for path in islice(walk, limit):
            if suffix(path) in suffixes:
                self.files.append(path)
            elif _BUILD_SCRIPT.fullmatch(os.path.basename(path)):
                self.build_scripts.append(path)
        self.is_complete = next(walk, None) is None

    def named(self, file_name: str) -> list[str]:
        return self._by_name.get(file_name, [])

    def folders_holding(self, header: str) -> list[str]:
        """Returns the folders from which `#include "header"` would find a listed file."""
        parts = os.path.normpath(header).split(os.sep)
        up = parts.count(os.pardir)
        tail = os.sep + os.path.join("", *parts[up:])
        folders = [path[: -len(tail)] for path in self.named(parts[-1]) if path.endswith(tail)]
        if up:  # any folder that far below would do, and those on the way to the header are known to exist
            return [os.path.join(folder, *parts[up : 2 * up]) for folder in folders if 2 * up < len(parts)]
        return folders

    def skipped(self) -> list[Skipped]:
        """Returns the folders that cannot be read, and the links to folders whose files were not listed otherwise."""
        top = os.path.join(os.path.realpath(self.folder), "")
        targets = ((link, os.path.realpath(link)) for link in self._links)
        return self._unreadable + [
            Skipped(link, f"this link to {target} is not followed. Name it to have it checked, or exclude it.", False)
            for link, target in targets
            if not os.path.join(target, "").startswith(top) and _may_hold_sources(target)
        ]

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.files:
            found.setdefault(os.path.dirname(path), []).append(path)
        return found

    @cached_property
    def suffixes(self) -> frozenset[str]:
        return frozenset(map(suffix, self.files))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.files:
            found.setdefault(os.path.basename(path), []).append(path)
        return found

    def _walk(self, top: str, inherited: _Ignores) -> Iterator[str]:
        pending = [(top, inherited)]
        while pending:
            folder, ignores = pending.pop()
            if not self._with_ignored:
                ignores = (*ignores, *_own_ignores(os.path.abspath(folder)))
            folders: list[str] = []
            for entry in self._entries(folder):
                if not _is_folder(entry):
                    if suffix(entry.name) not in SOURCE_SUFFIXES or not _is_ignored(entry.path, "", ignores):
                        yield entry.path
                elif self._deep and _is_entered(entry, ignores):
                    (self._links if entry.is_symlink() else folders).append(entry.path)
            pending += [(path, ignores) for path in reversed(folders)]

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as scan:
                return sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            self._unreadable.append(Skipped(folder, f"this folder cannot be read: {error.strerror}", True))
            return []


def closest_first(paths: list[str], near: str) -> list[str]:
    return sorted(paths, key=lambda path: (-shared_depth(path, near), len(path), path))


def shared_depth(first: str, second: str) -> int:
    """Returns how many leading path components the two have in common."""
    pairs = zip(first.split(os.sep), second.split(os.sep), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()


def _is_entered(folder: os.DirEntry[str], ignores: _Ignores) -> bool:
    if folder.name.startswith(".") or folder.name in _NEVER_SOURCE or _is_ignored(folder.path, "/", ignores):
        return False
    return not os.path.exists(os.path.join(folder.path, "pyvenv.cfg"))


def _may_hold_sources(folder: str) -> bool:
    sample = Listing(folder, limit=1000)
    return bool(sample.files) or not sample.is_complete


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
