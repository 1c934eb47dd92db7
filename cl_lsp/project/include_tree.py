"""The headers that one file's compiler finds, followed by their text and kept until one of them changes."""

import os
import stat
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.base.cache import Cache, per_file
from cl_lsp.base.encoding import not_text
from cl_lsp.base.lexer import Directive, includes
from cl_lsp.base.sources import MAX_FILE_BYTES, Sources, Stamp, is_readable
from cl_lsp.project.listing import Listing
from cl_lsp.project.workspace import Workspace

_BYTES_AN_INCLUDE = 500


@dataclass(frozen=True)
class HeaderSearch:
    """How a compiler looks for headers. A front end overrides what differs for its language."""

    folders: tuple[str, ...] = ()
    forced: tuple[str, ...] = ()  # read before the file, as with `-include`

    def directives(self, path: str, sources: Sources) -> Sequence[Directive]:
        """Returns a header's directives. Only the includes are needed."""
        return _includes(path, sources)

    def is_supplied(self, name: str) -> bool:
        """Whether cl-lsp's own declarations stand in for the header, whatever the include folders hold."""
        return False

    def may_guess(self, include: Directive) -> bool:
        """Whether the workspace is searched for a header that the include folders lack."""
        return True

    def accepts(self, name: str, folder: str, path: str) -> bool:
        """Whether a guessed folder may serve the file at `path`."""
        return True


class Include(NamedTuple):
    source: str  # the file that holds the directive
    directive: Directive
    path: str | None  # the project's file that it names; None for a system, supplied or missing header


@dataclass(slots=True)
class IncludeTree:
    """Conditions are not evaluated, so this may hold more than the compiler reads."""

    path: str
    includes: list[Include] = field(default_factory=list)  # in the order in which the compiler meets them
    headers: dict[str, Directive] = field(default_factory=dict)  # each with the file's own include that leads to it
    revisions: dict[str, str | Stamp] = field(default_factory=dict)  # of each header
    unreadable: dict[str, str] = field(default_factory=dict)  # each header that a compiler cannot read, with why
    guesses: dict[str, str | None] = field(default_factory=dict)  # each name sought in the workspace, with its folder
    guessed_folders: list[str] = field(default_factory=list)  # those of them that were accepted
    missing: list[str] = field(default_factory=list)  # sought in the workspace in vain
    folder_times: dict[str, int | None] = field(default_factory=dict)  # where a new file would change the result
    contested: list[str] = field(default_factory=list)  # the guesses that were a choice among several folders
    # What it was last found to agree with.
    sources: weakref.ref[Sources] | None = None
    listing: weakref.ref[Listing] | None = None


_trees = Cache[tuple[str, HeaderSearch, str], IncludeTree]()


def include_tree(
    path: str, own: Sequence[Directive], search: HeaderSearch, sources: Sources, workspace: Workspace
) -> IncludeTree:
    """Follows the includes among a file's `own` directives. Returns the same object while nothing in it changes."""
    key = path, search, workspace.root
    tree = _trees.get(key, own)
    if not (tree and _is_current(tree, sources, workspace)):
        tree = _Walk(path, search, sources, workspace).follow(own)
        _trees.put(key, tree, own, size=_BYTES_AN_INCLUDE * len(tree.includes))
    tree.sources = weakref.ref(sources)
    return tree


def _is_current(tree: IncludeTree, sources: Sources, workspace: Workspace) -> bool:
    if tree.sources and tree.sources() is sources:
        return True
    return (
        all(sources.revision(path) == revision for path, revision in tree.revisions.items())
        and all(changed_at(folder) == time for folder, time in tree.folder_times.items())
        and (not tree.guesses or _guesses_hold(tree, workspace))
    )


def _guesses_hold(tree: IncludeTree, workspace: Workspace) -> bool:
    """While the listing stays, a guess can change unseen only if it depends on the texts of several headers."""
    listing = workspace.listing
    if not (tree.listing and tree.listing() is listing):
        if not _guesses_again(tree, tree.guesses, workspace):
            return False
        tree.listing = weakref.ref(listing)
        tree.contested = [name for name in tree.guesses if len(listing.folders_holding(name)) > 1]
        return True
    return _guesses_again(tree, tree.contested, workspace)


def _guesses_again(tree: IncludeTree, names: Iterable[str], workspace: Workspace) -> bool:
    return all(workspace.guess_folder(name, tree.path) == tree.guesses[name] for name in names)


def changed_at(folder: str) -> int | None:
    """Returns a value that changes when a file is added to the folder or removed from it."""
    try:
        return os.stat(folder).st_mtime_ns
    except (OSError, ValueError):
        return None


@per_file(weight=0.02)
def _includes(_path: str, text: str) -> tuple[Directive, ...]:
    return includes(text)


@per_file(weight=0)
def _not_text(_path: str, text: str) -> str:
    return not_text(text)


class _Walk:
    def __init__(self, path: str, search: HeaderSearch, sources: Sources, workspace: Workspace) -> None:
        self._search, self._sources, self._workspace = search, sources, workspace
        self._tree = IncludeTree(path)
        self._in_folders: dict[str, str | None] = {}

    def follow(self, own: Sequence[Directive]) -> IncludeTree:
        tree = self._tree
        forced = [Directive("include", f'"{path}"') for path in self._search.forced]
        pending = [(tree.path, directive, directive) for directive in reversed((*forced, *own))]
        while pending:
            source, directive, entry = pending.pop()
            if directive.name != "include":
                continue
            path = self._resolve(source, directive)
            tree.includes.append(Include(source, directive, path))
            if path and path != tree.path and path not in tree.headers:
                tree.headers[path] = entry
                tree.revisions[path] = self._sources.revision(path)
                if reason := self._fault(path):
                    tree.unreadable[path] = reason
                pending += [(path, inner, entry) for inner in reversed(self._search.directives(path, self._sources))]
        return tree

    def _fault(self, path: str) -> str:
        if path in self._sources.overlays or is_readable(path):
            return _not_text(path, self._sources)
        return f"is not a regular file of at most {MAX_FILE_BYTES >> 20} MiB that can be read"

    def _resolve(self, source: str, include: Directive) -> str | None:
        name, tree = include.header, self._tree
        if not name:
            return None
        if include.rest[0] == '"' and (beside := self._file(os.path.dirname(source), name)):
            return beside
        if self._search.is_supplied(name):
            return None
        if name not in self._in_folders:
            found = (self._file(folder, name) for folder in (*self._search.folders, *tree.guessed_folders))
            self._in_folders[name] = next(filter(None, found), None)
        if not self._in_folders[name] and name not in tree.guesses and self._search.may_guess(include):
            self._in_folders[name] = self._guess(name)
        return self._in_folders[name]

    def _guess(self, name: str) -> str | None:
        tree = self._tree
        folder = tree.guesses[name] = self._workspace.guess_folder(name, tree.path)
        if folder is None or not self._search.accepts(name, folder, tree.path):
            tree.missing.append(name)
            return None
        tree.guessed_folders.append(folder)
        return self._file(folder, name)

    def _file(self, folder: str, name: str) -> str | None:
        path = os.path.abspath(os.path.join(folder, name))
        if path in self._sources.overlays:
            return path
        holder = os.path.dirname(path)
        if holder not in self._tree.folder_times:
            self._tree.folder_times[holder] = changed_at(holder)
        try:
            return None if stat.S_ISDIR(os.stat(path).st_mode) else path
        except (OSError, ValueError):
            return None
